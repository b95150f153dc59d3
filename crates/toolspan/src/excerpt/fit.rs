//! Cuts JSON down to a size by its structure, so that it stays JSON and its small members survive.

use crate::json::{Entry, Node, Text};

/// The least room in which a member can still show something.
const SMALLEST_SHARE: usize = 40;

/// A place where something was left out.
pub(crate) struct Cut {
    pub path: Vec<Text>,
    pub shown: usize,
    pub total: usize,
    pub unit: &'static str,
}

/// The length of a text as JavaScript counts it, which is never less than Python's count.
pub(crate) fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// The start of `text` whose characters cost at most `room` in all.
pub(crate) fn head(text: &str, room: usize, cost: fn(char) -> usize) -> &str {
    let mut spent = 0;
    for (at, character) in text.char_indices() {
        spent += cost(character);
        if spent > room {
            return &text[..at];
        }
    }
    text
}

pub(super) fn escaped_length(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' | '\u{8}' | '\u{c}' => 2,
        ..' ' => 6,
        _ => c.len_utf16(),
    }
}

/// The length of `node` as compact JSON, or none if that is more than `room`.
pub(crate) fn size(node: &Node, room: usize) -> Option<usize> {
    let string = |text: &str, room: usize| {
        Some(text)
            .filter(|text| text.len() / 3 <= room)
            .map(|text| 2 + text.chars().map(escaped_length).sum::<usize>())
    };
    let size = match node.read() {
        Node::Null | Node::Unread(_) | Node::Bool(true) => 4,
        Node::Bool(false) => 5,
        Node::Number(digits) => digits.len(),
        Node::String(text) => string(text, room)?,
        Node::Array(items) => items
            .iter()
            .try_fold(1, |spent, item| Some(spent + size(item, room.checked_sub(spent)?)? + 1))?
            .max(2),
        Node::Object(entries) => {
            let add = |spent: usize, (key, value): &Entry| {
                Some(spent + string(key, room)? + size(value, room.checked_sub(spent)?)? + 2)
            };
            entries.iter().try_fold(1, add)?.max(2)
        }
    };
    (size <= room).then_some(size)
}

pub(crate) struct Fitter {
    pub cuts: Vec<Cut>,
    path: Vec<Text>,
    /// Whether a member of this name must outlast the others.
    is_vital: fn(&str) -> bool,
}

impl Fitter {
    pub fn new(is_vital: fn(&str) -> bool) -> Self {
        Self { cuts: Vec::new(), path: Vec::new(), is_vital }
    }

    /// `node` in at most `room` characters, or in three if there is less room than that.
    pub fn fit(&mut self, node: &Node, room: usize) -> Node {
        match node.read() {
            whole if size(whole, room).is_some() => whole.clone(),
            Node::Array(items) => self.array(items, room),
            Node::Object(entries) => self.object(entries, room),
            Node::String(text) => {
                let shown = head(text, room.saturating_sub(3), escaped_length);
                self.cut(length(shown), length(text), "characters");
                Node::String(format!("{shown}…").into())
            }
            _ => Node::from("…"),
        }
    }

    fn cut(&mut self, shown: usize, total: usize, unit: &'static str) {
        if shown < total {
            self.cuts.push(Cut { path: self.path.clone(), shown, total, unit });
        }
    }

    fn inside(&mut self, key: Text, node: &Node, room: usize) -> Node {
        self.path.push(key);
        let fitted = self.fit(node, room);
        self.path.pop();
        fitted
    }

    /// Whole items from the start. Only where not even one fits is the first cut short.
    fn array(&mut self, items: &[Node], room: usize) -> Node {
        let mut left = room.saturating_sub(1);
        let mut shown = Vec::new();
        for item in items {
            let Some(size) = size(item, left.saturating_sub(1)) else { break };
            left -= size + 1;
            shown.push(item.clone());
        }
        self.cut(shown.len().max(usize::from(room >= SMALLEST_SHARE)), items.len(), "items");
        if let (None, Some(first), SMALLEST_SHARE..) = (shown.first(), items.first(), room) {
            shown.push(self.inside("0".into(), first, room - 2));
        }
        Node::Array(shown.into())
    }

    /// Small members stay whole, and the large ones share what is left.
    fn object(&mut self, entries: &[Entry], room: usize) -> Node {
        let overhead = |key: &Text| size(&Node::String(key.clone()), room).unwrap_or(room) + 2;
        let mut order: Vec<usize> = (0..entries.len()).collect();
        order.sort_by_cached_key(|at| !(self.is_vital)(&entries[*at].0));
        // As many members as can each show something; and in a map of thousands, that is as many as fit whole.
        let is_crowded = entries.len() > room / SMALLEST_SHARE;
        let (mut left, mut unpromised, mut kept) =
            (room.saturating_sub(1), room.saturating_sub(1), Vec::new());
        for at in order {
            let (key, value) = &entries[at];
            let wanted = size(value, room).unwrap_or(room);
            let promised = if is_crowded && wanted < room / 4 || (self.is_vital)(key) && wanted < room / 2 {
                wanted
            } else {
                wanted.min(SMALLEST_SHARE)
            };
            let Some(rest) = unpromised.checked_sub(overhead(key) + promised) else { break };
            (unpromised, left) = (rest, left - overhead(key) - promised);
            kept.push((at, promised, wanted));
        }
        self.cut(kept.len(), entries.len(), "members");
        kept.sort_by_key(|(_, promised, wanted)| wanted - promised);
        let mut shown = Vec::new();
        for (index, (at, promised, _)) in kept.iter().enumerate() {
            let (key, value) = &entries[*at];
            let share = promised + left / (kept.len() - index);
            let fitted = self.inside(key.clone(), value, share);
            left = (left + promised).saturating_sub(size(&fitted, share).unwrap_or(share));
            shown.push((*at, (key.clone(), fitted)));
        }
        shown.sort_by_key(|(at, _)| *at);
        Node::Object(shown.into_iter().map(|(_, entry)| entry).collect())
    }
}
