//! A document that overlays have changed. The offsets of each overlay follow on those of the texts before it.

use std::sync::Arc;

use super::Document;
use crate::json::{Node, Text};

impl Document {
    /// Where the offsets of one more overlay would start.
    pub fn end(&self) -> u32 {
        let (start, last) = self.overlays.last().map_or((0, self), |(start, overlay)| (*start, overlay));
        start.saturating_add(last.text.len() as u32 + 1)
    }

    /// This document with the `root` that `overlay` has made of its own.
    pub fn overlaid(&self, root: Node, overlay: &Self) -> Self {
        let whole = self.whole.clone().unwrap_or_else(|| Arc::new(self.clone()));
        let mut overlays = self.overlays.clone();
        overlays.push((self.end(), Arc::new(overlay.clone())));
        Self { root, whole: Some(whole), overlays, names: Default::default(), ..self.clone() }
    }

    pub fn is_overlaid(&self) -> bool {
        !self.overlays.is_empty()
    }

    /// Its own, and those of its overlays.
    pub(super) fn texts(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.text).chain(self.overlays.iter().map(|(_, overlay)| &overlay.text))
    }

    /// The overlay that `offset` lies in, and the offset there.
    pub(super) fn overlay_at(&self, offset: u32) -> Option<(&Self, u32)> {
        self.overlays
            .iter()
            .rev()
            .find_map(|(start, overlay)| Some((&**overlay, offset.checked_sub(*start)?)))
    }
}
