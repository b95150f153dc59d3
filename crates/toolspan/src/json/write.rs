//! A [`Node`] to compact JSON text.

use std::fmt::{self, Write};

use wide::u8x16;

use super::Node;

/// Appends `text` as a JSON string.
pub(crate) fn write_string(out: &mut String, text: &str) {
    if needs_escape(text.as_bytes()) {
        out.push_str(&serde_json::to_string(text).unwrap_or_default());
    } else {
        out.push('"');
        out.push_str(text);
        out.push('"');
    }
}

fn needs_escape(bytes: &[u8]) -> bool {
    let Some(last) = bytes.last_chunk() else {
        return bytes.iter().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\'));
    };
    let [space, quote, backslash] = b" \"\\".map(u8x16::splat);
    let is_special =
        |chunk: u8x16| (chunk.simd_lt(space) | chunk.simd_eq(quote) | chunk.simd_eq(backslash)).any();
    bytes.as_chunks().0.iter().any(|chunk| is_special(u8x16::from_array(*chunk)))
        || is_special(u8x16::from_array(*last))
}

/// Appends JSON text with all but ASCII escaped. One other character makes JavaScript and Python hold a whole
/// text in wide characters, which is slower to decode and to parse.
pub(crate) fn push_ascii(out: &mut String, mut json: &str) {
    while !json.is_ascii() {
        let (ascii, rest) = json.split_at(encoding_rs::Encoding::ascii_valid_up_to(json.as_bytes()));
        let (others, rest) = rest.split_at(rest.find(|c: char| c.is_ascii()).unwrap_or(rest.len()));
        out.push_str(ascii);
        for unit in others.encode_utf16() {
            _ = write!(out, "\\u{unit:04x}");
        }
        json = rest;
    }
    out.push_str(json);
}

impl Node {
    pub fn write(&self, out: &mut String) {
        match self.read() {
            Node::Null | Node::Unread(_) => out.push_str("null"),
            Node::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
            Node::Number(text) => out.push_str(text),
            Node::String(text) => write_string(out, text),
            Node::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index > 0 { "," } else { "" });
                    item.write(out);
                }
                out.push(']');
            }
            Node::Object(entries) => {
                out.push('{');
                for (index, (key, value)) in entries.iter().enumerate() {
                    out.push_str(if index > 0 { "," } else { "" });
                    write_string(out, key);
                    out.push(':');
                    value.write(out);
                }
                out.push('}');
            }
        }
    }

    pub fn to_json(&self) -> String {
        let mut out = String::new();
        self.write(&mut out);
        out
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json())
    }
}
