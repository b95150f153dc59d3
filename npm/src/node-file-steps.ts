// The plain file operations that the core asks for. Its `FileStep` says what each one does.
import { closeSync, constants, promises as fs, openSync, readSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { FileStep, Permissions, QuickFileStep } from "./platform.js";
import { type Reply, reply } from "./replies.js";

const CONTENT = '{"file":"content"}';
const NO_LINK = constants.O_NOFOLLOW ?? 0;
const NO_BYTES = new Uint8Array();
/** The core refuses a file that is longer. */
const MOST_BYTES = 1 << 28;
const CHUNK_BYTES = 1 << 16;

export async function perform(step: FileStep, body?: Uint8Array, catalogUrl?: string): Promise<Reply> {
  if (step.op === "locate" || step.op === "read") return lookNow(step, catalogUrl);
  try {
    if (step.op === "read_part") return { json: CONTENT, content: await readPart(step) };
    return reply("file", await outcome(step, body ?? NO_BYTES));
  } catch (error) {
    return failed(error as NodeJS.ErrnoException);
  }
}

/** The steps that need not be awaited. */
export function lookNow(step: QuickFileStep, catalogUrl?: string): Reply {
  try {
    if (step.op === "read") return { json: CONTENT, content: read(new URL(step.url)) };
    const start = step.from_catalog && catalogUrl ? dirname(fileURLToPath(catalogUrl)) : "";
    return reply("file", { url: locate(step.path, start) });
  } catch (error) {
    return failed(error as NodeJS.ErrnoException);
  }
}

export function locate(path: string, start = ""): string {
  return pathToFileURL(resolve(start, path.replace(/^~(?=[/\\]|$)/, homedir))).href;
}

export async function spool(url: string, chunks: Uint8Array[], areFirst: boolean): Promise<void> {
  const path = fileURLToPath(url);
  if (areFirst) await fs.mkdir(dirname(path), { recursive: true });
  // Later chunks must not make it anew, if something has removed it.
  const flags = areFirst ? constants.O_CREAT | constants.O_TRUNC : constants.O_APPEND;
  await fs.writeFile(path, chunks, { flag: flags | constants.O_WRONLY | NO_LINK });
}

async function readPart({
  url,
  offset,
  length,
}: Extract<FileStep, { op: "read_part" }>): Promise<Uint8Array> {
  // Opening a pipe would otherwise wait for its writer.
  const file = await fs.open(new URL(url), constants.O_RDONLY | NO_LINK | (constants.O_NONBLOCK ?? 0));
  try {
    const part = Buffer.allocUnsafe(length);
    let filled = 0;
    while (filled < length) {
      const { bytesRead } = await file.read(part, filled, length - filled, offset + filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return part.subarray(0, filled);
  } finally {
    await file.close();
  }
}

/** It stops soon after the limit, since a device may have no end. */
function read(url: URL): Uint8Array {
  const file = openSync(url, "r");
  try {
    const chunks: Uint8Array[] = [];
    for (let total = 0; total <= MOST_BYTES; ) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = readSync(file, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
      total += length;
    }
    return Buffer.concat(chunks);
  } finally {
    closeSync(file);
  }
}

export function stamp(path: string): string {
  try {
    const facts = statSync(path, { bigint: true, throwIfNoEntry: false });
    if (!facts || !(facts.isFile() || facts.isDirectory())) return "";
    return `${facts.ino} ${facts.size} ${facts.mtimeNs} ${facts.ctimeNs}`;
  } catch {
    return "";
  }
}

export function stamper(url: string): () => string {
  const path = fileURLToPath(url);
  return () => stamp(path);
}

function failed({ code, message }: NodeJS.ErrnoException): Reply {
  return reply("file", { failed: { is_missing: code === "ENOENT", message } });
}

async function outcome(step: Exclude<FileStep, QuickFileStep>, body: Uint8Array): Promise<unknown> {
  const path = fileURLToPath(step.url);
  switch (step.op) {
    case "stat": {
      const { mode, uid, gid } = await fs.stat(path);
      return { permissions: { mode: mode & 0o7777, user: uid, group: gid } };
    }
    case "stamp":
      return { stamp: stamp(path) };
    case "read_link": {
      const target = await fs.readlink(path);
      return { link: pathToFileURL(resolve(await fs.realpath(dirname(path)), target)).href };
    }
    case "list":
      return { names: await fs.readdir(path) };
    case "survey":
      return { entries: await survey(path) };
    case "create_folder":
      await fs.mkdir(path, { recursive: true });
      break;
    case "create":
      await fs.writeFile(path, NO_BYTES, { flag: "wx", mode: step.mode });
      break;
    case "write":
      await write(path, step.permissions, body);
      break;
    case "rename":
      await fs.rename(path, new URL(step.to));
      break;
    case "link":
      await fs.link(path, new URL(step.to));
      break;
    case "sync":
      await sync(path);
      break;
    case "remove":
      await fs.unlink(path);
      break;
  }
  return "done";
}

async function survey(folder: string): Promise<object[]> {
  const describe = async (name: string) => {
    // Another call may have removed it since.
    const facts = await fs.lstat(join(folder, name)).catch(() => undefined);
    return facts ? [{ name, kind: kindOf(facts), size: facts.size, modified: facts.mtimeMs / 1000 }] : [];
  };
  return (await Promise.all((await fs.readdir(folder)).map(describe))).flat();
}

function kindOf(facts: Stats): string {
  if (facts.isSymbolicLink()) return "link";
  if (facts.isDirectory()) return "folder";
  return facts.isFile() ? "file" : "other";
}

async function write(path: string, permissions: Permissions | null, content: Uint8Array): Promise<void> {
  const file = await fs.open(path, constants.O_WRONLY | NO_LINK);
  try {
    if (permissions) {
      // Anyone may keep a group that they are in, but only root may keep another owner.
      await file.chown(-1, permissions.group).catch(() => undefined);
      await file.chmod(permissions.mode);
      await file.chown(permissions.user, -1).catch(() => undefined);
    }
    await file.writeFile(content);
    await file.sync();
  } finally {
    await file.close();
  }
}

async function sync(path: string): Promise<void> {
  const file = await fs.open(path);
  try {
    await file.sync();
  } finally {
    await file.close();
  }
}
