//! Keeps names unique when an import brings or changes some.

use crate::catalog::records::ToolRecord;
use crate::tool::{Taken, tool_name};

/// Gives another name, as if the user had, to each of `wanting` whose own is taken by one of `settled` or by an
/// earlier one: the name that it had, or else one with its provider's in front, or else one with a number.
pub(super) fn settle<'a, 'b>(
    settled: impl Iterator<Item = &'a ToolRecord>,
    wanting: impl Iterator<Item = (&'b mut ToolRecord, Option<&'b str>)>,
    provider: &str,
) {
    let (mut taken, mut by_others) = (Taken::default(), Taken::default());
    for tool in settled {
        taken.claim(&tool.shown_name().into());
        if tool.provider.as_deref() != Some(provider) {
            by_others.claim(&tool.shown_name().into());
        }
    }
    let clashing: Vec<_> = wanting.filter(|(tool, _)| !taken.claim(&tool.shown_name().into())).collect();
    for (tool, earlier) in clashing {
        let wanted = tool.shown_name().into();
        let prefixed =
            by_others.has(&wanted).then(|| tool_name(&format!("{provider}_{wanted}")).into_owned());
        let free =
            earlier.map(str::to_owned).into_iter().chain(prefixed).find(|name| taken.claim(&name.into()));
        tool.edits.name = Some(free.unwrap_or_else(|| taken.claim_numbered(&wanted).to_string()));
    }
}
