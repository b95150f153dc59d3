//! Approval and paging: options that a tool seems to call for, and does not have.

use super::words::{is_among, stem, words};
use super::{option, some_of};
use crate::Tool;
use crate::call::page_argument;
use crate::check::{FindingCode as Code, Report};

const CHANGING: &str =
    "create add insert update edit modify set send submit transfer pay assign approve publish";

pub(super) fn advise_on_approval(tools: &[&Tool], report: &mut Report) {
    let unapproved = tools.iter().copied().filter(|tool| !tool.requires_approval());
    let (writes, reads): (Vec<&Tool>, Vec<&Tool>) = unapproved.partition(|tool| tool.effect().writes);
    let fix = |tool: &Tool| {
        format!("Set {} to `writes`, or leave out what may not run unasked", option(tool, "require_approval"))
    };
    report.advise_together(
        Code::UnapprovedWrite,
        &writes,
        &|tool| {
            (
                format!("`{}` ({}) may change data, and runs without approval", tool.name(), tool.operation),
                fix(tool),
            )
        },
        &|| {
            (
                format!(
                    "{} tools may change data, and run without approval: {}",
                    writes.len(),
                    some_of(&writes)
                ),
                fix(writes[0]),
            )
        },
    );

    let disguised: Vec<&Tool> = reads.into_iter().filter(|tool| sounds_like_a_write(tool)).collect();
    let fix = |tool: &Tool| {
        let field = tool.api.options.language.spell("require_approval");
        format!("If so, set `{field}` to true for each such tool in {}", option(tool, "tools"))
    };
    report.advise_together(
        Code::UnapprovedWrite,
        &disguised,
        &|tool| {
            (
                format!("`{}` seems to change data, but as a GET it runs without approval", tool.name()),
                fix(tool),
            )
        },
        &|| {
            let (count, some) = (disguised.len(), some_of(&disguised));
            (
                format!("{count} tools seem to change data, but as GETs they run without approval: {some}"),
                fix(disguised[0]),
            )
        },
    );
}

/// "Transfer" and "set" are nouns too, so the name and the description must agree.
fn sounds_like_a_write(tool: &Tool) -> bool {
    let is_decided = tool.options().is_some_and(|own| own.require_approval.is_some());
    let first_word =
        |text: &str| words(&text[..text.floor_char_boundary(24)]).into_iter().next().unwrap_or_default();
    let id = tool.id().strip_prefix("get_").filter(|_| tool.operation.id.is_none()).unwrap_or(tool.id());
    let is_silent = super::descriptions::is_missing(tool);
    tool.method() == "GET"
        && !is_decided
        && is_among(&first_word(id), CHANGING)
        && (is_silent || is_among(&stem(&first_word(tool.description())), CHANGING))
}

pub(super) fn advise_on_pages(tools: &[&Tool], report: &mut Report) {
    // To say false is a decision too.
    let is_undecided = |tool: &Tool| {
        tool.api.options.loop_responses.is_none()
            && tool.options().is_none_or(|own| own.loop_responses.is_none())
    };
    let is_paged =
        |tool: &&Tool| is_undecided(tool) && page_argument(tool).is_some() && !tool.effect().writes;
    let paged: Vec<&Tool> = tools.iter().copied().filter(is_paged).collect();
    let fix = |tool: &Tool| {
        let option = option(tool, "loop_responses");
        if tool.api.options.language.has_flags() {
            format!("Pass {option} to follow the pages")
        } else {
            format!("Set {option} to true to follow the pages, or to false to leave that to the model")
        }
    };
    report.advise_together(
        Code::UnfollowedPages,
        &paged,
        &|tool| {
            let (name, argument) = (tool.name(), page_argument(tool).unwrap_or_default());
            (
                format!("`{name}` is paginated by `{argument}`, and a model may take its first page for all"),
                fix(tool),
            )
        },
        &|| {
            let (count, some) = (paged.len(), some_of(&paged));
            (
                format!("{count} tools are paginated, and a model may take a first page for all: {some}"),
                fix(paged[0]),
            )
        },
    );
}
