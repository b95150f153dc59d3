//! For each stem, the tools that have it and how much it says about each.

use foldhash::HashMap;

use super::lexicon::LEXICON;
use super::profile::{Profile, SearchField};
use super::words;

/// How soon a stem that stands in further fields stops adding to its strength: BM25's k1.
const SATURATION: f32 = 1.2;
/// The fields that say what a tool is about, and the part of that which each makes up.
const SUBJECT: [(SearchField, f32); 3] =
    [(SearchField::Title, 0.4), (SearchField::Resource, 0.35), (SearchField::Parents, 0.25)];

pub(super) type TermId = usize;

#[derive(Default)]
pub(crate) struct Index {
    ids: HashMap<String, TermId>,
    pub(super) terms: Vec<Term>,
    pub(super) profiles: Vec<Profile>,
}

#[derive(Default)]
pub(super) struct Term {
    /// In the order of the tools.
    pub postings: Vec<Posting>,
    /// Its inverse document frequency.
    pub rarity: f32,
    is_plain_verb: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Posting {
    pub tool: u32,
    /// From 0 to 1, by the fields that have the term.
    pub strength: f32,
    /// The part of what the tool is about that this term makes up.
    pub share: f32,
}

/// A tool's terms, each with a bit for every field that has it.
type Occurrences = Vec<(TermId, u8)>;

fn bit(field: SearchField) -> u8 {
    1 << field as u8
}

fn strength(fields: u8) -> f32 {
    let weight: f32 =
        SearchField::ALL.into_iter().filter(|field| fields & bit(*field) != 0).map(SearchField::weight).sum();
    weight / (weight + SATURATION)
}

impl Index {
    /// `read` gives its second argument each text of a tool.
    pub fn new<T>(tools: &[T], read: impl Fn(&T, &mut dyn FnMut(SearchField, &str)) -> Profile) -> Self {
        let mut index = Self::default();
        // A spec has few distinct words, so each spelling is stemmed once.
        let mut spellings = HashMap::default();
        let occurrences: Vec<Occurrences> =
            tools.iter().map(|tool| index.read(|add| read(tool, add), &mut spellings)).collect();

        let mut counts = vec![0.0; index.terms.len()];
        for (term, fields) in occurrences.iter().flatten() {
            // A word that many tools mention in passing still tells apart the few that are about it.
            counts[*term] += (2.0 * strength(*fields)).min(1.0);
        }
        for (term, count) in index.terms.iter_mut().zip(counts) {
            term.rarity = (1.0 + (tools.len() as f32 - count + 0.5) / (count + 0.5)).ln();
        }
        for (tool, occurrences) in occurrences.iter().enumerate() {
            index.post(tool as u32, occurrences);
        }
        index
    }

    pub(super) fn find(&self, stem: &str) -> Option<TermId> {
        self.ids.get(stem).copied()
    }

    fn read(
        &mut self,
        read: impl FnOnce(&mut dyn FnMut(SearchField, &str)) -> Profile,
        spellings: &mut HashMap<String, Option<TermId>>,
    ) -> Occurrences {
        let mut found = Occurrences::new();
        let profile = read(&mut |field, text| {
            for word in words::split(text) {
                let term = match spellings.get(word) {
                    Some(term) => *term,
                    None => *spellings.entry(word.to_owned()).or_insert(self.term(&word.to_lowercase())),
                };
                found.extend(term.map(|term| (term, bit(field))));
            }
        });
        self.profiles.push(profile);
        found.sort_unstable();
        let merged = |same: &[(TermId, u8)]| (same[0].0, same.iter().fold(0, |all, (_, field)| all | field));
        found.chunk_by(|a, b| a.0 == b.0).map(merged).collect()
    }

    fn term(&mut self, word: &str) -> Option<TermId> {
        if LEXICON.is_filler(word) || words::is_figure(word) {
            return None;
        }
        Some(*self.ids.entry(words::stem(word)).or_insert_with_key(|stem| {
            let is_plain_verb = LEXICON.verb(stem).is_some_and(|verb| verb.is_plain);
            self.terms.push(Term { is_plain_verb, ..Term::default() });
            self.terms.len() - 1
        }))
    }

    fn post(&mut self, tool: u32, occurrences: &Occurrences) {
        let mut shares = vec![0.0; occurrences.len()];
        let mut unclaimed = 0.0;
        // A field with nothing to say leaves its part to the one before it.
        for (field, part) in SUBJECT.into_iter().rev() {
            let mass = |(term, fields): &(TermId, u8)| match &self.terms[*term] {
                term if fields & bit(field) != 0 && !term.is_plain_verb => term.rarity,
                _ => 0.0,
            };
            let total: f32 = occurrences.iter().map(mass).sum();
            unclaimed += part;
            if total > 0.0 {
                for (share, occurrence) in shares.iter_mut().zip(occurrences) {
                    *share += unclaimed * mass(occurrence) / total;
                }
                unclaimed = 0.0;
            }
        }
        for ((term, fields), share) in occurrences.iter().zip(shares) {
            let share = share / (1.0 - unclaimed).max(f32::EPSILON);
            self.terms[*term].postings.push(Posting { tool, strength: strength(*fields), share });
        }
    }
}
