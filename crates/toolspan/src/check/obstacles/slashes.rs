//! Path values that are paths themselves, whose slashes would be sent as `%2F`.

use super::{Obstacle, Remedy, grouped, is_plain_name};
use crate::Tool;
use crate::check::FindingCode;
use crate::check::advice::some_of;
use crate::check::advice::words::{is_among, words};
use crate::json::Node;
use crate::model::{ArgumentLocation, Parameter, split_path_key};
use crate::request::{asks_for_encoding, takes_resource_names};
use crate::schema::Fact;
use crate::tool::{Api, Target};

const PATHS: &str = "path filepath pathname subpath dirpath";
const DENIALS: &str =
    "no not without cannot never except t excluding trailing leading escaped replace replaced";

/// `keep_slashes` holds for every placeholder of a name, and lets its value reach the routes below. So a name is
/// suggested only where that suits all of them.
pub(super) fn find<'a>(api: &Api, tools: &[&'a Tool]) -> Vec<Obstacle<'a>> {
    let escaped = tools.iter().flat_map(|tool| {
        let parameters = escaped_parameters(tool).filter(|parameter| is_plain_name(&parameter.name));
        parameters.map(|parameter| (parameter.name.as_str(), (*tool, parameter)))
    });
    let (mut names, mut affected) = (Vec::new(), Vec::new());
    for (name, uses) in grouped(escaped) {
        let needing = uses.iter().filter(|(tool, parameter)| holds_slashes(tool, parameter)).count();
        let suits_all = needing == uses.len() || (needing > 0 && is_named_path(name));
        if suits_all && !uses.iter().any(|(_, parameter)| asks_for_encoding(parameter)) {
            names.push(name);
            affected.extend(uses.into_iter().map(|(tool, _)| (tool.name(), tool)));
        }
    }
    if names.is_empty() {
        return Vec::new();
    }
    let tools: Vec<&Tool> = grouped(affected.into_iter()).into_values().map(|same| same[0]).collect();
    let message = format!(
        "A value of {} may have slashes, which are sent as `%2F` by {}",
        crate::suggest::listed(&names),
        some_of(&tools)
    );
    let kept = api.options.keep_slashes.iter().map(String::as_str).chain(names);
    let remedy = Remedy::KeepSlashes(kept.map(str::to_owned).collect());
    let condition = "If the server wants them as they are";
    vec![Obstacle { code: FindingCode::EscapedSlashes, tools, message, condition, remedy }]
}

fn escaped_parameters(tool: &Tool) -> impl Iterator<Item = &Parameter> {
    let signature = tool.signature();
    let parameters = signature.slots.iter().filter_map(|slot| match slot.target {
        Target::Parameter(at) if slot.location == ArgumentLocation::Path => {
            Some(&*signature.inputs.parameters[at])
        }
        _ => None,
    });
    let is_kept =
        |parameter: &Parameter| tool.api.options.keep_slashes.iter().any(|name| *name == *parameter.name);
    parameters.filter(move |parameter| !parameter.spans_segments && !is_kept(parameter))
}

fn is_named_path(name: &str) -> bool {
    words(name).last().is_some_and(|last| is_among(last, PATHS))
}

fn holds_slashes(tool: &Tool, parameter: &Parameter) -> bool {
    let schema = tool.api.spec.schemas.get(parameter.schema);
    let placeholder = format!("{{{}}}", parameter.name);
    let Some((before, after)) = split_path_key(tool.path()).0.split_once(&placeholder) else { return false };
    if schema.values.is_some() || takes_resource_names(tool, parameter, (before, after)) {
        return false;
    }
    let examples = parameter.example.iter().chain(schema.fact(Fact::Example));
    let is_nested = |example: &str| {
        example.trim_matches('/').contains('/') && !example.contains([':', ' ', '=', '+', '%'])
    };
    (is_named_path(&parameter.name) && !after.contains('{'))
        || examples.filter_map(Node::as_str).any(is_nested)
        || [&parameter.description, &schema.description].iter().any(|prose| allows_slashes(prose.plain()))
}

/// As in "It may contain slashes".
fn allows_slashes(description: &str) -> bool {
    description.split(". ").filter(|sentence| sentence.contains("slash")).any(|sentence| {
        let words = words(sentence);
        let has_any_of = |list| words.iter().any(|word| is_among(word, list));
        has_any_of("slash slashes")
            && has_any_of("may can include including separated")
            && !has_any_of(DENIALS)
    })
}
