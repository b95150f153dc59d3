//! Descriptions that are missing, or that say nothing.

use super::words::{is_among, is_filler, stems};
use crate::Tool;
use crate::check::{FindingCode as Code, Report};

/// Words that would fit any operation.
const EMPTY_WORDS: &str = "get put patch delete create update return retrieve fetch do doe handle perform execute \
    make manage data info information thing stuff something some misc miscellaneous various helper default \
    description string none null na n no here goe provided ok success successful";
/// The same, except in an API whose paths show that it is about these.
const MOSTLY_EMPTY: &str = "post list process run call detail item object resource result value entity record \
    endpoint api operation method function request response action summary test";
const UNFINISHED: &str = "todo tbd fixme xxx lorem placeholder";
/// No longer description is made of empty words alone.
const LONGEST_VAGUE: usize = 80;

pub(super) fn advise(tools: &[&Tool], report: &mut Report) {
    let fix = "Say in `summary` or `description` what it does, what it gives back and when to choose it";
    for tool in tools {
        let name = tool.name();
        if is_missing(tool) {
            let message = || format!("`{name}` has no description, so a model sees only its method and path");
            report.advise(Code::MissingDescription, tool, &|| (message(), fix.to_owned()));
        } else if is_vague(tool) {
            let message =
                || format!("The description of `{name}` says next to nothing: \"{}\"", own_words(tool));
            report.advise(Code::VagueDescription, tool, &|| (message(), fix.to_owned()));
        }
    }
}

/// The description without what was added to it.
fn own_words(tool: &Tool) -> &str {
    tool.description().trim_start_matches("Deprecated. ")
}

pub(super) fn is_missing(tool: &Tool) -> bool {
    own_words(tool) == tool.operation.to_string()
}

pub(super) fn is_vague(tool: &Tool) -> bool {
    let text = own_words(tool);
    if text.len() > LONGEST_VAGUE || !text.is_ascii() {
        return false;
    }
    let words = stems(text);
    // "Todo" is also what some APIs are about.
    let is_unfinished =
        words.first().is_some_and(|first| is_among(first, UNFINISHED) && !tool.path().contains(first));
    let is_subject = |word: &String| stems(tool.path()).contains(word);
    let is_empty =
        |word: &String| is_among(word, EMPTY_WORDS) || (is_among(word, MOSTLY_EMPTY) && !is_subject(word));
    let says_nothing = words.iter().all(|word| is_filler(word) || is_empty(word));
    is_unfinished || says_nothing || !text.contains(' ')
}
