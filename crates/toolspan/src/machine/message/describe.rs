//! A request as text, for the person who is asked to approve it.

use std::fmt::Write;

use super::Request;

impl Request {
    /// The method, URL, headers and body. Call it on a masked request, since it hides no secret itself.
    ///
    /// Nothing is cut, or a model could hide one argument behind a long one.
    pub fn describe(&self) -> String {
        let mut text = format!("{} {}", self.method, self.url);
        for (name, value) in &self.headers {
            _ = write!(text, "\n{name}: {value}");
        }
        let body = String::from_utf8_lossy(self.body.as_deref().unwrap_or_default());
        if !body.is_empty() {
            _ = write!(text, "\n\n{body}");
        }
        for file in &self.files {
            _ = write!(text, "\n\nIt sends {file}.");
        }
        text.replace("\r\n", "\n").replace(can_mislead, "\u{fffd}")
    }
}

/// A model writes the body. A terminal would obey its control characters, and any screen its changes of direction.
fn can_mislead(character: char) -> bool {
    let changes_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    changes_direction || (character.is_control() && !matches!(character, '\n' | '\t'))
}
