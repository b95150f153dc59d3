//! Scores texts against a request in everyday words, with no model and no network.

mod action;
mod index;
mod lexicon;
mod profile;
mod query;
mod rank;
pub(crate) mod words;

pub(crate) use action::Action;
pub(crate) use index::Index;
use lexicon::LEXICON;
pub(crate) use profile::{Profile, SearchField};
use query::Query;

/// How well each entry of the index fits `query`. Zero is not at all.
pub(crate) fn scores(index: &Index, query: &str) -> Vec<f32> {
    rank::scores(index, &Query::read(query, index))
}

pub(crate) fn action_of(word: &str) -> Option<Action> {
    LEXICON.verb(&words::stem(&word.to_lowercase())).map(|verb| verb.action)
}
