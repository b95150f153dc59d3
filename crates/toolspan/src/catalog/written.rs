//! A hand-written tool as an OpenAPI operation, so that every other feature applies to it.

use serde_json::{Map, Value, json};
use url::Url;

use super::records::{JsonType, WrittenParameter, WrittenTool};
use crate::json::Node;
use crate::model::{ArgumentLocation as In, template_parts};
use crate::request::{Template, Templates, tags};
use crate::tool::{Fixed, Pin};
use crate::{Error, Result, address, prose};

pub(super) struct Lowered {
    /// None for a path under the provider's URL.
    pub origin: Option<Url>,
    pub path: String,
    pub operation: Node,
    pub templates: Templates,
}

pub(super) fn lower(tool: &WrittenTool) -> Result<Lowered> {
    if http::Method::from_bytes(tool.method.as_bytes()).is_err() {
        return Err(Error::option("The option `method` is not an HTTP method"));
    }
    let (origin, path) = split_url(&tool.url)?;
    let in_url: Vec<&str> = template_parts(&path).filter_map(|(_, name)| name).collect();
    let in_headers: Vec<&str> = tool.headers.values().flat_map(|value| tags(value)).collect();
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let in_body = || tool.body.iter().flat_map(|body| tags(body)).flat_map(|tag| tag.split(|c| !is_word(c)));
    let (mut parameters, mut members, mut required) = (Vec::new(), Map::new(), Vec::new());
    let (mut keys, mut pins) = (Vec::<String>::new(), Vec::new());
    for parameter in &tool.parameters {
        let key = parameter.key.as_str();
        if key.trim().is_empty() || keys.iter().any(|known| known == key) {
            return Err(Error::option(format!(
                "Each of `parameters` needs a `key` of its own, but one has `{key}`"
            )));
        }
        keys.push(key.to_owned());
        let is_needed = in_url.contains(&key) || in_headers.contains(&key);
        if is_needed || in_body().any(|word| word == key) {
            pins.push(Pin { key: key.to_owned(), value: Fixed::Preferred(key.to_owned()), is_own: false });
        }
        let schema = json!({ "type": parameter.kind.unwrap_or(JsonType::String), "description": parameter.description });
        match location(tool, parameter, in_url.contains(&key))? {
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
        pins.push(Pin { key: name.to_owned(), value: Fixed::Context(name.to_owned()), is_own: false });
    }
    let media_type = tool.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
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
        in_headers: keys.iter().filter(|key| in_headers.contains(&key.as_str())).cloned().collect(),
        keys,
        pins,
    };
    Ok(Lowered { origin, path, operation: Node::from(&operation as &Value), templates })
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
fn split_url(url: &str) -> Result<(Option<Url>, String)> {
    let single = url.replace("{{", "{").replace("}}", "}");
    let tidy = |(literal, name): (&str, Option<&str>)| {
        name.map_or(literal.to_owned(), |name| format!("{literal}{{{}}}", name.trim_matches([' ', '{'])))
    };
    let url: String = template_parts(&single).map(tidy).collect();
    if url.starts_with('/') && !url.starts_with("//") {
        return Ok((None, url));
    }
    let host_at = url.find("://").map_or(0, |at| at + 3);
    let (origin, rest) =
        url.split_at(url[host_at..].find(['/', '?', '#']).map_or(url.len(), |at| host_at + at));
    match Url::parse(origin).ok().filter(address::is_http) {
        // Whoever chooses the host chooses who gets the credential.
        _ if origin.contains('{') => {
            Err(Error::option("The option `url` cannot have a placeholder in its host"))
        }
        Some(origin) => Ok((Some(origin), format!("{}{rest}", if rest.starts_with('/') { "" } else { "/" }))),
        None => {
            Err(Error::option("The option `url` takes a whole http(s) URL, or a path under the provider's"))
        }
    }
}
