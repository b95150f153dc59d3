//! What a tool says about itself.

use super::names;
use crate::model::Operation;
use crate::options::Detail;
use crate::prose::{self, LONGEST};

const LONGEST_COMPACT: usize = 160;
const DEPRECATED: &str = "Deprecated.";

pub(crate) fn describe(operation: &Operation, detail: Detail) -> String {
    // An id that was written for people says more than the name that is left of it.
    let label =
        operation.id.as_deref().filter(|id| id.contains(' ') || names::loses_letters(id)).unwrap_or_default();
    let guidance = operation.guidance();
    let (label, summary, description) = match &guidance.description {
        Some(for_agents) => ("", "", for_agents),
        None => {
            (label, guidance.summary.as_ref().unwrap_or(&operation.summary).as_str(), &operation.description)
        }
    };
    let mut text = String::new();
    for (part, is_essential) in [(label, true), (summary, true), (description, false)] {
        if part.is_empty() {
            continue;
        }
        let part = prose::plain(part, LONGEST);
        match detail {
            Detail::Full => append(&mut text, part),
            Detail::Compact if is_essential || text.is_empty() => {
                append(&mut text, prose::first_sentence(&part, LONGEST_COMPACT).to_owned());
            }
            Detail::Compact => {}
        }
    }
    if text.is_empty() {
        text = operation.to_string();
    }
    if operation.deprecated && !starts_with(&text, "deprecated") {
        text = format!("{DEPRECATED} {text}");
    }
    text.truncate(prose::shorten(&text, LONGEST).len());
    text
}

/// `own` after what its API is for, which may take half of the room, or all that `own` leaves.
pub(super) fn preceded_by(purpose: &str, own: String) -> String {
    if purpose.is_empty() {
        return own;
    }
    let room = LONGEST.saturating_sub(own.len() + 2).max(LONGEST / 2);
    let mut text = prose::shorten(&prose::plain(purpose, LONGEST), room).to_owned();
    append(&mut text, own);
    text.truncate(prose::shorten(&text, LONGEST).len());
    text
}

/// `own` and then `advice`, for which it makes room. A description that was edited may have it already.
pub(super) fn followed_by(mut own: String, advice: &str) -> String {
    if !own.contains(advice) {
        own.truncate(prose::shorten(&own, LONGEST - advice.len() - 2).len());
        append(&mut own, advice.to_owned());
    }
    own
}

/// Adds `more` as further sentences, unless one of the two already says the other.
fn append(text: &mut String, more: String) {
    if starts_with(&more, text.trim_end_matches('.')) {
        *text = more;
    } else if !starts_with(text, more.trim_end_matches('.')) {
        text.push_str(if text.ends_with(['.', '!', '?', ':', '。']) { " " } else { ". " });
        text.push_str(&more);
    }
}

fn starts_with(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
}
