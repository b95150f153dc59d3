//! Values in the styles of OpenAPI, which follow RFC 6570.

use std::borrow::Cow;

use serde_json::Value;

use crate::address::encode;
use crate::model::{Layout, Style};

/// Reserved characters that may stand as they are. Those that would end the value or start another never do.
pub(super) const SAFE_IN_PATH: &str = "/:@!$&'()*+,;=";
pub(super) const SAFE_IN_QUERY: &str = "/:@!$()*,;=?";

pub(super) type Pairs = Vec<(String, String)>;

#[derive(Clone, Copy)]
pub(super) enum Escape {
    Nothing,
    Everything,
    AllBut(&'static str),
    /// As `AllBut`, and what is percent-encoded already stays so.
    Reserved(&'static str),
}

impl Escape {
    pub fn apply(self, text: &str) -> Cow<'_, str> {
        let safe = match self {
            Self::Nothing => return text.into(),
            Self::Everything => return encode(text),
            Self::AllBut(safe) | Self::Reserved(safe) => safe,
        };
        let is_triple = |at: usize| {
            text.as_bytes().get(at + 1..at + 3).is_some_and(|hex| hex.iter().all(u8::is_ascii_hexdigit))
        };
        let passes =
            |at, c| safe.contains(c) || (c == '%' && matches!(self, Self::Reserved(_)) && is_triple(at));
        let piece = |(at, c): (usize, char)| {
            let piece = &text[at..at + c.len_utf8()];
            if passes(at, c) { piece.into() } else { encode(piece) }
        };
        text.char_indices().map(piece).collect::<String>().into()
    }
}

/// A string as it is, and anything else as JSON.
pub(crate) fn plain(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
}

/// A value's parts, each with its name if it is a member. RFC 6570 passes over null, and empty lists and objects.
fn parts(value: &Value) -> Vec<(Option<&str>, &Value)> {
    let mut parts: Vec<_> = match value {
        Value::Array(items) => items.iter().map(|item| (None, item)).collect(),
        Value::Object(members) => {
            members.iter().map(|(name, member)| (Some(name.as_str()), member)).collect()
        }
        single => vec![(None, single)],
    };
    parts.retain(|(_, part)| !part.is_null());
    parts
}

/// A list whose inner lists have become text, where the style says how.
fn flattened(value: &Value, style: Style) -> Cow<'_, Value> {
    let (Some(items), Some(delimiter)) = (value.as_array(), style.inner_delimiter) else {
        return Cow::Borrowed(value);
    };
    let as_text = |item: &Value| match item {
        Value::Array(_) => joined(&parts(item), &delimiter.to_string(), "", Escape::Nothing).into(),
        other => other.clone(),
    };
    Cow::Owned(items.iter().map(as_text).collect())
}

fn joined(parts: &[(Option<&str>, &Value)], between_parts: &str, after_name: &str, escape: Escape) -> String {
    let write = |(name, part): &(Option<&str>, &Value)| match name {
        Some(name) => format!("{}{after_name}{}", escape.apply(name), escape.apply(&plain(part))),
        None => escape.apply(&plain(part)).into_owned(),
    };
    parts.iter().map(write).collect::<Vec<_>>().join(between_parts)
}

fn unexploded(parts: &[(Option<&str>, &Value)], style: Style, escape: Escape) -> String {
    let delimiter = style.delimiter.to_string();
    let delimiter = if style.delimiter == ',' { delimiter.as_str().into() } else { escape.apply(&delimiter) };
    joined(parts, &delimiter, &delimiter, escape)
}

/// A value for a path or a header. None if there is nothing to write.
pub(super) fn text(name: &str, value: &Value, style: Style, escape: Escape) -> Option<String> {
    let value = &*flattened(value, style);
    let parts = Some(parts(value)).filter(|parts| !parts.is_empty())?;
    Some(match (style.layout, style.explode) {
        (Layout::Matrix, _) => {
            let parameter = |(key, value): &(String, String)| {
                format!(";{}{}{value}", encode(key), if value.is_empty() { "" } else { "=" })
            };
            pairs(name, value, style, escape).iter().map(parameter).collect()
        }
        (Layout::Label, true) => format!(".{}", joined(&parts, ".", "=", escape)),
        (Layout::Label, false) => format!(".{}", unexploded(&parts, style, escape)),
        (_, true) => joined(&parts, ",", "=", escape),
        (_, false) => unexploded(&parts, style, escape),
    })
}

/// A value for a query, a form or cookies: names as they are, values escaped.
pub(super) fn pairs(name: &str, value: &Value, style: Style, escape: Escape) -> Pairs {
    let value = &*flattened(value, style);
    let parts = parts(value);
    let pair = |key: &str, value: &Value| (key.to_owned(), escape.apply(&plain(value)).into_owned());
    match value {
        _ if parts.is_empty() => Vec::new(),
        Value::Object(_) | Value::Array(_) if style.layout == Layout::DeepObject => {
            // Stripe's `items[0][price]`: the standard stops at one level, but its users do not.
            let name = name.strip_suffix("[]").unwrap_or(name);
            let key = |at: usize, member: Option<&str>| {
                member.map_or_else(|| format!("{name}[{at}]"), |member| format!("{name}[{member}]"))
            };
            parts
                .iter()
                .enumerate()
                .flat_map(|(at, (member, part))| pairs(&key(at, *member), part, style, escape))
                .collect()
        }
        _ if !style.explode => vec![(name.to_owned(), unexploded(&parts, style, escape))],
        Value::Object(_) => {
            let repeated = |(member, part): &(Option<&str>, &Value)| -> Pairs {
                let items = part.as_array().map_or(std::slice::from_ref(*part), Vec::as_slice);
                items
                    .iter()
                    .filter(|item| !item.is_null())
                    .map(|item| pair(member.unwrap_or(name), item))
                    .collect()
            };
            parts.iter().flat_map(repeated).collect()
        }
        _ => parts.iter().map(|(_, part)| pair(name, part)).collect(),
    }
}

/// The pairs of several values. No value may write a name that a guarded one writes, or it could stand in for a pin.
#[derive(Default)]
pub(super) struct GuardedPairs {
    pub pairs: Pairs,
    /// Each name so far, and whether it is guarded.
    written: foldhash::HashMap<String, bool>,
}

impl GuardedPairs {
    /// The error is a complaint about the value.
    pub fn add(&mut self, name: &str, mut pairs: Pairs, is_guarded: bool) -> Result<(), String> {
        // A guarded value that writes nothing still holds its name.
        let held = (is_guarded && pairs.is_empty() && self.written.get(name) != Some(&true))
            .then(|| name.to_owned());
        let clashes =
            |key: &String| self.written.get(key).is_some_and(|was_guarded| is_guarded || *was_guarded);
        // One pin may fix a parameter, and a member of that name in another.
        pairs.retain(|pair| !(clashes(&pair.0) && self.pairs.contains(pair)));
        // Many servers read `a[b]]x` as `a[b]`.
        let is_refused = |key: &String| clashes(key) || key.matches(']').count() > key.matches('[').count();
        let keys = || pairs.iter().map(|(key, _)| key).chain(&held);
        if let Some(key) = keys().find(|key| is_refused(key)) {
            return Err(format!(
                "cannot set `{}`, which belongs to another value",
                crate::prose::shorten(key, 100)
            ));
        }
        self.written.extend(keys().map(|key| (key.clone(), is_guarded)));
        self.pairs.extend(pairs);
        Ok(())
    }

    pub fn to_form(&self) -> String {
        self.pairs.iter().map(|(key, value)| format!("{}={value}", encode(key))).collect::<Vec<_>>().join("&")
    }
}
