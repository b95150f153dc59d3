//! A request as text, for the person who is asked to approve it.

use std::fmt::Write;

use super::Request;

const MOST_BODY_CHARS: usize = 10_000;

impl Request {
    /// The method, URL, headers and body. Call it on a masked request, since it hides no secret itself.
    pub fn describe(&self) -> String {
        let mut text = format!("{} {}", self.method, self.url);
        for (name, value) in &self.headers {
            _ = write!(text, "\n{name}: {value}");
        }
        let body = String::from_utf8_lossy(self.body.as_deref().unwrap_or_default());
        if !body.is_empty() {
            let mut characters = body.chars();
            text.push_str("\n\n");
            text.extend(characters.by_ref().take(MOST_BODY_CHARS));
            let left_out = characters.count();
            if left_out > 0 {
                _ = write!(
                    text,
                    "\n[{} more characters will be sent, and are not shown]",
                    with_commas(left_out)
                );
            }
        }
        text.replace("\r\n", "\n").replace(can_mislead, "\u{fffd}")
    }
}

fn with_commas(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

/// A model writes the body. A terminal would obey its control characters, and any screen its changes of direction.
fn can_mislead(character: char) -> bool {
    let changes_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    changes_direction || (character.is_control() && !matches!(character, '\n' | '\t'))
}
