//! How many tools there are, and what they cost.

use super::{all_operations, option};
use crate::check::{FindingCode as Code, Report};
use crate::{Detail, Tool};

/// Models choose less well among more tools than about this.
const COMFORTABLE_TOOLS: usize = 40;
/// Chat Completions refuses a request with more.
const MOST_TOOLS: usize = 128;
/// Below this, there is little to save.
const MODEST_TOKENS: usize = 10_000;

pub(super) fn advise(tools: &[&Tool], report: &mut Report) {
    let Some(dearest) = tools.iter().max_by_key(|tool| tool.estimated_tokens()) else { return };
    let (api, count) = (&tools[0].api, tools.len());
    let [tags, operations, detail] = ["tags", "operations", "detail"].map(|name| option(dearest, name));
    let or_else = if api.options.language.has_flags() {
        "serve them with `--on-demand`"
    } else {
        "narrow each turn with `select`"
    };
    let narrow = format!("Keep what the agent needs with {tags} or {operations}, or {or_else}");
    if count > COMFORTABLE_TOOLS {
        let effect = if count > MOST_TOOLS {
            format!("more than the {MOST_TOOLS} that OpenAI's Chat Completions takes in one request")
        } else {
            format!("and models choose less well among more than about {COMFORTABLE_TOOLS}")
        };
        report.add(Code::TooManyTools, || {
            (all_operations(api), (format!("There are {count} tools, {effect}"), narrow.clone()))
        });
    }

    let total: usize = tools.iter().map(|tool| tool.estimated_tokens()).sum();
    if total < MODEST_TOKENS {
        return;
    }
    let message = format!(
        "The definitions cost about {} tokens in every request; the largest is `{}`, with about {}",
        rounded(total),
        dearest.name(),
        rounded(dearest.estimated_tokens())
    );
    let fix = match api.options.detail.unwrap_or_default() {
        Detail::Full => format!("{narrow}; setting {detail} to `compact` also helps"),
        Detail::Compact => narrow,
    };
    report.add(Code::TokenCost, || (all_operations(api), (message, fix)));
}

/// Two significant digits, which is all that an estimate has, with commas between the thousands.
fn rounded(number: usize) -> String {
    let unit = 10_usize.pow(number.max(10).ilog10() - 1);
    let mut digits = ((number + unit / 2) / unit * unit).to_string();
    for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}
