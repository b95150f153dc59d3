//! The documents of one spec, and the references within and between them.

mod located;
mod names;
mod needs;
mod repeats;
mod source;
mod yaml;

use std::collections::BTreeSet;

use foldhash::HashMap;
pub(crate) use located::{Bookmark, Located, Place};
pub(crate) use needs::{Needs, referenced_urls};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
pub use source::Content;
pub(crate) use source::{Document, is_markup, spec_too_large};
use url::Url;

use crate::address::Zone;
use crate::json::{Text, pointer};
use crate::{Diagnostic, DiagnosticCode, Location, limits};

/// An object with more entries than this is looked up through an index.
const SCANNED_ENTRIES: usize = 32;

pub(crate) type Note = (Place, DiagnosticCode, String);

pub(crate) struct Documents {
    /// The root comes first.
    list: Vec<Document>,
    /// For each URL, its place in the list or the reason that it has none.
    fetched: HashMap<Url, Result<u32, String>>,
    /// Where each overlay from a URL came from. The spec may lead only where each of them may.
    pub remote_overlays: Vec<(Url, Zone)>,
    unmatched_actions: Vec<Note>,
    indexes: Mutex<HashMap<usize, HashMap<Text, usize>>>,
    notes: Mutex<BTreeSet<Note>>,
}

/// Why a reference could not be followed.
pub(crate) enum Unresolved {
    /// Nobody has tried to fetch its document.
    Lacking(Url),
    Unfetched(String),
    Broken,
}

impl Documents {
    pub fn new(root: Document) -> Self {
        let fetched = root.url.iter().map(|url| (url.clone(), Ok(0))).collect();
        let (remote_overlays, unmatched_actions, indexes, notes) = Default::default();
        Self { list: vec![root], fetched, remote_overlays, unmatched_actions, indexes, notes }
    }

    /// Records what came of fetching `url`: a document, or the reason that there is none.
    pub fn add(&mut self, url: Url, document: Result<Document, String>) {
        let index = document.map(|document| {
            self.list.push(document);
            self.list.len() as u32 - 1
        });
        self.fetched.insert(url, index);
    }

    pub fn index_of(&self, url: &Url) -> Option<u32> {
        self.fetched.get(url)?.as_ref().ok().copied()
    }

    pub fn get(&self, index: u32) -> &Document {
        &self.list[index as usize]
    }

    /// Takes what an overlay has made of a document. `unmatched` has an offset and a sentence for each idle action.
    pub fn replace(&mut self, index: u32, document: Document, unmatched: Vec<(u32, String)>) {
        self.list[index as usize] = document;
        self.indexes.get_mut().clear();
        for (offset, message) in unmatched {
            let place = Place { document: index, offset };
            self.unmatched_actions.push((place, DiagnosticCode::UnmatchedAction, message));
        }
    }

    pub fn unmatched_actions(&self) -> &[Note] {
        &self.unmatched_actions
    }

    /// The same documents, with nothing noted yet.
    pub fn copy(&self) -> Self {
        let (indexes, notes) = Default::default();
        Self {
            list: self.list.clone(),
            fetched: self.fetched.clone(),
            remote_overlays: self.remote_overlays.clone(),
            unmatched_actions: self.unmatched_actions.clone(),
            indexes,
            notes,
        }
    }

    pub fn count(&self) -> usize {
        self.fetched.len()
    }

    pub fn bytes(&self) -> usize {
        self.list.iter().map(|document| document.text.len()).sum()
    }

    pub fn url(&self) -> Option<&Url> {
        self.list[0].url.as_ref()
    }

    pub fn zone(&self) -> Zone {
        self.list[0].zone
    }

    /// Where those who have written it are: the spec's own address, and those of its remote overlays.
    pub fn authors(&self) -> impl Iterator<Item = (&Url, Zone)> {
        let overlays = self.remote_overlays.iter().map(|(url, zone)| (url, *zone));
        self.url().map(|url| (url, self.zone())).into_iter().chain(overlays)
    }

    pub fn root(&self) -> Located<'_> {
        self.root_of(0)
    }

    pub fn roots(&self) -> impl Iterator<Item = Located<'_>> {
        (0..self.list.len() as u32).map(|document| self.root_of(document))
    }

    fn root_of(&self, document: u32) -> Located<'_> {
        Located { node: &self.list[document as usize].root, place: Place { document, offset: 0 } }
    }

    pub fn locate(&self, place: Place) -> Location {
        self.list[place.document as usize].locate(place.offset)
    }

    /// What `reference`, written at `from`, points to.
    pub fn lookup(&self, reference: &str, from: Place) -> Result<Located<'_>, Unresolved> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let (own, fragment) =
            (&self.list[from.document as usize], percent_decode_str(fragment).decode_utf8_lossy());
        let in_own = |path: Option<&str>| self.descend(self.root_of(from.document), path?);
        let root = match address {
            "" => self.root_of(from.document),
            _ => match in_own(own.names().identified(address)) {
                Some(schema) => schema,
                None => self.root_of(self.document_at(address, from)?),
            },
        };
        let found = match fragment.as_ref() {
            "" | "/" => Some(root),
            path if path.starts_with('/') => self.descend(root, path).or_else(|| {
                let around =
                    own.names().around(|| own.locate(from.offset).pointer).filter(|_| address.is_empty());
                self.descend(in_own(around)?, path)
            }),
            anchor => {
                let path = self.list[root.place.document as usize].names().anchor(anchor);
                path.and_then(|path| self.descend(self.root_of(root.place.document), path))
            }
        };
        found.ok_or(Unresolved::Broken)
    }

    fn document_at(&self, address: &str, from: Place) -> Result<u32, Unresolved> {
        let base = self.list[from.document as usize].url.as_ref();
        let url = Url::options().base_url(base).parse(address).map_err(|_| match base {
            Some(_) => Unresolved::Broken,
            None => Unresolved::Unfetched(
                "the spec has no address of its own; load it from its file or URL".into(),
            ),
        })?;
        self.fetched.get(&url).ok_or(Unresolved::Lacking(url))?.clone().map_err(Unresolved::Unfetched)
    }

    fn descend<'a>(&self, root: Located<'a>, path: &str) -> Option<Located<'a>> {
        let direct =
            pointer::segments(path).try_fold(root, |located, segment| match located.node.identity() {
                Some(_) if located.node.entries().len() <= SCANNED_ENTRIES => located.get(&segment),
                Some(identity) => {
                    let entries = located.node.entries();
                    let mut indexes = self.indexes.lock();
                    let keys =
                        || entries.iter().enumerate().map(|(at, (key, _))| (key.clone(), at)).collect();
                    let at = *indexes.entry(identity).or_insert_with(keys).get(segment.as_ref())?;
                    Some(located.at_entry(&entries[at]))
                }
                None => located.items().nth(segment.parse().ok()?),
            });
        direct.or_else(|| repeats::descend(root, path))
    }

    /// Like [`Self::lookup`], but a failure becomes a diagnostic.
    pub fn resolve(&self, reference: &str, from: Place) -> Option<Located<'_>> {
        let reason = match self.lookup(reference, from) {
            Ok(target) => return Some(target),
            Err(Unresolved::Broken) => {
                self.note(from, DiagnosticCode::BrokenReference, format!("`{reference}` leads nowhere"));
                return None;
            }
            Err(Unresolved::Lacking(_)) => "`parse` reads no other documents; use `load`".to_owned(),
            Err(Unresolved::Unfetched(reason)) => reason,
        };
        self.note(
            from,
            DiagnosticCode::UnfetchedReference,
            format!("`{reference}` was not fetched: {reason}"),
        );
        None
    }

    /// The end of the chain of references that starts at `located`, which is `located` itself if it is no reference.
    pub fn follow<'a>(&'a self, mut located: Located<'a>) -> Option<Located<'a>> {
        let start = located.place;
        for _ in 0..=limits::REFERENCE_CHAIN {
            match located.str("$ref") {
                Some(reference) => located = self.resolve(reference, located.place)?,
                None => return Some(located),
            }
        }
        self.note_endless_chain(start);
        None
    }

    pub fn note_endless_chain(&self, place: Place) {
        let limit = limits::REFERENCE_CHAIN;
        let message = format!("These references go in a circle, or past the limit of {limit} in a row");
        self.note(place, DiagnosticCode::BrokenReference, message);
    }

    pub fn note(&self, place: Place, code: DiagnosticCode, message: impl Into<String>) {
        self.notes.lock().insert((place, code, message.into()));
    }

    /// Everything noted so far, in the order of the text.
    pub fn notes(&self) -> Vec<Note> {
        for root in self.roots() {
            repeats::note(self, root);
        }
        for lack in &self.list[0].lacks {
            self.note(self.root().place, DiagnosticCode::UnfetchedReference, lack);
        }
        let mut notes = self.notes.lock();
        notes.extend(self.unmatched_actions.iter().cloned());
        notes.iter().cloned().collect()
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let located =
            |(place, code, message)| Diagnostic { code, message, location: Some(self.locate(place)) };
        self.notes().into_iter().map(located).collect()
    }
}
