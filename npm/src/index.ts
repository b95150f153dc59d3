export { Catalog, type CatalogOptions, type Spec } from "./catalog.js";
export { check } from "./check.js";
export { ToolspanError } from "./error.js";
export type { Approver, Context, Fetch, HostOptions } from "./host.js";
export { fromEnv, type LoadOptions, load, parse, type Source } from "./load.js";
export { Proposal, Request } from "./request.js";
export type { Handler, RespondOptions, Turn } from "./respond.js";
export { Result } from "./result.js";
export type { Resolver } from "./secrets.js";
export { Tool } from "./tool.js";
export { type Arguments, type CallOptions, combine, type Definitions, Toolset } from "./toolset.js";
export type {
  AgentInfo,
  Argument,
  Auth,
  Binding,
  BindingChanges,
  BoundTool,
  Credential,
  CredentialInfo,
  Decision,
  Diagnostic,
  Dialect,
  Edits,
  Endpoint,
  Filters,
  Finding,
  Location,
  LogEntry,
  Outcome,
  Paging,
  ProviderInfo,
  ProviderSettings,
  Review,
  Row,
  ToolChanges,
  ToolInfo,
  ToolOptions,
  WrittenParameter,
  WrittenTool,
} from "./types.js";
