// Builds this platform's addon into npm/addon.
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { run } from "./run.mjs";

const LIBRARIES = { darwin: "libtoolspan_node.dylib", win32: "toolspan_node.dll" };

/** As src/node-addon.ts names it. */
export function platformName() {
  const name = `${process.platform}-${process.arch}`;
  if (process.platform !== "linux") return name;
  return `${name}-${process.report.getReport().header.glibcVersionRuntime ? "glibc" : "musl"}`;
}

/** `root` is the folder of the package. */
export async function buildAddon({ isDebug, hasCommand = true, root = "." }) {
  const name = platformName();
  const flags = ["--locked", "-p", "toolspan-node"];
  if (!hasCommand) flags.push("--no-default-features");
  const rustflags = [];
  // Rust would link musl statically, which no shared library can.
  if (name.endsWith("-musl")) rustflags.push("-Ctarget-feature=-crt-static");
  if (!isDebug) {
    flags.push("--release");
    // A panic's location names its crate's source file, which would put the builder's home folder in the package.
    rustflags.push(`--remap-path-prefix=${homedir()}=~`);
  }
  if (rustflags.length > 0) flags.push(`--config=build.rustflags=${JSON.stringify(rustflags)}`);
  await run("cargo", "build", ...flags);

  const folder = join(process.env.CARGO_TARGET_DIR ?? "target", isDebug ? "debug" : "release");
  const library = join(folder, LIBRARIES[process.platform] ?? "libtoolspan_node.so");
  const addons = join(root, "npm/addon");
  // To write over the file would break the processes that have it open.
  rmSync(addons, { recursive: true, force: true });
  mkdirSync(addons, { recursive: true });
  copyFileSync(library, join(addons, `${name}.node`));
}
