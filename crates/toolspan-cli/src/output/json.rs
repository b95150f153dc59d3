//! JSON for programs and people alike: indented, and in ASCII, so that a terminal obeys none of it.

use std::fmt::Write;

use serde::Serialize;

use super::print_bytes;
use crate::error::Result;

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print_json_text(&serde_json::to_string(value)?)
}

/// For what is JSON already. It is not parsed, so its numbers keep their digits.
pub fn print_json_text(json: &str) -> Result<()> {
    print_bytes(indented(json))
}

fn indented(json: &str) -> String {
    let mut text = String::with_capacity(json.len() * 2);
    let mut characters = json.chars();
    let mut depth = 0_usize;
    let mut has_just_opened = false;
    while let Some(character) = characters.next() {
        if character.is_ascii_whitespace() {
            continue;
        }
        let closes = matches!(character, '}' | ']');
        depth = depth.saturating_sub(closes.into());
        // An empty list or object stays on its line.
        if has_just_opened != closes {
            start_line(&mut text, depth);
        }
        has_just_opened = matches!(character, '{' | '[');
        text.push(character);
        match character {
            '{' | '[' => depth += 1,
            ',' => start_line(&mut text, depth),
            ':' => text.push(' '),
            '"' => copy_string(&mut characters, &mut text),
            _ => {}
        }
    }
    text.push('\n');
    text
}

fn start_line(text: &mut String, depth: usize) {
    text.push('\n');
    text.extend(std::iter::repeat_n("  ", depth));
}

/// From after its opening quote to its closing one.
fn copy_string(characters: &mut std::str::Chars<'_>, text: &mut String) {
    while let Some(character) = characters.next() {
        match character {
            '"' => return text.push('"'),
            '\\' => {
                text.push('\\');
                text.extend(characters.next());
            }
            ' '..='~' => text.push(character),
            _ => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    _ = write!(text, "\\u{unit:04x}");
                }
            }
        }
    }
}
