// LangChain, with a scripted model: `node with-langchain.mjs SPEC_URL`.
import { fakeModel } from "@langchain/core/testing";
import { Command, MemorySaver } from "@langchain/langgraph";
import { AIMessage, createAgent } from "langchain";
import { load } from "toolspan";
import { toTools } from "toolspan/langchain";

const model = fakeModel()
  .respondWithTools([{ name: "list_books", args: { genre: "history" } }])
  .respondWithTools([{ name: "create_order", args: { book_id: 2, copies: 1 } }])
  .respondWithTools([{ name: "create_order", args: { book_id: 2, copies: 9 } }])
  .respond(new AIMessage("I ordered one copy."));

const toolset = await load(process.argv[2], { fromContext: { customer: "user" } });
const tools = toTools(toolset, {
  auth: ({ context }) => ({ token: context.token }),
  context: ({ context }) => ({ user: context.user }),
});
const agent = createAgent({ model, tools, checkpointer: new MemorySaver() });
const config = { configurable: { thread_id: "1" }, context: { user: "ada", token: "demo-token" } };

let result = await agent.invoke({ messages: "A history book" }, config);
while (result.__interrupt__) {
  const resume = {};
  for (const { id, value } of result.__interrupt__) {
    const [call] = value.actionRequests;
    console.log("asked:", call.description);
    // Here a person decides.
    resume[id] = { decisions: [{ type: call.args.copies === 1 ? "approve" : "reject" }] };
  }
  result = await agent.invoke(new Command({ resume }), config);
}
for (const { type, text } of result.messages) {
  if (type === "tool") console.log("told:", text);
}
console.log("answer:", result.messages.at(-1).text);
