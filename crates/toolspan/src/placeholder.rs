//! The `{{key}}` in a header, a URL or a body template, and what a key stands for.

use std::collections::BTreeMap;

use serde_json::Value;

/// A text is a run of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece<'a> {
    /// Stands as it is. So do braces that are never closed.
    Literal(&'a str),
    /// What is between two or three braces, less the spaces around it.
    Key(&'a str),
}

pub(crate) fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(first) = text.find("{{")
        && let Some(length) = text[first..].find("}}")
    {
        // The braces of JSON may stand right outside those of a placeholder.
        let close = first + length;
        let open = text[..close].rfind("{{").unwrap_or(first);
        let (mut before, key, mut after) = (&text[..open], &text[open + 2..close], &text[close + 2..]);
        if let (Some(start), Some(end)) = (before.strip_suffix('{'), after.strip_prefix('}')) {
            (before, after) = (start, end);
        }
        pieces.extend([Piece::Literal(before), Piece::Key(key.trim())]);
        text = after;
    }
    pieces.push(Piece::Literal(text));
    pieces
}

pub(crate) fn keys(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).into_iter().filter_map(|piece| match piece {
        Piece::Key(key) => Some(key),
        Piece::Literal(_) => None,
    })
}

pub(crate) fn has_any(text: &str) -> bool {
    keys(text).next().is_some()
}

/// A key with dots leads into the context's mappings.
pub(crate) fn value_of<'a>(context: &'a BTreeMap<String, Value>, key: &str) -> Option<&'a Value> {
    context.get(key).or_else(|| {
        let (first, rest) = key.split_once('.')?;
        member(context.get(first)?, rest)
    })
}

/// A name may have dots of its own, as a claim that is named by a URL does.
fn member<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    let nested = path.match_indices('.').find_map(|(at, _)| member(value.get(&path[..at])?, &path[at + 1..]));
    nested.or_else(|| value.get(path))
}

#[cfg(test)]
mod tests {
    use super::Piece::{Key, Literal};
    use super::pieces;

    #[test]
    fn finds_keys_among_other_braces() {
        assert_eq!(pieces("Bearer {{ user.token }}"), [Literal("Bearer "), Key("user.token"), Literal("")]);
        assert_eq!(pieces("{{{a}}}{{b}}"), [Literal(""), Key("a"), Literal(""), Key("b"), Literal("")]);
        assert_eq!(pieces(r#"{"a":{"b":{{c}}}}"#), [Literal(r#"{"a":{"b":"#), Key("c"), Literal("}}")]);
        assert_eq!(pieces("{{{a}}: 1}"), [Literal("{"), Key("a"), Literal(": 1}")]);
        assert_eq!(pieces("}} a {{ b"), [Literal("}} a {{ b")]);
    }
}
