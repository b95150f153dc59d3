//! Notes on what was skipped or changed on the way from a spec to its tools.

use serde::Serialize;

use crate::Location;

/// The kind of a [`Diagnostic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DiagnosticCode {
    /// A reference leads nowhere; what it stood for is left open.
    BrokenReference,
    /// A reference names a document that was not fetched.
    UnfetchedReference,
    /// A key stands twice in one mapping, with different values.
    DuplicateKey,
    /// An operation could not become a tool.
    SkippedOperation,
    /// A parameter could not become an argument.
    SkippedParameter,
    /// A placeholder in a path has no parameter, so it became a text argument.
    UndeclaredPlaceholder,
    /// A security requirement names a scheme that the spec does not declare.
    UndeclaredSecurityScheme,
    /// A flawed part of a schema is not enforced.
    LoosenedSchema,
    /// A tool was given a number, because its name was taken.
    RenamedTool,
    /// An operation's own server is not used, because of `base_url`.
    IgnoredServer,
    /// The OAuth credential has no token URL that it may be sent to, so calls will fail.
    RefusedTokenUrl,
    /// A filter's value matches no operation.
    UnmatchedFilter,
    /// An extension for agents, such as `x-mcp`, has a value that cannot be used.
    IgnoredExtension,
    /// An XML body cannot be made from its schema, so the model writes the text.
    XmlAsText,
    /// A tool is left out, because the spec hides it.
    HiddenTool,
    /// An overlay's action matches nothing.
    UnmatchedAction,
    /// A catalog's tool is left out, because of a fault that `check` names.
    WithheldTool,
    /// The model is shown less than the whole schema, to stay within the token budget.
    TrimmedSchema,
    /// A tool stays non-strict, because strict mode would change its meaning or break a limit.
    NotStrict,
}

/// Something that was skipped or changed, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Diagnostic {
    /// The stable kind.
    pub code: DiagnosticCode,
    /// What happened, for a person.
    pub message: String,
    /// Where in the spec, if it is about a place.
    pub location: Option<Location>,
}
