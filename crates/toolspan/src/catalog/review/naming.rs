//! Keeps names unique when an import brings or changes some, and keeps each name with the endpoint that has it.

use foldhash::HashMap;

use crate::catalog::records::{Contents, ToolRecord};
use crate::tool::{TakenNames, tool_name};

/// Long names are cut to make room for their number, so they agree only this far.
const UNCUT_CHARS: usize = 58;

/// Loading numbers the repeats of an id in the order of the spec, so one more repeat can shift all the numbers. This gives
/// each of `offered` that the catalog has the number that it had, and each new one a number that is free.
pub(super) fn keep_numbers(before: &Contents, offered: &mut [ToolRecord]) {
    let known = before.by_id();
    let mut kept = TakenNames::default();
    for tool in offered.iter_mut() {
        let Some(old) = known.get(tool.id.as_str()) else { continue };
        let has_same_id = old.spec.0.get("operationId") == tool.spec.0.get("operationId");
        if has_same_id && differ_only_in_number(&old.name, &tool.name) {
            tool.name.clone_from(&old.name);
            kept.claim(&tool.name.as_str().into());
        }
    }
    let mut taken = TakenNames::default();
    for tool in offered.iter() {
        taken.claim(&tool.name.as_str().into());
    }
    for tool in offered.iter_mut().filter(|tool| !known.contains_key(tool.id.as_str())) {
        if kept.has(&tool.name.as_str().into()) {
            let unnumbered = without_number(&tool.name);
            let stem = if taken.has(&unnumbered.into()) { unnumbered } else { &tool.name };
            tool.name = taken.claim_numbered(&stem.into()).to_string();
        }
    }
}

fn differ_only_in_number(old: &str, new: &str) -> bool {
    let (old_stem, new_stem) = (without_number(old), without_number(new));
    let is_cut = (old_stem != old || new_stem != new)
        && old.get(..UNCUT_CHARS).is_some_and(|start| new.starts_with(start));
    old_stem == new_stem || old_stem == new || old == new_stem || is_cut
}

fn without_number(name: &str) -> &str {
    match name.rsplit_once('_') {
        Some((stem, number)) if number.parse::<u32>().is_ok() => stem,
        _ => name,
    }
}

/// Gives another name, as if the user had, to each of `wanting` whose own is taken: the name that it had, or else one
/// with its provider's in front, or else one with a number.
///
/// A name that a tool had `before` counts as taken even if that tool gives it up. A program or a conversation that still
/// uses the name would otherwise reach another endpoint.
pub(super) fn settle<'a, 'b>(
    before: &'a Contents,
    settled: impl Iterator<Item = &'a ToolRecord>,
    wanting: impl Iterator<Item = &'b mut ToolRecord>,
    provider: &str,
) {
    let (mut taken, mut by_others) = (TakenNames::default(), TakenNames::default());
    let mut in_use = TakenNames::default();
    for tool in settled {
        in_use.claim(&tool.shown_name().into());
        taken.claim(&tool.shown_name().into());
    }
    for tool in &before.tools {
        taken.claim(&tool.shown_name().into());
        if tool.provider.as_deref() != Some(provider) {
            by_others.claim(&tool.shown_name().into());
        }
    }
    let mut clashing = Vec::new();
    for tool in wanting {
        if !taken.claim(&tool.shown_name().into()) {
            clashing.push(tool);
        }
    }

    let earlier_names: HashMap<&str, &str> =
        before.tools.iter().map(|tool| (tool.id.as_str(), tool.shown_name())).collect();
    for tool in clashing {
        let wanted = tool.shown_name().into();
        let prefixed = tool_name(&format!("{provider}_{wanted}")).into_owned();
        tool.edits.name = Some(match earlier_names.get(tool.id.as_str()) {
            Some(earlier) if !in_use.has(&(*earlier).into()) => (*earlier).to_owned(),
            _ if by_others.has(&wanted) && taken.claim(&prefixed.as_str().into()) => prefixed,
            _ => taken.claim_numbered(&wanted).to_string(),
        });
    }
}
