//! The description of an argument or member, less the words that tell a model nothing.

use std::borrow::Cow;

use crate::json::Node;
use crate::prose;
use crate::schema::{Fact, Schema};
use crate::spelling::{is_among, words};
use crate::tool::page_arguments::{
    BEFORE_ID_ARGUMENTS, CURSOR_ARGUMENTS, OFFSET_ARGUMENTS, SIZE_ARGUMENTS, TOKEN_ARGUMENTS,
};

/// What stands before an address that is only for further reading.
const POINTERS: [&str; 6] = ["More info: ", "See ", "See: ", "See also ", "Learn more at ", "Learn more: "];
const AFTER_POINTERS: [&str; 4] =
    [" for details.", " for more details.", " for more information.", " for more info."];
const RESTATED: [(&str, Fact); 3] =
    [("Default: ", Fact::Default), ("Minimum: ", Fact::Minimum), ("Maximum: ", Fact::Maximum)];
/// The name of an argument does not prove that it pages. One of these in its first sentence does.
const ABOUT_CURSORS: [&str; 4] = ["pagination", "next page", "more results", "next set"];
const ABOUT_COUNTING: [&str; 7] = [
    "items to return",
    "item to return",
    "results to return",
    "responses to return",
    "objects to be returned",
    "results per page",
    "items per page",
];
/// Bytes past which the description of a page's size has become a lesson.
const LONGEST_COUNTING: usize = 400;
const FILLERS: [&str; 6] = ["the", "a", "an", "of", "for", "s"];
/// Bytes that such words can add to the names in a description.
const FILLER_BYTES: usize = 20;

/// `text` without what only repeats `name` or a keyword of `schema`, and without links that a model cannot follow.
pub(super) fn terse<'a>(text: &'a str, name: &str, schema: &Schema) -> Cow<'a, str> {
    if text.is_empty() || only_names(text, &[name]) {
        return "".into();
    }
    let text = past_own_name(text, name);
    // Nearly every description is done with here.
    if !text.contains(':') {
        return text.into();
    }
    let mut text = without_pointers(text);
    for (label, fact) in RESTATED {
        if let Some(value) = schema.fact(fact).and_then(Node::spelling) {
            text = without_sentence(text, &format!(" {label}{value}."));
        }
    }
    text.into()
}

/// Whether the tool's name says as much, as `getFilter` says that its `id` is "The ID of the filter". That holds only
/// for the thing that it ends in: the `name` of `listUserGroups` could be a user's or a group's.
pub(super) fn is_told_by_tool(text: &str, name: &str, tool: &str) -> bool {
    let is_in_text = |thing: &String| words(text).iter().any(|word| word.eq_ignore_ascii_case(thing));
    only_names(text, &[name, tool]) && words(tool).last().is_some_and(is_in_text)
}

/// Whether it has only the words of `names`, as "The ID of the issue." has for `issueId`.
fn only_names(text: &str, names: &[&str]) -> bool {
    if text.len() > names.iter().map(|name| name.len()).sum::<usize>() + FILLER_BYTES || !text.is_ascii() {
        return false;
    }
    let is_filler = |word: &str| FILLERS.iter().any(|filler| filler.eq_ignore_ascii_case(word));
    let mut said = text.split([' ', '.', '\'']).filter(|word| !word.is_empty() && !is_filler(word));
    // Searching a name is much quicker than splitting it, and nearly always finds a word that it lacks.
    let is_inside = |word: &str, name: &str| {
        name.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    };
    if !said.clone().all(|word| names.iter().any(|name| is_inside(word, name))) {
        return false;
    }
    let known: Vec<String> = names.iter().flat_map(|name| words(name)).collect();
    said.all(|word| known.iter().any(|own| own.eq_ignore_ascii_case(word)))
}

/// The description of a query parameter, less any lesson on how to page. A result says how to get its next page.
/// In brief, a page's size or offset needs no words but its bounds.
pub(super) fn without_paging_lesson<'a>(text: &'a str, name: &str, is_brief: bool) -> &'a str {
    let is_cursor =
        [TOKEN_ARGUMENTS, CURSOR_ARGUMENTS, BEFORE_ID_ARGUMENTS].iter().any(|own| is_among(name, own));
    if !is_cursor && !is_among(name, SIZE_ARGUMENTS) && !is_among(name, OFFSET_ARGUMENTS) {
        return text;
    }
    let first = prose::first_sentence(text, prose::LONGEST);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| first.contains(phrase));
    if is_cursor {
        return if says(&ABOUT_CURSORS) { first } else { text };
    }
    match says(&ABOUT_COUNTING) && !text.contains(|c: char| c.is_ascii_digit()) {
        true if is_brief => "",
        true if text.len() > LONGEST_COUNTING => first,
        _ => text,
    }
}

/// Specs that are made from Go start each description with the name, as in "fieldManager is a name…".
fn past_own_name<'a>(text: &'a str, name: &str) -> &'a str {
    let rest = text.split_at_checked(name.len()).filter(|(start, _)| start.eq_ignore_ascii_case(name));
    let Some(rest) = rest.and_then(|(_, rest)| rest.strip_prefix(' ')) else { return text };
    let says_what_it_is = ["is a ", "is an ", "is the "].iter().any(|start| rest.starts_with(start));
    // A name of one word may be a plain word of the sentence, as in "Name of the pod".
    let is_subject = words(name).len() > 1 && rest.split(' ').next().is_some_and(|verb| verb.ends_with('s'));
    match rest.strip_prefix("is ") {
        Some(what) if says_what_it_is => what,
        None if is_subject => rest,
        _ => text,
    }
}

/// One at the very start stays, since it may be all that is said.
fn without_pointers(mut text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    while let Some(start) = text.find(" http") {
        let end = text[start + 1..].find(' ').map_or(text.len(), |length| start + 1 + length);
        let lead =
            POINTERS.iter().find_map(|pointer| text[..=start].strip_suffix(pointer)?.strip_suffix(' '));
        let rest =
            AFTER_POINTERS.iter().find_map(|ending| text[end..].strip_prefix(ending)).unwrap_or(&text[end..]);
        match lead.filter(|_| text[start..end].contains("://") && starts_anew(rest)) {
            Some(lead) => {
                kept.push_str(lead);
                text = rest;
            }
            None => {
                kept.push_str(&text[..end]);
                text = &text[end..];
            }
        }
    }
    kept + text
}

fn without_sentence(mut text: String, sentence: &str) -> String {
    let is_whole = |at: &usize| text[..*at].ends_with('.') && starts_anew(&text[at + sentence.len()..]);
    if let Some(at) = text.find(sentence).filter(is_whole) {
        text.replace_range(at..at + sentence.len(), "");
    }
    text
}

/// Whether nothing follows, or a new sentence does.
fn starts_anew(rest: &str) -> bool {
    rest.is_empty() || rest.strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_uppercase))
}
