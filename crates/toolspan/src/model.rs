//! One operation, with nothing left of the version or format that it was written in.

mod flow;
mod guidance;
mod xml;

use std::fmt;
use std::sync::Arc;

pub(crate) use flow::Flow;
pub(crate) use guidance::{Caution, Guidance};
use serde::{Deserialize, Serialize};
pub(crate) use xml::{XmlConvention, XmlLayout};

use crate::document::Place;
use crate::json::{Node, Text};
use crate::prose::Prose;
use crate::schema::SchemaId;

/// What is needed to list, name and filter an operation. Its [`Inputs`] are read when they are first wanted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Operation {
    /// Upper-case, unless the spec names a method of its own.
    pub method: Text,
    /// As the spec spells it, with any query or fragment.
    pub path: Text,
    pub id: Option<Text>,
    pub summary: Text,
    pub description: Text,
    pub tags: Vec<Text>,
    pub deprecated: bool,
    /// The servers of the operation or its path. Empty where the document's apply.
    pub servers: Arc<[Server]>,
    pub guidance: Option<Box<Guidance>>,
    pub place: Place,
}

impl Operation {
    pub fn guidance(&self) -> &Guidance {
        self.guidance.as_deref().unwrap_or(&guidance::NONE)
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub parameters: Vec<Arc<Parameter>>,
    pub body: Option<Body>,
    pub security: Security,
}

/// Where in a request an argument goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ArgumentLocation {
    /// A placeholder in the path.
    Path,
    /// A parameter of the query.
    Query,
    /// A header.
    Header,
    /// A cookie.
    Cookie,
    /// The body, or one member of it.
    Body,
    /// The whole query, as one value.
    Querystring,
}

impl ArgumentLocation {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::Header => "header",
            Self::Cookie => "cookie",
            Self::Body => "body",
            Self::Querystring => "querystring",
        }
    }

    /// Whether two names are the same name here.
    pub(crate) fn same_name(self, a: &str, b: &str) -> bool {
        if self == Self::Header { a.eq_ignore_ascii_case(b) } else { a == b }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: Text,
    pub location: ArgumentLocation,
    pub required: bool,
    pub deprecated: bool,
    pub description: Prose,
    pub example: Option<Node>,
    pub schema: SchemaId,
    pub style: Style,
    /// Set where the value is written in a media type, and not in a style.
    pub content: Option<Format>,
    /// That media type, as the spec states it.
    pub stated_type: Text,
    /// A path value may span several segments.
    pub spans_segments: bool,
    /// The spec says that a path value may be empty.
    pub allows_empty: bool,
}

impl Parameter {
    /// A header by which the API recognises a repeated write.
    pub fn is_idempotency_key(&self) -> bool {
        const NAMES: [&str; 6] = [
            "idempotency-key",
            "x-idempotency-key",
            "idempotency-token",
            "x-idempotency-token",
            "idempotencykey",
            "paypal-request-id",
        ];
        self.location == ArgumentLocation::Header
            && NAMES.iter().any(|name| name.eq_ignore_ascii_case(&self.name))
    }

    /// A required text parameter in the usual style of its location.
    pub fn plain(name: Text, location: ArgumentLocation) -> Self {
        Self {
            name,
            location,
            required: true,
            deprecated: false,
            description: Prose::default(),
            example: None,
            schema: SchemaId::STRING,
            style: Style::usual(location),
            content: None,
            stated_type: Text::default(),
            spans_segments: false,
            allows_empty: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Style {
    pub layout: Layout,
    pub explode: bool,
    pub allow_reserved: bool,
    /// What stands between the items of a value that is not exploded.
    pub delimiter: char,
    /// In Swagger 2, what stands between the items of a list inside the list.
    pub inner_delimiter: Option<char>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Simple,
    Label,
    Matrix,
    Form,
    DeepObject,
    Cookie,
}

impl Style {
    pub fn usual(location: ArgumentLocation) -> Self {
        let is_simple = matches!(location, ArgumentLocation::Path | ArgumentLocation::Header);
        let layout = if is_simple { Layout::Simple } else { Layout::Form };
        Self { layout, explode: !is_simple, allow_reserved: false, delimiter: ',', inner_delimiter: None }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Body {
    /// As the spec states it.
    pub stated_type: Text,
    /// As it is sent.
    pub media_type: Text,
    /// The spec allows a range, such as `image/*`, and `media_type` only stands in for it.
    pub is_range: bool,
    pub format: Format,
    pub required: bool,
    pub description: Prose,
    pub schema: SchemaId,
    /// For XML that lacks a hint and so is text, the schema that the spec gives it.
    pub schema_of_text: Option<SchemaId>,
    /// The kind of patch that its media type names.
    pub patch: Option<PatchFormat>,
    /// It updates an object, with the schema that creates one.
    pub is_partial: bool,
    /// What is sent in its place when a call gives a list of operations.
    pub json_patch: Option<Box<Body>>,
    /// What is sent in its place when a call gives a file.
    pub upload: Option<Box<Body>>,
    /// For a body that is a file, the other types that it may have.
    pub other_files: Vec<Body>,
    /// The rest of what the spec offers, which is sent only where the program asks for it.
    pub unchosen: Vec<Body>,
}

impl Body {
    /// The other media types that a call may go as.
    pub fn alternatives(&self) -> impl Iterator<Item = &Body> {
        self.json_patch.iter().chain(&self.upload).map(Box::as_ref).chain(&self.other_files)
    }

    /// Itself, and every other that the spec offers.
    pub fn offered(&self) -> impl Iterator<Item = &Body> {
        [self].into_iter().chain(self.alternatives()).chain(&self.unchosen)
    }

    /// Whether it is a document that is made from its schema.
    pub fn is_xml(&self) -> bool {
        matches!(self.format, Format::Xml(_))
    }

    /// That of the body, or of those of its parts that are XML.
    pub fn xml_convention(&self) -> Option<XmlConvention> {
        match &self.format {
            Format::Xml(layout) => Some(layout.convention),
            Format::Multipart(encodings) => encodings.xml_convention(),
            _ => None,
        }
    }

    /// The same media type, for the caller to write.
    pub fn into_text(self) -> Self {
        Self { format: Format::Text, schema: SchemaId::STRING, ..self }
    }

    /// Whether the spec takes any media type at all.
    pub fn is_untyped(&self) -> bool {
        self.stated_type.starts_with("*/*")
    }

    /// Whether it is merged into an object, so that null deletes.
    pub fn is_merged(&self) -> bool {
        matches!(self.patch, Some(PatchFormat::Merge | PatchFormat::Strategic))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatchFormat {
    /// RFC 6902: a list of operations.
    Json,
    /// RFC 7396: a part of the object.
    Merge,
    /// Kubernetes' merge patch, which also merges the items of some lists.
    Strategic,
}

/// How a value becomes the content of a media type.
#[derive(Clone, Debug)]
pub(crate) enum Format {
    Json,
    /// An array, one item to a line, each after this prefix.
    JsonLines(&'static str),
    Form(Arc<Encodings>),
    Multipart(Arc<Encodings>),
    Xml(Arc<XmlLayout>),
    Text,
    Binary,
}

/// What the spec says about the members of a form, or about the parts of a multipart body.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encodings {
    pub by_name: Vec<(Text, Encoding)>,
    /// For the first items of a list.
    pub by_position: Vec<Encoding>,
    /// For the rest of its items.
    pub of_items: Option<Encoding>,
}

impl Encodings {
    pub fn named(&self, name: &str) -> Option<&Encoding> {
        self.by_name.iter().find(|(own, _)| own == name).map(|(_, encoding)| encoding)
    }

    pub fn at(&self, position: usize) -> Option<&Encoding> {
        self.by_position.get(position).or(self.of_items.as_ref())
    }

    fn xml_convention(&self) -> Option<XmlConvention> {
        let named = self.by_name.iter().map(|(_, encoding)| encoding);
        named.chain(&self.by_position).chain(&self.of_items).find_map(|part| match &part.nested {
            Some(nested) => nested.xml_convention(),
            None => part.xml.as_ref().map(|layout| layout.convention),
        })
    }
}

/// What the spec says about one member or part.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encoding {
    pub style: Option<Style>,
    /// One media type or range, or several with commas between them.
    pub media_type: Option<Text>,
    /// For a part that is XML.
    pub xml: Option<Arc<XmlLayout>>,
    /// The headers of a part whose values the spec fixes.
    pub headers: Vec<(Text, Text)>,
    /// For a part that is multipart itself.
    pub nested: Option<Arc<Encodings>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Server {
    /// Possibly relative, and with `{variables}`.
    pub url: Text,
    /// Its name and description, by either of which a user can pick it.
    pub labels: Vec<Text>,
    pub variables: Vec<ServerVariable>,
}

#[derive(Clone, Debug)]
pub(crate) struct ServerVariable {
    pub name: Text,
    pub default: Option<Text>,
    pub allowed: Vec<Text>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Security {
    /// Any one of these will do; each lists the schemes that it needs together.
    pub alternatives: Arc<[Vec<Arc<Scheme>>]>,
    /// The operation itself says that it takes no credential.
    pub waived: bool,
}

impl Security {
    pub fn schemes(&self) -> impl Iterator<Item = &Scheme> {
        self.alternatives.iter().flatten().map(Arc::as_ref)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Scheme {
    pub name: Text,
    pub kind: SchemeKind,
}

impl Scheme {
    pub fn flows(&self) -> &[Flow] {
        if let SchemeKind::OAuth2 { flows, .. } = &self.kind { flows } else { &[] }
    }

    pub fn metadata_url(&self) -> Option<&str> {
        if let SchemeKind::OAuth2 { metadata_url, .. } = &self.kind { metadata_url.as_deref() } else { None }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum SchemeKind {
    ApiKey {
        location: ArgumentLocation,
        name: Text,
        /// What stands before the key, such as "Token ".
        prefix: Option<Text>,
    },
    Basic,
    /// A token after this word in `Authorization`, usually "Bearer".
    Token(Text),
    /// OpenID Connect too, which has only metadata.
    OAuth2 {
        flows: Vec<Flow>,
        /// Where the authorization server describes itself.
        metadata_url: Option<Text>,
    },
    /// Met outside the request, as mutual TLS is.
    Elsewhere,
}

/// The pieces of a text with `{placeholders}`: each literal, and the name that follows it.
pub(crate) fn template_parts(template: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut rest = Some(template);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let placeholder =
            text.split_once('{').and_then(|(literal, tail)| Some((literal, tail.split_once('}')?)));
        Some(placeholder.map_or((text, None), |(literal, (name, tail))| {
            rest = Some(tail);
            (literal, Some(name))
        }))
    })
}

/// A path key's path and query. Its fragment only tells operations apart, and is never sent.
pub(crate) fn split_path_key(key: &str) -> (&str, &str) {
    let key = key.split('#').next().unwrap_or_default();
    // `{?a,b}` is RFC 6570's way to say what the query parameters say anyway.
    let key = key.split("{?").next().unwrap_or_default();
    key.split_once('?').unwrap_or((key, ""))
}
