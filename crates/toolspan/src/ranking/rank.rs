//! A tool's score: how much of the query it has, how much of it the query asks for, and whether it does the
//! right thing.

use super::action::Action;
use super::index::{Index, Posting};
use super::profile::Profile;
use super::query::{Concept, Query, Reading};

/// What is left to a tool whose subject the query does not mention at all.
const UNASKED: f32 = 0.35;
/// What is left to a tool that does something other than what is asked.
const WRONG_ACTION: f32 = 0.4;
/// With no verb to go by, reading is the likelier wish, and the safer one.
const UNASKED_WRITE: f32 = 0.85;
/// "Orders" alone asks for the list before one of them.
const UNASKED_ITEM: f32 = 0.92;

/// What a tool has in common with a query.
#[derive(Clone, Copy, Default)]
struct Match {
    /// How much of the query the tool has.
    evidence: f32,
    /// How much of what the tool is about the query mentions. This puts "create an issue" above "create an issue
    /// comment", and a resource above those that hang from it.
    asked: f32,
}

/// One score for each tool; zero for a tool that has none of the query's words.
pub(super) fn scores(index: &Index, query: &Query) -> Vec<f32> {
    let mut matches = vec![Match::default(); index.profiles.len()];
    let mut best = matches.clone();
    for concept in &query.concepts {
        match_concept(index, concept, &mut best);
        for (all, best) in matches.iter_mut().zip(&mut best) {
            let best = std::mem::take(best);
            (all.evidence, all.asked) = (all.evidence + best.evidence, all.asked + best.asked);
        }
    }
    let score = |(found, profile): (Match, &Profile)| {
        let action = match (query.action, profile.action) {
            (Some(asked), done) => WRONG_ACTION + (1.0 - WRONG_ACTION) * asked.fit(done),
            (None, Action::Get) if query.has_plural => UNASKED_ITEM,
            (None, done) if done.reads() => 1.0,
            (None, _) => UNASKED_WRITE,
        };
        found.evidence * (UNASKED + (1.0 - UNASKED) * found.asked.min(1.0)) * action * profile.standing
    };
    matches.into_iter().zip(&index.profiles).map(score).collect()
}

/// Only a tool's best reading counts, so that it gains nothing by having a word and its synonym too.
fn match_concept(index: &Index, concept: &Concept, best: &mut [Match]) {
    let rarity =
        |reading: &Reading| reading.terms.iter().map(|term| index.terms[*term].rarity).fold(0.0, f32::max);
    // A rare synonym is no better evidence than the word that was typed.
    let typed = concept.readings.first().filter(|reading| reading.likeness == 1.0);
    let ceiling = typed.map_or(f32::INFINITY, rarity);
    for reading in &concept.readings {
        let weight = concept.weight * reading.likeness;
        let (worth, mention) = (weight * rarity(reading).min(ceiling), weight.sqrt());
        for Posting { tool, strength, share } in postings(index, reading) {
            let best = &mut best[tool as usize];
            (best.evidence, best.asked) =
                (best.evidence.max(worth * strength), best.asked.max(mention * share));
        }
    }
}

/// The tools that have all the terms of `reading`, each with the strength of the weakest.
fn postings(index: &Index, reading: &Reading) -> impl Iterator<Item = Posting> {
    let first = reading.terms.first().into_iter().flat_map(|term| &index.terms[*term].postings);
    first.filter_map(|first| {
        reading.terms[1..].iter().try_fold(*first, |all, term| {
            let postings = &index.terms[*term].postings;
            let next = postings[postings.binary_search_by_key(&all.tool, |posting| posting.tool).ok()?];
            Some(Posting { strength: all.strength.min(next.strength), share: all.share + next.share, ..all })
        })
    })
}
