//! Tools as the author of their spec wants them: under other names, or not at all.

use super::names::{self, TakenNames};
use super::{Api, Tool, filter};
use crate::json::Text;
use crate::{Diagnostic, DiagnosticCode};

/// A name from the spec never takes over the calls that were meant for another operation.
pub(super) fn rename(api: &Api, tools: &mut [Tool]) {
    let options = &api.options;
    // A rename rule is the program's way to name every tool.
    if options.names.is_some() || tools.iter().all(|tool| tool.operation.guidance().name.is_none()) {
        return;
    }
    let mut taken = TakenNames::default();
    for tool in tools.iter() {
        taken.claim(&tool.name);
    }
    for tool in tools {
        let Some(stated) = &tool.operation.guidance().name else { continue };
        let name = Text::from(names::prefixed(stated, options.prefix.as_deref()));
        if name == tool.name || options.tools.values().any(|own| own.name.as_deref() == Some(&name)) {
            continue;
        }
        let flaw = if !names::is_readable(stated) {
            "it has no ASCII letter or digit"
        } else if taken.claim(&name) {
            tool.plain_name = Some(std::mem::replace(&mut tool.name, name));
            continue;
        } else {
            "another tool has it"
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
