//! Reads that go by POST, and so wait for a person at every page.
//!
//! A write that is taken for a read would run unasked, so any sign of a change rules an operation out.

use super::{CatalogPlace, Obstacle, Remedy};
use crate::Tool;
use crate::check::FindingCode;
use crate::check::advice::some_of;
use crate::check::advice::words::{is_among, is_plain_verb, is_verb, stem, words};
use crate::model::split_path_key;
use crate::prose::{self, first_sentence};

const READING: &str = "get list read fetch find search retrieve describe query lookup count paginate filter";
/// Alone at the end of a path these are as often a collection that is added to, or a state that is set.
const NOUNS_TOO: &str = "list read query count filter";
/// With the verbs that names are known to have, these show a change.
const CHANGING: &str = "make initiate issue store record place order purchase buy process perform launch deploy \
    provision allocate acquire claim consume dequeue pop receive poll increment decrement rotate renew new";
/// These say nothing either way.
const NEUTRAL: &str = "batch post check show view download compare options";
/// To get one of these is to have it made, to take it from a queue, or to be handed a secret.
/// A statement may do anything.
const DELICATE: &str = "token credential password secret otp session login signin oauth auth presigned signed \
    sas key nonce challenge captcha pin graphql sql statement mutation command async url link next";
/// To read one of these by POST is to mark it as read.
const MARKED_AS_READ: &str = "message notification thread conversation chat mail email inbox alert receipt";
/// What is got in one of these ways is taken from a queue, and nobody else will get it.
const TAKING: &str = "poll dequeue lease";
/// As in "This operation will create…".
const LEAD_IN: &str = "this the operation method endpoint api action call request will use used to";
const LONGEST: usize = 200;

pub(super) fn find<'a>(tools: &[&'a Tool], catalog: Option<&CatalogPlace>) -> Vec<Obstacle<'a>> {
    let reads: Vec<&Tool> =
        tools.iter().copied().filter(|tool| is_held_up(tool) && only_reads(tool)).collect();
    // The command that changes a binding takes one tool.
    let is_bound = catalog.is_some_and(|catalog| catalog.agent.is_some());
    reads.chunks(if is_bound { 1 } else { usize::MAX }).map(obstacle).collect()
}

fn obstacle<'a>(reads: &[&'a Tool]) -> Obstacle<'a> {
    let (message, condition) = match reads {
        [only] => (
            format!(
                "`{}` seems only to read, but as a POST it waits for approval at every call",
                only.name()
            ),
            "If it changes nothing",
        ),
        _ => (
            format!(
                "{} tools seem only to read, but as POSTs they wait for approval at every call: {}",
                reads.len(),
                some_of(reads)
            ),
            "If they change nothing",
        ),
    };
    let remedy = Remedy::Reads(reads.iter().map(|tool| tool.name().to_owned()).collect());
    Obstacle { code: FindingCode::ReadByPost, tools: reads.to_vec(), message, condition, remedy }
}

fn is_held_up(tool: &Tool) -> bool {
    let is_decided = tool.options().is_some_and(|own| own.effect.is_some() || own.require_approval.is_some());
    let caution = &tool.operation.guidance().caution;
    tool.method() == "POST" && tool.requires_approval() && !is_decided && !caution.writes && !caution.confirms
}

fn only_reads(tool: &Tool) -> bool {
    let wording = Wording::of(tool);
    // Some frameworks declare a 201 for every POST, so a path such as `/search` outweighs that.
    let makes_something = tool.api.spec.creates_or_starts(&tool.source) && !wording.has_reading_path();
    wording.says_it_reads()
        && !wording.hints_at_change()
        && !makes_something
        && !tool.route().responses.promises_nothing
}

/// What an operation is called and said to do, each part as its words.
struct Wording {
    id: Vec<String>,
    /// The last part of the path that is no placeholder.
    segment: Vec<String>,
    path: Vec<String>,
    summary: Vec<String>,
    /// The first sentence of the description.
    opening: Vec<String>,
    description: Vec<String>,
}

impl Wording {
    fn of(tool: &Tool) -> Self {
        let operation = &tool.operation;
        let (summary, description) =
            (prose::plain(&operation.summary, LONGEST), prose::plain(&operation.description, LONGEST));
        let path = split_path_key(tool.path()).0;
        let segment =
            path.rsplit(['/', ':']).find(|part| !part.is_empty() && !part.contains('{')).unwrap_or_default();
        Self {
            id: action_in_id(operation.id.as_deref().unwrap_or_default()),
            segment: words(segment.trim_end_matches(".json").rsplit('.').next().unwrap_or_default()),
            path: words(path),
            summary: words(first_sentence(&summary, LONGEST)),
            opening: words(first_sentence(&description, LONGEST)),
            description: words(&description),
        }
    }

    fn says_it_reads(&self) -> bool {
        let is_said_so =
            leads_with_reading(&self.summary) || self.opening.first().is_some_and(|first| is_reading(first));
        // A POST to a collection adds to it, and its prose is often that of the GET beside it.
        let is_collection =
            !leads_with_reading(&self.segment) && self.segment.last().is_some_and(|last| stem(last) != *last);
        leads_with_reading(&self.id) || self.has_reading_path() || (is_said_so && !is_collection)
    }

    /// `/search` and `/getUsers` read, while `/search-jobs` and `/list-items` may be collections.
    fn has_reading_path(&self) -> bool {
        let may_be_compound = matches!(&self.segment[..], [first, _, ..] if is_noun_too(first));
        leads_with_reading(&self.segment) && !may_be_compound
    }

    fn hints_at_change(&self) -> bool {
        let names = [&self.id, &self.segment, &self.summary];
        let marks_as_read = names.iter().any(|name| has_any_of(name, "read"))
            && [&self.id, &self.path, &self.summary].iter().any(|name| has_any_of(name, MARKED_AS_READ));
        names.iter().any(|name| has_any_of(name, DELICATE))
            || [&self.id, &self.summary, &self.opening].iter().any(|phrase| tells_of_change(phrase))
            || matches!(&self.segment[..], [only] if is_changing(only))
            || names_a_change(&self.id)
            || names_a_change(&self.segment)
            || joins_a_change(&self.segment)
            || joins_a_change(&self.description)
            || has_any_of(&self.description, TAKING)
            || marks_as_read
    }
}

fn leads_with_reading(phrase: &[String]) -> bool {
    match phrase {
        [] => false,
        [only] => is_among(only, READING) && !is_among(only, NOUNS_TOO),
        [first, ..] => is_reading(first),
    }
}

/// The words of an id from its verb on, as in `users.list` and `Users_Search`.
fn action_in_id(id: &str) -> Vec<String> {
    let has_camel_parts = id.contains(|c: char| c.is_ascii_uppercase());
    let action = id.rsplit(|c| matches!(c, '.' | '/') || (has_camel_parts && matches!(c, '_' | '-'))).next();
    let mut action = words(action.unwrap_or_default());
    if action.first().is_some_and(|first| is_among(first, "batch bulk")) {
        action.remove(0);
    }
    action
}

fn tells_of_change(phrase: &[String]) -> bool {
    let verb = phrase.iter().find(|word| !is_among(word, LEAD_IN));
    let leads = verb.is_some_and(|verb| is_changing(&stem(verb)));
    // As in `list_create`, where a list is what is created.
    let acts_on_noun = phrase
        .split_first()
        .is_some_and(|(first, rest)| is_noun_too(first) && rest.iter().any(|word| is_plainly_changing(word)));
    leads || acts_on_noun || joins_a_change(phrase)
}

/// As `users_create` and `lists_create` do. In `getUploadStatus`, the later verb is only what is read about.
fn names_a_change(name: &[String]) -> bool {
    let starts_with_reading_verb = name.first().is_some_and(|first| is_among(first, READING));
    !starts_with_reading_verb && name.iter().any(|word| is_plainly_changing(word))
}

/// As in "get or create", "find and replace" and "it also deletes".
fn joins_a_change(phrase: &[String]) -> bool {
    phrase.windows(2).any(|pair| is_among(&pair[0], "and or then also") && is_changing(&stem(&pair[1])))
}

fn has_any_of(phrase: &[String], list: &str) -> bool {
    phrase.iter().any(|word| is_among(&stem(word), list))
}

fn is_reading(word: &str) -> bool {
    is_among(&stem(word), READING)
}

fn is_noun_too(word: &str) -> bool {
    is_among(word, NOUNS_TOO) || is_among(word, "search lookup")
}

fn is_plainly_changing(word: &str) -> bool {
    is_plain_verb(word) && is_changing(word)
}

fn is_changing(word: &str) -> bool {
    (is_verb(word) || is_among(word, CHANGING)) && !is_among(word, READING) && !is_among(word, NEUTRAL)
}
