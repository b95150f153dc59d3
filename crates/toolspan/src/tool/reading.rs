//! The arguments `_query` and `_pages`, which are toolspan's own: which tools take them, and which show them.

use super::page_arguments as names;
use super::{Signature, Tool};
use crate::model::ArgumentLocation as In;
use crate::options::LoopResponses;
use crate::spelling::fold;

pub(crate) const QUERY: &str = "_query";
pub(crate) const PAGES: &str = "_pages";

const PAGE_SIGNS: [&[&str]; 5] = [
    names::PAGE_ARGUMENTS,
    names::SIZE_ARGUMENTS,
    names::CURSOR_ARGUMENTS,
    names::TOKEN_ARGUMENTS,
    &["offset", "skip", "startat"],
];

/// In an operation's id, or at the end of its path, these promise a list.
const LISTS: [&str; 8] = ["list", "search", "find", "query", "all", "history", "feed", "tree"];
/// And these a long text or a file.
const DOCUMENTS: [&str; 6] = ["log", "logs", "diff", "raw", "export", "contents"];

impl Signature {
    /// Whether `name` is `_query` or `_pages`, and no argument of the API's own.
    pub fn reserves(&self, name: &str) -> bool {
        matches!(name, QUERY | PAGES) && self.slots.iter().all(|slot| slot.name != name)
    }
}

impl Tool {
    /// Whether an argument of this name is toolspan's `_query` or `_pages`. An API's own argument keeps its name.
    pub fn reserves(&self, name: &str) -> bool {
        self.signature().reserves(name)
    }

    pub(crate) fn has_queries(&self) -> bool {
        self.api.options.queries != Some(false)
    }

    /// Whether a call may give `_query`, shown or not.
    pub(crate) fn takes_query(&self) -> bool {
        self.has_queries() && self.reserves(QUERY)
    }

    /// Whether a call may ask for several pages with `_pages`, shown or not.
    pub(crate) fn takes_pages(&self) -> bool {
        self.has_queries() && self.reserves(PAGES) && self.may_repeat()
    }

    /// Whether a call may go on from an earlier one, by a bookmark in its `_query`.
    pub(crate) fn takes_bookmark(&self) -> bool {
        self.takes_query() && self.may_repeat()
    }

    /// Repeating a write to see more of its answer would do it twice.
    pub(crate) fn may_repeat(&self) -> bool {
        !self.effect().writes || self.is_looped()
    }

    pub(crate) fn is_looped(&self) -> bool {
        self.loop_responses().is_some_and(|given| !matches!(given, LoopResponses::Enabled(false)))
    }

    /// A write is never looped unless the program says so of that very tool: a search by POST, say.
    pub(crate) fn loop_responses(&self) -> Option<&LoopResponses> {
        let own = self.options().and_then(|own| own.loop_responses.as_ref());
        own.or_else(|| self.api.options.loop_responses.as_ref().filter(|_| !self.effect().writes))
    }

    /// Those of the two that are worth their tokens in its definition.
    pub(super) fn shown_reading(&self) -> Vec<&'static str> {
        // This runs for each definition, so the quickest tests come first. Only its own settings make a POST a read.
        let may_read =
            matches!(self.method(), "GET" | "QUERY") || (self.method() == "POST" && self.options().is_some());
        if !may_read || !self.has_queries() || self.api.stands_for().is_some() {
            return Vec::new();
        }
        let has_pages = self.has_page_arguments();
        let is_long =
            has_pages || self.has_list_name() || self.speaks_of(&DOCUMENTS) || self.declares_long_answer();
        let is_looped = is_long && self.is_looped();
        if !is_long || (!is_looped && self.effect().writes) {
            return Vec::new();
        }
        let shows_pages = has_pages && !is_looped && self.reserves(PAGES);
        self.takes_query().then_some(QUERY).into_iter().chain(shows_pages.then_some(PAGES)).collect()
    }

    /// A strict model can give only what it is shown, and any read may be cut, with a note that names `_query`.
    pub(super) fn strict_reading(&self) -> Vec<&'static str> {
        let shown = self.shown_reading();
        let has_answer = self.method() != "HEAD" && self.api.stands_for().is_none();
        if shown.is_empty() && has_answer && self.takes_bookmark() { vec![QUERY] } else { shown }
    }

    fn has_page_arguments(&self) -> bool {
        let mut slots = self.signature().slots.iter().filter(|slot| slot.location != In::Path);
        slots.any(|slot| {
            let name = fold(&slot.name);
            PAGE_SIGNS.iter().any(|names| names.contains(&name.as_str()))
        })
    }

    /// Whether its name or its arguments suggest that its answer is the API's own list.
    pub(crate) fn is_listing(&self) -> bool {
        let is_named_so =
            self.last_segment().is_some() && self.has_list_name() && !self.speaks_of(&DOCUMENTS);
        is_named_so || self.has_page_arguments()
    }

    fn has_list_name(&self) -> bool {
        let last = self.last_segment().unwrap_or_default().trim_end_matches(".json");
        let is_plural = last.ends_with('s') && !last.ends_with("ss") && !last.ends_with("us");
        is_plural || self.speaks_of(&LISTS)
    }

    fn speaks_of(&self, words: &[&str]) -> bool {
        has_word(self.id(), words) || has_word(self.last_segment().unwrap_or_default(), words)
    }

    /// A path that ends in a parameter nearly always gives one record, which is not worth reading its responses for.
    fn declares_long_answer(&self) -> bool {
        self.method() == "GET"
            && self.last_segment().is_some()
            && self.api.spec.answers_at_length(&self.source)
    }

    /// None if it is a parameter.
    fn last_segment(&self) -> Option<&str> {
        self.path().trim_end_matches('/').rsplit('/').next().filter(|segment| !segment.starts_with('{'))
    }
}

/// It splits the name in place, since `spelling::words` would be a noticeable part of a definition's cost.
fn has_word(name: &str, known: &[&str]) -> bool {
    let is_one_word = |a: &u8, b: &u8| {
        (a.is_ascii_alphabetic() && b.is_ascii_lowercase())
            || (a.is_ascii_uppercase() && b.is_ascii_uppercase())
    };
    let mut words = name.as_bytes().chunk_by(is_one_word);
    words.any(|word| known.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes())))
}
