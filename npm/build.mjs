// Builds npm/dist: the wasm, one bundle for each way of getting it, and the types.
import { execFileSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const TARGET = "wasm32-unknown-unknown";
const WASM = "npm/wasm/toolspan_bg.wasm";
const require = createRequire(import.meta.url);
const run = (command, ...args) => execFileSync(command, args, { stdio: ["ignore", 2, 2] });
process.chdir(join(dirname(fileURLToPath(import.meta.url)), ".."));

try {
  run("rustup", "target", "add", TARGET);
} catch (error) {
  // Rust from a package manager has no rustup, and brings its targets as packages.
  if (error.code !== "ENOENT") throw error;
}
// A panic's location names its crate's source file, which would put the builder's home folder in the package.
const noHome = `--config=target.${TARGET}.rustflags=${JSON.stringify([`--remap-path-prefix=${homedir()}=~`])}`;
run("cargo", "build", "--locked", "-p", "toolspan-wasm", "--target", TARGET, "--profile", "wasm", noHome);
run(
  "cargo",
  "wasm-glue",
  join(process.env.CARGO_TARGET_DIR ?? "target", TARGET, "wasm/toolspan_wasm.wasm"),
  "npm/wasm",
);
// Functions of like names are alike, and gzip sees that only if they stand together. The optimising passes make the
// file smaller, but not its gzip. The names then go, unless a profiler needs them.
const passes = ["--duplicate-function-elimination", "--reorder-functions-by-name"];
if (process.env.TOOLSPAN_KEEP_NAMES) passes.push("--debuginfo");
run(process.execPath, require.resolve("binaryen/bin/wasm-opt"), WASM, ...passes, "-o", WASM);

rmSync("npm/dist", { recursive: true, force: true });
cpSync(WASM, "npm/dist/toolspan.wasm");

const entry = (name) => `npm/src/entries/${name}.ts`;
const common = { bundle: true, target: "es2022", outdir: "npm/dist", logLevel: "warning" };
await build({
  ...common,
  entryPoints: [entry("node")],
  platform: "node",
  packages: "external",
  define: { "import.meta.url": "undefined" },
  outExtension: { ".js": ".cjs" },
});
await build({
  ...common,
  entryPoints: ["inline", "node-inline", "slim", "workerd"].map(entry),
  format: "esm",
  splitting: true,
  external: ["./toolspan.wasm", "node:*", "undici"],
  loader: { ".wasm": "base64" },
});
// An adapter takes only types from the rest of the package, so it works with whichever entry made the toolset.
const adapters = ["ai", "langchain", "mcp", "openai-agents"].map((name) => `npm/src/adapters/${name}.ts`);
for (const [format, extension] of Object.entries({ esm: ".js", cjs: ".cjs" })) {
  await build({
    ...common,
    entryPoints: adapters,
    outdir: "npm/dist/adapters",
    format,
    platform: "node",
    packages: "external",
    // Its `paths` would bundle the tests' copies of the frameworks.
    tsconfigRaw: {},
    outExtension: { ".js": extension },
  });
}
// Programs that both import and require the package share one instance, and one error class.
const names = Object.keys(require(resolve("npm/dist/node.cjs"))).join(", ");
// Node scans the CommonJS file that an `import` names, so it is given a short one.
writeFileSync(
  "npm/dist/relay.cjs",
  'const toolspan = require("./node.cjs");\n\nmodule.exports = toolspan;\n',
);
writeFileSync(
  "npm/dist/node.js",
  `import toolspan from "./relay.cjs";\n\nexport const { ${names} } = toolspan;\n`,
);

// An install from git has no frameworks to check the adapters against. `make lint` does the checking.
const tsc = join(dirname(require.resolve("typescript/package.json")), "bin/tsc");
run(process.execPath, tsc, "-p", "npm", "--noCheck");
cpSync("npm/dist/esm", "npm/dist/cjs", { recursive: true });
writeFileSync("npm/dist/cjs/package.json", '{ "type": "commonjs" }\n');
