// Changes a file so that a crash never damages it, and no writer loses another's update. Python's `_atomic.py`
// explains the claims, which both packages must make in the same way.
import { promises as fs } from "node:fs";
import { basename, dirname, join } from "node:path";
import { outlasts } from "./cancel.js";

const PATIENCE_MS = 3000;
const SUFFIX = ".claim";

export type Rewrite = (content: Uint8Array | undefined) => Promise<Uint8Array>;

/** Undefined where a file is not there. */
function orMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

/** `change` may be called more than once. */
export async function update(given: string, change: Rewrite, mode?: number): Promise<void> {
  const path = (await fs.realpath(given).catch(orMissing)) ?? given;
  await fs.mkdir(dirname(path), { recursive: true });
  for (let patience = PATIENCE_MS; !(await attempt(path, await claim(path, patience, mode), change, mode)); )
    patience *= 2;
}

type Claim = [path: string, file: fs.FileHandle];

async function claim(path: string, patience: number, mode?: number): Promise<Claim> {
  const [folder, prefix, firstSeen] = [dirname(path), `.${basename(path)}.`, new Map<string, number>()];
  for (;;) {
    const own = `${prefix}${crypto.randomUUID().replaceAll("-", "").slice(-16)}${SUFFIX}`;
    const file = await fs.open(join(folder, own), "wx", mode);
    const isOther = (name: string) =>
      name.startsWith(prefix) && name.endsWith(SUFFIX) && name.length === own.length && name !== own;
    const others = (await fs.readdir(folder)).filter(isOther);
    if (others.length === 0) return [join(folder, own), file];
    await file.close();
    for (const name of others) if (!firstSeen.has(name)) firstSeen.set(name, performance.now());
    const abandoned = others.filter((name) => performance.now() - (firstSeen.get(name) ?? 0) > patience);
    await Promise.all([own, ...abandoned].map((name) => fs.rm(join(folder, name), { force: true })));
    await outlasts(0.002 + Math.random() * 0.028, undefined);
  }
}

async function attempt(path: string, [claim, file]: Claim, change: Rewrite, mode?: number): Promise<boolean> {
  try {
    const old = await fs.readFile(path).catch(orMissing);
    const content = await change(old);
    if (old?.equals(content)) return true;
    await file.writeFile(content);
    const kept = mode ?? (old && (await fs.stat(path)).mode);
    if (kept !== undefined) await file.chmod(kept);
    await file.sync();
    await file.close();
    const isSaved = await fs.rename(claim, path).then(() => true, orMissing);
    if (isSaved) await syncFolder(dirname(path));
    return isSaved ?? false;
  } finally {
    await file.close();
    await fs.rm(claim, { force: true });
  }
}

/** Makes the rename outlast a power cut. Windows cannot open a folder, and does not need to. */
async function syncFolder(path: string): Promise<void> {
  const folder = await fs.open(path).catch(() => undefined);
  await folder?.sync().catch(() => undefined);
  await folder?.close();
}
