//! A [`Node`] to JSON text for people and for git: indented, with short values on one line.

use super::{Node, write_string};

/// Bytes in a value that stays on one line.
const LINE: usize = 96;

impl Node {
    /// None once it is longer than `limit` bytes, which a small tree can be if it shares its parts.
    pub fn to_pretty(&self, limit: usize) -> Option<String> {
        let mut out = String::new();
        self.write_pretty(&mut out, 0, limit)?;
        out.push('\n');
        Some(out)
    }

    fn write_pretty(&self, out: &mut String, depth: usize, limit: usize) -> Option<()> {
        let (brackets, count) = match self.read() {
            Node::Array(items) => (['[', ']'], items.len()),
            Node::Object(entries) => (['{', '}'], entries.len()),
            scalar => {
                scalar.write(out);
                return Some(());
            }
        };
        let is_broken = count > 0 && (depth == 0 || self.room_after(LINE).is_none());
        let new_line = |out: &mut String, depth| {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", depth));
        };
        let keyed = self.entries().iter().map(|(key, value)| (Some(key), value));
        out.push(brackets[0]);
        for (at, (key, value)) in keyed.chain(self.items().iter().map(|item| (None, item))).enumerate() {
            out.push_str(match (at, is_broken) {
                (0, _) => "",
                (_, true) => ",",
                (_, false) => ", ",
            });
            if is_broken {
                new_line(out, depth + 1);
            }
            if let Some(key) = key {
                write_string(out, key);
                out.push_str(": ");
            }
            value.write_pretty(out, depth + 1, limit).filter(|()| out.len() <= limit)?;
        }
        if is_broken {
            new_line(out, depth);
        }
        out.push(brackets[1]);
        Some(())
    }

    /// What is left of `room` once this is written on one line, escapes aside.
    fn room_after(&self, room: usize) -> Option<usize> {
        match self.read() {
            Node::Number(text) | Node::String(text) => room.checked_sub(text.len() + 4),
            Node::Array(items) => {
                items.iter().try_fold(room.checked_sub(2)?, |room, item| item.room_after(room))
            }
            Node::Object(entries) => entries.iter().try_fold(room.checked_sub(2)?, |room, (key, value)| {
                value.room_after(room.checked_sub(key.len() + 4)?)
            }),
            _ => room.checked_sub(6),
        }
    }
}
