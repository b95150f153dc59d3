//! A URL read back into the arguments of the tool that would request it.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::Url;

use super::{target, values};
use crate::Tool;
use crate::address::same_origin;
use crate::model::{ArgumentLocation as In, split_path_key, template_parts};
use crate::schema::Types;
use crate::tool::{Context, Slot, Target};

/// How much of `path` the tool's own path spells out, if it can be a path of that tool. This reads nothing of the
/// tool but its path, so it may be asked of thousands.
pub(crate) fn likeness(tool: &Tool, path: &str) -> Option<usize> {
    let (mut rest, mut spelled) = (path, 0);
    for (literal, _) in template_parts(split_path_key(tool.path()).0) {
        rest = rest.split_once(literal)?.1;
        spelled += literal.len();
    }
    Some(spelled)
}

/// The arguments with which `tool` requests `link`. `required` is asked for those that no URL holds.
///
/// They are proved by building the request, so a link that differs from a pin has none.
pub(crate) fn arguments_for(
    tool: &Tool,
    link: &Url,
    context: &Context,
    required: impl Fn(&Slot) -> Option<Value>,
) -> Option<Map<String, Value>> {
    let server = tool.route().server.as_ref().ok().filter(|server| same_origin(server, link))?;
    let path = link.path().strip_prefix(server.path().trim_end_matches('/'))?;
    let in_path = placeholders(split_path_key(tool.path()).0, path)?;
    let signature = tool.signature();
    let mut arguments = Map::new();
    for slot in &signature.slots {
        let key = slot.key.as_deref().unwrap_or_default();
        let value = match slot.location {
            In::Path => in_path.iter().find(|(name, _)| *name == key).map(|(_, text)| decoded(text).into()),
            In::Query => in_query(tool, slot, link),
            _ => None,
        };
        if let Some(value) = value.or_else(|| required(slot).filter(|_| slot.required)) {
            arguments.insert(slot.name.to_string(), value);
        }
    }
    let (values, _) =
        values::check(tool, signature, &Value::from(arguments.clone()).to_string(), context).ok()?;
    let url = target::url(tool, signature, &values).ok()?;
    let is_same_path = url.path().split('/').map(decoded).eq(link.path().split('/').map(decoded));
    if !is_same_path || !link.query_pairs().all(|pair| url.query_pairs().any(|own| own == pair)) {
        return None;
    }
    // Checking has given each its type, which a strict model must keep to. An object may have gained a pin.
    for slot in &signature.slots {
        if let (Some(argument), Some(typed)) = (arguments.get_mut(slot.name.as_str()), slot.value_in(&values))
            && !typed.is_object()
        {
            *argument = typed.clone();
        }
    }
    Some(arguments)
}

fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

/// What stands in `path` for each placeholder. One ends where the text after it first comes, and the last at the end.
fn placeholders<'a>(template: &'a str, path: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    let parts: Vec<_> = template_parts(template.trim_start_matches('/')).collect();
    let mut rest = path.trim_start_matches('/').strip_prefix(parts[0].0)?;
    let mut found = Vec::new();
    for ((_, name), (after, next)) in parts.iter().zip(&parts[1..]) {
        let text;
        (text, rest) = if next.is_some() { rest.split_once(after)? } else { (rest.strip_suffix(after)?, "") };
        found.push(((*name)?.trim_matches(['+', '*']), text));
    }
    rest.is_empty().then_some(found)
}

fn in_query(tool: &Tool, slot: &Slot, link: &Url) -> Option<Value> {
    let Target::Parameter(at) = slot.target else { return None };
    let parameter = &tool.signature().inputs.parameters[at];
    let named = link.query_pairs().filter(|(name, _)| *name == *parameter.name);
    let texts: Vec<Cow<'_, str>> = named.map(|(_, text)| text).collect();
    let first = texts.first()?;
    Some(if tool.api.spec.schemas.get(slot.schema).evident_types() != Types::ARRAY {
        first.as_ref().into()
    } else if parameter.style.explode {
        texts.into()
    } else {
        first.split(',').collect()
    })
}
