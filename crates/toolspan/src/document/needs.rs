//! Which other documents the tools of a spec need.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use memchr::memmem::Finder;
use url::Url;

use super::{Bookmark, Document, Documents, Located, Unresolved};
use crate::json::Node;

/// Keys under which a mapping holds names that its author chose, not keywords.
const NAMED_ENTRIES: [&str; 4] = ["properties", "patternProperties", "dependentSchemas", "securitySchemes"];
const NOT_FOR_REQUESTS: [&str; 6] = ["responses", "callbacks", "example", "examples", "default", "enum"];

/// A walk over all that tools are made from, which pauses wherever it lacks a document.
#[derive(Default)]
pub(crate) struct Needs {
    pending: Vec<Bookmark>,
    seen: HashSet<usize>,
    waiting: HashMap<Url, Vec<Bookmark>>,
    lacking: Vec<Url>,
}

impl Needs {
    pub fn new(documents: &Documents) -> Self {
        let mut needs = Self::default();
        let spec = &documents.list[0];
        let has_any = if spec.is_overlaid() {
            !referenced_urls(spec).is_empty()
        } else {
            may_refer_elsewhere(&spec.text)
        };
        if has_any {
            let root = documents.root();
            for (key, section) in root.entries() {
                match key.as_str() {
                    "paths" => needs.pending.push(section.bookmark()),
                    "components" => {
                        needs.pending.extend(section.get("securitySchemes").map(Located::bookmark))
                    }
                    "securityDefinitions" => needs.pending.push(section.bookmark()),
                    _ => {}
                }
            }
        }
        needs
    }

    /// A document to fetch, and the URL of the first that refers to it. The caller adds it to `documents`, or the
    /// reason that it cannot, and asks again.
    pub fn next(&mut self, documents: &Documents) -> Option<(Url, Option<Url>)> {
        while let Some(bookmark) = self.pending.pop() {
            self.visit(documents, bookmark.located());
        }
        let url = self.lacking.pop()?;
        self.pending = self.waiting.remove(&url).unwrap_or_default();
        for identity in self.pending.iter().filter_map(|bookmark| bookmark.located().node.identity()) {
            self.seen.remove(&identity);
        }
        let referrer =
            self.pending.first().and_then(|first| documents.list[first.place.document as usize].url.clone());
        Some((url, referrer))
    }

    fn visit(&mut self, documents: &Documents, located: Located<'_>) {
        if located.node.identity().is_some_and(|identity| !self.seen.insert(identity)) {
            return;
        }
        match located.str("$ref").map(|reference| documents.lookup(reference, located.place)) {
            Some(Ok(target)) => self.pending.push(target.bookmark()),
            Some(Err(Unresolved::Lacking(url))) => {
                if !self.waiting.contains_key(&url) {
                    self.lacking.push(url.clone());
                }
                self.waiting.entry(url).or_default().push(located.bookmark());
            }
            _ => {}
        }
        for (key, value) in located.entries() {
            if NAMED_ENTRIES.contains(&key.as_str()) {
                for (_, named) in value.entries() {
                    self.visit(documents, named);
                }
            } else if !NOT_FOR_REQUESTS.contains(&key.as_str()) && !key.starts_with("x-") {
                self.visit(documents, value);
            }
        }
        for item in located.items() {
            self.visit(documents, item);
        }
    }
}

/// Every document that a `$ref` in this one names, whether or not a tool needs it.
pub(crate) fn referenced_urls(document: &Document) -> HashSet<Url> {
    let (mut urls, mut pending) = (HashSet::default(), vec![&document.root]);
    while let Some(node) = pending.pop() {
        if node.unread_text().is_some_and(|text| !may_refer_elsewhere(text)) {
            continue;
        }
        let references = node.entries().iter().filter(|(key, _)| key == "$ref");
        let addresses = references.filter_map(|(_, reference)| reference.as_str()?.split('#').next());
        for address in addresses.filter(|address| !address.is_empty()) {
            urls.extend(Url::options().base_url(document.url.as_ref()).parse(address));
        }
        pending.extend(node.children().filter(|child| Node::is_container(child)));
    }
    urls
}

/// Most specs are one file, and a look at the text shows that without parsing any more of it.
fn may_refer_elsewhere(text: &str) -> bool {
    static REFERENCE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("$ref"));
    REFERENCE.find_iter(text.as_bytes()).any(|at| {
        let mut rest = text.as_bytes()[at + "$ref".len()..].iter();
        rest.find(|byte| !matches!(byte, b'"' | b'\'' | b':') && !byte.is_ascii_whitespace()) != Some(&b'#')
    })
}
