// Where references lead in Node: the environment, files, and the vault that the Python package uses too.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type * as Keyring from "@napi-rs/keyring";
import { ToolspanError } from "./error.js";
import { update } from "./node-atomic.js";
import type { Platform } from "./platform.js";
import type { Found } from "./secrets.js";

const SERVICE = "toolspan";
const VERSION = 1;
// Left to choose, it would take the kernel's keyring, which a restart empties.
const STORE: Keyring.EntryOptions = { linux: { store: "secret-service" } };

/** Each name with its secret, or null where the keychain has that. */
type Entries = Record<string, string | null>;

const vaultPath = () =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "toolspan", "vault.json");

function parse(content: Uint8Array | undefined): Entries {
  try {
    const vault = content
      ? JSON.parse(Buffer.from(content).toString())
      : { toolspan_vault: VERSION, secrets: {} };
    if (vault.toolspan_vault === VERSION) return Object.assign(Object.create(null), vault.secrets);
  } catch {
    // The parser's own message would quote the file.
  }
  throw new ToolspanError(`${vaultPath()} is damaged, or is from a newer toolspan`, "missing_secret");
}

function entries(): Entries {
  try {
    return parse(readFileSync(vaultPath()));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return parse(undefined);
    throw error;
  }
}

/** Undefined where there is no keychain, or the optional package is not installed. */
function entry<Kind extends "Entry" | "AsyncEntry">(kind: Kind, name: string) {
  try {
    // The package holds a native module, so it is required in a way that no bundler follows.
    const load = process.getBuiltinModule("node:module").createRequire(import.meta.url ?? __filename);
    const keyring: typeof Keyring = load("@napi-rs/keyring");
    return new keyring[kind](SERVICE, name, STORE) as InstanceType<(typeof Keyring)[Kind]>;
  } catch {
    return undefined;
  }
}

function inVault(name: string, secret: string | null | undefined): Found {
  if (secret != null) return [secret, null];
  const isOutOfReach = entries()[name] === null && !entry("Entry", name);
  return [
    null,
    isOutOfReach
      ? "it is in the keychain, which needs @napi-rs/keyring and a session"
      : `store it with \`toolspan secret set ${name}\``,
  ];
}

const split = (reference: string) => reference.split(/:(.*)/s) as [kind: string, name: string];

function findNow(reference: string, catalogUrl?: string): Found {
  const [kind, name] = split(reference);
  if (kind === "env")
    return name in process.env ? [String(process.env[name]), null] : [null, `${name} is not set`];
  if (kind === "keyring") return inVault(name, entries()[name] ?? entry("Entry", name)?.getPassword());
  if (kind !== "file") return [null, "no `resolver` has given it"];
  const path = resolve(
    catalogUrl ? dirname(fileURLToPath(catalogUrl)) : "",
    name.replace(/^~(?=[/\\])/, homedir),
  );
  return [new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)), null];
}

export const secrets: NonNullable<Platform["secrets"]> = {
  findNow,
  async find(reference, catalogUrl) {
    const [kind, name] = split(reference);
    if (kind !== "keyring") return findNow(reference, catalogUrl);
    return inVault(name, entries()[name] ?? (await entry("AsyncEntry", name)?.getPassword()));
  },
  async store(reference, secret) {
    const [, name] = split(reference);
    try {
      const kept = entry("AsyncEntry", name);
      await kept?.setPassword(secret);
      const changed = async (content: Uint8Array | undefined) => {
        const secrets = { ...parse(content), [name]: kept ? null : secret };
        return Buffer.from(`${JSON.stringify({ toolspan_vault: VERSION, secrets }, null, 2)}\n`);
      };
      await update(vaultPath(), changed, 0o600);
    } catch (cause) {
      throw new ToolspanError(
        `Cannot store the secret: ${(cause as Error).message}`,
        "missing_secret",
        null,
        { cause },
      );
    }
  },
};
