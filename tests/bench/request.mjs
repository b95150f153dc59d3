// Times `request()` beside swagger-client's `buildRequest` on GitHub's spec. Prints microseconds for each.
import { readFileSync } from "node:fs";
import SwaggerClient from "swagger-client";
import { parse } from "../../npm/dist/node.js";

const text = readFileSync(process.argv[2], "utf8");
const tools = await parse(text);
const whole = JSON.parse(text);
const path = "/repos/{owner}/{repo}/issues";
const resolved = async (spec) => (await SwaggerClient.resolveSubtree(spec, ["paths", path])).spec;
const item = await resolved(whole);
// Resolving also rewrites the ids.
const idOf = (method) => item[method].operationId;
// It looks for an operation by scanning them all, so it is also timed on a spec that has only this path.
const specs = {
  "the whole spec": { ...whole, paths: { ...whole.paths, [path]: item } },
  "one path": { ...whole, paths: { [path]: item } },
};
const repo = { owner: "octo", repo: "hello" };
const calls = [
  ["issues_list-for-repo", idOf("get"), { ...repo, state: "open", per_page: 50 }],
  ["issues_create", idOf("post"), repo, { title: "A bug", labels: ["bug", "ui"] }],
];

function time(build) {
  const rounds = Array.from({ length: 9 }, () => {
    const started = performance.now();
    let count = 0;
    for (; performance.now() - started < 100; count += 1) build();
    return ((performance.now() - started) * 1000) / count;
  });
  return rounds.sort((a, b) => a - b)[4];
}

const rows = calls.map(([name, operationId, parameters, requestBody]) => {
  const given = { ...parameters, ...requestBody };
  const peers = Object.values(specs).map((spec) =>
    time(() => SwaggerClient.buildRequest({ spec, operationId, parameters, requestBody })),
  );
  return [name, time(() => tools.request(name, given)), ...peers];
});
console.log(JSON.stringify(rows));
