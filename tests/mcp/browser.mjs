// A stand-in for the user's browser, which tells a test what the server has asked it to open.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

export function browserIn(folder) {
  const [program, log] = [join(folder, "browser"), join(folder, "opened")];
  writeFileSync(program, `#!/bin/sh\necho "$1" >> "${log}"\n`, { mode: 0o700 });
  const opened = () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : []);
  let taken = 0;
  return {
    env: { BROWSER: program, TMPDIR: folder, HOME: folder },
    opened,
    /** The URL of the next file that it is given. */
    async next() {
      while (opened().length <= taken) await setTimeout(20);
      return opened()[taken++];
    },
  };
}
