// Lets the tasks run in Node. The first line of input is a source and its options. Each later one is a call.
import { createInterface } from "node:readline";
import { Catalog, load } from "../../npm/dist/node.js";

let tools;
for await (const line of createInterface(process.stdin)) {
  const [subject, given] = JSON.parse(line);
  if (tools) {
    const { ok, text } = await tools.call(subject, given, { approved: true });
    console.log(JSON.stringify([ok, text]));
  } else {
    tools = subject.catalog ? (await Catalog.open(subject.catalog)).toolset() : await load(subject, given);
  }
}
await tools.close();
