//! Finds a call's secrets wherever they come back: plain, URL-encoded, escaped, or in base64.

use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};

use crate::Error;
use crate::json::{Node, Text};

pub(super) const MASK: &str = "***";

/// Anything shorter cannot be a secret, and masking it would spoil the data around it.
const SHORTEST: usize = 3;
/// A shorter secret may occur inside other words by chance, so it is masked only as a word of its own.
const DISTINCTIVE: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<Arc<[u8]>>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if secret.len() < SHORTEST {
            return;
        }
        let mut forms = vec![secret.to_owned()];
        for engine in [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD] {
            forms.push(engine.encode(secret));
            // Inside a longer text, base64 spells a secret in one of three ways, less the characters at its edges.
            for shift in (0..3).filter(|_| secret.len() >= DISTINCTIVE) {
                let encoded = engine.encode([&b"\0\0"[..shift], secret.as_bytes()].concat());
                forms.push(encoded[(shift * 4).div_ceil(3)..(shift + secret.len()) * 4 / 3].to_owned());
            }
        }
        for form in forms {
            if !self.0.iter().any(|known| **known == *form.as_bytes()) {
                self.0.push(form.into_bytes().into());
            }
        }
    }

    /// A header's value, in which the secret may follow a word such as "Bearer", or be one of several cookies.
    pub fn add_header(&mut self, value: &str) {
        self.add(value);
        let after_word = value.split_once(' ').map(|(_, rest)| rest);
        let cookies = value.split("; ").filter_map(|cookie| Some(cookie.split_once('=')?.1));
        after_word
            .into_iter()
            .chain(cookies.filter(|value| value.len() >= DISTINCTIVE))
            .for_each(|part| self.add(part));
    }

    pub fn occur_in(&self, text: &[u8]) -> bool {
        self.0.iter().any(|secret| occurrences(text, secret).next().is_some())
    }

    /// None if there is nothing to mask.
    pub fn scrubbed_bytes(&self, text: &[u8]) -> Option<Vec<u8>> {
        let mut found: Vec<Range<usize>> =
            self.0.iter().flat_map(|secret| occurrences(text, secret)).collect();
        found.sort_by_key(|range| range.start);
        let (mut out, mut done) = (Vec::new(), 0);
        for range in &found {
            if range.start >= done {
                out.extend([&text[done..range.start], MASK.as_bytes()].concat());
            }
            done = done.max(range.end);
        }
        (!found.is_empty()).then(|| [&out, &text[done..]].concat())
    }

    pub fn scrub(&self, text: &mut String) {
        if let Some(scrubbed) = self.scrubbed_bytes(text.as_bytes()) {
            *text = String::from_utf8_lossy(&scrubbed).into_owned();
        }
    }

    pub fn scrub_error(&self, error: Error) -> Error {
        match self.scrubbed_bytes(error.message().as_bytes()) {
            Some(scrubbed) => Error::new(error.kind(), String::from_utf8_lossy(&scrubbed)),
            None => error,
        }
    }

    /// Scrubs string by string, so that JSON stays JSON.
    pub fn scrub_tree(&self, node: &Node) -> Node {
        let scrubbed =
            |text: &Text| Some(Text::from(String::from_utf8_lossy(&self.scrubbed_bytes(text.as_bytes())?)));
        match node.read() {
            Node::String(text) => Node::String(scrubbed(text).unwrap_or_else(|| text.clone())),
            Node::Number(digits) if digits.len() >= DISTINCTIVE => {
                scrubbed(digits).map_or_else(|| node.clone(), Node::String)
            }
            Node::Array(items) => Node::Array(items.iter().map(|item| self.scrub_tree(item)).collect()),
            Node::Object(entries) => {
                // A password such as "admin" would otherwise rename the members that are called so.
                let key = |key: &Text| {
                    scrubbed(key).filter(|_| key.len() >= DISTINCTIVE).unwrap_or_else(|| key.clone())
                };
                Node::Object(
                    entries.iter().map(|(name, value)| (key(name), self.scrub_tree(value))).collect(),
                )
            }
            other => other.clone(),
        }
    }
}

fn occurrences<'a>(text: &'a [u8], secret: &'a [u8]) -> impl Iterator<Item = Range<usize>> {
    // Letters and digits are never escaped, so the longest run of them finds every spelling quickly.
    let anchor =
        secret.split(|byte| !byte.is_ascii_alphanumeric()).max_by_key(|run| run.len()).unwrap_or_default();
    let before = anchor.as_ptr().addr() - secret.as_ptr().addr();
    let is_word_edge = |at: Option<&u8>| at.is_none_or(|byte| !byte.is_ascii_alphanumeric());
    memchr::memmem::find_iter(text, anchor).filter_map(move |at| {
        let mut starts = (at.saturating_sub(6 * before)..=at.checked_sub(before)?).rev();
        let range = starts.find_map(|start| Some(start..start + spelled_length(&text[start..], secret)?))?;
        let follows_escape = matches!(text[..range.start], [.., b'%', _, _] | [.., b'\\', _]);
        let stands_alone =
            (follows_escape || is_word_edge(text[..range.start].last())) && is_word_edge(text.get(range.end));
        (secret.len() >= DISTINCTIVE || stands_alone).then_some(range)
    })
}

/// How many bytes at the start of `text` spell `secret`, each of its bytes plainly or in one of the usual escapes.
fn spelled_length(text: &[u8], secret: &[u8]) -> Option<usize> {
    secret.iter().try_fold(0, |at, &byte| {
        let is_hex = |digits: &[u8]| {
            str::from_utf8(digits).ok().and_then(|hex| u8::from_str_radix(hex, 16).ok()) == Some(byte)
        };
        let length = match text.get(at..)? {
            [b'%', high, low, ..] if is_hex(&[*high, *low]) => 3,
            [b'\\', b'u', b'0', b'0', high, low, ..] if is_hex(&[*high, *low]) => 6,
            [b'\\', escaped @ (b'"' | b'\\' | b'/'), ..] if *escaped == byte => 2,
            [b'&', b'a', b'm', b'p', b';', ..] if byte == b'&' => 5,
            [b'+', ..] if byte == b' ' => 1,
            [first, ..] if *first == byte => 1,
            _ => return None,
        };
        Some(at + length)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrubbed(secret: &str, text: &str) -> String {
        let (mut secrets, mut text) = (Secrets::default(), text.to_owned());
        secrets.add(secret);
        secrets.scrub(&mut text);
        text
    }

    #[test]
    fn finds_every_spelling() {
        for spelling in [
            "k+y/se cret=",
            "k%2By%2Fse%20cret%3D",
            "k%2by/se+cret%3d",
            r"k\u002By\/se cret=",
            "ayt5L3NlIGNyZXQ9",
        ] {
            assert_eq!(scrubbed("k+y/se cret=", &format!("<{spelling}>")), "<***>");
        }
    }

    #[test]
    fn finds_base64_at_any_offset() {
        for before in ["", "a", "ab", "abc"] {
            let text = BASE64_STANDARD_NO_PAD.encode(format!("{before}sk_live_0123456789!"));
            assert!(scrubbed("sk_live_0123456789", &text).len() <= 11, "{text}");
        }
    }

    #[test]
    fn a_short_secret_is_masked_only_as_a_word() {
        assert_eq!(scrubbed("test", "latest test key%3Dtest tests"), "latest *** key%3D*** tests");
    }
}
