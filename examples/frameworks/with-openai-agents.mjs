// The OpenAI Agents SDK, with a scripted model: `node with-openai-agents.mjs SPEC_URL`.
import { Agent, run, setTracingDisabled } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { load } from "toolspan";
import { toTools } from "toolspan/openai-agents";

setTracingDisabled(true);
const model = new ScriptedModel([
  [functionCall("list_books", { genre: "history" }, { callId: "1" })],
  [functionCall("create_order", { book_id: 2, copies: 1 }, { callId: "2" })],
  [functionCall("create_order", { book_id: 2, copies: 9 }, { callId: "3" })],
  [assistantMessage("I ordered one copy.")],
]);

const toolset = await load(process.argv[2], { fromContext: { customer: "user" } });
const tools = toTools(toolset, {
  auth: ({ context }) => ({ token: context.token }),
  context: ({ context }) => ({ user: context.user }),
});
const agent = new Agent({ name: "Shop", model, tools });

let result = await run(agent, "A history book", { context: { user: "ada", token: "demo-token" } });
while (result.interruptions.length > 0) {
  for (const call of result.interruptions) {
    console.log("asked:", call.name, call.arguments);
    // Here a person decides.
    if (JSON.parse(call.arguments).copies === 1) result.state.approve(call);
    else result.state.reject(call, { message: "The order was denied." });
  }
  result = await run(agent, result.state);
}
for (const { type, output } of result.newItems) {
  if (type === "tool_call_output_item") console.log("told:", output);
}
console.log("answer:", result.finalOutput);
