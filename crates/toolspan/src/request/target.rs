//! The URL of a request.

use std::borrow::Cow;

use serde_json::Value;
use url::Url;

use super::encoded::is_encoded;
use super::style::{self, Escape, GuardedPairs, SAFE_IN_QUERY, plain};
use super::values::unwritable;
use super::{body, path};
use crate::address::encode;
use crate::model::{ArgumentLocation as In, Format, Parameter, split_path_key, template_parts};
use crate::tool::Signature;
use crate::{Result, Tool};

/// A parameter that has a value in this call.
pub(super) struct Given<'a> {
    /// Its key among the call's values.
    pub key: String,
    pub parameter: &'a Parameter,
    pub value: Cow<'a, Value>,
}

/// A value that is written in a media type comes as its text.
pub(super) fn given<'a>(
    signature: &'a Signature,
    values: &'a Value,
    location: In,
) -> impl Iterator<Item = Given<'a>> {
    let here = signature
        .inputs
        .parameters
        .iter()
        .enumerate()
        .filter(move |(_, parameter)| parameter.location == location);
    here.filter_map(move |(index, parameter)| {
        let key = index.to_string();
        // A pin of null writes nothing, but must keep its name from other values.
        let keeps_name = || matches!(location, In::Query | In::Cookie) && is_pinned(signature, &key);
        let value = Some(&values[&key]).filter(|value| !value.is_null() || keeps_name())?;
        let value = match &parameter.content {
            _ if value.is_null() => Cow::Borrowed(value),
            None | Some(Format::Form(_)) => Cow::Borrowed(value),
            Some(Format::Json) => Cow::Owned(value.to_string().into()),
            Some(_) => Cow::Owned(plain(value).into()),
        };
        Some(Given { key, parameter, value })
    })
}

fn is_pinned(signature: &Signature, key: &str) -> bool {
    signature.presets.iter().any(|preset| preset.path[0] == key)
}

/// An empty list is not written, and without its `ids` a call may apply to everything.
pub(super) fn check_required_lists(signature: &Signature, values: &Value) -> Result<()> {
    let is_lost = |Given { parameter, value, .. }: &Given<'_>| {
        parameter.required && value.as_array().is_some_and(|items| items.iter().all(Value::is_null))
    };
    let mut all = [In::Query, In::Header, In::Cookie].into_iter().flat_map(|at| given(signature, values, at));
    all.find(is_lost).map_or(Ok(()), |lost| Err(unwritable(signature, &lost.key, "must not be empty")))
}

pub(super) fn url(tool: &Tool, signature: &Signature, values: &Value) -> Result<Url> {
    let (path_template, query_template) = split_path_key(tool.path());
    let in_path: Vec<Given<'_>> = given(signature, values, In::Path).collect();
    let path = path::write(tool, signature, path_template, &in_path)?;
    let query = query(tool, signature, values, query_template, &in_path)?;
    let mut url = tool.route().server.clone()?;
    let gap = if path.starts_with('/') || path.is_empty() { "" } else { "/" };
    url.set_path(&format!("{}{gap}{path}", url.path().trim_end_matches('/')));
    let parts: Vec<&str> = url
        .query()
        .into_iter()
        .chain(query.iter().map(String::as_str))
        .filter(|part| !part.is_empty())
        .collect();
    let query = parts.join("&");
    url.set_query((!query.is_empty()).then_some(&query));
    Ok(url)
}

pub(super) fn find<'a>(in_path: &'a [Given<'a>], placeholder: &str) -> Option<&'a Given<'a>> {
    let named = |name: &str| in_path.iter().find(|given| given.parameter.name == name);
    named(placeholder).or_else(|| named(placeholder.trim_matches(['+', '*'])))
}

/// Specs made from Amazon's models write `/{Bucket}?tagging` as `/{Bucket}#tagging`, with a parameter of that name
/// which can only be true.
fn is_bare_name(tool: &Tool, parameter: &Parameter) -> bool {
    let Some((_, fragment)) = tool.path().split_once('#') else { return false };
    let allowed = tool.api.spec.schemas.get(parameter.schema).values.as_deref();
    fragment.split('&').any(|name| parameter.name == name)
        && matches!(allowed, Some([only]) if only.to_value() == true)
}

/// The path key's own query, then the parameters', then any whole query string.
fn query(
    tool: &Tool,
    signature: &Signature,
    values: &Value,
    template: &str,
    in_path: &[Given<'_>],
) -> Result<Vec<String>> {
    let (mut ledger, mut bare_names) = (GuardedPairs::default(), Vec::new());
    for Given { key, parameter, value } in given(signature, values, In::Query) {
        let escape = if parameter.style.allow_reserved {
            Escape::Reserved(SAFE_IN_QUERY)
        } else if value.as_str().is_some_and(|text| is_encoded(parameter, text)) {
            Escape::Reserved("")
        } else {
            Escape::Everything
        };
        let pairs = if *value == true && is_bare_name(tool, parameter) {
            bare_names.push(encode(&parameter.name).into_owned());
            Vec::new()
        } else {
            style::pairs(&parameter.name, &value, parameter.style, escape)
        };
        ledger
            .add(&parameter.name, pairs, is_pinned(signature, &key))
            .map_err(|complaint| unwritable(signature, &key, &complaint))?;
    }
    let is_declared =
        |name: &str| signature.inputs.parameters.iter().any(|p| p.location == In::Query && p.name == name);
    let is_replaced = |name: &str| is_declared(name) && ledger.pairs.iter().any(|(key, _)| key == name);
    let fill = |pair: &str| {
        let piece = |(literal, placeholder): (&str, Option<&str>)| {
            let value =
                placeholder.map_or(Some("".into()), |name| Some(plain(&find(in_path, name)?.value)))?;
            // In OData's options, such as `$filter=name eq '{name}'`, a single quote would end the string.
            let is_odata_string = pair.starts_with('$') && literal.ends_with('\'');
            let value = if is_odata_string { value.replace('\'', "''").into() } else { value };
            Some(format!("{}{}", Escape::Reserved("/:@!$()*,;=?+").apply(literal), encode(&value)))
        };
        template_parts(pair).map(piece).collect::<Option<String>>()
    };
    let own = template
        .split_terminator('&')
        .filter(|pair| !is_replaced(pair.split('=').next().unwrap_or_default()));
    let mut parts: Vec<String> = own.filter_map(fill).chain(bare_names).chain([ledger.to_form()]).collect();
    for Given { key, parameter, value } in given(signature, values, In::Querystring) {
        parts.push(match &parameter.content {
            Some(Format::Form(encodings)) => {
                body::form(encodings, &value).map_err(|complaint| unwritable(signature, &key, &complaint))?
            }
            _ => encode(&plain(&value)).into_owned(),
        });
    }
    Ok(parts)
}
