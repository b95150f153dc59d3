// Tools for a server made with the MCP SDK.
import type {
  CallToolResult,
  InputRequiredResult,
  McpServer,
  RegisteredTool,
  RequestStateCodec,
  ServerContext,
  StandardSchemaWithJSON,
  ToolAnnotations,
} from "@modelcontextprotocol/server";
import type { Toolset } from "../toolset.js";
import { type AdapterOptions, optionsFor } from "./caller.js";
import { decide, grantsOf } from "./mcp-approval.js";

export interface McpOptions extends AdapterOptions<ServerContext> {
  /** Seals pending approvals. Replicas need one with a shared key; by default each process has its own. */
  stateCodec?: RequestStateCodec | undefined;
}

/** The three arguments of `McpServer.registerTool`. */
export interface McpTool {
  name: string;
  config: {
    title?: string;
    description: string;
    inputSchema: StandardSchemaWithJSON<object>;
    annotations: ToolAnnotations;
  };
  handler: (input: object, run: ServerContext) => Promise<CallToolResult | InputRequiredResult>;
}

/** Adds every tool to the server. A call that needs approval asks the client's user, by elicitation. */
export function registerTools(
  server: McpServer,
  toolset: Toolset,
  options: McpOptions = {},
): RegisteredTool[] {
  return makeTools(toolset, options, server).map(({ name, config, handler }) =>
    server.registerTool(name, config, handler),
  );
}

/** The same tools, to be made once and registered on a server for each request. They offer no approval for a session. */
export function toTools(toolset: Toolset, options: McpOptions = {}): McpTool[] {
  return makeTools(toolset, options);
}

function makeTools(toolset: Toolset, options: McpOptions, server?: McpServer): McpTool[] {
  const definitions = toolset.definitions("mcp");
  const servedNames = toolset.forAdapters.mcpNames(definitions.map(({ name }) => name));
  return definitions.map(({ name, inputSchema, ...about }, at) => ({
    name: servedNames[at] ?? name,
    config: { ...about, inputSchema: unvalidated(inputSchema) },
    async handler(input, run) {
      const settings = { ...(await optionsFor(options, run)), signal: run.mcpReq.signal };
      let result = await toolset.call(name, input, settings);
      const tool = result.outcome === "needs_approval" ? toolset.toolOfCall(name, input) : null;
      if (tool && result.request) {
        const pending = { ...tool, request: result.request, grants: server && grantsOf(server, run) };
        const decision = await decide(toolset, pending, run, options.stateCodec);
        if (typeof decision !== "boolean") return decision;
        result = await toolset.call(name, input, { ...settings, approved: decision });
      }
      return toolset.forAdapters.mcpResult(result) as CallToolResult;
    },
  }));
}

/** The SDK's `fromJsonSchema` compiles every schema at once, and would refuse what toolspan repairs. */
function unvalidated(schema: Record<string, unknown>): StandardSchemaWithJSON<object> {
  return {
    "~standard": {
      version: 1,
      vendor: "toolspan",
      validate: (value) => ({ value: value as object }),
      jsonSchema: { input: () => schema, output: () => schema },
    },
  };
}
