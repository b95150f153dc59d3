//! A tool's score: how much of the query it has, how much of it the query asks for, and whether it does the
//! right thing.

use super::action::Action;
use super::index::{Index, Posting};
use super::profile::{Fields, Profile, Scope, SearchField};
use super::query::{Concept, Query, Reading};
use super::roles::{Article, Role};

/// What is left to a tool whose subject the query does not mention at all.
const UNASKED: f32 = 0.2;
/// What is left to a tool that does something other than what is asked.
const WRONG_ACTION: f32 = 0.25;
/// With no verb to go by, reading is the likelier wish, and the safer one.
const UNASKED_WRITE: f32 = 0.85;
/// "Orders" alone asks for the list before one of them.
const UNASKED_ITEM: f32 = 0.92;
/// How well updating a thing serves to add or remove its parts, and reading it serves to list them.
const PART_BY_WHOLE: f32 = 0.75;
/// The strength of a member, once the query names the thing that has it.
const PART: f32 = 0.3;
/// The same for a member that has tools of its own.
const SERVED_PART: f32 = 0.18;

// What is left to a tool that the grammar of the query speaks against.

/// It has the query's object only in passing, or not at all.
const OTHER_OBJECT: f32 = 0.82;
/// It makes or deletes a whole thing, where the query adds to it or removes from it.
const WHOLE_FOR_PART: f32 = 0.6;
/// It makes a thing that the query calls "the" or "that".
const EXISTS_ALREADY: f32 = 0.55;
/// It updates a thing that the query calls "a", as in "host a webinar".
const MAY_NOT_EXIST: f32 = 0.6;
/// It acts on a collection, and the query speaks of one thing.
const ONLY_ONE: f32 = 0.75;
/// It acts on one thing, and the query speaks of many.
const NOT_ONE: f32 = 0.7;

/// What a tool has in common with a query, or with one of its concepts.
#[derive(Clone, Copy, Default)]
struct Match {
    /// How much of the query the tool has.
    evidence: f32,
    /// What it has besides in the members of its resource, which count once the query names that resource.
    part_evidence: f32,
    /// How much of what the tool is about the query mentions. This puts "create an issue" above "create an issue
    /// comment", and a resource above those that hang from it.
    asked: f32,
    /// Where the tool has any of the query's words.
    any: Fields,
    /// Where it has the query's verb.
    verb: Fields,
    /// Where it has the query's object.
    object: Fields,
    /// Where it has the things that the query speaks of as "the" or "that".
    definite: Fields,
    /// Where it has those that it speaks of as "a".
    indefinite: Fields,
    /// Where it has the heads of the query's other phrases.
    nouns: Fields,
    /// Where it has the query's plurals.
    plural: Fields,
}

/// One score for each tool; zero for a tool that has none of the query's words.
pub(super) fn scores(index: &Index, query: &Query) -> Vec<f32> {
    let mut matches = vec![Match::default(); index.profiles.len()];
    let mut best = matches.clone();
    for concept in &query.concepts {
        for tool in match_concept(index, concept, &mut best) {
            matches[tool].add(concept, std::mem::take(&mut best[tool]));
        }
    }
    matches.iter().zip(&index.profiles).map(|(found, profile)| found.score(query, profile)).collect()
}

impl Match {
    fn add(&mut self, concept: &Concept, found: Self) {
        self.evidence += found.evidence;
        self.part_evidence += (found.part_evidence - found.evidence).max(0.0);
        self.asked += found.asked;
        self.any |= found.any;
        for (holds, fields) in [
            (concept.usage.role == Role::Verb, &mut self.verb),
            (concept.usage.role == Role::Object, &mut self.object),
            (concept.usage.role == Role::Noun, &mut self.nouns),
            (concept.usage.article == Article::Definite, &mut self.definite),
            (concept.usage.article == Article::Indefinite, &mut self.indefinite),
            (concept.is_plural, &mut self.plural),
        ] {
            if holds {
                *fields |= found.any;
            }
        }
    }

    fn score(&self, query: &Query, profile: &Profile) -> f32 {
        if self.evidence == 0.0 {
            return 0.0;
        }
        let is_new = query.action == Some(Action::Create) && self.object.has(SearchField::Resource);
        let parts = if self.any.has(SearchField::Resource) && !is_new { self.part_evidence } else { 0.0 };
        let asked = UNASKED + (1.0 - UNASKED) * self.asked.min(1.0);
        (self.evidence + parts)
            * asked
            * self.action_fit(query, profile)
            * self.agreement(query, profile)
            * profile.standing
    }

    fn action_fit(&self, query: &Query, profile: &Profile) -> f32 {
        let fit = match (query.action, profile.action) {
            (None, Action::Get) if query.has_plural => return UNASKED_ITEM,
            (None, done) => return if done.reads() { 1.0 } else { UNASKED_WRITE },
            (Some(asked), _) if !asked.reads() && self.verb.has(SearchField::Verb) => 1.0,
            (Some(Action::Create | Action::Delete), Action::Update) | (Some(Action::List), Action::Get)
                if self.is_about_part(query) =>
            {
                PART_BY_WHOLE
            }
            (Some(asked), done) => {
                asked.fit(done).max(profile.other_action.map_or(0.0, |other| asked.fit(other)))
            }
        };
        WRONG_ACTION + (1.0 - WRONG_ACTION) * fit
    }

    /// Whether the query's object is a part of the tool's resource, which the query names too.
    fn is_about_part(&self, query: &Query) -> bool {
        self.names_owner() && (query.is_about_part || self.object.has(SearchField::Parts))
    }

    /// Whether the query names the tool's resource, but acts on something else.
    fn names_owner(&self) -> bool {
        self.nouns.has(SearchField::Resource) && !self.object.has_subject()
    }

    /// From 0 to 1: how well the grammar of the query agrees with the tool.
    fn agreement(&self, query: &Query, profile: &Profile) -> f32 {
        let is_resource = |fields: Fields| fields.has(SearchField::Resource);
        let (action, is_many) = (profile.action, is_resource(self.plural));
        let has_object = self.object.has_subject() || self.object.has(SearchField::Parts);
        let is_one = (is_resource(self.definite) || is_resource(self.indefinite)) && !is_many;
        let doubts = [
            (!has_object, OTHER_OBJECT),
            (matches!(action, Action::Create | Action::Delete) && self.names_owner(), WHOLE_FOR_PART),
            (action == Action::Create && is_resource(self.definite), EXISTS_ALREADY),
            (
                action == Action::Update
                    && query.action == Some(Action::Perform)
                    && is_resource(self.indefinite),
                MAY_NOT_EXIST,
            ),
            (profile.scope == Scope::Collection && action != Action::Create && is_one, ONLY_ONE),
            (profile.scope == Scope::Item && is_many, NOT_ONE),
        ];
        doubts.into_iter().filter(|(holds, _)| *holds).map(|(_, left)| left).product()
    }
}

/// Gives the tools that have the concept. Only a tool's best reading is evidence, so that it gains nothing by
/// having a word and its synonym too.
fn match_concept(index: &Index, concept: &Concept, best: &mut [Match]) -> Vec<usize> {
    let mut tools = Vec::new();
    let rarity =
        |reading: &Reading| reading.terms.iter().map(|term| index.terms[*term].rarity).fold(0.0, f32::max);
    // A rare synonym is no better evidence than the word that was typed.
    let typed = concept.readings.first().filter(|reading| reading.likeness == 1.0);
    let ceiling = typed.map_or(f32::INFINITY, rarity);
    for reading in &concept.readings {
        let weight = concept.weight * reading.likeness;
        let (worth, mention) = (weight * rarity(reading).min(ceiling), weight.sqrt());
        let part = if reading.is_resource(index) { SERVED_PART } else { PART };
        for Posting { tool, strength, share, fields } in postings(index, reading) {
            let best = &mut best[tool as usize];
            if best.any.is_empty() {
                tools.push(tool as usize);
            }
            best.evidence = best.evidence.max(worth * strength);
            if fields.has(SearchField::Parts) && !fields.has_subject() {
                best.part_evidence = best.part_evidence.max(worth * part);
            }
            best.asked = best.asked.max(mention * share);
            best.any |= fields;
        }
    }
    tools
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
