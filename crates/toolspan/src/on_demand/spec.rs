//! The three tools, as a spec and its options.

use foldhash::HashMap;
use serde_json::{Value, json};

use crate::options::{Approval, Options, ToolOptions};
use crate::prose;
use crate::search::DEFAULT_LIMIT;
use crate::tool::ToolList;

pub(super) const SEARCH: &str = "search_tools";
pub(super) const DESCRIBE: &str = "describe_tool";
pub(super) const CALL: &str = "call_tool";

const MOST_RESULTS: usize = 25;
/// Bytes of tags that tell the model what there is to search for.
const TOPIC_BYTES: usize = 200;

pub(super) fn write(behind: &ToolList) -> (String, Options) {
    let prefix = shared_prefix(behind);
    let named = |id: &str| prefix.as_ref().map_or(id.to_owned(), |prefix| format!("{prefix}_{id}"));
    let (search, describe, call) = (named(SEARCH), named(DESCRIBE), named(CALL));
    let tool_name =
        parameter("name", true, json!({ "type": "string" }), &format!("A name that {search} gave."));

    let searching = operation(
        SEARCH,
        format!(
            "Finds the API tools for a task, best first, out of {}.{} Then use {describe} and {call}.",
            behind.tools().len(),
            topics(behind)
        ),
        [
            parameter(
                "query",
                true,
                json!({ "type": "string" }),
                "One action in plain words, such as \"list open orders\".",
            ),
            parameter(
                "limit",
                false,
                json!({ "type": "integer", "minimum": 1, "maximum": MOST_RESULTS, "default": DEFAULT_LIMIT }),
                "",
            ),
        ],
    );
    let describing = operation(
        DESCRIBE,
        "Gives an API tool's description and the JSON Schema of its arguments.".to_owned(),
        [
            tool_name.clone(),
            parameter(
                "part",
                false,
                json!({ "type": "string" }),
                "The path of one argument or member to give in more detail, such as /address/city.",
            ),
        ],
    );
    let calling = operation(
        CALL,
        "Runs an API tool.".to_owned(),
        [
            tool_name,
            parameter("arguments", false, json!({ "type": "object" }), &format!("As {describe} gives them.")),
        ],
    );

    // The tool that calls the others is as harmless as the least harmless of them.
    let method = if behind.tools().iter().any(|tool| tool.effect().writes) { "post" } else { "get" };
    let may_ask = behind.tools().iter().any(|tool| tool.requires_approval());
    let own = ToolOptions { require_approval: Some(Approval::Always(may_ask)), ..ToolOptions::default() };
    let paths = json!({ "/search": { "get": searching }, "/describe": { "get": describing }, "/call": { method: calling } });
    let options =
        Options { prefix, tools: [(CALL.to_owned(), own)].into_iter().collect(), ..Options::default() };
    (json!({ "openapi": "3.1.0", "paths": paths }).to_string(), options)
}

fn operation(id: &str, description: String, parameters: [Value; 2]) -> Value {
    json!({ "operationId": id, "description": description, "parameters": parameters })
}

fn parameter(name: &str, required: bool, schema: Value, description: &str) -> Value {
    json!({ "name": name, "in": "query", "required": required, "schema": schema, "description": description })
}

/// With it, the on-demand toolsets of two APIs can be combined.
fn shared_prefix(behind: &ToolList) -> Option<String> {
    let mut prefixes = behind.tools().iter().map(|tool| tool.api.options.prefix.as_deref());
    let first = prefixes.next()?.filter(|prefix| !prefix.is_empty())?;
    prefixes.all(|prefix| prefix == Some(first)).then(|| first.to_owned())
}

/// A sentence with the commonest tags, or nothing.
fn topics(behind: &ToolList) -> String {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for tag in behind.tools().iter().flat_map(|tool| tool.tags()) {
        *counts.entry(tag).or_default() += 1;
    }
    let mut tags: Vec<(&str, usize)> = counts.into_iter().collect();
    tags.sort_unstable_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(b.0)));
    let mut listed = String::new();
    for (tag, _) in tags {
        let tag = prose::plain(tag, TOPIC_BYTES);
        if listed.len() + tag.len() > TOPIC_BYTES {
            return if listed.is_empty() { listed } else { format!(" Topics: {listed} and more.") };
        }
        listed.extend([if listed.is_empty() { "" } else { ", " }, &tag]);
    }
    if listed.is_empty() { listed } else { format!(" Topics: {listed}.") }
}
