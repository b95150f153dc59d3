//! Making a [`Node`], and changing one. A change gives a new node, which shares the rest with the old.

use serde_json::Value;

use super::{Entry, Node, Text};

impl Node {
    /// An object of the members that have a value.
    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Option<Node>)>) -> Self {
        members.into_iter().filter_map(|(key, value)| Some((Text::from(key), value?))).collect()
    }

    /// This object with `key` set in its place or at the end, or taken out.
    pub fn with(&self, key: &str, value: Option<Node>) -> Self {
        let mut entries = self.entries().to_vec();
        let at = entries.iter().position(|(name, _)| name == key).unwrap_or(entries.len());
        entries.retain(|(name, _)| name != key);
        entries.splice(at..at, value.map(|value| (key.into(), value)));
        entries.into_iter().collect()
    }

    /// None for false, and for a text, array or object with nothing in it.
    pub fn if_any(self) -> Option<Self> {
        let is_empty = match self.read() {
            Node::Bool(flag) => !flag,
            Node::String(text) => text.is_empty(),
            Node::Array(items) => items.is_empty(),
            Node::Object(entries) => entries.is_empty(),
            _ => false,
        };
        (!is_empty).then_some(self)
    }
}

impl FromIterator<Entry> for Node {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        Node::Object(entries.into_iter().collect())
    }
}

impl FromIterator<Node> for Node {
    fn from_iter<I: IntoIterator<Item = Node>>(items: I) -> Self {
        Node::Array(items.into_iter().collect())
    }
}

impl From<&Text> for Node {
    fn from(text: &Text) -> Self {
        Node::String(text.clone())
    }
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Node::Null,
            Value::Bool(flag) => Node::Bool(*flag),
            Value::Number(number) => Node::Number(number.as_str().into()),
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => items.iter().map(Node::from).collect(),
            Value::Object(members) => members.iter().map(|(key, value)| (key.into(), value.into())).collect(),
        }
    }
}
