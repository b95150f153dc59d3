// Makes the calls that run.py plans.
import { json } from "node:stream/consumers";
import { load } from "../../npm/dist/node.js";

const plan = await json(process.stdin);
const tools = await load(plan.spec, { auth: { token: "key-of-nobody" }, requireApproval: "none" });

async function work(queue, ends) {
  for (const [at, call] of queue) {
    const { user } = call.arguments;
    const oauth = { clientId: user, clientSecret: `secret-of-${user}`, tokenUrl: plan.token_url };
    const auth = call.uses_oauth ? oauth : { token: `key-of-${user}` };
    const { ok, text, data } = await tools.call(call.tool, call.arguments, { auth });
    ends[at] = { ok, unsure: text.includes("outcome is unknown"), user: ok ? data.user : null };
  }
}

for (const calls of plan.rounds) {
  const [queue, ends] = [calls.entries(), []];
  await Promise.all(Array.from({ length: plan.concurrency }, () => work(queue, ends)));
  globalThis.gc();
  // What is still held, the wasm's memory included. The resident size follows the collector's own sizing.
  const { heapUsed, external } = process.memoryUsage();
  console.log(JSON.stringify({ ends, memory: heapUsed + external }));
}
await tools.close();
