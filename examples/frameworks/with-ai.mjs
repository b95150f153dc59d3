// The Vercel AI SDK, with a scripted model: `node with-ai.mjs SPEC_URL`.
import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { load } from "toolspan";
import { toTools } from "toolspan/ai";

const script = [
  { type: "tool-call", toolCallId: "1", toolName: "list_books", input: '{"genre":"history"}' },
  { type: "tool-call", toolCallId: "2", toolName: "create_order", input: '{"book_id":2,"copies":1}' },
  { type: "tool-call", toolCallId: "3", toolName: "create_order", input: '{"book_id":2,"copies":9}' },
  { type: "text", text: "I ordered one copy." },
];
const model = new MockLanguageModelV3({
  doGenerate: async () => ({
    content: [script.shift()],
    finishReason: { unified: script.length ? "tool-calls" : "stop" },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  }),
});

const toolset = await load(process.argv[2], { fromContext: { customer: "user" } });
// The SDK gives tools no context of the whole run, so make them for each request. Schemas are built when first read.
const user = { name: "ada", token: "demo-token" };
const tools = toTools(toolset, { auth: { token: user.token }, context: { user: user.name } });

const messages = [{ role: "user", content: "A history book" }];
for (;;) {
  const result = await generateText({ model, tools, messages, stopWhen: stepCountIs(5) });
  messages.push(...(result.responseMessages ?? result.response.messages));
  const pending = result.content.filter(({ type }) => type === "tool-approval-request");
  if (pending.length === 0) break;
  const content = pending.map(({ approvalId, toolCall }) => {
    console.log("asked:", toolCall.toolName, JSON.stringify(toolCall.input));
    // Here a person decides.
    return { type: "tool-approval-response", approvalId, approved: toolCall.input.copies === 1 };
  });
  messages.push({ role: "tool", content });
}
for (const { type, output, text } of messages.slice(1).flatMap(({ content }) => content)) {
  if (type === "tool-result") console.log("told:", output.value ?? output.type);
  if (type === "text") console.log("answer:", text);
}
