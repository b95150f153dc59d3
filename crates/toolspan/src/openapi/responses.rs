//! What an operation says of its successful answers.

use super::{OperationSource, Spec, pagination};
use crate::document::Located;
use crate::json::{Node, Text};
use crate::media;
use crate::options::Paging;

const WEB_PAGE: &str = "text/html";
const FILE: &str = "application/octet-stream";
const ENVELOPE_MEMBERS: usize = 5;

#[derive(Clone, Debug, Default)]
pub(crate) struct Responses {
    /// The JSON media type to ask for, if there is one. Some APIs answer in XML unless asked.
    pub accept: Option<Text>,
    pub offers_web_page: bool,
    pub offers_file: bool,
    /// Its only success is a 204.
    pub promises_nothing: bool,
    /// The names of the headers that a success declares, in lower case.
    pub headers: Vec<String>,
    /// A 302 is one of its own answers, and so does not mean that it has moved.
    pub redirects: bool,
    pub paging: Option<Paging>,
}

impl Spec {
    pub fn responses(&self, source: &OperationSource) -> Responses {
        let operation = source.operation.located();
        let (mut media_types, mut successes) = (Vec::new(), Vec::new());
        let mut responses = Responses { paging: pagination::read(self, operation), ..Responses::default() };
        for (status, response) in operation.entries_of("responses") {
            responses.redirects |= status == "302";
            let Some(success) = self.peek(response).filter(|_| status.starts_with('2')) else { continue };
            successes.push(status);
            media_types.extend(success.entries_of("content").map(|(media_type, _)| media_type.clone()));
            let mut bodies = success.entries_of("content").map(|(_, body)| body).chain([success]);
            responses.offers_file |= bodies.any(|body| body.get("schema").is_some_and(is_file));
            responses
                .headers
                .extend(success.entries_of("headers").map(|(name, _)| name.to_ascii_lowercase()));
        }
        media_types.extend(self.inherited(operation, "produces"));
        responses.headers.sort();
        responses.headers.dedup();
        let offers = |media_type| media_types.iter().any(|offered| media::essence(offered) == media_type);
        responses.offers_web_page = offers(WEB_PAGE);
        responses.offers_file |= offers(FILE);
        responses.promises_nothing = successes == ["204"];
        responses.accept = media_types
            .into_iter()
            .find(|offered| media::is_json(&media::essence(offered)) && !offered.contains('*'));
        responses
    }

    /// Whether the schema of its answer is a list or a text, or has a list among a few members as an envelope does.
    pub fn answers_at_length(&self, source: &OperationSource) -> bool {
        let [stated] = self.stated_answers(source)[..] else { return false };
        let is_list =
            |schema: Located<'_>| schema.get("items").is_some() || schema.str("type") == Some("array");
        self.peek(stated).is_some_and(|schema| {
            let members = || schema.entries_of("properties").map(|(_, member)| member);
            let is_envelope = members().count() <= ENVELOPE_MEMBERS && members().any(is_list);
            is_list(schema) || is_envelope || (schema.str("type") == Some("string") && !is_file(schema))
        })
    }

    /// Whether it declares a 201 Created or a 202 Accepted.
    pub fn creates_or_starts(&self, source: &OperationSource) -> bool {
        source
            .operation
            .located()
            .entries_of("responses")
            .any(|(status, _)| status == "201" || status == "202")
    }

    /// Follows a reference that no tool depends on, so a broken one is not worth a diagnostic.
    pub(super) fn peek<'a>(&'a self, located: Located<'a>) -> Option<Located<'a>> {
        located
            .str("$ref")
            .map_or(Some(located), |reference| self.documents().lookup(reference, located.place).ok())
    }
}

fn is_file(schema: Located<'_>) -> bool {
    schema.str("type") == Some("file") || schema.str("format") == Some("binary")
}

impl Responses {
    /// As an operation's `responses`, from which the same is read again.
    pub(super) fn write(&self) -> Option<Node> {
        let blank = |name: &str| (Text::from(name), Node::object([]));
        let offered = [self.offers_web_page.then_some(WEB_PAGE), self.offers_file.then_some(FILE)];
        let media_types = self.accept.as_deref().into_iter().chain(offered.into_iter().flatten());
        let success = Node::object([
            ("headers", self.headers.iter().map(|name| blank(name)).collect::<Node>().if_any()),
            ("content", media_types.map(blank).collect::<Node>().if_any()),
        ]);
        Node::object([
            if self.promises_nothing { ("204", Some(success)) } else { ("200", success.if_any()) },
            ("302", self.redirects.then(|| Node::object([]))),
            (pagination::OWN_KEY, self.paging.as_ref().and_then(pagination::write)),
        ])
        .if_any()
    }
}
