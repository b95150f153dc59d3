// A user's terminal, in a folder and with a vault of its own, on a machine with no display.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { folder, toolspan } from "./support.mjs";

export class Terminal {
  #options;

  constructor(env = {}) {
    const cwd = mkdtempSync(join(folder, "terminal-"));
    const noKeychain = { PYTHON_KEYRING_BACKEND: "keyring.backends.fail.Keyring" };
    this.catalog = join(cwd, "toolspan.json");
    this.env = { XDG_CONFIG_HOME: cwd, BROWSER: "lynx", ...noKeychain, ...env };
    this.#options = { cwd, env: { ...process.env, ...this.env }, timeout: 60_000 };
  }

  /** `address` gives the first URL that the command shows on a line of its own. */
  start(...words) {
    const child = spawn(toolspan, words, { ...this.#options, stdio: ["ignore", "pipe", "pipe"] });
    let [output, printed] = ["", ""];
    child.stdout.on("data", (more) => {
      output += more;
    });
    const shown = new Promise((resolve) => {
      child.stderr.on("data", (more) => {
        printed += more;
        const [, url] = printed.match(/^ +(http\S+)\n/m) ?? [];
        if (url) resolve(url);
      });
    });
    const ended = once(child, "close").then(([status]) => ({ status, output, printed: printed + output }));
    return { ended, address: () => Promise.race([shown, ended.then(() => assert.fail(printed))]) };
  }

  run(...words) {
    return this.start(...words).ended;
  }

  /** Gives the standard output. */
  async succeed(...words) {
    const { status, output, printed } = await this.run(...words);
    assert.equal(status, 0, printed);
    return output;
  }

  async python(program, ...words) {
    const python = process.env.PYTHON ?? "python3";
    return (await promisify(execFile)(python, ["-c", program, ...words], this.#options)).stdout;
  }
}
