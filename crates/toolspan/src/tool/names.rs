//! Names that every provider accepts, for tools and for their arguments.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::json::Text;
use crate::model::Operation;

const LONGEST: usize = 64;

/// The operationId, or else one made from the method and the path.
pub(super) fn id(operation: &Operation) -> Text {
    operation.id.clone().unwrap_or_else(|| made_id(operation).into())
}

pub(super) fn made_id(operation: &Operation) -> String {
    let path = operation.path.strip_prefix('/').unwrap_or(&operation.path);
    format!("{}_{}", operation.method.to_ascii_lowercase(), path.replace(['/', '{', '}'], "_"))
}

fn is_tool_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

pub(crate) fn is_tool_name(name: &str) -> bool {
    name.len() <= LONGEST
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.bytes().all(is_tool_byte)
}

pub(super) fn is_argument_name(name: &str) -> bool {
    is_tool_name(name) && !name.contains('-')
}

/// `name` with each run of illegal characters as one `_`, cut at a word.
pub(crate) fn tool_name(name: &str) -> Cow<'_, str> {
    if is_tool_name(name) {
        return name.into();
    }
    let mut legal = String::with_capacity(name.len() + 1);
    let mut in_run = false;
    for byte in name.trim().bytes() {
        if is_tool_byte(byte) || !in_run {
            legal.push(if is_tool_byte(byte) { char::from(byte) } else { '_' });
        }
        in_run = !is_tool_byte(byte);
    }
    if !legal.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        legal.insert(0, '_');
    }
    legal.truncate(cut(&legal, LONGEST).len());
    legal.into()
}

/// Whether anything is left of it once it is made legal.
pub(super) fn is_readable(name: &str) -> bool {
    is_tool_name(name) || name.bytes().any(|byte| byte.is_ascii_alphanumeric())
}

/// As a legal name, after the prefix if there is one.
pub(crate) fn prefixed(name: &str, prefix: Option<&str>) -> String {
    match prefix.filter(|prefix| !prefix.is_empty()) {
        Some(prefix) => tool_name(&format!("{prefix}_{name}")).into_owned(),
        None => tool_name(name).into_owned(),
    }
}

pub(super) fn argument_name(key: &str) -> String {
    // Twilio's `DateSent<` and `DateSent>` differ in nothing else.
    let key = key.replace('<', "_lt_").replace('>', "_gt_").replace("!=", "_ne_");
    let words: Vec<&str> =
        key.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "argument".to_owned() } else { tool_name(&words.join("_")).into_owned() }
}

/// Whether making `name` legal loses some of what a reader would get from it.
pub(super) fn loses_letters(name: &str) -> bool {
    !name.is_ascii() && name.chars().any(|c| c.is_alphanumeric() && !c.is_ascii())
}

/// The whole words at the start of an ASCII name that fit in `room`.
pub(crate) fn cut(name: &str, room: usize) -> &str {
    if name.len() <= room {
        return name;
    }
    let bytes = name.as_bytes();
    let starts_word = |at: &usize| {
        bytes[at - 1].is_ascii_alphanumeric()
            && (!bytes[*at].is_ascii_alphanumeric()
                || (bytes[*at].is_ascii_uppercase() && !bytes[at - 1].is_ascii_uppercase()))
    };
    &name[..(room / 2..=room).rev().find(starts_word).unwrap_or(room)]
}

pub(super) fn suffixed(name: &str, suffix: &str) -> Text {
    format!("{}_{suffix}", cut(name, LONGEST - 1 - suffix.len())).into()
}

/// The names given out so far, each with the last number that a repeat of it got.
#[derive(Default)]
pub(crate) struct TakenNames(HashMap<Text, usize>);

impl TakenNames {
    pub fn has(&self, name: &Text) -> bool {
        self.0.contains_key(name)
    }

    pub fn claim(&mut self, name: &Text) -> bool {
        let before = self.0.len();
        self.0.entry(name.clone()).or_insert(1);
        self.0.len() > before
    }

    pub fn claim_numbered(&mut self, name: &Text) -> Text {
        loop {
            let number = self.0.entry(name.clone()).or_insert(1);
            *number += 1;
            let candidate = suffixed(name, &number.to_string());
            if self.claim(&candidate) {
                return candidate;
            }
        }
    }
}
