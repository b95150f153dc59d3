//! The ways in which a secret comes back: plain, URL-encoded, escaped, or in base64.

use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use memchr::memmem::Finder;

/// A shorter secret may occur inside other words by chance, so it is masked only as a word of its own.
pub(crate) const DISTINCTIVE: usize = 8;
/// The most bytes in which one byte is escaped.
const LONGEST_ESCAPE: usize = 7;

pub(super) struct Secret {
    /// The plain one comes first.
    pub forms: Vec<Form>,
}

/// One way of writing a secret, in which any byte but a letter or a digit may yet be escaped.
#[derive(Clone)]
pub(super) struct Form {
    text: String,
    /// Its longest run of letters and digits, which finds every spelling quickly.
    anchor: Finder<'static>,
    /// How many bytes stand before that.
    before_anchor: usize,
}

impl Secret {
    pub fn text(&self) -> &str {
        &self.forms[0].text
    }

    pub fn new(secret: &str) -> Self {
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
        Self { forms: forms.into_iter().map(Form::new).collect() }
    }
}

impl Form {
    fn new(text: String) -> Self {
        let runs = text.as_bytes().rsplit(|byte| !byte.is_ascii_alphanumeric());
        let run = runs.max_by_key(|run| run.len()).unwrap_or_default();
        let (anchor, before_anchor) =
            (Finder::new(run).into_owned(), run.as_ptr().addr() - text.as_ptr().addr());
        Self { text, anchor, before_anchor }
    }

    pub fn anchor(&self) -> &[u8] {
        self.anchor.needle()
    }

    pub fn find(&self, text: &[u8], found: &mut Vec<Range<usize>>) {
        if text.len() < self.text.len() {
            return;
        }
        let mut from = 0;
        while let Some(offset) = text.get(from..).and_then(|rest| self.anchor.find(rest)) {
            found.extend(self.around(text, from + offset));
            // Anchors may overlap, as "abab" does in "ababab".
            from += offset + 1;
        }
    }

    /// Where `text` spells this form, if it does so with the anchor at `anchor_at`.
    pub fn around(&self, text: &[u8], anchor_at: usize) -> Option<Range<usize>> {
        let latest_start = anchor_at.checked_sub(self.before_anchor)?;
        let earliest_start = anchor_at.saturating_sub(LONGEST_ESCAPE * self.before_anchor);
        let mut starts = (earliest_start..=latest_start).rev();
        let range = starts.find_map(|start| Some(start..start + self.spelled_length(&text[start..])?))?;
        let is_word_edge = |at: Option<&u8>| at.is_none_or(|byte| !byte.is_ascii_alphanumeric());
        let follows_escape = matches!(text[..range.start], [.., b'%', _, _] | [.., b'\\', _]);
        let stands_alone =
            (follows_escape || is_word_edge(text[..range.start].last())) && is_word_edge(text.get(range.end));
        (self.text.len() >= DISTINCTIVE || stands_alone).then_some(range)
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
    let is_code = |digits: &[u8], radix| {
        str::from_utf8(digits).ok().and_then(|digits| u8::from_str_radix(digits, radix).ok()) == Some(byte)
    };
    let entity = |name: &str| text.starts_with(name.as_bytes()).then_some(name.len());
    let escaped = match (text, byte) {
        (&[b'%', high, low, ..], _) if is_code(&[high, low], 16) => Some(3),
        (&[b'%', b'2', b'5', high, low, ..], _) if is_code(&[high, low], 16) => Some(5),
        (&[b'\\', b'u', b'0', b'0', high, low, ..] | &[b'&', b'#', b'x', high, low, b';', ..], _)
            if is_code(&[high, low], 16) =>
        {
            Some(6)
        }
        (&[b'&', b'#', high, low, b';', ..], _) if is_code(&[high, low], 10) => Some(5),
        (&[b'&', b'#', first, high, low, b';', ..], _) if is_code(&[first, high, low], 10) => Some(6),
        ([b'\\', b'\\', ..], b'\\')
        | ([b'\\', b'n', ..], b'\n')
        | ([b'\\', b'r', ..], b'\r')
        | ([b'\\', b't', ..], b'\t') => Some(2),
        // JSON inside a JSON string has its backslashes doubled.
        ([b'\\', rest @ ..], _) if byte != b'\\' && !rest.starts_with(br"\\\") => {
            spelled_byte(rest, byte).filter(|_| !byte.is_ascii_alphanumeric()).map(|length| length + 1)
        }
        ([b'+', ..], b' ') => Some(1),
        (_, b'&') => entity("&amp;"),
        (_, b'"') => entity("&quot;"),
        (_, b'\'') => entity("&apos;"),
        (_, b'<') => entity("&lt;"),
        (_, b'>') => entity("&gt;"),
        _ => None,
    };
    escaped.or((text.first() == Some(&byte)).then_some(1))
}
