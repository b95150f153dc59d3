// Builds npm/wasm: toolspan.wasm, core.wasm, and the JavaScript glue that serves both.
import { readFileSync, renameSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";
import { run } from "./run.mjs";

const TARGET = "wasm32-unknown-unknown";
const WASM_OPT = createRequire(import.meta.url).resolve("binaryen/bin/wasm-opt");

// Most of a build is its link, which uses one core. With a profile each, the two run side by side and stay cached.
const WHOLE = { name: "toolspan", profile: "wasm", features: [], glue: "npm/wasm" };
const CORE = {
  name: "core",
  profile: "wasm-core",
  features: ["--no-default-features"],
  glue: "npm/wasm/core",
};

export async function buildWasm({ isDebug }) {
  try {
    await run("rustup", "target", "add", TARGET);
  } catch (error) {
    // Rust from a package manager has no rustup, and brings its targets as packages.
    if (error.code !== "ENOENT") throw error;
  }
  if (isDebug) for (const variant of [WHOLE, CORE]) await buildForDebugging(variant);
  else await Promise.all([WHOLE, CORE].map(buildOne));
  checkGlue();
}

async function buildForDebugging({ name, features, glue }) {
  const flags = ["--locked", "--target", TARGET, "--config=profile.dev.debug=false", ...features];
  await run("cargo", "build", "-p", "toolspan-wasm", ...flags);
  await run("cargo", "wasm-glue", linkedIn("debug"), glue);
  renameSync(join(glue, "toolspan_bg.wasm"), `npm/wasm/${name}.wasm`);
}

function linkedIn(folder) {
  return join(process.env.CARGO_TARGET_DIR ?? "target", TARGET, folder, "toolspan_wasm.wasm");
}

async function buildOne({ name, profile, features, glue }) {
  // A panic's location names its crate's source file, which would put the builder's home folder in the package.
  const noHome = `--config=target.${TARGET}.rustflags=${JSON.stringify([`--remap-path-prefix=${homedir()}=~`])}`;
  const flags = ["--locked", "--target", TARGET, "--profile", profile, noHome, ...features];
  await run("cargo", "build", "-p", "toolspan-wasm", ...flags);
  await run("cargo", "wasm-glue", linkedIn(profile), glue);

  // The glue's generator has left the messages of panics unused.
  const unused = ["--dce", "--vacuum", "--remove-unused-module-elements"];
  // Functions of like names are alike, and gzip sees that only if they stand together. The optimising passes make the
  // file smaller, but not its gzip. The names then go, unless a profiler needs them.
  const passes = [
    ...unused,
    "--reorder-locals",
    "--duplicate-function-elimination",
    "--reorder-functions-by-name",
  ];
  if (process.env.TOOLSPAN_KEEP_NAMES) passes.push("--debuginfo");
  const [from, to] = [join(glue, "toolspan_bg.wasm"), `npm/wasm/${name}.wasm`];
  await run(process.execPath, WASM_OPT, from, ...passes, "-o", to);
}

/** The package has only the whole wasm's glue, so that `toolspan/slim` can start from either file. */
function checkGlue() {
  const [whole, core] = [WHOLE, CORE].map(({ glue }) => readFileSync(join(glue, "toolspan.js"), "utf8"));
  for (const imported of core.match(/^ {8}__wb\w+: function.*?^ {8}\}/gms)) {
    if (!whole.includes(imported))
      throw new Error(`core.wasm imports a function that the glue of toolspan.wasm lacks:\n${imported}`);
  }
}
