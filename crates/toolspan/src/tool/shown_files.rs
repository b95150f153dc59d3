//! The files that calls held when they asked for approval. An answer that comes later is for those versions alone.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::{FixedState, RandomState};
use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::limits;
use crate::machine::AttachedFile;

#[derive(Default)]
pub(crate) struct ShownFiles(Mutex<IndexMap<u64, Vec<AttachedFile>, RandomState>>);

impl ShownFiles {
    /// What to know a call by.
    pub fn key(call: impl Hash) -> u64 {
        FixedState::default().hash_one(call)
    }

    /// The first that were shown stay, since frameworks repeat a pending call before they pass on its answer.
    pub fn remember(&self, key: u64, files: Vec<AttachedFile>) {
        let mut shown = self.0.lock();
        shown.entry(key).or_insert(files);
        if shown.len() > limits::PENDING_UPLOADS {
            shown.shift_remove_index(0);
        }
    }

    pub fn differ_from(&self, key: u64, files: &[AttachedFile]) -> bool {
        self.0.lock().get(&key).is_some_and(|shown| shown != files)
    }

    pub fn forget(&self, key: u64) {
        self.0.lock().shift_remove(&key);
    }
}
