//! What a catalog holds. These types are also the file's format, so a field is never renamed or removed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::repeats::RepeatedKey;
use crate::json::Node;
use crate::{
    Approval, ArgumentLocation, Auth, ClientCert, Detail, Effect, Filters, LoopResponses, OverlaySource,
    ServerChoice, VerifySsl,
};

/// Declares a struct whose fields may each be left out.
macro_rules! record {
    ($($item:item)*) => {$(
        #[derive(Clone, Default, Serialize, Deserialize)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        #[serde(default, deny_unknown_fields)]
        $item
    )*};
}
pub(super) use record;

record! {
    /// A toolspan catalog: curated tools, and the agents that hold them.
    #[cfg_attr(feature = "schemars", schemars(rename = "Catalog"))]
    pub(super) struct Contents {
        /// For editors: where this schema is.
        #[serde(rename = "$schema")]
        pub schema: Option<String>,
        /// The version of the format.
        pub toolspan_catalog: u32,
        /// Set in an agent's export: the agent that is meant where none is named.
        pub agent: Option<String>,
        /// By name. A secret stands only as a reference.
        pub credentials: BTreeMap<String, Auth>,
        /// By name, one API each.
        pub providers: BTreeMap<String, Provider>,
        /// Those of all providers.
        pub tools: Vec<ToolRecord>,
        /// By name.
        pub agents: BTreeMap<String, Agent>,
        /// Left out of all the above.
        #[serde(skip)]
        pub repeated_keys: Vec<RepeatedKey>,
    }

    /// One API.
    pub(super) struct Provider {
        /// What the user has said about it.
        pub settings: ProviderSettings,
        /// The endpoints that are not wanted, each as "METHOD /path".
        pub ignored: Vec<String>,
        /// For each field whose change was rejected, a digest of that change.
        pub rejected: BTreeMap<String, String>,
        /// What its tools share, as an OpenAPI 3.2 document with no paths.
        #[cfg_attr(feature = "schemars", schemars(with = "Option<BTreeMap<String, Value>>"))]
        pub spec: Fragment,
    }

    /// How a provider's calls are made, and how its spec is imported.
    pub struct ProviderSettings {
        /// Where every call goes, in place of the spec's server.
        pub base_url: Option<String>,
        /// Sent with every call. A value may be a secret's reference, or read the context with `{{key}}`.
        pub headers: BTreeMap<String, String>,
        /// The credential that its calls use.
        pub credential: Option<CredentialChoice>,
        /// Each call needs its user's own credential, and never falls back on `credential`.
        pub per_user: Option<bool>,
        /// One of the spec's servers, by its position from 0, its URL, its name or its description.
        pub server: Option<ServerChoice>,
        /// Values for the variables in a server's URL.
        pub server_variables: BTreeMap<String, String>,
        /// Other origins that may be used: an operation's own server, a `$ref`, a token URL.
        pub allowed_origins: Vec<String>,
        /// Path parameters whose value may span segments.
        pub keep_slashes: Vec<String>,
        /// How much the model is shown. By default, `full`.
        pub detail: Option<Detail>,
        /// Seconds for one exchange, up to its last byte. By default, 30.
        pub timeout: Option<f64>,
        /// How often a failed request may be repeated. By default, 2.
        pub retries: Option<u32>,
        /// The most characters in a result's text. By default, 20,000.
        pub max_result_chars: Option<usize>,
        /// False hides and refuses the arguments `_query` and `_pages`. By default, true.
        pub queries: Option<bool>,
        /// Scopes that a caller must have, all of them, to see or call its tools.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub require_scopes: Vec<String>,
        /// Claims that a caller must have to see or call its tools, each with its value, or a list of which any will do.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        pub require_claims: BTreeMap<String, Value>,
        /// The CA file to trust at the API's origin. It is kept as a URL, which may be relative to the catalog's file.
        pub verify_ssl: Option<VerifySsl>,
        /// The PEM files of the client certificate, kept as URLs in the same way.
        pub client_cert: Option<ClientCert>,
        /// Where its spec last came from: a URL, which may be relative to the catalog's file.
        pub source: Option<String>,
        /// The OpenAPI Overlays that each import applies. A path is kept as a URL relative to the catalog's file.
        pub overlays: Vec<OverlaySource>,
        /// Which operations an import offers as new tools.
        pub filters: Filters,
        /// The rename rule that an import applies.
        pub names: Option<String>,
        /// What an import puts in front of every name, with `_`.
        pub prefix: Option<String>,
    }

    /// One tool: imported, with `method`, `path`, `name` and `spec`, or else `written`.
    #[cfg_attr(feature = "schemars", schemars(rename = "Tool"))]
    pub(super) struct ToolRecord {
        /// It never changes, and agents refer to the tool by it.
        pub id: String,
        /// The name of its provider. A hand-written tool may have none.
        pub provider: Option<String>,
        /// The HTTP method.
        pub method: String,
        /// As the spec spells it.
        pub path: String,
        /// The name that the import gave it.
        pub name: String,
        /// Set while the spec no longer has it.
        pub status: Option<ToolStatus>,
        /// What the user has changed.
        pub edits: Edits,
        /// For each field whose change was rejected, a digest of that change.
        pub rejected: BTreeMap<String, String>,
        /// All of a hand-written tool.
        pub written: Option<WrittenTool>,
        /// Where it stands in the catalog's text.
        #[serde(skip)]
        pub offset: u32,
        /// What the spec last said and was accepted, as an OpenAPI 3.2 operation.
        #[cfg_attr(feature = "schemars", schemars(with = "Option<BTreeMap<String, Value>>"))]
        pub spec: Fragment,
    }

    /// What a user has changed about an imported tool.
    pub struct Edits {
        /// What the model calls it.
        pub name: Option<String>,
        /// A name for people.
        pub title: Option<String>,
        /// The URL of its icon.
        pub icon: Option<String>,
        /// Replaces the spec's description.
        pub description: Option<String>,
        /// Tags beside the spec's.
        pub added_tags: Vec<String>,
        /// The spec's tags that are not wanted.
        pub removed_tags: Vec<String>,
        /// Descriptions of arguments, each under its place, such as `query:limit`, `body:name` or `body`.
        pub arguments: BTreeMap<String, String>,
    }

    /// A tool with no spec.
    pub struct WrittenTool {
        /// Its slug, which the model calls it by. By default, made from `title`.
        pub name: String,
        /// A name for people.
        pub title: Option<String>,
        /// The URL of its icon.
        pub icon: Option<String>,
        /// What the model is told about it.
        pub description: Option<String>,
        /// Its tags.
        pub tags: Vec<String>,
        /// The HTTP method. By default, GET.
        pub method: String,
        /// A whole URL, or a path under its provider's. `{key}` or `{{key}}` reads an argument or the context.
        pub url: String,
        /// Sent with every call. `{{key}}` in a value reads an argument or the context.
        pub headers: BTreeMap<String, String>,
        /// By default, its provider's, if the URL is on that provider's origin.
        pub credential: Option<CredentialChoice>,
        /// What the model gives.
        pub parameters: Vec<WrittenParameter>,
        /// A Handlebars template that is sent in place of the body's parameters.
        pub body: Option<String>,
    }

    /// One argument of a hand-written tool.
    pub struct WrittenParameter {
        /// Its name on the wire and in templates.
        pub key: String,
        /// By default, `string`.
        #[serde(rename = "type")]
        pub kind: Option<JsonType>,
        /// What the model is told about it.
        pub description: Option<String>,
        /// Whether every call must give it.
        pub required: bool,
        /// By default the path if the URL names it, the query for GET and DELETE, and otherwise the body.
        pub location: Option<ArgumentLocation>,
    }

    /// A named choice of tools.
    pub(super) struct Agent {
        /// For its model. `@name` mentions a tool.
        pub instructions: String,
        /// Arguments fixed to a value, in each of its tools that has them. A binding's own pin wins.
        pub pins: BTreeMap<String, Value>,
        /// Arguments fixed to a key of the call's context, in each of its tools that has them.
        pub from_context: BTreeMap<String, String>,
        /// Scopes that a caller must have, all of them, to see or call its tools.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub require_scopes: Vec<String>,
        /// Claims that a caller must have to see or call its tools, each with its value, or a list of which any will do.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        pub require_claims: BTreeMap<String, Value>,
        /// In the order that the model is shown them.
        pub tools: Vec<Held>,
    }

    /// A tool that an agent holds.
    pub(super) struct Held {
        /// The tool's id.
        pub id: String,
        /// How this agent uses it.
        pub binding: Binding,
    }

    /// How one agent uses one tool.
    pub struct Binding {
        /// Arguments fixed to a value and hidden from the model, by name or by JSON Pointer inside the body.
        pub pins: BTreeMap<String, Value>,
        /// Arguments fixed to a key of the call's context and hidden from the model.
        pub from_context: BTreeMap<String, String>,
        /// Arguments that a pin of the whole agent has been moved to, each with that pin's key.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        pub from_agent: BTreeMap<String, String>,
        /// Whether its calls wait for approval. By default, if it writes.
        pub require_approval: Option<Approval>,
        /// Scopes that a caller must have, all of them, to see or call it.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub require_scopes: Vec<String>,
        /// Claims that a caller must have to see or call it, each with its value, or a list of which any will do.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        pub require_claims: BTreeMap<String, Value>,
        /// Whether to follow its pages, and how.
        pub loop_responses: Option<LoopResponses>,
        /// The only paths of its results that the model reads, such as `items.owner.login`.
        pub fields: Option<Vec<String>>,
        /// Whether it reads or writes, which decides approval, hints, retries and paging. By default, its method tells.
        pub effect: Option<Effect>,
        /// The media type that its body is sent as: one that the spec offers, or another.
        pub media_type: Option<String>,
        /// Sent with its calls alone. A value may be a secret's reference, or read the context with `{{key}}`.
        pub headers: BTreeMap<String, String>,
        /// False sends what the schema would refuse, unknown members of the body too. Pins and escaping still hold.
        pub validate: Option<bool>,
    }
}

/// What has become of an endpoint that its spec no longer has. Either way its tool can be called.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ToolStatus {
    /// A review has shown that, and nothing else has changed.
    Missing,
    /// The user has marked it, and its description says so.
    Deprecated,
}

/// A type of JSON.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum JsonType {
    /// Text.
    String,
    /// Any number.
    Number,
    /// A whole number.
    Integer,
    /// True or false.
    Boolean,
    /// A list.
    Array,
    /// A mapping.
    Object,
}

/// A credential's name, or a credential to keep under the name of what uses it.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum CredentialChoice {
    /// The only form that is stored.
    Named(String),
    /// A literal secret in it goes to the vault.
    Given(Auth),
}

impl CredentialChoice {
    pub(super) fn name(choice: &Option<Self>) -> Option<&String> {
        if let Some(Self::Named(name)) = choice { Some(name) } else { None }
    }
}

/// A piece of OpenAPI. These are most of a catalog, so they go around serde and stay unread until they are wanted.
#[derive(Clone)]
pub(super) struct Fragment(pub Node);

impl Default for Fragment {
    fn default() -> Self {
        Self(Node::Null)
    }
}

impl Serialize for Fragment {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_none()
    }
}

impl<'de> Deserialize<'de> for Fragment {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde::de::IgnoredAny::deserialize(deserializer).map(|_| Self::default())
    }
}

impl ToolRecord {
    /// What the model calls it.
    pub fn shown_name(&self) -> &str {
        self.written.as_ref().map(|written| &written.name).or(self.edits.name.as_ref()).unwrap_or(&self.name)
    }

    /// What the user has written, in place of the spec's.
    pub fn own_description(&self) -> Option<&String> {
        match &self.written {
            Some(written) => written.description.as_ref(),
            None => self.edits.description.as_ref(),
        }
    }

    /// By the spec or by the user.
    pub fn is_deprecated(&self) -> bool {
        self.status == Some(ToolStatus::Deprecated)
            || self.spec.0.get("deprecated").and_then(Node::as_flag) == Some(true)
    }

    pub fn endpoint(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    pub fn is_imported_by(&self, provider: &str) -> bool {
        self.written.is_none() && self.provider.as_deref() == Some(provider)
    }
}

impl Edits {
    /// The spec's tags, as the user has changed them.
    pub(super) fn tags<'a>(&'a self, of_spec: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let mut tags: Vec<String> = Vec::new();
        for tag in of_spec.into_iter().chain(self.added_tags.iter().map(String::as_str)) {
            if !tags.iter().chain(&self.removed_tags).any(|known| known == tag) {
                tags.push(tag.to_owned());
            }
        }
        tags
    }

    /// Records what it takes to get from the spec's tags to `wanted`. A tag that was added by hand stays the user's,
    /// also while the spec has it too.
    pub(super) fn set_tags(&mut self, of_spec: &[String], wanted: &[String]) {
        let is_own = |tag: &&String| !of_spec.contains(tag) || self.added_tags.contains(tag);
        self.added_tags = wanted.iter().filter(is_own).cloned().collect();
        self.removed_tags.retain(|tag| !of_spec.contains(tag));
        self.removed_tags.extend(of_spec.iter().cloned());
        self.removed_tags.retain(|tag| !wanted.contains(tag));
    }
}

impl Binding {
    /// The arguments that are fixed, to a value or from the context.
    pub(super) fn pinned_keys(&self) -> impl Iterator<Item = &String> {
        self.pins.keys().chain(self.from_context.keys())
    }
}
