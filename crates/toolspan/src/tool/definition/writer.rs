//! Writes JSON while estimating its tokens, or only estimates them.
//!
//! The weights are in tenths of an o200k token, fitted to real definitions printed with spaces after `:` and `,`.

use crate::json::{Node, write_string};

pub(super) const PER_TOKEN: usize = 10;

pub(super) struct CountingWriter {
    /// None while only measuring.
    pub text: Option<String>,
    pub spent: usize,
    /// Whether the next entry is the first of its object or list.
    is_first: bool,
}

/// A state of a writer to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize, usize, bool);

pub(super) fn prose_cost(text: &str) -> usize {
    text.len() * if text.is_ascii() { 22 } else { 30 } / 10
}

/// Capitals, digits and signs each tend to start a token.
fn word_cost(word: &str) -> usize {
    10 + word.bytes().map(|byte| if byte.is_ascii_lowercase() { 1 } else { 6 }).sum::<usize>()
}

fn write_quoted(out: &mut String, text: &str) {
    out.push('"');
    out.push_str(text);
    out.push('"');
}

impl CountingWriter {
    pub fn new(text: Option<String>) -> Self {
        Self { text, spent: 0, is_first: true }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.text.as_ref().map_or(0, String::len), self.spent, self.is_first)
    }

    pub fn rewind(&mut self, Mark(length, spent, is_first): Mark) {
        if let Some(text) = &mut self.text {
            text.truncate(length);
        }
        (self.spent, self.is_first) = (spent, is_first);
    }

    fn write(&mut self, cost: usize, write: impl FnOnce(&mut String)) {
        self.spent += cost;
        if let Some(text) = &mut self.text {
            if !self.is_first {
                text.push(',');
            }
            write(text);
        }
        self.is_first = false;
    }

    pub fn open(&mut self, bracket: char) {
        self.write(0, |text| text.push(bracket));
        self.is_first = true;
    }

    pub fn close(&mut self, bracket: char) {
        self.is_first = true;
        self.write(2, |text| text.push(bracket));
    }

    /// The key of a JSON Schema keyword, which needs no escape.
    pub fn keyword(&mut self, keyword: &str) {
        self.write(31, |text| {
            write_quoted(text, keyword);
            text.push(':');
        });
        self.is_first = true;
    }

    pub fn key(&mut self, name: &str) {
        self.write(word_cost(name) + 15, |text| {
            write_string(text, name);
            text.push(':');
        });
        self.is_first = true;
    }

    /// JSON text that is about one token.
    pub fn literal(&mut self, json: &str) {
        self.write(20, |text| text.push_str(json));
    }

    /// A string that is one token and needs no escape.
    pub fn term(&mut self, term: &str) {
        self.write(28, |text| write_quoted(text, term));
    }

    pub fn word(&mut self, word: &str) {
        self.write(word_cost(word) + 15, |text| write_string(text, word));
    }

    pub fn prose(&mut self, prose: &str) {
        self.write(prose_cost(prose) + 20, |text| write_string(text, prose));
    }

    pub fn value(&mut self, value: &Node) {
        match value {
            Node::String(word) => self.word(word),
            Node::Number(digits) => self.write(25 + digits.len() * 4, |text| text.push_str(digits)),
            _ => {
                let json = value.to_json();
                self.write(15 + json.len() * 5, |text| text.push_str(&json));
            }
        }
    }
}
