//! A request in everyday words, as an action and the things that it is about.

use super::action::Action;
use super::index::{Index, TermId};
use super::lexicon::{LEXICON, LONGEST_PHRASE, OBJECT_STARTS, PRONOUNS, QUESTIONS, Verb};
use super::words;

/// The rest of a longer text is not read.
const MOST_WORDS: usize = 64;
/// A synonym stands in for a word that the API does not use.
const SYNONYM: f32 = 0.85;
/// Where the API does use the word, it most likely means something else by the synonym.
const RIVAL_SYNONYM: f32 = 0.55;
const PRONOUN: f32 = 0.6;
/// "Get" and "create" count through the action, and only a little as words.
const PLAIN_VERB: f32 = 0.15;
/// What is quoted is most likely an argument's value.
const QUOTED: f32 = 0.25;
/// A thing that is given by its name has to be looked up before it can be used.
const LOOKUP: f32 = 0.8;
/// Several values at once may have an operation of their own.
const SEVERAL: f32 = 0.8;
/// A request says what it wants first, and goes on to the particulars.
const DECAY: f32 = 0.95;

pub(super) struct Query {
    pub action: Option<Action>,
    pub has_plural: bool,
    pub concepts: Vec<Concept>,
}

/// One word or phrase of the query, with each way that a tool may say it.
pub(super) struct Concept {
    pub weight: f32,
    pub readings: Vec<Reading>,
}

pub(super) struct Reading {
    /// A tool must have them all.
    pub terms: Vec<TermId>,
    pub likeness: f32,
}

struct Word {
    text: String,
    stem: String,
    is_quoted: bool,
    /// It has a capital in the middle of a sentence.
    is_name: bool,
}

impl Query {
    pub fn read(text: &str, index: &Index) -> Self {
        let words = words_of(text);
        let verb = leading_verb(&words);
        let mut concepts = Vec::new();
        let mut weight = 1.0;
        for (at, word) in words.iter().enumerate() {
            let is_plain_verb = verb.as_ref().is_some_and(|(span, verb)| verb.is_plain && span.contains(&at));
            let readings = readings(&words[at..], index);
            let is_repeat = words[..at].iter().any(|earlier| earlier.stem == word.stem && !earlier.is_quoted);
            if readings.is_empty() || is_repeat {
                continue;
            }
            let kind = match () {
                () if is_plain_verb => PLAIN_VERB,
                () if word.is_quoted => QUOTED,
                () if PRONOUNS.contains(&word.text.as_str()) => PRONOUN,
                () => 1.0,
            };
            concepts.push(Concept { weight: weight * kind, readings });
            weight *= DECAY;
        }
        let action = action(&words, verb);
        let has_name = words.iter().any(|word| word.is_name && index.find(&word.stem).is_none());
        if action == Some(Action::Search) || (has_name && !words.iter().any(|word| word.stem == "id")) {
            let readings = reading("search", 1.0, index).into_iter().collect();
            concepts.push(Concept { weight: LOOKUP, readings });
        }
        if lists_values(&words) {
            let readings = ["batch", "bulk"].iter().filter_map(|word| reading(word, 1.0, index)).collect();
            concepts.push(Concept { weight: SEVERAL, readings });
        }
        Self { action, has_plural: words.iter().any(|word| words::is_plural(&word.text)), concepts }
    }
}

fn words_of(text: &str) -> Vec<Word> {
    let mut all = Vec::new();
    let (mut in_quotes, mut starts_sentence) = (false, true);
    for piece in text.split_whitespace().take(MOST_WORDS) {
        const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];
        in_quotes |= piece.starts_with(QUOTES);
        for (at, word) in words::split(piece).take(MOST_WORDS - all.len()).enumerate() {
            let is_capitalised = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
            let text = word.to_lowercase();
            let is_name = is_capitalised && at == 0 && !starts_sentence && !LEXICON.is_filler(&text);
            all.push(Word { stem: words::stem(&text), text, is_quoted: in_quotes, is_name });
        }
        in_quotes &= !piece.trim_end_matches(['.', ',', '?', '!', ';', ')']).ends_with(QUOTES);
        starts_sentence = piece.ends_with(['.', '?', '!']);
    }
    all
}

/// Whether it gives several values for one thing, as in "orders 17 and 18".
fn lists_values(words: &[Word]) -> bool {
    let is_value = |word: &Word| word.is_quoted || word.text.contains(|letter: char| letter.is_ascii_digit());
    words.iter().enumerate().any(|(at, word)| {
        let values = words[at + 1..].iter().take_while(|word| is_value(word)).count();
        let goes_on =
            matches!(&words[at + 1 + values..], [and, next, ..] if and.text == "and" && is_value(next));
        words::is_plural(&word.text) && values > 0 && goes_on
    })
}

/// The phrases that `words` start with, the longest first, each with its length.
fn phrases(words: &[Word]) -> impl Iterator<Item = (usize, String)> {
    (1..=words.len().min(LONGEST_PHRASE)).rev().map(|length| {
        (length, words[..length].iter().map(|word| word.stem.as_str()).collect::<Vec<_>>().join(" "))
    })
}

/// The verb that a request starts with, after any "please" or "how do I", and which words it spans.
fn leading_verb(words: &[Word]) -> Option<(std::ops::Range<usize>, Verb)> {
    let is_adverb = |word: &Word| word.text.ends_with("ly") && !word.text.ends_with("ply");
    let at = words.iter().position(|word| !LEXICON.is_filler(&word.text) && !is_adverb(word))?;
    let listed = phrases(&words[at..]).find_map(|(length, phrase)| Some((length, LEXICON.verb(&phrase)?)));
    let (length, verb) = listed.or_else(|| {
        let has_object = OBJECT_STARTS.contains(&words.get(at + 1)?.text.as_str());
        let is_new = words.get(at + 2).is_some_and(|word| word.text == "new");
        let action = if is_new { Action::Create } else { Action::Perform };
        has_object.then_some((1, Verb { action, is_plain: false }))
    })?;
    // "Uploads" and "runs" are things, though "upload" and "run" are verbs.
    let is_thing = !verb.is_plain && (words::is_plural(&words[at].text) || is_question(words));
    (!is_thing).then_some((at..at + length, verb))
}

/// "How do I" and "how to" ask for a way to do something, and not for a fact.
fn is_question(words: &[Word]) -> bool {
    match words {
        [how, next, ..] if how.text == "how" => !["do", "can", "to"].contains(&next.text.as_str()),
        [first, ..] => QUESTIONS.contains(&first.text.as_str()),
        [] => false,
    }
}

fn action(words: &[Word], verb: Option<(std::ops::Range<usize>, Verb)>) -> Option<Action> {
    let (action, rest) = match verb {
        _ if is_question(words) => (Action::Get, &words[1..]),
        Some((span, verb)) => (verb.action, &words[span.end..]),
        None if words.first()?.text == "new" => return Some(Action::Create),
        None => return None,
    };
    let ends_object =
        |word: &&Word| ["of", "for", "in", "on", "with", "by", "from"].contains(&word.text.as_str());
    let is_many = |word: &Word| {
        ["all", "every", "many", "list"].contains(&word.text.as_str())
            || (words::is_plural(&word.text) && !LEXICON.is_filler(&word.text) && word.stem != "detail")
    };
    let wants_many = words[0].text == "who" || rest.iter().take_while(|word| !ends_object(word)).any(is_many);
    Some(if action == Action::Get && wants_many { Action::List } else { action })
}

/// The ways that a tool may say the word, or a phrase, that `words` start with.
fn readings(words: &[Word], index: &Index) -> Vec<Reading> {
    let mut all = Vec::new();
    let word = &words[0];
    if !LEXICON.is_filler(&word.text) {
        all.extend(reading(&word.stem, 1.0, index));
        // "Web hook" for "webhook"; `halves` does the reverse.
        let joined = words.get(1).map(|next| words::stem(&format!("{}{}", word.text, next.text)));
        all.extend(joined.and_then(|joined| reading(&joined, 1.0, index)));
    }
    let is_used = !all.is_empty();
    // The longest phrase has the say: "money back" is not about money.
    if let Some((length, phrase)) = phrases(words).find(|(_, phrase)| !LEXICON.synonyms(phrase).is_empty()) {
        let likeness = if is_used && length == 1 { RIVAL_SYNONYM } else { SYNONYM };
        all.extend(LEXICON.synonyms(&phrase).iter().filter_map(|synonym| reading(synonym, likeness, index)));
    }
    if all.is_empty() && !word.is_name && !word.is_quoted && !LEXICON.is_filler(&word.text) {
        all.extend(halves(&word.text).find_map(|halves| reading(&halves, SYNONYM, index)));
    }
    all
}

/// Each way to cut a compound into two words of three letters or more.
fn halves(word: &str) -> impl Iterator<Item = String> {
    const LONGEST_COMPOUND: usize = 24;
    let end = if word.len() <= LONGEST_COMPOUND { word.len().saturating_sub(2) } else { 0 };
    (3..end)
        .filter_map(|at| word.split_at_checked(at))
        .map(|(a, b)| [words::stem(a), words::stem(b)].join(" "))
}

fn reading(phrase: &str, likeness: f32, index: &Index) -> Option<Reading> {
    let terms = phrase.split(' ').map(|stem| index.find(stem)).collect::<Option<_>>()?;
    Some(Reading { terms, likeness })
}
