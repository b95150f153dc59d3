//! Finds a call's secrets wherever they come back: plain, URL-encoded, escaped, or in base64.

use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use memchr::memmem::Finder;

use crate::Error;
use crate::json::{Node, Text};

pub(crate) const MASK: &str = "***";

/// Anything shorter cannot be a secret, and masking it would spoil the data around it.
const SHORTEST: usize = 3;
/// A shorter secret may occur inside other words by chance, so it is masked only as a word of its own.
const DISTINCTIVE: usize = 8;

/// The most bytes in which one byte is escaped.
const LONGEST_ESCAPE: usize = 7;

#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<Arc<Secret>>);

/// The plain form comes first.
struct Secret(Vec<Form>);

/// One way of writing a secret, in which any byte but a letter or a digit may yet be escaped.
struct Form {
    text: String,
    /// Its longest run of letters and digits, which finds every spelling quickly, and where that starts.
    anchor: (Finder<'static>, usize),
}

impl Secrets {
    /// The values in a URL's query that are named like a secret.
    pub fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST && !self.0.iter().any(|known| known.0[0].text == secret) {
            self.0.push(Arc::new(Secret::new(secret)));
        }
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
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

    fn occurrences<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> {
        let forms = self.0.iter().flat_map(|secret| &secret.0);
        forms.filter(|form| form.text.len() <= text.len()).flat_map(|form| form.occurrences(text))
    }

    pub fn occur_in(&self, text: &[u8]) -> bool {
        self.occurrences(text).next().is_some()
    }

    /// None if there is nothing to mask.
    pub fn scrubbed_bytes(&self, text: &[u8]) -> Option<Vec<u8>> {
        let mut found: Vec<_> = self.occurrences(text).collect();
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

    pub fn scrubbed(&self, text: impl Into<String>) -> String {
        let mut text = text.into();
        self.scrub(&mut text);
        text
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

impl Secret {
    fn new(secret: &str) -> Self {
        let mut forms = vec![secret.to_owned(), BASE64_STANDARD_NO_PAD.encode(secret)];
        // Inside a longer text, base64 spells a secret in one of three ways, less the characters at its edges.
        for shift in (0..3).filter(|_| secret.len() >= DISTINCTIVE) {
            let encoded = BASE64_STANDARD_NO_PAD.encode([&b"\0\0"[..shift], secret.as_bytes()].concat());
            forms.push(encoded[(shift * 4).div_ceil(3)..(shift + secret.len()) * 4 / 3].to_owned());
        }
        forms.dedup();
        let url_safe = forms[1..].iter().filter(|form| form.contains(['+', '/']));
        forms.extend(url_safe.map(|form| form.replace('+', "-").replace('/', "_")).collect::<Vec<_>>());
        if secret.contains('\\') {
            forms.push(secret.replace('\\', r"\\"));
        }
        if !secret.is_ascii() {
            let in_json = |unit: u16| match u8::try_from(unit) {
                Ok(byte @ ..0x80) => char::from(byte).to_string(),
                _ => format!("\\u{unit:04x}"),
            };
            forms.push(secret.encode_utf16().map(in_json).collect());
        }
        Self(forms.into_iter().map(Form::new).collect())
    }
}

impl Form {
    fn new(text: String) -> Self {
        let runs = text.as_bytes().rsplit(|byte| !byte.is_ascii_alphanumeric());
        let run = runs.max_by_key(|run| run.len()).unwrap_or_default();
        let anchor = (Finder::new(run).into_owned(), run.as_ptr().addr() - text.as_ptr().addr());
        Self { text, anchor }
    }

    fn occurrences<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> {
        let (finder, before) = (&self.anchor.0, self.anchor.1);
        // Anchors may overlap, as "abab" does in "ababab".
        let next = |last: &usize| Some(last + 1 + finder.find(text.get(last + 1..)?)?);
        let is_word_edge = |at: Option<&u8>| at.is_none_or(|byte| !byte.is_ascii_alphanumeric());
        std::iter::successors(finder.find(text), next).filter_map(move |at| {
            let mut starts = (at.saturating_sub(LONGEST_ESCAPE * before)..=at.checked_sub(before)?).rev();
            let range = starts.find_map(|start| Some(start..start + self.spelled_length(&text[start..])?))?;
            let follows_escape = matches!(text[..range.start], [.., b'%', _, _] | [.., b'\\', _]);
            let stands_alone = (follows_escape || is_word_edge(text[..range.start].last()))
                && is_word_edge(text.get(range.end));
            (self.text.len() >= DISTINCTIVE || stands_alone).then_some(range)
        })
    }

    /// How many bytes at the start of `text` spell this form.
    fn spelled_length(&self, text: &[u8]) -> Option<usize> {
        // A form that itself holds what looks like an escape would not be found byte by byte.
        if text.starts_with(self.text.as_bytes()) {
            return Some(self.text.len());
        }
        self.text.bytes().try_fold(0, |at, byte| Some(at + spelled_byte(text.get(at..)?, byte)?))
    }
}

/// How many bytes at the start of `text` spell `byte`: plainly, or as URLs, JSON and HTML escape it.
fn spelled_byte(text: &[u8], byte: u8) -> Option<usize> {
    let is_code = |digits: [u8; 2], radix| {
        str::from_utf8(&digits).ok().and_then(|digits| u8::from_str_radix(digits, radix).ok()) == Some(byte)
    };
    let entity = |name: &str| text.starts_with(name.as_bytes()).then_some(name.len());
    let escaped = match (text, byte) {
        (&[b'%', high, low, ..], _) if is_code([high, low], 16) => Some(3),
        (&[b'%', b'2', b'5', high, low, ..], _) if is_code([high, low], 16) => Some(5),
        (&[b'\\', b'u', b'0', b'0', high, low, ..] | &[b'&', b'#', b'x', high, low, b';', ..], _)
            if is_code([high, low], 16) =>
        {
            Some(6)
        }
        (&[b'&', b'#', high, low, b';', ..], _) if is_code([high, low], 10) => Some(5),
        ([b'\\', b'\\', ..], b'\\') => Some(2),
        // JSON inside a JSON string has its backslashes doubled.
        ([b'\\', rest @ ..], _) if byte != b'\\' && !rest.starts_with(br"\\\") => {
            spelled_byte(rest, byte).filter(|_| !byte.is_ascii_alphanumeric()).map(|length| length + 1)
        }
        ([b'+', ..], b' ') => Some(1),
        (_, b'&') => entity("&amp;"),
        (_, b'"') => entity("&quot;"),
        (_, b'<') => entity("&lt;"),
        (_, b'>') => entity("&gt;"),
        _ => None,
    };
    escaped.or((text.first() == Some(&byte)).then_some(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrubbed(secret: &str, text: &str) -> String {
        let mut secrets = Secrets::default();
        secrets.add(secret);
        secrets.scrubbed(text)
    }

    #[test]
    fn finds_every_spelling() {
        for spelling in [
            "k+y/se cret=",
            "k%2By%2Fse%20cret%3D",
            "k%2by/se+cret%3d",
            r"k\u002By\/se cret=",
            r"k\\u002By\\/se cret=",
            "k%252By%252Fse%2520cret%253D",
            "k&#43;y&#x2F;se cret=",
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
    fn finds_secrets_that_look_like_escapes_or_repeat_themselves() {
        for secret in ["100%25sure", r"back\\slash", "a&amp;b-c-d", "пароль"] {
            assert_eq!(scrubbed(secret, &format!("<{secret}>")), "<***>");
        }
        assert_eq!(scrubbed("abababab-1", "ababababab-1"), "ab***");
        assert_eq!(scrubbed("pässword", r"p\u00e4ssword"), "***");
    }

    #[test]
    fn a_short_secret_is_masked_only_as_a_word() {
        assert_eq!(scrubbed("test", "latest test key%3Dtest tests"), "latest *** key%3D*** tests");
    }
}
