// The types of options and results. Generated from the core by `make types`; do not edit.

/** How a spec becomes a toolset, and how its calls are made. */
export interface Options {
  /** Keeps these operations, each by its id, its tool's name or as "METHOD /path". */
  operations?: readonly string[] | null | undefined;
  /** Keeps operations with any of these tags, in any letter case. */
  tags?: readonly string[] | null | undefined;
  /** Keeps operations whose path contains any of these. */
  paths?: readonly string[] | null | undefined;
  /** Keeps operations with any of these methods, in any letter case. */
  methods?: readonly string[] | null | undefined;
  /** Leaves out these operations. */
  excludeOperations?: readonly string[] | undefined;
  /** Leaves out operations with any of these tags. */
  excludeTags?: readonly string[] | undefined;
  /** Leaves out operations whose path contains any of these. */
  excludePaths?: readonly string[] | undefined;
  /** Leaves out operations with any of these methods. */
  excludeMethods?: readonly string[] | undefined;
  /** Where every call goes, in place of the spec's server. */
  baseUrl?: string | null | undefined;
  /** One of the spec's servers, by its position from 0, its URL, its name or its description. */
  server?: ServerChoice | null | undefined;
  /** Values for the variables in a server's URL. */
  serverVariables?: { readonly [key: string]: string } | undefined;
  /** Other origins that may be used: an operation's own server, a `$ref`, a token URL. */
  allowedOrigins?: readonly string[] | undefined;
  /** Sent with every call. `{{key}}` in a value reads the call's context. */
  headers?: { readonly [key: string]: string } | undefined;
  /** The credential for every call that does not bring its own. */
  auth?: Auth | null | undefined;
  /** The rename rule, such as `s/_v1$//,snake`. */
  names?: string | null | undefined;
  /** Goes in front of every name, with `_`. */
  prefix?: string | null | undefined;
  /** Path parameters whose value may span segments. */
  keepSlashes?: readonly string[] | undefined;
  /** Arguments fixed to a value and hidden from the model, by name or by JSON Pointer inside the body. */
  pins?: { readonly [key: string]: unknown } | undefined;
  /** Arguments fixed to a key of the call's context and hidden from the model. */
  fromContext?: { readonly [key: string]: string } | undefined;
  /** Which calls wait for approval. By default, writes. */
  requireApproval?: Approval | null | undefined;
  /** Whether to follow pages, and how. */
  loopResponses?: LoopResponses | null | undefined;
  /** Settings for single tools, keyed by name or by "METHOD /path". */
  tools?: { readonly [key: string]: ToolOptions } | undefined;
  /** How much the model is shown. By default, `full`. */
  detail?: Detail | null | undefined;
  /** Seconds for one exchange, up to its last byte. By default, 30. */
  timeout?: number | null | undefined;
  /** How often a failed request may be repeated. By default, 2. */
  retries?: number | null | undefined;
  /** The most characters in a result's text. By default, 20,000. */
  maxResultChars?: number | null | undefined;
  /** False to accept any certificate, or the path of a CA file to trust. The host applies it. */
  verifySsl?: VerifySsl | null | undefined;
  /** The agent whose tools to take, where the source is a catalog or manifests. */
  agent?: string | null | undefined;
}

/** One of the spec's servers. */
export type ServerChoice = number | string;

/** One credential, a list of them, or a mapping of them keyed by prefix or by security scheme. */
export type Auth = Credential | readonly Credential[] | { readonly [key: string]: Auth };

/** One credential. With no `type`, the operation's security scheme says where it goes. */
export interface Credential {
  /** How it is sent, whatever the spec says. */
  type?: CredentialType | null | undefined;
  /** A bearer token. */
  token?: string | null | undefined;
  /** An API key. */
  value?: string | null | undefined;
  /** The header that takes the API key. */
  header?: string | null | undefined;
  /** The query parameter that takes the API key. */
  param?: string | null | undefined;
  /** For Basic, and for the password grant. */
  username?: string | null | undefined;
  /** For Basic, and for the password grant. */
  password?: string | null | undefined;
  /** The headers of a `custom` credential. */
  headers?: { readonly [key: string]: string } | null | undefined;
  /** How OAuth 2 gets its tokens. By default, whichever grant the other fields fit. */
  grant?: Grant | null | undefined;
  /** By default, the spec's, if that is on the API's own origin. */
  tokenUrl?: string | null | undefined;
  /** The OAuth 2 client. */
  clientId?: string | null | undefined;
  /** The client's secret, if it has one. */
  clientSecret?: string | null | undefined;
  /** Where the client's secret goes. By default Basic, then the body if the server refuses that. */
  clientAuth?: ClientAuth | null | undefined;
  /** The scopes to ask for. */
  scopes?: readonly string[] | undefined;
  /** For the refresh token grant. */
  refreshToken?: string | null | undefined;
  /** More parameters for the token request, such as `audience`. */
  params?: { readonly [key: string]: string } | undefined;
}

/** How a credential is sent. */
export type CredentialType = "none" | "bearer" | "basic" | "api_key" | "api_key_query" | "custom" | "oauth2";

/** How OAuth 2 gets its tokens. */
export type Grant = "client_credentials" | "password" | "refresh_token";

/** Where an OAuth 2 client's secret goes. */
export type ClientAuth = "basic" | "body";

/** Which calls wait for approval. */
export type Approval = boolean | ApprovalRule;

/** Which calls wait for approval. */
export type ApprovalRule = "writes" | "all" | "none";

/** Whether to follow pages. */
export type LoopResponses = boolean | Paging;

/** How pages are followed, and how far. What is left out is inferred. */
export interface Paging {
  /** How the API names its next page. */
  style?: PagingStyle | null | undefined;
  /** The argument that takes the cursor, offset or page number. */
  param?: string | null | undefined;
  /** The path of the next cursor or URL in a response, such as `meta.next`. */
  next?: string | null | undefined;
  /** The path of the list of items in a response. */
  items?: string | null | undefined;
  /** The most pages to fetch. By default, 10. */
  maxPages?: number | null | undefined;
  /** The most items to keep. */
  maxItems?: number | null | undefined;
  /** No further page is fetched once this many bytes are read. By default, 8 MiB. */
  maxBytes?: number | null | undefined;
}

/** How an API names its next page. */
export type PagingStyle = "link" | "next_url" | "cursor" | "starting_after" | "offset" | "page";

/** Settings for one tool. They win over the toolset's. */
export interface ToolOptions {
  /** The tool's whole name. The rename rule and the prefix do not apply to it. */
  name?: string | null | undefined;
  /** Replaces the spec's description. */
  description?: string | null | undefined;
  /** Arguments fixed to a value. */
  pins?: { readonly [key: string]: unknown } | undefined;
  /** Arguments fixed to a key of the call's context. */
  fromContext?: { readonly [key: string]: string } | undefined;
  /** Whether its calls wait for approval. */
  requireApproval?: Approval | null | undefined;
  /** Whether to follow its pages, and how. */
  loopResponses?: LoopResponses | null | undefined;
  /** The only paths of its results that the model reads, such as `items.owner.login`. */
  fields?: readonly string[] | null | undefined;
}

/** How much of each operation the model is shown. */
export type Detail = "full" | "compact";

/** Which certificates to accept. */
export type VerifySsl = boolean | string;

/** Which operations become tools. A tool must pass every filter that is given. */
export interface Filters {
  /** Keeps these operations, each by its id, its tool's name or as "METHOD /path". */
  operations?: readonly string[] | null | undefined;
  /** Keeps operations with any of these tags, in any letter case. */
  tags?: readonly string[] | null | undefined;
  /** Keeps operations whose path contains any of these. */
  paths?: readonly string[] | null | undefined;
  /** Keeps operations with any of these methods, in any letter case. */
  methods?: readonly string[] | null | undefined;
  /** Leaves out these operations. */
  excludeOperations?: readonly string[] | undefined;
  /** Leaves out operations with any of these tags. */
  excludeTags?: readonly string[] | undefined;
  /** Leaves out operations whose path contains any of these. */
  excludePaths?: readonly string[] | undefined;
  /** Leaves out operations with any of these methods. */
  excludeMethods?: readonly string[] | undefined;
}

/** What one call brings along. */
export interface CallOptions {
  /** Replaces the toolset's credential entirely. With several APIs, keyed by prefix. */
  auth?: Auth | null | undefined;
  /** The values that `from_context` and `{{key}}` in headers read. */
  context?: { readonly [key: string]: unknown } | undefined;
  /** A person's answer: true to send, false to deny. */
  approved?: boolean | null | undefined;
}

/** A provider's format for tool definitions. */
export type Dialect = "openai" | "openai-responses" | "anthropic" | "gemini" | "bedrock" | "mcp";

/** How an exchange failed. What matters is whether the server can have seen the request. */
export type Failure = "connect" | "tls" | "refused" | "timeout" | "broken";

/** One argument of a tool. */
export interface Argument {
  /** What the model calls it. */
  readonly name: string;
  /** Where it goes in the request. */
  readonly location: ArgumentLocation;
  /** Its name on the wire; none for a whole body. */
  readonly key: string | null;
  /** Whether every call must give it. */
  readonly required: boolean;
}

/** Where in a request an argument goes. */
export type ArgumentLocation = "path" | "query" | "header" | "cookie" | "body" | "querystring";

/** Something that was skipped or changed, and why. */
export interface Diagnostic {
  /** The stable kind. */
  readonly code: DiagnosticCode;
  /** What happened, for a person. */
  readonly message: string;
  /** Where in the spec, if it is about a place. */
  readonly location: Location | null;
}

/** The kind of a [`Diagnostic`]. */
export type DiagnosticCode = "broken_reference" | "unfetched_reference" | "duplicate_key" | "skipped_operation" | "skipped_parameter" | "undeclared_placeholder" | "undeclared_security_scheme" | "loosened_schema" | "renamed_tool" | "ignored_server" | "unmatched_filter" | "trimmed_schema" | "not_strict";

/** A place in a document. */
export interface Location {
  /** The document's path or URL, if it has one. */
  readonly file: string | null;
  /** Counted from 1. */
  readonly line: number;
  /** Counted from 1, in characters. */
  readonly column: number;
  /** The JSON Pointer of the value there; empty where the text could not be parsed. */
  readonly pointer: string;
}

/** What went wrong, in a form that programs can rely on. */
export type ErrorKind = "unreadable" | "syntax" | "not_openapi" | "limit_exceeded" | "invalid_option" | "name_clash" | "unknown_tool" | "invalid_arguments" | "missing_context" | "no_server" | "forbidden_url" | "misuse" | "internal";

/** One thing to put right or to consider, and where. */
export interface Finding {
  /** The stable kind. */
  readonly code: FindingCode;
  /** How much it matters. */
  readonly severity: Severity;
  /** What is wrong, for a person. */
  readonly message: string;
  /** How to put it right. */
  readonly fix: string;
  /** The document's path or URL, if it has one. */
  readonly file: string | null;
  /** Counted from 1. */
  readonly line: number;
  /** Counted from 1, in characters. */
  readonly column: number;
  /** The JSON Pointer of the value there; empty for the whole document. */
  readonly pointer: string;
}

/** The kind of a [`Finding`]. */
export type FindingCode = "invalid_syntax" | "not_openapi" | "limit_exceeded" | "missing_field" | "unknown_field" | "conflicting_field" | "wrong_type" | "invalid_value" | "invalid_name" | "duplicate_item" | "broken_reference" | "unused_broken_reference" | "unfetched_reference" | "duplicate_key" | "duplicate_parameter" | "irregular_name" | "undeclared_placeholder" | "undeclared_security_scheme" | "skipped_operation" | "skipped_parameter" | "loosened_schema" | "renamed_tool" | "ignored_server" | "unmatched_filter" | "credential_in_spec" | "unapproved_write" | "uncovered_by_context" | "missing_description" | "vague_description" | "promised_parameter" | "confusable_tools" | "long_name" | "version_in_name" | "name_not_verb_first" | "unfollowed_pages" | "too_many_tools" | "token_cost";

/** How much a [`Finding`] matters. */
export type Severity = "error" | "warning" | "advice";

/** One request that was sent, and what came of it. */
export interface LogEntry {
  /** The HTTP method. */
  readonly method: string;
  /** Masked. */
  readonly url: string;
  /** Masked, so it shows where a credential went. */
  readonly headers: { readonly [key: string]: string };
  /** The length of the request's body. */
  readonly size: number;
  /** The start of the request's body, scrubbed. */
  readonly preview: string;
  /** None if no answer came. */
  readonly status: number | null;
  /** Why it failed: the host's error, or the challenge and the start of an error's body, scrubbed. */
  readonly error: string | null;
  /** How long it took. */
  readonly seconds: number;
  /** Counted from 1. */
  readonly attempt: number;
}

/** How a call ended. */
export type Outcome = "ok" | "http_error" | "invalid_arguments" | "needs_approval" | "denied" | "transport_error";
