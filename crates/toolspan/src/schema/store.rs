//! All the schemas of one spec, each converted when it is first wanted.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use super::discriminator::Hierarchy;
use super::patch::View;
use super::pattern::Patterns;
use super::read::Reader;
use super::{Members, Patch, Rule, Schema, Types};
use crate::document::{Bookmark, Documents, Located};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SchemaId(u32);

impl SchemaId {
    pub const ANY: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const STRING: Self = Self(2);
    pub const OBJECT: Self = Self(3);
    /// The schema `false`.
    pub const NEVER: Self = Self(4);
}

pub(super) enum Origin {
    Written(Bookmark),
    /// All of these at once, none of which is such a list itself.
    All(Arc<[SchemaId]>),
    View(View),
    Made,
}

struct LazySchema {
    origin: Origin,
    schema: OnceLock<Arc<Schema>>,
}

pub(crate) struct Schemas {
    pub documents: Documents,
    /// Whether constraints beside a `$ref` apply. Before OpenAPI 3.1 they do not.
    pub(super) ref_siblings_apply: bool,
    pub(super) patterns: Patterns,
    pub(super) hierarchy: Hierarchy,
    slots: boxcar::Vec<LazySchema>,
    referenced: Mutex<HashMap<usize, SchemaId>>,
    combined: Mutex<HashMap<Arc<[SchemaId]>, SchemaId>>,
    views: Mutex<HashMap<View, SchemaId>>,
    /// By the address of the original members.
    pub(super) patched_members: Mutex<HashMap<(usize, Patch), Members>>,
}

impl Schemas {
    pub fn new(documents: Documents, ref_siblings_apply: bool) -> Self {
        let schemas = Self {
            documents,
            ref_siblings_apply,
            patterns: Patterns::default(),
            hierarchy: Hierarchy::default(),
            slots: boxcar::Vec::new(),
            referenced: Mutex::default(),
            combined: Mutex::default(),
            views: Mutex::default(),
            patched_members: Mutex::default(),
        };
        for types in [Types::empty(), Types::NULL, Types::STRING, Types::OBJECT] {
            schemas.add(Schema::of(types));
        }
        let never = Rule { keyword: "not", key: None, schema: SchemaId::ANY };
        schemas.add(Schema { rules: vec![never], ..Schema::default() });
        schemas
    }

    pub fn get(&self, id: SchemaId) -> &Schema {
        self.converted(id).unwrap_or_else(|| Reader::new(self).convert(id))
    }

    pub(super) fn converted(&self, id: SchemaId) -> Option<&Arc<Schema>> {
        self.slots[id.0 as usize].schema.get()
    }

    /// Threads that race to convert one schema come to the same result, so none waits for another.
    pub(super) fn keep(&self, id: SchemaId, schema: Arc<Schema>) -> &Arc<Schema> {
        self.slots[id.0 as usize].schema.get_or_init(|| schema)
    }

    pub(super) fn origin(&self, id: SchemaId) -> &Origin {
        &self.slots[id.0 as usize].origin
    }

    fn push(&self, origin: Origin, schema: OnceLock<Arc<Schema>>) -> SchemaId {
        SchemaId(self.slots.push(LazySchema { origin, schema }) as u32)
    }

    pub fn add(&self, schema: Schema) -> SchemaId {
        self.push(Origin::Made, Arc::new(schema).into())
    }

    /// The schema written at `located`, to be read later.
    pub fn written(&self, located: Located<'_>) -> SchemaId {
        self.push(Origin::Written(located.bookmark()), OnceLock::new())
    }

    /// The schema that the `$ref` at `located` points to: the same one, however often it is asked for.
    pub(super) fn referenced(&self, located: Located<'_>) -> Option<SchemaId> {
        let target = self.documents.resolve(located.str("$ref")?, located.place)?;
        Some(match target.node.identity() {
            Some(identity) => *self.referenced.lock().entry(identity).or_insert_with(|| self.written(target)),
            None => self.written(target),
        })
    }

    /// The schema that is `a` and `b` at once. Remembering these keeps recursive merges finite.
    pub fn both(&self, a: SchemaId, b: SchemaId) -> SchemaId {
        let mut parts = Vec::new();
        for id in [a, b] {
            match self.origin(id) {
                Origin::All(ids) => parts.extend_from_slice(ids),
                _ => parts.push(id),
            }
        }
        let mut seen = HashSet::default();
        parts.retain(|id| *id != SchemaId::ANY && seen.insert(*id));
        match parts[..] {
            [] => SchemaId::ANY,
            [only] => only,
            _ => {
                let mut combined = self.combined.lock();
                *combined
                    .entry(parts.into())
                    .or_insert_with_key(|parts| self.push(Origin::All(parts.clone()), OnceLock::new()))
            }
        }
    }

    /// The schema of a patch to what `id` describes. Nothing is read until the result is.
    pub fn as_patch(&self, id: SchemaId, patch: Patch) -> SchemaId {
        self.view(View { original: id, patch, is_deletable: false })
    }

    pub(super) fn view(&self, view: View) -> SchemaId {
        if matches!(view.original, SchemaId::ANY | SchemaId::NULL) {
            return view.original;
        }
        *self.views.lock().entry(view).or_insert_with(|| self.push(Origin::View(view), OnceLock::new()))
    }

    /// Converts everything that `roots` lead to, so that every flaw in it is noted.
    pub fn convert_all(&self, roots: impl IntoIterator<Item = SchemaId>) {
        let mut pending: Vec<SchemaId> = roots.into_iter().collect();
        let mut seen = HashSet::default();
        while let Some(id) = pending.pop() {
            match self.origin(id) {
                _ if !seen.insert(id) => {}
                Origin::All(parts) => pending.extend_from_slice(parts),
                Origin::View(view) => pending.push(view.original),
                _ => pending.extend(self.get(id).children()),
            }
        }
    }
}
