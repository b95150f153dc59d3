// The built package and its examples, copied to where Node finds the tests' frameworks as the package's peers.
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inRepository } from "./support.mjs";

process.env.LANGSMITH_TRACING = process.env.LANGSMITH_TRACING_V2 = "false";
process.env.LANGCHAIN_TRACING = process.env.LANGCHAIN_TRACING_V2 = "false";

export const project = mkdtempSync(inRepository("tests/node/node_modules/.project-"));
process.on("exit", () => rmSync(project, { recursive: true }));
for (const path of ["package.json", "npm/dist", "examples/frameworks"]) {
  cpSync(inRepository(path), join(project, path), { recursive: true });
}
symlinkSync(inRepository("npm/addon"), join(project, "npm/addon"));

const importer = join(project, "importer.mjs");
writeFileSync(importer, "export default (name) => import(name);\n");
export const { default: importInProject } = await import(pathToFileURL(importer));
export const requireInProject = createRequire(importer);
