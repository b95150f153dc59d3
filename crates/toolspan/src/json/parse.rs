//! JSON text to a [`Node`].

use std::sync::{Arc, OnceLock};

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::{Entry, Node, Text, Unread, slice_or_copy};
use crate::limits;

const ALL_LEVELS: usize = usize::MAX;

/// Why a JSON or YAML text could not be read.
#[derive(Debug)]
pub(crate) struct SyntaxError {
    pub message: String,
    pub offset: usize,
    pub past_limit: bool,
}

impl SyntaxError {
    pub fn too_deep(offset: usize) -> Self {
        let message = format!("values are nested past the limit of {} levels", limits::NESTING);
        Self { message, offset, past_limit: true }
    }
}

pub(crate) fn parse(text: &Text) -> Result<Node, SyntaxError> {
    parse_lazily(text, |_| ALL_LEVELS)
}

/// Reads `levels(key)` levels of each member of the root. What lies deeper is checked, and left unread.
pub(crate) fn parse_lazily(text: &Text, levels: fn(&str) -> usize) -> Result<Node, SyntaxError> {
    use JsonErrorType::{LoneLeadingSurrogateInHexEscape, RecursionLimitExceeded, UnexpectedEndOfHexEscape};
    let tree = Parser::new(text, levels).document().or_else(|error| match error.error_type {
        JiterErrorType::JsonError(LoneLeadingSurrogateInHexEscape | UnexpectedEndOfHexEscape) => {
            Parser::new(&without_lone_surrogates(text), levels).document()
        }
        _ => Err(error),
    });
    tree.map_err(|error| match error.error_type {
        JiterErrorType::JsonError(RecursionLimitExceeded) => SyntaxError::too_deep(error.index),
        cause => SyntaxError { message: cause.to_string(), offset: error.index, past_limit: false },
    })
}

/// Reads text that has been skipped over once, and so is known to be well-formed.
pub(super) fn checked(text: &Text) -> Node {
    parse(text).unwrap_or(Node::Null)
}

/// JSON's grammar allows half a surrogate pair, which a cut emoji leaves behind, but UTF-8 cannot hold one.
fn without_lone_surrogates(text: &str) -> Text {
    let surrogate_at = |at: usize| {
        let unit = u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()?;
        (0xD800..0xE000).contains(&unit).then_some(unit)
    };
    let mut mended = text.to_owned();
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at >= next {
            next = at + 2;
            match (surrogate_at(at), surrogate_at(at + 6)) {
                (Some(..0xDC00), Some(0xDC00..)) => next = at + 12,
                (Some(_), _) => mended.replace_range(at..at + 6, "\\ufffd"),
                (None, _) => {}
            }
        }
    }
    mended.into()
}

struct Parser<'a> {
    source: &'a Text,
    jiter: Jiter<'a>,
    root_levels: fn(&str) -> usize,
    // Open containers gather their contents here, so that each is allocated once, at its final size.
    items: Vec<Node>,
    entries: Vec<Entry>,
}

impl<'a> Parser<'a> {
    fn new(source: &'a Text, root_levels: fn(&str) -> usize) -> Self {
        Self {
            source,
            jiter: Jiter::new(source.as_bytes()).with_allow_inf_nan(),
            root_levels,
            items: Vec::new(),
            entries: Vec::new(),
        }
    }

    fn document(mut self) -> Result<Node, JiterError> {
        let first = self.jiter.peek()?;
        let root = self.value(first, 0, ALL_LEVELS)?;
        self.jiter.finish()?;
        Ok(root)
    }

    fn value(&mut self, peek: Peek, depth: usize, levels: usize) -> Result<Node, JiterError> {
        let start = self.jiter.current_index();
        Ok(match peek {
            Peek::String => Node::String(slice_or_copy(self.source, self.jiter.known_str()?)),
            Peek::Object | Peek::Array if levels == 0 => {
                self.jiter.known_skip(peek)?;
                Node::Unread(Arc::new(Unread { text: self.since(start), tree: OnceLock::new() }))
            }
            Peek::Object | Peek::Array if depth > limits::NESTING => {
                let error_type = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);
                return Err(JiterError { error_type, index: start });
            }
            Peek::Object => self.object(depth, levels)?,
            Peek::Array => self.array(depth, levels)?,
            Peek::True | Peek::False => Node::Bool(self.jiter.known_bool(peek)?),
            Peek::Null => self.jiter.known_null().map(|()| Node::Null)?,
            _ => {
                self.jiter.known_skip(peek)?;
                // Python writes `NaN` and `Infinity`, which JavaScript would write as null.
                Some(self.since(start))
                    .filter(|text| !text.ends_with(['N', 'y']))
                    .map_or(Node::Null, Node::Number)
            }
        })
    }

    fn object(&mut self, depth: usize, levels: usize) -> Result<Node, JiterError> {
        let (source, first) = (self.source, self.entries.len());
        let mut next = self.jiter.known_object()?.map(|key| slice_or_copy(source, key));
        while let Some(key) = next {
            let levels = if depth == 0 { (self.root_levels)(&key) } else { levels - 1 };
            let peek = self.jiter.peek()?;
            let value = self.value(peek, depth + 1, levels)?;
            self.entries.push((key, value));
            next = self.jiter.next_key()?.map(|key| slice_or_copy(source, key));
        }
        Ok(Node::Object(self.entries.drain(first..).collect()))
    }

    fn array(&mut self, depth: usize, levels: usize) -> Result<Node, JiterError> {
        let first = self.items.len();
        let mut next = self.jiter.known_array()?;
        while let Some(peek) = next {
            let item = self.value(peek, depth + 1, levels - 1)?;
            self.items.push(item);
            next = self.jiter.array_step()?;
        }
        Ok(Node::Array(self.items.drain(first..).collect()))
    }

    fn since(&self, start: usize) -> Text {
        self.source.substr(start..self.jiter.current_index())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_spelling_order_and_repeats_whether_read_early_or_late() {
        let text = Text::from(r#"{"z":{"n":[1.50,1E3,123456789012345678901234567890]},"a":"\n","a":null}"#);
        assert_eq!(parse(&text).unwrap().to_string(), text.as_str());
        assert_eq!(parse_lazily(&text, |_| 0).unwrap().to_string(), text.as_str());
    }

    #[test]
    fn half_a_surrogate_pair_costs_one_character() {
        let tree = parse(&r#"["\ud83d", "\ude42x", "\ud83d\ude42", "\\ud83d"]"#.into()).unwrap();
        assert_eq!(tree.to_string(), "[\"\u{fffd}\",\"\u{fffd}x\",\"🙂\",\"\\\\ud83d\"]");
    }
}
