//! A hand-written tool as an OpenAPI operation, so that every other feature applies to it.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use url::Url;

use super::records::{JsonType, WrittenParameter, WrittenTool};
use crate::json::Node;
use crate::model::{ArgumentLocation as In, template_parts};
use crate::placeholder::{self, Piece};
use crate::template::{Template, Templates, tags};
use crate::tool::{Pin, PinValue};
use crate::{Error, Language, Result, address, prose};

pub(super) struct Lowered {
    pub path: String,
    pub operation: Node,
    pub templates: Templates,
}

/// `headers` are the tool's own over its provider's.
pub(super) fn lower(
    tool: &WrittenTool,
    headers: &BTreeMap<String, String>,
    language: Language,
) -> Result<Lowered> {
    if http::Method::from_bytes(tool.method.as_bytes()).is_err() {
        return Err(Error::option(format!(
            "The option `{}` is not an HTTP method",
            language.option("method")
        )));
    }
    let (_, path) = split_url(&tool.url, language)?;
    let in_url: Vec<&str> = template_parts(&path).filter_map(|(_, name)| name).collect();
    let in_headers: Vec<&str> = tool.headers.values().flat_map(|value| placeholder::keys(value)).collect();
    let is_key = |name: &str| tool.parameters.iter().any(|parameter| parameter.key == name);
    let is_plain =
        |name: &&str| is_key(name) || (!name.is_empty() && name.chars().all(|c| is_word(c) || c == '.'));
    if !in_url.iter().chain(&in_headers).all(is_plain) {
        let [url, headers] = ["url", "headers"].map(|option| language.option(option));
        return Err(Error::option(format!(
            "In `{url}` and `{headers}`, a placeholder is only a name, as in `{{{{user.id}}}}`"
        )));
    }
    let (mut parameters, mut members, mut required) = (Vec::new(), Map::new(), Vec::new());
    let (mut keys, mut pins, mut unsent) = (Vec::<String>::new(), Vec::new(), Vec::new());
    for parameter in &tool.parameters {
        let key = parameter.key.as_str();
        if key.trim().is_empty() || keys.iter().any(|known| known == key) {
            return Err(Error::option(format!(
                "Each of `{}` needs a `key` of its own, but one has `{key}`",
                language.option("parameters")
            )));
        }
        keys.push(key.to_owned());
        let is_in_header = in_headers.iter().any(|tag| reads(tag, key));
        let is_needed = in_url.contains(&key) || is_in_header;
        if is_needed || tool.body.iter().flat_map(|body| tags(body)).any(|tag| reads(tag, key)) {
            pins.push(Pin { key: key.to_owned(), value: PinValue::Preferred(key.to_owned()), is_own: false });
        }
        let schema = json!({ "type": parameter.kind.unwrap_or(JsonType::String), "description": parameter.description });
        let location = location(tool, parameter, in_url.contains(&key))?;
        // What a header reads is often a secret, which must not end up in the URL or the body as well.
        let is_unsent = is_in_header && parameter.location.is_none() && location != In::Path;
        unsent.extend(is_unsent.then_some(parameters.len()));
        match if is_unsent { In::Query } else { location } {
            In::Body => {
                required.extend((parameter.required || is_needed).then_some(key));
                members.insert(key.to_owned(), schema);
            }
            location => parameters
                .push(json!({ "name": key, "in": location, "required": parameter.required || is_needed, "schema": schema })),
        }
    }
    let mut from_context: Vec<&str> =
        in_url.iter().copied().filter(|name| !keys.iter().any(|key| key == name)).collect();
    from_context.dedup();
    for name in from_context {
        parameters.push(json!({ "name": name, "in": "path", "schema": { "type": "string" } }));
        pins.push(Pin { key: name.to_owned(), value: PinValue::Context(name.to_owned()), is_own: false });
    }
    let media_type = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
    let media_type = media_type.map(|(_, value)| value.as_str());
    let mut operation = json!({
        "operationId": tool.name,
        "summary": tool.description.as_ref().or(tool.title.as_ref()),
        "tags": tool.tags,
        "parameters": parameters,
    });
    if !members.is_empty() {
        // A template writes the body itself, and only needs its values to arrive as they are.
        let media_type = media_type.filter(|_| tool.body.is_none()).unwrap_or("application/json");
        let schema = json!({ "type": "object", "properties": members, "required": required });
        operation["requestBody"] =
            json!({ "required": true, "content": { media_type: { "schema": schema } } });
    }
    let templates = Templates {
        body: tool.body.as_ref().map(|body| Template::new(body, media_type)).transpose()?,
        headers: tool.headers.keys().cloned().collect(),
        in_headers: in_headers
            .iter()
            .filter(|tag| keys.iter().any(|key| reads(tag, key)))
            .map(|tag| tag.to_string())
            .collect(),
        unsent,
        keys,
        pins,
    };
    Ok(Lowered { path, operation: Node::from(&operation as &Value), templates })
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

/// Whether `key` stands in a tag as a name of its own, and not as a member of something else.
fn reads(tag: &str, key: &str) -> bool {
    tag.match_indices(key).any(|(at, _)| {
        let (before, after) = (tag[..at].trim_end_matches('['), &tag[at + key.len()..]);
        let is_member = before.ends_with('.') && !before.ends_with("@root.") && !before.ends_with("this.");
        !before.ends_with(is_word) && !is_member && !after.starts_with(is_word)
    })
}

fn location(tool: &WrittenTool, parameter: &WrittenParameter, is_in_url: bool) -> Result<In> {
    let key = prose::shorten(&parameter.key, 100);
    let refuse = |complaint: &str| Err(Error::option(format!("The parameter `{key}` {complaint}")));
    match (parameter.location, is_in_url) {
        // A placeholder in the URL's own query is filled as one in its path is.
        (None | Some(In::Path | In::Query), true) => Ok(In::Path),
        (Some(_), true) => refuse("is in the URL, so it can have no other `location`"),
        (Some(In::Path), false) => refuse("is to go in the path, but the URL does not name it"),
        (Some(In::Querystring), false) => {
            refuse("must go in the path, the query, a header, a cookie or the body")
        }
        (Some(In::Header), false) if !crate::openapi::is_header_parameter(&parameter.key) => {
            refuse("cannot be a header that the model gives")
        }
        (Some(stated), false) => Ok(stated),
        (None, false) if matches!(tool.method.as_str(), "GET" | "DELETE" | "HEAD") => Ok(In::Query),
        (None, false) => Ok(In::Body),
    }
}

/// The origin, and the rest with every placeholder as `{name}`.
pub(super) fn split_url(url: &str, language: Language) -> Result<(Option<Url>, String)> {
    let mut single = String::new();
    for piece in placeholder::pieces(url) {
        match piece {
            Piece::Literal(text) => single += text,
            Piece::Key(key) => single.extend(["{", key, "}"]),
        }
    }
    let tidy = |(literal, name): (&str, Option<&str>)| {
        name.map_or(literal.to_owned(), |name| format!("{literal}{{{}}}", name.trim()))
    };
    let url: String = template_parts(&single).map(tidy).collect();
    if url.starts_with('/') && !url.starts_with("//") {
        return Ok((None, url));
    }
    let host_at = url.find("://").map_or(0, |at| at + 3);
    let (origin, rest) =
        url.split_at(url[host_at..].find(['/', '?', '#']).map_or(url.len(), |at| host_at + at));
    let option = language.option("url");
    match Url::parse(origin).ok().filter(address::is_http) {
        // Whoever chooses the host chooses who gets the credential.
        _ if origin.contains('{') => {
            Err(Error::option(format!("The option `{option}` cannot have a placeholder in its host")))
        }
        Some(origin) => Ok((Some(origin), format!("{}{rest}", if rest.starts_with('/') { "" } else { "/" }))),
        None => Err(Error::option(format!(
            "The option `{option}` takes a whole http(s) URL, or a path under the provider's"
        ))),
    }
}
