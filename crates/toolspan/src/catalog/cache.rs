//! What the toolsets of earlier versions were made of, so that a new version makes only what has changed.

use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;
use xxhash_rust::xxh64::Xxh64;

use crate::document::Document;
use crate::json::Node;
use crate::tool::Api;
use crate::{Options, Tool};

/// Tools are slices of the text that they were read from, and an API remembers all that it has read. So each version that
/// something was made from stays in memory, until the cache starts again after this many.
const MOST_VERSIONS: usize = 4;
/// Options can differ for each user, so there is no end to them.
const MOST_TOOLSETS: usize = 256;

/// Shared by all versions of a catalog.
#[derive(Default)]
pub(super) struct Cache {
    /// By the JSON of their options.
    toolsets: HashMap<String, Built>,
    versions: Vec<Arc<Document>>,
}

/// The APIs and tools of one toolset, each under the key of what it was made from.
#[derive(Default)]
pub(super) struct Built {
    pub apis: HashMap<CacheKey, Arc<Api>>,
    /// Under the keys of its API and of its own record.
    pub tools: HashMap<(CacheKey, CacheKey), Arc<Tool>>,
    /// Whether any of them had to be made anew.
    pub has_new: bool,
}

impl Cache {
    /// What `version` may use again for a toolset with these options.
    pub fn take(&mut self, options: &str, version: &Arc<Document>) -> Built {
        if self.versions.len() >= MOST_VERSIONS && !self.retains(version) {
            *self = Self::default();
        }
        self.toolsets.remove(options).unwrap_or_default()
    }

    pub fn put(&mut self, options: &str, version: &Arc<Document>, built: Built) {
        if built.has_new && !self.retains(version) {
            self.versions.push(version.clone());
        }
        if self.toolsets.len() >= MOST_TOOLSETS {
            self.toolsets.clear();
        }
        self.toolsets.insert(options.to_owned(), built);
    }

    fn retains(&self, version: &Arc<Document>) -> bool {
        self.versions.iter().any(|known| Arc::ptr_eq(known, version))
    }
}

/// Equal for two records, each with its piece of OpenAPI, that would give the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CacheKey(u64);

impl CacheKey {
    pub fn of(record: &impl Serialize, fragment: &Node) -> Self {
        let mut hasher = Xxh64::new(0);
        hasher.update(&serde_json::to_vec(record).unwrap_or_default());
        fragment.feed(&mut |text| hasher.update(text.as_bytes()));
        Self(hasher.digest())
    }

    /// An agent's pins and requirements are among the options, and change with the catalog.
    pub fn under(self, options: &Options) -> Self {
        let Options { pins, from_context, require_scopes, require_claims, .. } = options;
        Self::of(&(self.0, pins, from_context, require_scopes, require_claims), &Node::Null)
    }
}
