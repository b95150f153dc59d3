//! A document inside another, such as a spec in a manifest.

use super::Document;
use crate::json::Node;

impl Document {
    /// `root`, which is one of this document's nodes, as a document of its own. Its lines are still the file's.
    pub fn part(&self, root: &Node) -> Self {
        Self {
            url: self.url.clone(),
            zone: self.zone,
            text: self.text.clone(),
            root: root.clone(),
            lacks: Vec::new(),
            is_stream: false,
            whole: None,
            overlays: Vec::new(),
            milestones: self.milestones.clone(),
            names: Default::default(),
        }
    }
}
