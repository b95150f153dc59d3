// A real Valkey on loopback, which a test may kill, freeze and start again.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { folder, freePort } from "./support.mjs";

/** Each change is on the disk before it is confirmed. */
export const DURABLE = ["--appendonly", "yes", "--appendfsync", "always"];

const running = new Set();
after(() => {
  for (const child of running) child.kill("SIGKILL");
});

/** With no `settings`, it writes nothing to its disk unless it is told to `SAVE`. */
export async function startValkey(settings = []) {
  const port = String(await freePort());
  const words = ["--bind", "127.0.0.1", "--port", port, "--save", "", ...settings];
  const cwd = mkdtempSync(join(folder, "valkey-"));
  let child;
  const valkey = {
    url: `redis://127.0.0.1:${port}`,
    port,
    folder: cwd,
    start() {
      child = spawn("valkey-server", words, { cwd });
      running.add(child);
      let log = "";
      return new Promise((resolve, reject) => {
        child.stdout.on("data", (more) => {
          log += more;
          if (log.includes("Ready to accept connections")) resolve();
        });
        child.on("error", reject).on("close", () => reject(new Error(log)));
      });
    },
    async kill() {
      child.kill("SIGKILL");
      await once(child, "close");
    },
    async restart() {
      await valkey.kill();
      await valkey.start();
    },
    signal: (name) => child.kill(name),
    command: (...command) =>
      execFileSync("valkey-cli", ["-p", port, ...command], { encoding: "utf8" }).trim(),
  };
  await valkey.start();
  return valkey;
}
