//! The schema of an operation's successful answer. Nothing here is read until somebody asks for it.

use super::{OperationSource, Spec, Version};
use crate::document::Located;
use crate::json::{Entry, Node};
use crate::schema::{Schema, SchemaId, Schemas};
use crate::{limits, media};

/// Where an answer is written back, unless the operation has a JSON media type to ask for.
const ANY_TYPE: &str = "*/*";
const SUCCESS: &str = "200";

impl Spec {
    /// Apart from the schemas of requests, since a flaw in one of these costs no tool and is no diagnostic.
    pub fn answer_schemas(&self) -> &Schemas {
        self.answer_schemas
            .get_or_init(|| Box::new(Schemas::new(self.documents().copy(), self.version >= Version::V3_1)))
    }

    /// Among the [`Self::answer_schemas`]. Successes that differ make a union.
    pub fn answer(&self, source: &OperationSource) -> Option<SchemaId> {
        let schemas = self.answer_schemas();
        let ids = self.stated_answers(source).into_iter().map(|schema| schemas.written(schema));
        let any_of: Vec<SchemaId> = ids.filter(|id| describes_json(schemas.get(*id))).collect();
        match any_of[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(schemas.add(Schema { any_of, ..Schema::default() })),
        }
    }

    /// The distinct schemas of its successes in JSON, which are all that a catalog keeps of them.
    pub(super) fn stated_answers<'a>(&'a self, source: &'a OperationSource) -> Vec<Located<'a>> {
        let operation = source.operation.located();
        let mut stated: Vec<Located<'_>> = Vec::new();
        for schema in self.successes(operation).into_iter().filter_map(|own| self.json_schema(operation, own))
        {
            if !stated.iter().any(|known| known.node == schema.node) {
                stated.push(schema);
            }
        }
        stated
    }

    /// `default` is one only where no status is left for it to stand beside, and it does not speak of errors.
    fn successes<'a>(&'a self, operation: Located<'a>) -> Vec<Located<'a>> {
        let responses = || operation.entries_of("responses");
        if responses().any(|(status, _)| status.starts_with(['2', '3'])) {
            let successes = responses().filter(|(status, _)| status.starts_with('2'));
            return successes.filter_map(|(_, response)| self.behind_references(response)).collect();
        }
        let default = responses().filter(|(status, _)| *status == "default");
        let is_about_errors = |response: &Located<'_>| {
            response.str("description").is_some_and(|text| text.to_ascii_lowercase().contains("error"))
        };
        let default = default.filter_map(|(_, response)| self.behind_references(response));
        default.filter(|response| !is_about_errors(response)).collect()
    }

    fn behind_references<'a>(&'a self, response: Located<'a>) -> Option<Located<'a>> {
        let chain = std::iter::successors(Some(response), |located| self.peek(*located));
        chain.take(limits::REFERENCE_CHAIN).find(|located| located.str("$ref").is_none())
    }

    fn json_schema<'a>(&'a self, operation: Located<'_>, response: Located<'a>) -> Option<Located<'a>> {
        let is_json = |media_type: &str| media::is_json(&media::essence(media_type));
        let is_range = |media_type: &str| matches!(&*media::essence(media_type), ANY_TYPE | "application/*");
        if let Some(schema) = response.get("schema") {
            let produced = self.inherited(operation, "produces");
            let may_be_json = produced.is_empty() || produced.iter().any(|own| is_json(own) || is_range(own));
            return may_be_json.then_some(schema);
        }
        let first = |is_wanted: &dyn Fn(&str) -> bool| {
            let mut wanted = response.entries_of("content").filter(|(media_type, _)| is_wanted(media_type));
            wanted.find_map(|(_, content)| self.behind_references(content)?.get("schema"))
        };
        first(&is_json).or_else(|| first(&is_range))
    }
}

/// False for a file, and for a schema that says nothing, as one does whose reference leads nowhere.
fn describes_json(schema: &Schema) -> bool {
    !schema.binary && (!schema.evident_types().is_empty() || schema.children().next().is_some())
}

/// The schema of the answer of an operation that we have written.
pub(crate) fn written_answer(operation: &Node) -> Option<&Node> {
    operation.get("responses")?.get(SUCCESS)?.get("content")?.children().find_map(|own| own.get("schema"))
}

/// An operation that we have written, with this schema for its answer, or with none.
pub(crate) fn with_answer(operation: &Node, schema: Option<Node>) -> Node {
    if schema.is_none() && written_answer(operation).is_none() {
        return operation.clone();
    }
    let responses = operation.get("responses").unwrap_or(&Node::Null);
    let success = responses.get(SUCCESS).unwrap_or(&Node::Null);
    let content = success.get("content").unwrap_or(&Node::Null).with(ANY_TYPE, None);
    let is_json = |(media_type, _): &&Entry| media::is_json(&media::essence(media_type));
    let content = match (content.entries().iter().find(is_json), Node::object([("schema", schema)])) {
        (Some((media_type, _)), described) => content.with(media_type, Some(described)),
        (None, described) => content.with(ANY_TYPE, described.if_any()),
    };
    let success = success.with("content", content.if_any());
    operation.with("responses", responses.with(SUCCESS, success.if_any()).if_any())
}
