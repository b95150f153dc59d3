// Times one contestant from spec text to all definitions, in this fresh process.
// Usage: load.mjs CONTESTANT SPEC RUNS [FILE FOR THE DEFINITIONS]
import { readFileSync, writeFileSync } from "node:fs";

const contestants = {
  async toolspan() {
    const { parse } = await import("../../npm/dist/node.js");
    return async (text) => {
      const tools = await parse(text);
      const definitions = tools.definitions("anthropic");
      tools.free();
      return definitions;
    };
  },
  async peer() {
    const { OpenAPISpecLoader } = await import("@ivotoby/openapi-mcp-server");
    // Its warnings would count against it.
    console.warn = console.error = () => {};
    return (text) => [...new OpenAPISpecLoader().parseOpenAPISpec(JSON.parse(text)).values()];
  },
  async popular() {
    const { HttpLlm } = await import("@typia/utils");
    return (text) => HttpLlm.application({ document: JSON.parse(text) }).functions;
  },
};

const [name, spec, runs, output] = process.argv.slice(2);
const text = readFileSync(spec, "utf8");
const times = [];
let [convert, definitions, peak] = [];
for (let run = 0; run <= Number(runs); run += 1) {
  const started = performance.now();
  convert ??= await contestants[name]();
  definitions = await convert(text);
  times.push(performance.now() - started);
  // Linux's own figure, since `maxRSS` starts at the parent's.
  peak ??= /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1] / 1024;
}

const [cold, ...warm] = times;
if (output) writeFileSync(output, JSON.stringify(definitions));
console.log(
  JSON.stringify({
    cold,
    warm: warm.sort((a, b) => a - b)[warm.length >> 1],
    peak,
    tools: definitions.length,
  }),
);
