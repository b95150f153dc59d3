// Starts the servers in tests/faults.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const inTests = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const PYTHON = process.env.PYTHON ?? inTests("../.venv/bin/python");

for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name];

/** Its address. It ends with the file's tests. */
export async function serve(script) {
  const server = spawn(PYTHON, [inTests(`faults/${script}`)], { stdio: ["pipe", "pipe", "inherit"] });
  after(() => server.stdin.end());
  for await (const address of createInterface(server.stdout)) return address;
  throw new Error(`${script} did not start`);
}

export const get = async (url) => (await fetch(url)).json();
