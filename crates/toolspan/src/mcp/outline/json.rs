//! JSON in lines. It works on tokens, since a tree would keep only one of two members of the same name.

use serde::de::IgnoredAny;

use super::{LINE_BYTES, LongValues, text};

pub(super) struct Line {
    pub level: usize,
    pub text: String,
}

pub(super) fn is_valid(json: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(json).is_ok()
}

pub(super) fn is_container(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && is_valid(text)
}

/// An object or a list that is short stays on one line. In any other, each member has its own.
pub(super) fn lines(valid: &str, long_values: LongValues) -> Vec<Line> {
    let tokens = tokens(valid, long_values);
    let mut lines = Vec::new();
    let mut line = Line { level: 0, text: String::new() };
    let mut end_line = |line: &mut Line, next_level: usize| {
        lines.push(std::mem::replace(line, Line { level: next_level, text: String::new() }));
    };
    let mut rest = &tokens[..];
    while let Some(token) = rest.first() {
        let short = short_container(rest);
        let level = line.level;
        match (token.as_str(), short) {
            (_, Some(container)) => line.text += &container.concat(),
            ("{" | "[" | ",", _) => {
                line.text += token;
                end_line(&mut line, if token == "," { level } else { level + 1 });
            }
            ("}" | "]", _) => {
                end_line(&mut line, level.saturating_sub(1));
                line.text += token;
            }
            (":", _) => line.text += ": ",
            _ => line.text += token,
        }
        rest = &rest[short.map_or(1, <[String]>::len)..];
    }
    lines.push(line);
    lines
}

/// The object or list that `tokens` start with, if it fits on a line.
fn short_container(tokens: &[String]) -> Option<&[String]> {
    let (mut depth, mut bytes) = (0_usize, 0);
    for (at, token) in tokens.iter().enumerate() {
        match token.as_str() {
            "{" | "[" => depth += 1,
            _ if depth == 0 => return None,
            "}" | "]" => depth -= 1,
            _ => {}
        }
        bytes += token.len();
        if bytes > LINE_BYTES {
            return None;
        }
        if depth == 0 {
            return Some(&tokens[..=at]);
        }
    }
    None
}

/// Each as it is to be shown.
fn tokens(valid: &str, long_values: LongValues) -> Vec<String> {
    const PUNCTUATION: [char; 6] = ['{', '}', '[', ']', ',', ':'];
    let mut tokens = Vec::new();
    let mut rest = valid.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => string_length(rest),
            _ if PUNCTUATION.contains(&first) => 1,
            _ => rest.find(PUNCTUATION).unwrap_or(rest.len()),
        };
        let (token, after) = rest.split_at(length);
        let string = if first == '"' { serde_json::from_str::<String>(token).ok() } else { None };
        tokens.push(match string {
            Some(string) => text::quoted(&string, long_values),
            None => text::bare(token.trim_end(), long_values),
        });
        rest = after.trim_start();
    }
    tokens
}

/// With both of its quotes.
fn string_length(json: &str) -> usize {
    let mut is_escaped = false;
    for (at, byte) in json.bytes().enumerate().skip(1) {
        if byte == b'"' && !is_escaped {
            return at + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    json.len()
}
