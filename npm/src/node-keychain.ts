// The system's keychain. The core's `KeychainStep` says what each operation does.
import type * as Keyring from "@napi-rs/keyring";
import type { KeychainStep } from "./platform.js";
import { CONTINUE, failed, MISSING, type Reply, secret, UNHANDLED } from "./replies.js";

// Left to choose, it would take the kernel's keyring, which a restart empties.
const STORE: Keyring.EntryOptions = { linux: { store: "secret-service" } };

export async function keychain(step: KeychainStep): Promise<Reply> {
  const entry = open("AsyncEntry", step);
  if (!entry) return UNHANDLED;
  try {
    if (step.action.op === "get") return found(await entry.getPassword());
    await (step.action.op === "set" ? entry.setPassword(step.action.secret) : entry.deletePassword());
    return CONTINUE;
  } catch (error) {
    return failed((error as Error).message);
  }
}

export function readKeychainNow(step: KeychainStep): Reply {
  const entry = open("Entry", step);
  try {
    return entry ? found(entry.getPassword()) : UNHANDLED;
  } catch (error) {
    return failed((error as Error).message);
  }
}

const found = (password: string | null | undefined): Reply => (password == null ? MISSING : secret(password));

/** Undefined where there is no keychain, or the optional package is not installed. */
function open<Kind extends "Entry" | "AsyncEntry">(kind: Kind, { service, name }: KeychainStep) {
  try {
    // The package holds a native module, so it is required in a way that no bundler follows.
    const load = process.getBuiltinModule("node:module").createRequire(import.meta.url ?? __filename);
    const keyring: typeof Keyring = load("@napi-rs/keyring");
    return new keyring[kind](service, name, STORE) as InstanceType<(typeof Keyring)[Kind]>;
  } catch {
    return undefined;
  }
}
