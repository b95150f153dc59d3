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
/// To get one of these is to have it made, or to be handed a secret. A statement may do anything.
const DELICATE: &str = "token credential password secret otp session login signin oauth auth presigned signed \
    sas key nonce challenge captcha pin graphql sql statement mutation command async";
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
    let operation = &tool.operation;
    let opening = |text: &str| words(first_sentence(&prose::plain(text, LONGEST), LONGEST));
    let (summary, description) = (opening(&operation.summary), opening(&operation.description));
    let path = split_path_key(tool.path()).0;
    let segment =
        path.rsplit(['/', ':']).find(|part| !part.is_empty() && !part.contains('{')).unwrap_or_default();
    let in_path = words(segment.trim_end_matches(".json").rsplit('.').next().unwrap_or_default());
    let in_id = action_in_id(operation.id.as_deref().unwrap_or_default());

    let names = [&in_id, &in_path, &summary];
    let is_delicate = |phrase: &&Vec<String>| phrase.iter().any(|word| is_among(&stem(word), DELICATE));
    if names.iter().any(is_delicate)
        || [&in_id, &summary, &description].iter().any(|phrase| tells_of_change(phrase))
    {
        return false;
    }
    if in_path.len() == 1 && is_changing(&in_path[0]) || tool.route().responses.promises_nothing {
        return false;
    }
    let leads_with_reading = |phrase: &[String]| match phrase {
        [] => false,
        [only] => is_among(only, READING) && !is_among(only, NOUNS_TOO),
        [first, ..] => is_among(&stem(first), READING),
    };
    let is_named_so = names.iter().any(|phrase| leads_with_reading(phrase));
    let is_said_so = description.first().is_some_and(|first| is_among(&stem(first), READING));
    is_named_so || is_said_so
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

/// At its start, or further on as in "get or create" and "find and replace".
fn tells_of_change(phrase: &[String]) -> bool {
    let is_joined = |pair: &[String]| is_among(&pair[0], "and or then") && is_changing(&stem(&pair[1]));
    let verb = phrase.iter().find(|word| !is_among(word, LEAD_IN));
    let leads = verb.is_some_and(|verb| is_changing(&stem(verb)));
    // As in `list_create`, where a list is what is created.
    let is_noun_first = phrase.first().is_some_and(|first| is_among(first, NOUNS_TOO) || first == "search");
    let acts_on_noun =
        is_noun_first && phrase[1..].iter().any(|word| is_plain_verb(word) && is_changing(word));
    leads || acts_on_noun || phrase.windows(2).any(is_joined)
}

fn is_changing(word: &str) -> bool {
    (is_verb(word) || is_among(word, CHANGING)) && !is_among(word, READING) && !is_among(word, NEUTRAL)
}
