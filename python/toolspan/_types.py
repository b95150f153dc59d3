"""The types of options and results. Generated from the core by `make types`; do not edit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict


class Options(TypedDict, total=False):
    """How a spec becomes a toolset, and how its calls are made."""

    operations: Sequence[str] | None
    """Keeps these operations, each by its id, its tool's name or as "METHOD /path"."""
    tags: Sequence[str] | None
    """Keeps operations with any of these tags, in any letter case."""
    paths: Sequence[str] | None
    """Keeps operations whose path contains any of these."""
    methods: Sequence[str] | None
    """Keeps operations with any of these methods, in any letter case."""
    exclude_operations: Sequence[str]
    """Leaves out these operations."""
    exclude_tags: Sequence[str]
    """Leaves out operations with any of these tags."""
    exclude_paths: Sequence[str]
    """Leaves out operations whose path contains any of these."""
    exclude_methods: Sequence[str]
    """Leaves out operations with any of these methods."""
    base_url: str | None
    """Where every call goes, in place of the spec's server."""
    server: ServerChoice | None
    """One of the spec's servers, by its position from 0, its URL, its name or its description."""
    server_variables: Mapping[str, str]
    """Values for the variables in a server's URL."""
    allowed_origins: Sequence[str]
    """Other origins that may be used: an operation's own server, a `$ref`, a token URL."""
    headers: Mapping[str, str]
    """Sent with every call. `{{key}}` in a value reads the call's context."""
    auth: Auth | None
    """The credential for every call that does not bring its own."""
    names: str | None
    """The rename rule, such as `s/_v1$//,snake`."""
    prefix: str | None
    """Goes in front of every name, with `_`."""
    keep_slashes: Sequence[str]
    """Path parameters whose value may span segments."""
    pins: Mapping[str, Any]
    """Arguments fixed to a value and hidden from the model, by name or by JSON Pointer inside the body."""
    from_context: Mapping[str, str]
    """Arguments fixed to a key of the call's context and hidden from the model."""
    require_approval: Approval | None
    """Which calls wait for approval. By default, writes."""
    loop_responses: LoopResponses | None
    """Whether to follow pages, and how."""
    tools: Mapping[str, ToolOptions]
    """Settings for single tools, keyed by name or by "METHOD /path"."""
    detail: Detail | None
    """How much the model is shown. By default, `full`."""
    timeout: float | None
    """Seconds for one exchange, up to its last byte. By default, 30."""
    retries: int | None
    """How often a failed request may be repeated. By default, 2."""
    max_result_chars: int | None
    """The most characters in a result's text. By default, 20,000."""
    verify_ssl: VerifySsl | None
    """False to accept any certificate, or the path of a CA file to trust. The host applies it."""
    agent: str | None
    """The agent whose tools to take, where the source is a catalog or manifests."""


ServerChoice: TypeAlias = "int | str"
"""One of the spec's servers."""


Auth: TypeAlias = "Credential | Sequence[Credential] | Mapping[str, Auth]"
"""One credential, a list of them, or a mapping of them keyed by prefix or by security scheme."""


class Credential(TypedDict, total=False):
    """One credential. With no `type`, the operation's security scheme says where it goes."""

    type: CredentialType | None
    """How it is sent, whatever the spec says."""
    token: str | None
    """A bearer token."""
    value: str | None
    """An API key."""
    header: str | None
    """The header that takes the API key."""
    param: str | None
    """The query parameter that takes the API key."""
    username: str | None
    """For Basic, and for the password grant."""
    password: str | None
    """For Basic, and for the password grant."""
    headers: Mapping[str, str] | None
    """The headers of a `custom` credential."""
    grant: Grant | None
    """How OAuth 2 gets its tokens. By default, whichever grant the other fields fit."""
    token_url: str | None
    """By default, the spec's, if that is on the API's own origin."""
    client_id: str | None
    """The OAuth 2 client."""
    client_secret: str | None
    """The client's secret, if it has one."""
    client_auth: ClientAuth | None
    """Where the client's secret goes. By default Basic, then the body if the server refuses that."""
    scopes: Sequence[str]
    """The scopes to ask for."""
    refresh_token: str | None
    """For the refresh token grant."""
    params: Mapping[str, str]
    """More parameters for the token request, such as `audience`."""


CredentialType: TypeAlias = Literal["none", "bearer", "basic", "api_key", "api_key_query", "custom", "oauth2"]
"""How a credential is sent."""


Grant: TypeAlias = Literal["client_credentials", "password", "refresh_token"]
"""How OAuth 2 gets its tokens."""


ClientAuth: TypeAlias = Literal["basic", "body"]
"""Where an OAuth 2 client's secret goes."""


Approval: TypeAlias = "bool | ApprovalRule"
"""Which calls wait for approval."""


ApprovalRule: TypeAlias = Literal["writes", "all", "none"]
"""Which calls wait for approval."""


LoopResponses: TypeAlias = "bool | Paging"
"""Whether to follow pages."""


class Paging(TypedDict, total=False):
    """How pages are followed, and how far. What is left out is inferred."""

    style: PagingStyle | None
    """How the API names its next page."""
    param: str | None
    """The argument that takes the cursor, offset or page number."""
    next: str | None
    """The path of the next cursor or URL in a response, such as `meta.next`."""
    items: str | None
    """The path of the list of items in a response."""
    max_pages: int | None
    """The most pages to fetch. By default, 10."""
    max_items: int | None
    """The most items to keep."""
    max_bytes: int | None
    """No further page is fetched once this many bytes are read. By default, 8 MiB."""


PagingStyle: TypeAlias = Literal["link", "next_url", "cursor", "starting_after", "offset", "page"]
"""How an API names its next page."""


class ToolOptions(TypedDict, total=False):
    """Settings for one tool. They win over the toolset's."""

    name: str | None
    """The tool's whole name. The rename rule and the prefix do not apply to it."""
    description: str | None
    """Replaces the spec's description."""
    pins: Mapping[str, Any]
    """Arguments fixed to a value."""
    from_context: Mapping[str, str]
    """Arguments fixed to a key of the call's context."""
    require_approval: Approval | None
    """Whether its calls wait for approval."""
    loop_responses: LoopResponses | None
    """Whether to follow its pages, and how."""
    fields: Sequence[str] | None
    """The only paths of its results that the model reads, such as `items.owner.login`."""


Detail: TypeAlias = Literal["full", "compact"]
"""How much of each operation the model is shown."""


VerifySsl: TypeAlias = "bool | str"
"""Which certificates to accept."""


class Filters(TypedDict, total=False):
    """Which operations become tools. A tool must pass every filter that is given."""

    operations: Sequence[str] | None
    """Keeps these operations, each by its id, its tool's name or as "METHOD /path"."""
    tags: Sequence[str] | None
    """Keeps operations with any of these tags, in any letter case."""
    paths: Sequence[str] | None
    """Keeps operations whose path contains any of these."""
    methods: Sequence[str] | None
    """Keeps operations with any of these methods, in any letter case."""
    exclude_operations: Sequence[str]
    """Leaves out these operations."""
    exclude_tags: Sequence[str]
    """Leaves out operations with any of these tags."""
    exclude_paths: Sequence[str]
    """Leaves out operations whose path contains any of these."""
    exclude_methods: Sequence[str]
    """Leaves out operations with any of these methods."""


class CallOptions(TypedDict, total=False):
    """What one call brings along."""

    auth: Auth | None
    """Replaces the toolset's credential entirely. With several APIs, keyed by prefix."""
    context: Mapping[str, Any]
    """The values that `from_context` and `{{key}}` in headers read."""
    approved: bool | None
    """A person's answer: true to send, false to deny."""


Dialect: TypeAlias = Literal["openai", "openai-responses", "anthropic", "gemini", "bedrock", "mcp"]
"""A provider's format for tool definitions."""


Failure: TypeAlias = Literal["connect", "tls", "refused", "timeout", "broken"]
"""How an exchange failed. What matters is whether the server can have seen the request."""


class Argument(NamedTuple):
    """One argument of a tool."""

    name: str
    """What the model calls it."""
    location: ArgumentLocation
    """Where it goes in the request."""
    key: str | None
    """Its name on the wire; none for a whole body."""
    required: bool
    """Whether every call must give it."""


ArgumentLocation: TypeAlias = Literal["path", "query", "header", "cookie", "body", "querystring"]
"""Where in a request an argument goes."""


class Diagnostic(NamedTuple):
    """Something that was skipped or changed, and why."""

    code: DiagnosticCode
    """The stable kind."""
    message: str
    """What happened, for a person."""
    location: Location | None
    """Where in the spec, if it is about a place."""


DiagnosticCode: TypeAlias = Literal[
    "broken_reference",
    "unfetched_reference",
    "duplicate_key",
    "skipped_operation",
    "skipped_parameter",
    "undeclared_placeholder",
    "undeclared_security_scheme",
    "loosened_schema",
    "renamed_tool",
    "ignored_server",
    "unmatched_filter",
    "trimmed_schema",
    "not_strict",
]
"""The kind of a [`Diagnostic`]."""


class Location(NamedTuple):
    """A place in a document."""

    file: str | None
    """The document's path or URL, if it has one."""
    line: int
    """Counted from 1."""
    column: int
    """Counted from 1, in characters."""
    pointer: str
    """The JSON Pointer of the value there; empty where the text could not be parsed."""


ErrorKind: TypeAlias = Literal[
    "unreadable",
    "syntax",
    "not_openapi",
    "limit_exceeded",
    "invalid_option",
    "name_clash",
    "unknown_tool",
    "invalid_arguments",
    "missing_context",
    "no_server",
    "forbidden_url",
    "misuse",
    "internal",
]
"""What went wrong, in a form that programs can rely on."""


class Finding(NamedTuple):
    """One thing to put right or to consider, and where."""

    code: FindingCode
    """The stable kind."""
    severity: Severity
    """How much it matters."""
    message: str
    """What is wrong, for a person."""
    fix: str
    """How to put it right."""
    file: str | None
    """The document's path or URL, if it has one."""
    line: int
    """Counted from 1."""
    column: int
    """Counted from 1, in characters."""
    pointer: str
    """The JSON Pointer of the value there; empty for the whole document."""


FindingCode: TypeAlias = Literal[
    "invalid_syntax",
    "not_openapi",
    "limit_exceeded",
    "missing_field",
    "unknown_field",
    "conflicting_field",
    "wrong_type",
    "invalid_value",
    "invalid_name",
    "duplicate_item",
    "broken_reference",
    "unused_broken_reference",
    "unfetched_reference",
    "duplicate_key",
    "duplicate_parameter",
    "irregular_name",
    "undeclared_placeholder",
    "undeclared_security_scheme",
    "skipped_operation",
    "skipped_parameter",
    "loosened_schema",
    "renamed_tool",
    "ignored_server",
    "unmatched_filter",
    "credential_in_spec",
    "unapproved_write",
    "uncovered_by_context",
    "missing_description",
    "vague_description",
    "promised_parameter",
    "confusable_tools",
    "long_name",
    "version_in_name",
    "name_not_verb_first",
    "unfollowed_pages",
    "too_many_tools",
    "token_cost",
]
"""The kind of a [`Finding`]."""


Severity: TypeAlias = Literal["error", "warning", "advice"]
"""How much a [`Finding`] matters."""


class LogEntry(NamedTuple):
    """One request that was sent, and what came of it."""

    method: str
    """The HTTP method."""
    url: str
    """Masked."""
    headers: Mapping[str, str]
    """Masked, so it shows where a credential went."""
    size: int
    """The length of the request's body."""
    preview: str
    """The start of the request's body, scrubbed."""
    status: int | None
    """None if no answer came."""
    error: str | None
    """Why it failed: the host's error, or the challenge and the start of an error's body, scrubbed."""
    seconds: float
    """How long it took."""
    attempt: int
    """Counted from 1."""


Outcome: TypeAlias = Literal[
    "ok", "http_error", "invalid_arguments", "needs_approval", "denied", "transport_error"
]
"""How a call ended."""
