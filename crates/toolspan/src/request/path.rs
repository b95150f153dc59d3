//! The path of a request.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::empty_path;
use super::encoded::{asks_for_encoding, is_encoded};
use super::resource_name::is_resource_name;
use super::style::{self, Escape, SAFE_IN_PATH};
use super::target::{Given, find};
use super::values::unwritable;
use crate::model::{ArgumentLocation as In, Parameter, template_parts};
use crate::tool::Signature;
use crate::{Error, ErrorKind, Result, Tool};

const DOTS: &str = "must not be `.` or `..`, which would change the route";
/// A proxy and the server behind it may each decode a path.
const DECODINGS: usize = 3;

pub(super) fn write(
    tool: &Tool,
    signature: &Signature,
    template: &str,
    in_path: &[Given<'_>],
) -> Result<String> {
    let parts: Vec<_> = template_parts(template).collect();
    let mut path = String::new();
    let mut filled = Vec::new();
    for (at, (literal, placeholder)) in parts.iter().enumerate() {
        path.push_str(&Escape::Reserved(SAFE_IN_PATH).apply(literal));
        let Some(placeholder) = placeholder else { break };
        let Some(Given { key, parameter, value }) = find(in_path, placeholder) else {
            let message = format!("Invalid arguments: `{placeholder}` must not be empty");
            return Err(Error::new(ErrorKind::InvalidArguments, message));
        };
        let around = (*literal, parts.get(at + 1).map_or("", |(next, _)| next));
        let text = fill(tool, parameter, around, value)
            .map_err(|complaint| unwritable(signature, key, &complaint))?;
        // Azure's scopes start with a slash, and so does their place in the path.
        let text = if path.ends_with('/') { text.trim_start_matches('/') } else { &text };
        let is_last = path.ends_with('/') && parts[at + 1..] == [("", None)];
        let is_text = value.is_string();
        if text.is_empty() && !(is_text && empty_path::is_allowed(tool, parameter, is_last)) {
            return Err(unwritable(signature, key, "must not be empty"));
        }
        filled.push((key, path.len(), path.len() + text.len()));
        path.push_str(text);
    }
    for (key, start, end) in filled {
        let start = path[..start].rfind('/').unwrap_or(0);
        let end = path[end..].find('/').map_or(path.len(), |rest| end + rest);
        if path[start..end].split('/').any(is_dot_segment) {
            return Err(unwritable(signature, key, DOTS));
        }
    }
    Ok(path)
}

/// The text for a placeholder, with the literals `around` it. The error is a complaint about the value.
fn fill(tool: &Tool, parameter: &Parameter, around: (&str, &str), value: &Value) -> Result<String, String> {
    let text = value.as_str().unwrap_or_default();
    let is_encoded = is_encoded(parameter, text);
    let may_span = may_span(tool, parameter);
    let is_name = !may_span && is_resource_name(tool, parameter, around, text)?;
    if text.contains(['.', '%']) && hides_dot_segment(text) && (is_name || asks_for_encoding(parameter)) {
        return Err(DOTS.to_owned());
    }
    let safe = if may_span || is_name { "/" } else { "" };
    let escape = if parameter.style.allow_reserved {
        Escape::Reserved(SAFE_IN_PATH)
    } else if is_encoded {
        Escape::Reserved(safe)
    } else if safe.is_empty() {
        Escape::Everything
    } else {
        Escape::AllBut(safe)
    };
    let written = style::text(&parameter.name, value, parameter.style, escape).unwrap_or_default();
    Ok(if is_odata_string(around) { with_doubled_quotes(&written) } else { written })
}

pub(super) fn may_span(tool: &Tool, parameter: &Parameter) -> bool {
    let is_kept = || tool.api.options.keep_slashes.iter().any(|name| *name == *parameter.name);
    parameter.spans_segments || (parameter.location == In::Path && is_kept())
}

/// As in `Shops('{name}')` or `find(name='{name}')`.
fn is_odata_string((before, after): (&str, &str)) -> bool {
    ["('", "='", ",'"].iter().any(|opening| before.ends_with(opening)) && after.starts_with('\'')
}

/// The server decodes `%27` before it parses, so a single one would end the string.
fn with_doubled_quotes(written: &str) -> String {
    written.replace('\'', "''").replace("%27", "%27%27")
}

/// URL parsers also read `%2e` as a dot, and Java's servers drop what follows a semicolon.
fn is_dot_segment(segment: &str) -> bool {
    let dots = segment.to_ascii_lowercase().replace("%2e", ".");
    matches!(dots.as_str(), "." | "..") || dots.starts_with("..;")
}

/// For a value that the server reads as a path of its own, once it has decoded it.
fn hides_dot_segment(value: &str) -> bool {
    let mut decoded = value.to_owned();
    for _ in 0..DECODINGS {
        decoded = percent_decode_str(&decoded).decode_utf8_lossy().into_owned();
    }
    decoded.split(['/', '\\']).any(is_dot_segment)
}
