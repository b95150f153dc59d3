//! Scores texts against a request in everyday words, with no model and no network.

mod action;
mod index;
mod lexicon;
mod profile;
mod query;
mod rank;
mod roles;
mod sentence;
pub(crate) mod words;

pub(crate) use action::Action;
pub(crate) use index::Index;
use lexicon::LEXICON;
pub(crate) use profile::{Profile, Scope, SearchField};
use query::Query;

/// How well each entry of the index fits `query`. Zero is not at all.
pub(crate) fn scores(index: &Index, query: &str) -> Vec<f32> {
    rank::scores(index, &Query::read(query, index))
}

/// Whether it says no more than a method does, as "create" and "get" do.
pub(crate) fn is_plain_verb(word: &str) -> bool {
    LEXICON.verb(&words::stem(&word.to_lowercase())).is_some_and(|verb| verb.is_plain)
}

pub(crate) fn action_of(word: &str) -> Option<Action> {
    LEXICON.verb(&words::stem(&word.to_lowercase())).map(|verb| verb.action)
}
