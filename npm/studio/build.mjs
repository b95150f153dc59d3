// Adds the Studio to npm/dist: its page, its command and the preview element. They share the library's wasm.
import { execSync } from "node:child_process";
import { cpSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

const root = import.meta.dirname;
const dist = join(root, "../dist");

const changedAt = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  // Under `prepare`, npm hands down the flags of the install that is under way.
  const flags = "--ignore-scripts --include=dev --include=optional --global=false --prefix .";
  execSync(`npm ci ${flags}`, { cwd: root, stdio: ["ignore", 2, 2] });
}
const { build, mergeConfig } = await import("vite");

const common = (name) => ({
  root,
  base: "./",
  configFile: false,
  logLevel: "warn",
  plugins: [revealWasm],
  build: { outDir: dist, emptyOutDir: false, license: { fileName: `studio/licenses/${name}.md` } },
});
const inBrowser = {
  resolve: { alias: [{ find: /^toolspan(\/slim)?$/, replacement: join(dist, "slim.js") }] },
  // The first with `light-dark()`.
  build: { target: ["chrome123", "firefox120", "safari17.5"] },
};
const inNode = {
  ssr: { noExternal: true },
  build: { target: "node20", rolldownOptions: { external: ["toolspan", "undici"] } },
};

// Users' bundlers must see the wasm's URL, which only this build has to leave alone.
const revealWasm = {
  name: "reveal-wasm",
  generateBundle(_, { "preview.js": chunk }) {
    if (chunk) chunk.code = chunk.code.replaceAll("/* @vite-ignore */", "");
  },
};

const parts = {
  page: [inBrowser, { assetsDir: "studio", assetsInlineLimit: 0, modulePreload: { polyfill: false } }],
  preview: [inBrowser, { lib: { entry: "src/preview/element.tsx", formats: ["es"], fileName: "preview" } }],
  command: [
    inNode,
    { ssr: "src/server/command.ts", rolldownOptions: { output: { entryFileNames: "studio.js" } } },
  ],
};

rmSync(join(dist, "studio"), { recursive: true, force: true });
for (const [name, [platform, own]] of Object.entries(parts)) {
  await build(
    [common(name), platform, { build: own, worker: { format: "es" } }].reduce((a, b) => mergeConfig(a, b)),
  );
}
cpSync(join(root, "src/preview/tag.d.ts"), join(dist, "preview.d.ts"));
for (const font of ["inter", "jetbrains-mono"]) {
  cpSync(
    join(root, `node_modules/@fontsource-variable/${font}/LICENSE`),
    join(dist, `studio/licenses/${font}.txt`),
  );
}
