// One scripted turn of an agent: `node agent-turn.mjs SPEC_URL`.
import { load } from "toolspan";

// What a model might ask for, once it has been given `tools.definitions("anthropic")`.
const calls = [
  ["list_books", '{"genre": "history"}'],
  ["create_order", '{"book": 2, "copies": 50}'],
  ["create_order", '{"book_id": "2", "copies": 1}'],
];

const tools = await load(process.argv[2], {
  auth: { token: "demo-token" },
  fromContext: { customer: "user" },
});
const context = { user: "customer-7" };
console.log(
  "tools:",
  tools
    .definitions("anthropic")
    .map(({ name }) => name)
    .join(", "),
);
for (const [name, args] of calls) {
  console.log(`\nmodel: ${name} ${args}`);
  let result = await tools.call(name, args, { context });
  console.log(`${result.outcome}: ${result.text}`);
  if (result.outcome === "needs_approval") {
    console.log(`approving ${result.request}`);
    result = await tools.call(name, args, { context, approved: true });
    console.log(`${result.outcome}: ${result.text}`);
  }
}
