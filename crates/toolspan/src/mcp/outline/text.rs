//! One value on one line, with nothing in it that a screen would hide or obey.

use std::borrow::Cow;
use std::fmt::Write;

use super::LongValues;

const LONGEST_CHARS: usize = 1000;
const START_CHARS: usize = 500;
const END_CHARS: usize = 200;
/// More could push text to where it seems to start a line.
const MOST_SPACES: usize = 12;

/// As a JSON string.
pub(super) fn quoted(value: &str, long_values: LongValues) -> String {
    shown(value, long_values, |piece| {
        format!("\"{}\"", escaped(&piece.replace('\\', "\\\\").replace('"', "\\\"")))
    })
}

pub(super) fn bare(value: &str, long_values: LongValues) -> String {
    shown(value, long_values, escaped)
}

/// A field's name, in quotes unless it is plain.
pub(super) fn name(name: &str, long_values: LongValues) -> String {
    let is_plain =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.[]$".contains(c));
    if is_plain { bare(name, long_values) } else { quoted(name, long_values) }
}

/// None for binary data. A few stray bytes must not be enough to hide a text.
pub(super) fn decoded(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let text = String::from_utf8_lossy(bytes);
    let is_utf8 = matches!(text, Cow::Borrowed(_));
    (is_utf8 || text.matches(char::REPLACEMENT_CHARACTER).count() * 10 < bytes.len()).then_some(text)
}

pub(super) fn binary(bytes: &[u8]) -> String {
    format!("[{} bytes of binary data]", bytes.len())
}

fn shown(value: &str, long_values: LongValues, write: fn(&str) -> String) -> String {
    let count = value.chars().count();
    if count <= LONGEST_CHARS || long_values == LongValues::Whole {
        return write(value);
    }
    let offset = |chars: usize| value.char_indices().nth(chars).map_or(value.len(), |(at, _)| at);
    let (start, end) = (&value[..offset(START_CHARS)], &value[offset(count - END_CHARS)..]);
    format!("{} [{} characters not shown] {}", write(start), count - START_CHARS - END_CHARS, write(end))
}

fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        let spaces = rest.len() - rest.trim_start_matches(' ').len();
        match character {
            ' ' if spaces > MOST_SPACES => _ = write!(out, "[{spaces} spaces]"),
            ' ' => out += &rest[..spaces],
            '\n' => out += "\\n",
            '\r' => out += "\\r",
            '\t' => out += "\\t",
            _ if is_invisible(character) => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    _ = write!(out, "\\u{unit:04x}");
                }
            }
            _ => out.push(character),
        }
        rest = &rest[spaces.max(character.len_utf8())..];
    }
    out
}

/// Controls, blanks, and Unicode's default ignorable code points, which include the changes of direction.
fn is_invisible(character: char) -> bool {
    let is_ignorable = matches!(
        u32::from(character),
        0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f | 0x202a..=0x202e
            | 0x2060..=0x206f | 0x3164 | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xfff0..=0xfffb
            | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
    );
    const BLANK_BRAILLE: char = '\u{2800}';
    is_ignorable || character.is_control() || character.is_whitespace() || character == BLANK_BRAILLE
}
