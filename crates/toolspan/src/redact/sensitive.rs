//! The passwords and keys among a call's own arguments. An approver sees them, and a log does not.

use percent_encoding::percent_decode_str;
use serde::de::IgnoredAny;

use super::{MASK, Secrets};

/// What a log leaves out of one call.
#[derive(Clone)]
pub(crate) struct Sensitive {
    /// Masked wherever they stand, since an API's error may quote them.
    pub values: Secrets,
    /// What follows one of these is masked, however short it is.
    pub names: Vec<String>,
    /// The same for names that the spec does not know.
    pub is_secret_name: fn(&str) -> bool,
}

impl Sensitive {
    /// `text` may be JSON, a form, multipart or XML, and may be cut short.
    pub fn masked(&self, text: &str) -> String {
        let (mut masked, mut shown) = (String::new(), 0);
        for (start, end) in self.named_values(text) {
            masked.extend([&text[shown..start], MASK]);
            shown = end;
        }
        self.values.scrubbed(masked + &text[shown..])
    }

    /// Names count only in the query, since a host's may look like a secret's, with the port as its value.
    pub fn masked_url(&self, url: &str) -> String {
        let (path, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        self.values.scrubbed(path) + &self.masked(query)
    }

    /// Where each value starts and ends that stands under a secret's name.
    pub fn named_values(&self, text: &str) -> Vec<(usize, usize)> {
        let is_in_name = |letter: char| letter.is_alphanumeric() || "_-.%".contains(letter);
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(start) = text[at..].find(is_in_name).map(|offset| at + offset) {
            at = text[start..].find(|letter| !is_in_name(letter)).map_or(text.len(), |length| start + length);
            if self.is_secret(&text[start..at])
                && let Some((rest, length)) = value_after(&text[..start], &text[start..at], &text[at..])
            {
                let value = text.len() - rest.len();
                at = value + length;
                found.push((value, at));
            }
        }
        found
    }

    /// In a form, `user[password]` and `user.password` name the member `password`.
    fn is_secret(&self, spelled: &str) -> bool {
        let name = percent_decode_str(spelled).decode_utf8_lossy();
        let last = name.trim_end_matches(']').rsplit(['[', '.']).next().unwrap_or_default();
        self.names.iter().any(|known| *known == name || known == last) || (self.is_secret_name)(last)
    }
}

/// The text from where the value of `name` starts, and the value's length. One with no end takes all that is left.
fn value_after<'a>(before: &str, name: &str, after: &'a str) -> Option<(&'a str, usize)> {
    let until = |rest: &'a str, end: &str| Some((rest, rest.find(end).unwrap_or(rest.len())));
    if let Some(prefix) = element_prefix(before) {
        let (tag, content) = after.split_once('>')?;
        return until(content, &format!("</{prefix}{name}")).filter(|_| !tag.ends_with('/'));
    }
    let after = after.trim_start_matches([']', '\\', '"', '\'']);
    if after.starts_with("\r\n") || after.starts_with("; filename") {
        return until(after.split_once("\r\n\r\n")?.1, "\r\n--");
    }
    let value = after.trim_start().strip_prefix([':', '='])?.trim_start_matches(' ');
    match value.as_bytes() {
        [b'"', ..] => Some((&value[1..], json_length(value).map_or(value.len() - 1, |length| length - 2))),
        [b'[' | b'{', ..] => Some((value, json_length(value).unwrap_or(value.len()))),
        [b'\'', ..] => until(&value[1..], "'"),
        // JSON inside a JSON string.
        [b'\\', b'"', ..] => until(&value[2..], "\\\""),
        _ if ["true", "false", "null"]
            .iter()
            .any(|word| json_length(value) == Some(word.len()) && value.starts_with(word)) =>
        {
            None
        }
        _ => {
            let ends: &[char] = if after.starts_with('=') { &['&', '\n'] } else { &[',', '}', '\n'] };
            Some((value, value.find(ends).unwrap_or(value.len())))
        }
    }
}

/// The namespace's prefix with its colon, or nothing, if `before` ends inside the name of an opening tag.
fn element_prefix(before: &str) -> Option<&str> {
    let bare = match before.strip_suffix(':') {
        Some(prefixed) => {
            prefixed.trim_end_matches(|letter: char| letter.is_alphanumeric() || "_-.".contains(letter))
        }
        None => before,
    };
    bare.ends_with('<').then(|| &before[bare.len()..])
}

/// Of the JSON value that `text` starts with.
fn json_length(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}
