// An MCP server of your own, and a client in the same process: `node with-mcp.mjs SPEC_URL`.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { load } from "toolspan";
import { registerTools } from "toolspan/mcp";

// The API has its own token for each user. The one that a client shows to the MCP server is never passed on.
const apiTokens = { ada: "demo-token" };
const userOf = (run) => run.http.authInfo.extra.user;

const toolset = await load(process.argv[2], { fromContext: { customer: "user" } });
const handler = createMcpHandler(() => {
  const server = new McpServer({ name: "shop", version: "1.0.0" });
  registerTools(server, toolset, {
    auth: (run) => ({ token: apiTokens[userOf(run)] }),
    context: (run) => ({ user: userOf(run) }),
  });
  return server;
});

// A real server gets this by verifying the request's token, and checks its Host and Origin too.
const authInfo = { token: "mcp-token", clientId: "example", scopes: [], extra: { user: "ada" } };
const fetch = (url, init) => handler.fetch(new Request(url, init), { authInfo });

const client = new Client(
  { name: "example", version: "1.0.0" },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: "auto" } },
);
client.setRequestHandler("elicitation/create", ({ params }) => {
  console.log("asked:", params.message);
  // Here a person decides.
  const decision = params.message.includes('"copies":1,') ? "allow_once" : "deny";
  return { action: "accept", content: { decision } };
});
await client.connect(new StreamableHTTPClientTransport(new URL("http://localhost/mcp"), { fetch }));
for (const call of [
  { name: "list_books", arguments: { genre: "history" } },
  { name: "create_order", arguments: { book_id: 2, copies: 1 } },
  { name: "create_order", arguments: { book_id: 2, copies: 9 } },
]) {
  console.log("told:", (await client.callTool(call)).content[0].text);
}
await client.close();
