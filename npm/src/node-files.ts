// A catalog's file.
import { readFileSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { update } from "./node-atomic.js";
import type { Platform } from "./platform.js";

export const files: NonNullable<Platform["files"]> = {
  stamp(url) {
    const facts = statSync(new URL(url), { bigint: true, throwIfNoEntry: false });
    return facts && `${facts.ino} ${facts.size} ${facts.mtimeNs} ${facts.ctimeNs}`;
  },
  read: (url) => readFileSync(new URL(url)),
  update: (url, change) => update(fileURLToPath(url), change),
};
