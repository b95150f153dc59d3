//! A node that knows which document it is in, and where.

use crate::json::{Entry, Node, Text, entry_offset};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub document: u32,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Located<'a> {
    pub node: &'a Node,
    pub place: Place,
}

/// A [`Located`] that is kept to be read later.
#[derive(Clone, Debug)]
pub(crate) struct Bookmark {
    node: Node,
    pub place: Place,
}

impl Bookmark {
    pub fn located(&self) -> Located<'_> {
        Located { node: &self.node, place: self.place }
    }
}

impl<'a> Located<'a> {
    pub fn bookmark(self) -> Bookmark {
        Bookmark { node: self.node.clone(), place: self.place }
    }

    fn child(self, node: &'a Node, offset: Option<u32>) -> Self {
        Self { node, place: Place { offset: offset.unwrap_or(self.place.offset), ..self.place } }
    }

    pub fn at_entry(self, entry: &'a Entry) -> Self {
        self.child(&entry.1, entry_offset(entry))
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.node.entry(key).map(|entry| self.at_entry(entry))
    }

    /// Every entry, repeated keys included.
    pub fn entries(self) -> impl DoubleEndedIterator<Item = (&'a Text, Located<'a>)> {
        self.node.entries().iter().map(move |entry| (&entry.0, self.at_entry(entry)))
    }

    pub fn items(self) -> impl DoubleEndedIterator<Item = Located<'a>> {
        self.node.items().iter().map(move |item| self.child(item, item.offset()))
    }

    /// The entries of the object under `key`.
    pub fn entries_of(self, key: &str) -> impl Iterator<Item = (&'a Text, Located<'a>)> + use<'a> {
        self.get(key).into_iter().flat_map(Located::entries)
    }

    pub fn str(self, key: &str) -> Option<&'a str> {
        self.node.get(key)?.as_str()
    }

    pub fn text(self, key: &str) -> Option<Text> {
        self.node.get(key)?.spelling()
    }

    /// The texts of the list under `key`. One text alone counts as a list.
    pub fn texts(self, key: &str) -> Vec<Text> {
        let Some(list) = self.node.get(key) else { return Vec::new() };
        list.as_array().unwrap_or(std::slice::from_ref(list)).iter().filter_map(Node::spelling).collect()
    }

    pub fn flag(self, key: &str) -> Option<bool> {
        self.node.get(key)?.as_flag()
    }

    pub fn is_set(self, key: &str) -> bool {
        self.flag(key) == Some(true)
    }

    pub fn is_object(self) -> bool {
        self.node.as_object().is_some()
    }
}
