// Gitea on loopback, on SQLite. Its users all have the password `PASSWORD`.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { freePort } from "./support.mjs";

export const PASSWORD = "a password for tests";
const NOBODY = 65534;
const run = promisify(execFile);

const settings = (port) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[oauth2]
JWT_SIGNING_ALGORITHM = ES256
INVALIDATE_REFRESH_TOKENS = true
[cron.update_checker]
ENABLED = false
`;

export async function startGitea(users) {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "toolspan-gitea-")), await freePort()];
  const [program, config] = [join(folder, "gitea"), join(folder, "app.ini")];
  // Gitea refuses to run as root, and another account may not reach the folder that it is installed in.
  copyFileSync((await run("which", ["gitea"])).stdout.trim(), program);
  writeFileSync(config, settings(port));
  const account = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (account.uid) for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder }, ...account };
  const common = ["--work-path", folder, "--config", config];

  await run(program, [...common, "migrate"], options);
  for (const user of users) {
    const fields = [`--username=${user}`, `--email=${user}@example.com`, `--password=${PASSWORD}`];
    await run(
      program,
      [...common, "admin", "user", "create", ...fields, "--must-change-password=false"],
      options,
    );
  }
  const server = spawn(program, [...common, "web"], { ...options, stdio: "ignore" });
  const closed = once(server, "close");
  after(async () => {
    server.kill("SIGKILL");
    await closed;
    rmSync(folder, { recursive: true, force: true });
  });

  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`Gitea has ended with status ${server.exitCode}`);
    await setTimeout(100);
  }
  return { url, api: (user, method, path, body) => request(`${url}/api/v1${path}`, user, method, body) };
}

/** Sets up and inspects the server, without toolspan. */
async function request(url, user, method, body) {
  const headers = {
    authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`,
    "content-type": "application/json",
  };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${method} ${url}: ${await response.text()}`);
  return response.json();
}
