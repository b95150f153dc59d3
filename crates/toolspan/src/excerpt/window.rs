//! Reads on in a value that was cut. Windows follow each other in the order of the text, so they leave nothing out.

use std::fmt;
use std::str::FromStr;

use super::fit::{escaped_length, head, size};
use crate::json::{Node, Text};

const ELLIPSIS: &str = "…";

/// The index of an item or a member at each level of a value, and last perhaps that of a byte in a string.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place(Vec<usize>);

impl Place {
    /// The start of the first thing in `whole` that `fitted` lacks.
    pub fn first_omitted(whole: &Node, fitted: &Node) -> Option<Self> {
        if whole == fitted {
            return None;
        }
        if let (Node::String(_), Node::String(shown)) = (whole, fitted) {
            return Some(Self::at_byte(shown.strip_suffix(ELLIPSIS).unwrap_or(shown).len()));
        }
        let mut kept = fitted.children();
        for (at, child) in whole.children().enumerate() {
            let omitted = match kept.next().filter(|_| key_at(whole, at) == key_at(fitted, at)) {
                Some(kept) => Self::first_omitted(child, kept),
                None => Some(Self::default()),
            };
            if let Some(inner) = omitted {
                return Some(inner.within(at));
            }
        }
        Some(Self::default())
    }

    pub fn at_byte(byte: usize) -> Self {
        Self(vec![byte])
    }

    /// Where it is in a text that is the whole value.
    pub fn byte_in(&self, text: &str) -> usize {
        text.floor_char_boundary(self.0.first().copied().unwrap_or(0))
    }

    fn within(mut self, at: usize) -> Self {
        self.0.insert(0, at);
        self
    }

    /// Whether `node` has anything there.
    pub fn is_in(&self, node: &Node) -> bool {
        let mut node = node;
        for at in &self.0 {
            match node {
                Node::String(text) | Node::Number(text) => return *at < text.len(),
                _ => match node.children().nth(*at) {
                    Some(child) => node = child,
                    None => return false,
                },
            }
        }
        true
    }

    /// As a reader would name it in `node`, such as `data[3]` or `character 120 of data[3].body`.
    pub fn describe(&self, node: &Node) -> String {
        let (mut path, mut node) = (String::new(), node);
        for at in &self.0 {
            if let Node::String(text) | Node::Number(text) = node {
                let before = text[..text.floor_char_boundary(*at)].chars().count();
                let of = if path.is_empty() { "" } else { " of " };
                return format!("character {before}{of}{path}");
            }
            match key_at(node, *at) {
                Some(key) => {
                    path.extend([if path.is_empty() { "" } else { "." }, head(key, 40, char::len_utf16)])
                }
                None => path += &format!("[{at}]"),
            }
            node = node.children().nth(*at).unwrap_or(&Node::Null);
        }
        path
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.first().unwrap_or(&0))?;
        self.0.iter().skip(1).try_for_each(|at| write!(f, ".{at}"))
    }
}

impl FromStr for Place {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split('.').map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

/// A part of a value, and where the rest of it starts.
pub(crate) struct Window {
    pub shown: Node,
    pub rest: Option<Place>,
}

impl Window {
    /// What fits in `room` of `node`, from `place` on. It always shows something, even if that takes more room.
    pub fn of(node: &Node, place: &Place, room: usize) -> Self {
        Self::at(node, &place.0, room)
    }

    fn at(node: &Node, place: &[usize], room: usize) -> Self {
        let (start, inner) = place.split_first().unwrap_or((&0, &[]));
        match node.read() {
            Node::String(text) | Node::Number(text) => {
                let (shown, rest) = stretch(text, *start, room.saturating_sub(3), escaped_length);
                let mark = if rest.is_some() { ELLIPSIS } else { "" };
                Self { shown: Node::String(format!("{shown}{mark}").into()), rest: rest.map(Place::at_byte) }
            }
            Node::Array(_) | Node::Object(_) => Self::of_children(node, *start, inner, room),
            other => Self { shown: other.clone(), rest: None },
        }
    }

    /// Whole items or members. Only the first may be in part, since it would fit no better in the next window.
    fn of_children(node: &Node, start: usize, inner: &[usize], room: usize) -> Self {
        let (mut keys, mut values, mut rest) = (Vec::new(), Vec::new(), None);
        let mut left = room.saturating_sub(1);
        for (at, child) in node.children().enumerate().skip(start) {
            let key = key_at(node, at).map(|key| shortened(key, room / 2));
            let overhead =
                1 + key.as_ref().map_or(0, |key| 3 + key.chars().map(escaped_length).sum::<usize>());
            let room = left.saturating_sub(overhead);
            let is_whole = (at > start || inner.is_empty()) && size(child, room).is_some();
            if !is_whole && at > start {
                rest = Some(Place(vec![at]));
                break;
            }
            let part = if is_whole {
                Self { shown: child.clone(), rest: None }
            } else {
                Self::at(child, inner, room)
            };
            left = room - size(&part.shown, room).unwrap_or(room);
            keys.extend(key);
            values.push(part.shown);
            if let Some(inner) = part.rest {
                rest = Some(inner.within(at));
                break;
            }
        }
        let shown = match node.as_array() {
            Some(_) => Node::Array(values.into()),
            None => keys.into_iter().zip(values).collect(),
        };
        Self { shown, rest }
    }
}

/// What fits in `room` of `text`, from the byte `start` on. It ends with a line, unless that leaves it half empty.
pub(crate) fn lines_from(text: &str, start: usize, room: usize) -> &str {
    let (shown, _) = stretch(text, start, room, char::len_utf16);
    shown.rfind('\n').filter(|at| *at >= shown.len() / 2).map_or(shown, |at| &shown[..=at])
}

/// At least one character of `text` from the byte `start` on, and the byte after them, unless that is the end.
fn stretch(text: &str, start: usize, room: usize, cost: fn(char) -> usize) -> (&str, Option<usize>) {
    let start = text.floor_char_boundary(start);
    let end = text.ceil_char_boundary(start + head(&text[start..], room, cost).len().max(1));
    (&text[start..end], (end < text.len()).then_some(end))
}

fn key_at(node: &Node, at: usize) -> Option<&Text> {
    node.entries().get(at).map(|(key, _)| key)
}

fn shortened(key: &Text, room: usize) -> Text {
    let shown = head(key, room.max(40), escaped_length);
    if shown.len() == key.len() { key.clone() } else { format!("{shown}{ELLIPSIS}").into() }
}
