//! The model, written back as OpenAPI 3.2: all that a tool needs, and nothing else. Read again, it is the same.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::key_prefix::PREFIX;
use super::parameters::DELIMITERS;
use super::xml::{LAYOUT, write_layout};
use super::{OperationSource, PARTIAL, Spec, with_answer, write_guidance};
use crate::json::{Node, Text};
use crate::model::{
    ArgumentLocation as In, Body, Encoding, Encodings, Flow, Format, Layout, Operation, Parameter, Scheme,
    SchemeKind, Security, Server, ServerVariable, Style,
};
use crate::options::Grant;
use crate::schema::{SchemaId, Writer};

/// Whether the schemas of answers are written too. They are most of a spec, and no call needs them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Answers {
    Kept,
    LeftOut,
}

impl Spec {
    /// Each of `operations`, and a document with no paths that has all that they share.
    pub fn write(
        &self,
        operations: &[(&Operation, &OperationSource)],
        answers: Answers,
    ) -> (Vec<Node>, Node) {
        let mut writer = Writer::new(&self.schemas);
        let mut written: Vec<Node> =
            operations.iter().map(|(own, source)| self.write_operation(&mut writer, own, source)).collect();
        if answers == Answers::Kept {
            writer.switch_to(self.answer_schemas());
            for (operation, (_, source)) in written.iter_mut().zip(operations) {
                *operation = with_answer(operation, self.answer(source).map(|id| writer.schema(id)));
            }
        }
        (written, self.write_shared(writer))
    }

    /// The servers, the security schemes, and the schemas that `writer` has met.
    fn write_shared(&self, writer: Writer<'_>) -> Node {
        let schemes: IndexMap<Text, Node, RandomState> =
            self.schemes.iter().map(|scheme| (scheme.name.clone(), write_scheme(scheme))).collect();
        let components = Node::object([
            ("securitySchemes", schemes.into_iter().collect::<Node>().if_any()),
            ("schemas", writer.finish().if_any()),
        ]);
        Node::object([
            ("openapi", Some("3.2.0".into())),
            ("servers", write_servers(&self.servers)),
            ("components", components.if_any()),
        ])
    }

    fn write_operation(
        &self,
        writer: &mut Writer<'_>,
        operation: &Operation,
        source: &OperationSource,
    ) -> Node {
        let inputs = self.inputs(operation, source);
        let parameters: Node =
            inputs.parameters.iter().map(|p| write_parameter(p, schema(writer, p.schema))).collect();
        let keys = [
            ("operationId", operation.id.as_ref().map(Node::from)),
            ("summary", Node::from(&operation.summary).if_any()),
            ("description", Node::from(&operation.description).if_any()),
            ("tags", operation.tags.iter().map(Node::from).collect::<Node>().if_any()),
            ("deprecated", flag(operation.deprecated)),
            ("servers", write_servers(&operation.servers)),
            ("security", write_security(&inputs.security)),
            ("parameters", parameters.if_any()),
            ("requestBody", inputs.body.map(|body| self.write_every_body(writer, &body))),
            ("responses", self.responses(source).write()),
        ];
        Node::object(keys.into_iter().chain(write_guidance(operation.guidance())))
    }

    /// Also in the media types that a program may yet choose.
    fn write_every_body(&self, writer: &mut Writer<'_>, usual: &Body) -> Node {
        writer.has_xml |=
            usual.offered().any(|body| body.xml_convention().is_some() || body.schema_of_text.is_some());
        let written = write_body(usual, |id| schema(writer, id));
        let mut content = written.get("content").cloned().unwrap_or(Node::Null);
        for body in self.distinct_unchosen(usual) {
            // Text that stands in for a structure would rank higher if it were written as a string.
            let stated = if body.schema == SchemaId::STRING { None } else { schema(writer, body.schema) };
            content = content.with(&body.stated_type, Some(media(&body.format, stated)));
        }
        written.with("content", Some(content))
    }
}

fn flag(is_set: bool) -> Option<Node> {
    Node::Bool(is_set).if_any()
}

fn schema(writer: &mut Writer<'_>, id: SchemaId) -> Option<Node> {
    (id != SchemaId::ANY).then(|| writer.schema(id))
}

pub(crate) fn write_parameter(parameter: &Parameter, schema: Option<Node>) -> Node {
    let value = match &parameter.content {
        Some(format) => {
            ("content", Some(Node::object([(parameter.stated_type.as_str(), Some(media(format, schema)))])))
        }
        None => ("schema", schema),
    };
    let head = [
        ("name", Some(Node::from(&parameter.name))),
        ("in", Some(parameter.location.as_str().into())),
        ("required", flag(parameter.required)),
        ("deprecated", flag(parameter.deprecated)),
        ("description", Node::from(parameter.description.markup()).if_any()),
        ("example", parameter.example.clone()),
        ("x-multi-segment", flag(parameter.spans_segments)),
        (super::parameters::ALLOWS_EMPTY, flag(parameter.allows_empty)),
    ];
    let style = (parameter.style != Style::usual(parameter.location))
        .then(|| style(parameter.style, parameter.location));
    Node::object(head.into_iter().chain(style.into_iter().flatten()).chain([value]))
}

fn style(style: Style, location: In) -> [(&'static str, Option<Node>); 4] {
    let in_query = matches!(location, In::Query | In::Body);
    let (name, delimiter) = match (style.layout, style.delimiter) {
        (Layout::Form, ' ') if in_query => ("spaceDelimited", ','),
        (Layout::Form, '|') if in_query => ("pipeDelimited", ','),
        (Layout::Form, other) => ("form", other),
        (Layout::Simple, other) => ("simple", other),
        (Layout::Label, other) => ("label", other),
        (Layout::Matrix, other) => ("matrix", other),
        (Layout::DeepObject, other) => ("deepObject", other),
        (Layout::Cookie, other) => ("cookie", other),
    };
    let delimiters: String = [style.delimiter].into_iter().chain(style.inner_delimiter).collect();
    [
        ("style", Some(name.into())),
        ("explode", Some(Node::Bool(style.explode))),
        ("allowReserved", flag(style.allow_reserved)),
        (
            DELIMITERS,
            (delimiter != ',' || style.inner_delimiter.is_some()).then(|| delimiters.as_str().into()),
        ),
    ]
}

pub(crate) fn write_body(body: &Body, mut schema: impl FnMut(SchemaId) -> Option<Node>) -> Node {
    let offered = [body].into_iter().chain(body.alternatives());
    let content = offered.map(|own| {
        (own.stated_type.clone(), media(&own.format, schema(own.schema_of_text.unwrap_or(own.schema))))
    });
    Node::object([
        ("required", flag(body.required)),
        ("description", Node::from(body.description.markup()).if_any()),
        (PARTIAL, flag(body.is_partial)),
        ("content", Some(content.collect())),
    ])
}

fn media(format: &Format, schema: Option<Node>) -> Node {
    let encodings = match format {
        Format::Form(encodings) | Format::Multipart(encodings) => Some(write_encodings(encodings)),
        _ => None,
    };
    let layout = if let Format::Xml(layout) = format { Some(write_layout(layout)) } else { None };
    Node::object([("schema", schema), (LAYOUT, layout)].into_iter().chain(encodings.into_iter().flatten()))
}

fn write_encodings(encodings: &Encodings) -> [(&'static str, Option<Node>); 3] {
    let named =
        |(name, encoding): &(Text, Encoding)| Some((name.clone(), write_encoding(encoding).if_any()?));
    [
        ("encoding", encodings.by_name.iter().filter_map(named).collect::<Node>().if_any()),
        ("prefixEncoding", encodings.by_position.iter().map(write_encoding).collect::<Node>().if_any()),
        ("itemEncoding", encodings.of_items.as_ref().map(write_encoding)),
    ]
}

fn write_encoding(encoding: &Encoding) -> Node {
    let header = |(name, value): &(Text, Text)| {
        (name.clone(), Node::object([("schema", Some(Node::object([("const", Some(value.into()))])))]))
    };
    let mut keys: Vec<_> = encoding.style.into_iter().flat_map(|own| style(own, In::Body)).collect();
    keys.push(("contentType", encoding.media_type.as_ref().map(Node::from)));
    keys.push((LAYOUT, encoding.xml.as_deref().map(write_layout)));
    keys.push(("headers", encoding.headers.iter().map(header).collect::<Node>().if_any()));
    keys.extend(encoding.nested.iter().flat_map(|nested| write_encodings(nested)));
    Node::object(keys)
}

fn write_servers(servers: &[Server]) -> Option<Node> {
    let variable = |ServerVariable { name, default, allowed }: &ServerVariable| {
        let allowed: Node = allowed.iter().map(Node::from).collect();
        (
            name.clone(),
            Node::object([("default", default.as_ref().map(Node::from)), ("enum", allowed.if_any())]),
        )
    };
    let server = |Server { url, labels, variables }: &Server| {
        Node::object([
            ("url", Some(url.into())),
            ("name", labels.first().filter(|_| labels.len() > 1).map(Node::from)),
            ("description", labels.last().map(Node::from)),
            ("variables", variables.iter().map(variable).collect::<Node>().if_any()),
        ])
    };
    servers.iter().map(server).collect::<Node>().if_any()
}

fn write_security(security: &Security) -> Option<Node> {
    let no_scopes = || Node::Array([].into());
    let requirement = |schemes: &Vec<_>| {
        schemes
            .iter()
            .map(|scheme: &std::sync::Arc<Scheme>| (scheme.name.clone(), no_scopes()))
            .collect::<Node>()
    };
    let listed: Node = security.alternatives.iter().map(requirement).collect();
    if security.waived { Some(listed) } else { listed.if_any() }
}

fn write_scheme(scheme: &Scheme) -> Node {
    let texts =
        |pairs: &[(&str, &str)]| Node::object(pairs.iter().map(|(key, text)| (*key, Some((*text).into()))));
    match &scheme.kind {
        SchemeKind::ApiKey { location, name, prefix } => {
            texts(&[("type", "apiKey"), ("in", location.as_str()), ("name", name)])
                .with(PREFIX, prefix.as_ref().map(Node::from))
        }
        SchemeKind::Basic => texts(&[("type", "http"), ("scheme", "basic")]),
        SchemeKind::Token(word) => texts(&[("type", "http"), ("scheme", word)]),
        SchemeKind::Elsewhere => texts(&[("type", "mutualTLS")]),
        SchemeKind::OAuth2 { flows, metadata_url: Some(url) } if flows.is_empty() => {
            texts(&[("type", "openIdConnect"), ("openIdConnectUrl", url)])
        }
        SchemeKind::OAuth2 { flows, metadata_url } => {
            let mut by_name: IndexMap<&str, Option<Node>, RandomState> = IndexMap::default();
            for (name, flow) in flows.iter().map(write_flow) {
                by_name.entry(name).or_insert(Some(flow));
            }
            texts(&[("type", "oauth2")])
                .with("flows", Some(Node::object(by_name)))
                .with("oauth2MetadataUrl", metadata_url.as_ref().map(Node::from))
        }
    }
}

fn write_flow(flow: &Flow) -> (&'static str, Node) {
    let (name, start) = match flow.grant {
        Grant::ClientCredentials => ("clientCredentials", ""),
        Grant::Password => ("password", ""),
        Grant::DeviceCode => ("deviceAuthorization", "deviceAuthorizationUrl"),
        _ => ("authorizationCode", "authorizationUrl"),
    };
    let scopes: Node = flow.scopes.iter().map(|scope| (scope.clone(), Node::from(""))).collect();
    let written = Node::object([
        (start, flow.authorization_url.as_ref().map(Node::from)),
        ("tokenUrl", Some(Node::from(&flow.token_url))),
        ("refreshUrl", flow.refresh_url.as_ref().map(Node::from)),
        ("scopes", scopes.if_any()),
    ]);
    (name, written)
}
