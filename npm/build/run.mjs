import { spawn } from "node:child_process";
import { once } from "node:events";

/** Runs a program to its end. What it prints goes to stderr, since `npm pack` keeps stdout for the tarball's name. */
export async function run(program, ...args) {
  const [status] = await once(spawn(program, args, { stdio: ["ignore", 2, 2] }), "exit");
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed`);
}
