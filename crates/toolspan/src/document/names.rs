//! The names that schemas give themselves, with `$anchor` and `$id`.

use foldhash::HashMap;

use crate::json::{Node, Text, pointer};

/// Each name with the pointer of its schema.
#[derive(Clone, Default)]
pub(super) struct Names {
    anchors: HashMap<Text, String>,
    /// By the last segment, which is all that a reference to a sibling gives.
    ids: HashMap<Text, Vec<(Text, String)>>,
}

impl Names {
    pub fn of(root: &Node) -> Self {
        let mut names = Self::default();
        names.gather(root, &mut String::new());
        names
    }

    pub fn anchor(&self, name: &str) -> Option<&str> {
        self.anchors.get(name).map(String::as_str)
    }

    /// The schema whose `$id` is `address`, or ends with it.
    pub fn identified(&self, address: &str) -> Option<&str> {
        let address = address.trim_start_matches("./");
        let alike = self.ids.get(last_segment(address))?;
        let is_relative = |id: &str| id.ends_with(address) && !address.contains(':');
        let found = alike
            .iter()
            .find(|(id, _)| id == address)
            .or_else(|| alike.iter().find(|(id, _)| is_relative(id)));
        found.map(|(_, path)| path.as_str())
    }

    /// The innermost schema with an `$id` that a value lies in. Its `#` means that schema.
    pub fn around(&self, path: impl FnOnce() -> String) -> Option<&str> {
        let path = (!self.ids.is_empty()).then(path)?;
        let paths = self.ids.values().flatten().map(|(_, own)| own.as_str());
        paths
            .filter(|own| path.strip_prefix(own).is_some_and(|rest| rest.starts_with('/')))
            .max_by_key(|own| own.len())
    }

    fn gather(&mut self, node: &Node, path: &mut String) {
        let name = |key| node.get(key).and_then(Node::as_text);
        self.anchors.extend(name("$anchor").map(|name| (name.clone(), path.clone())));
        if let Some(id) = name("$id").map(|id| id.substr_using(|id| id.trim_end_matches('#'))) {
            self.ids.entry(id.substr_using(last_segment)).or_default().push((id, path.clone()));
        }
        let entries = node.entries().iter().map(|(key, value)| (key.to_string(), value));
        for (segment, child) in
            entries.chain(node.items().iter().enumerate().map(|(at, item)| (at.to_string(), item)))
        {
            let parent = path.len();
            pointer::push(path, &segment);
            self.gather(child, path);
            path.truncate(parent);
        }
    }
}

fn last_segment(address: &str) -> &str {
    address.rsplit('/').next().unwrap_or_default()
}
