//! Tools as the author of their spec wants them: under other names, or not at all.

use foldhash::HashMap;

use super::filter::{self, OperationIndex};
use super::{Api, Tool, names};
use crate::json::Text;
use crate::{Diagnostic, DiagnosticCode};

/// A name from the spec never takes over the calls, filters or settings that were meant for another operation.
pub(super) fn rename(api: &Api, tools: &mut [Tool]) {
    let options = &api.options;
    // A rename rule is the program's way to name every tool.
    if options.names.is_some() || tools.iter().all(|tool| tool.operation.guidance().name.is_none()) {
        return;
    }
    let prefixed = |stated: &str| Text::from(names::prefixed(stated, options.prefix.as_deref()));
    let known = OperationIndex::new(tools.iter());
    // Were it to go to the first, a name would move with the order of the spec.
    let mut claimants: HashMap<Text, usize> = HashMap::default();
    for stated in tools.iter().filter_map(|tool| tool.operation.guidance().name.as_ref()) {
        *claimants.entry(prefixed(stated)).or_default() += 1;
    }
    for (at, tool) in tools.iter_mut().enumerate() {
        let Some(stated) = &tool.operation.guidance().name else { continue };
        let name = prefixed(stated);
        let is_given_by_program =
            options.tools.iter().any(|(key, own)| own.name.as_deref() == Some(&name) && name != *key);
        if name == tool.name || is_given_by_program {
            continue;
        }
        let flaw = if !names::is_readable(stated) {
            "it has no ASCII letter or digit"
        } else if known.find(&name).iter().any(|other| *other != at) {
            "another tool has it"
        } else if claimants[&name] > 1 {
            "the spec gives it to several tools"
        } else {
            tool.plain_name = Some(std::mem::replace(&mut tool.name, name));
            continue;
        };
        let stated = crate::prose::shorten(stated, 100);
        let message = format!("{} does not get the name `{stated}`, because {flaw}", tool.operation);
        api.spec.documents().note(tool.operation.place, DiagnosticCode::IgnoredExtension, message);
    }
}

impl Tool {
    /// Its operation, which is not hidden if a provider's filter `operations` names it.
    #[cfg(feature = "catalog")]
    pub(crate) fn operation_under(&self, operations: Option<&Vec<String>>) -> crate::model::Operation {
        let mut operation = self.operation.clone();
        if let Some(guidance) = &mut operation.guidance {
            guidance.hidden_by =
                guidance.hidden_by.filter(|_| !operations.is_some_and(|values| filter::names(values, self)));
        }
        operation
    }
}

/// Why the tool is left out, if the spec hides it and the program has not named it.
pub(super) fn absence(tool: &Tool, operations: Option<&Vec<String>>) -> Option<Diagnostic> {
    let (extension, options) = (tool.operation.guidance().hidden_by?, &tool.api.options);
    let mut named = operations.into_iter().chain(&options.operations);
    let is_chosen = tool.own.as_ref().is_some_and(|own| own.is_chosen);
    if is_chosen || named.any(|values| filter::names(values, tool)) {
        return None;
    }
    let remedy = if tool.api.credentials.is_from_catalog() {
        "give it to an agent".to_owned()
    } else {
        format!("give it an entry in `{}`", options.language.option("tools"))
    };
    let message = format!(
        "`{}` ({}) is left out, because the spec's `{extension}` hides it. To have it, name it in `{}` or {remedy}",
        tool.name,
        tool.operation,
        options.language.option("operations")
    );
    Some(Diagnostic { code: DiagnosticCode::HiddenTool, message, location: None })
}
