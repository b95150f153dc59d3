//! What a check gives back.

use serde::Serialize;

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The standard's schemas forbid it, or a tool needs something that is not there.
    Error,
    /// Something that is likely to stop a task, another breach of the standard, or what loading had to work around.
    Warning,
    /// Allowed, but an agent would do better without it.
    Advice,
}

/// The kind of a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FindingCode {
    /// The text is not well-formed JSON or YAML.
    InvalidSyntax,
    /// The text is not an OpenAPI document of a known version.
    NotOpenapi,
    /// A Kubernetes manifest has a wrong field, or refers to something that is not there.
    InvalidManifest,
    /// An overlay is not one, or has an action that cannot be carried out.
    InvalidOverlay,
    /// The spec is past a stated limit.
    LimitExceeded,
    /// A required field is absent.
    MissingField,
    /// The standard has no such field here, in this version.
    UnknownField,
    /// A field is not allowed beside what else its object says.
    ConflictingField,
    /// A value is of the wrong JSON type.
    WrongType,
    /// A value is not among those allowed.
    InvalidValue,
    /// A path, status, component or header has a name that is not allowed.
    InvalidName,
    /// A list holds the same item twice.
    DuplicateItem,
    /// A reference that a tool needs leads nowhere.
    BrokenReference,
    /// An agent's instructions mention a tool that it lacks.
    UnknownMention,
    /// An agent's pin matches no argument.
    OrphanedPin,
    /// An entry of a catalog names a tool, a provider or a credential that the catalog lacks.
    DanglingReference,
    /// A catalog has two of something that there can be only one of.
    DuplicateEntry,
    /// An entry of a catalog cannot be used for another reason.
    InvalidEntry,

    /// A reference that no tool needs leads nowhere.
    UnusedBrokenReference,
    /// A reference names a document that was not fetched.
    UnfetchedReference,
    /// A key stands twice in one mapping, with different values.
    DuplicateKey,
    /// Two parameters in one list have the same name and location.
    DuplicateParameter,
    /// A component's name is one that the text of OpenAPI 3.0 forbids, though its schema does not.
    IrregularName,
    /// A placeholder in a path or a server's URL is not declared.
    UndeclaredPlaceholder,
    /// A security requirement names a scheme that the spec does not declare.
    UndeclaredSecurityScheme,
    /// An operation could not become a tool.
    SkippedOperation,
    /// A parameter could not become an argument.
    SkippedParameter,
    /// A flawed part of a schema is not enforced.
    LoosenedSchema,
    /// An extension for agents, such as `x-mcp`, has a value that cannot be used.
    IgnoredExtension,
    /// An XML body cannot be made from its schema, so the model writes the text.
    XmlAsText,
    /// A tool was given a number, because its name was taken.
    RenamedTool,
    /// An operation's own server is not used.
    IgnoredServer,
    /// An overlay's action matches nothing.
    UnmatchedAction,
    /// A filter's value matches no operation.
    UnmatchedFilter,
    /// An agent holds a deprecated tool.
    DeprecatedTool,
    /// An agent holds a tool that its spec no longer has.
    MissingTool,

    /// An OAuth credential will not be sent to the spec's token URL, or the spec has none.
    RefusedTokenUrl,
    /// A call needs a credential that nothing gives, and a default hides that.
    HiddenCredential,
    /// A path value may have slashes, which would be escaped.
    EscapedSlashes,
    /// A tool seems only to read, but waits for approval because it is a POST.
    ReadByPost,

    /// A credential seems to be written into the spec.
    CredentialInSpec,
    /// A tool that may change something runs without approval.
    UnapprovedWrite,
    /// A tool escapes the values that hold other tools to one user's data.
    UncoveredByContext,
    /// A tool lets the model choose an argument that is pinned elsewhere in its agent.
    UnpinnedArgument,
    /// A tool has no description.
    MissingDescription,
    /// A tool's description says next to nothing.
    VagueDescription,
    /// A description promises a parameter that the tool lacks.
    PromisedParameter,
    /// Tools have the same description, or names that mean the same.
    ConfusableTools,
    /// A tool's name is long.
    LongName,
    /// A tool's name holds a version.
    VersionInName,
    /// A tool's name does not start with a verb.
    NameNotVerbFirst,
    /// A paginated operation gives only one page to a call.
    UnfollowedPages,
    /// There are more tools than a model chooses well among.
    TooManyTools,
    /// What the definitions cost in every request.
    TokenCost,
}

impl FindingCode {
    /// The severity of every finding of this kind.
    pub fn severity(self) -> Severity {
        // The codes are declared in the order of their severity.
        if self < Self::UnusedBrokenReference {
            Severity::Error
        } else if self < Self::CredentialInSpec {
            Severity::Warning
        } else {
            Severity::Advice
        }
    }

    pub(super) fn rank(self) -> Rank {
        match self {
            Self::RefusedTokenUrl | Self::HiddenCredential | Self::EscapedSlashes | Self::ReadByPost => {
                Rank::Obstacle(self)
            }
            Self::LongName | Self::VersionInName | Self::NameNotVerbFirst => Rank::Naming,
            _ => Rank::Flaw(self.severity()),
        }
    }
}

/// Where findings of a kind stand in the list. Those of one rank are in the order of their places.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// It would stop a task. Most breaches of the standard stop none, and there may be hundreds.
    Obstacle(FindingCode),
    Flaw(Severity),
    Naming,
}

/// One thing to put right or to consider, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Finding {
    /// The stable kind.
    pub code: FindingCode,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong, for a person.
    pub message: String,
    /// How to put it right.
    pub fix: String,
    /// The document's path or URL, if it has one.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
    /// The JSON Pointer of the value there; empty for the whole document.
    pub pointer: String,
    /// The name of the tool that it is about. None if it is about several, or about no tool.
    pub tool: Option<String>,
}
