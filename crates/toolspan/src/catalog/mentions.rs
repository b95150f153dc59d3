//! `@name` in an agent's instructions.

use std::ops::Range;

use heck::ToKebabCase;

use super::Catalog;
use super::records::{Agent, Contents, ToolRecord};
use crate::Result;
use crate::tool::prefixed;

/// Where each mention stands, with its `@`. That of an e-mail address or a URL is none, nor is `\@`.
pub(super) fn mentions(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    text.match_indices('@').filter_map(move |(at, _)| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let name = after.split(|c| !is_in_name(c)).next()?.trim_end_matches('-');
        let is_apart = !before.ends_with(|c| is_in_name(c) || matches!(c, '/' | '\\'));
        (is_apart && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))
            .then(|| at..at + 1 + name.len())
    })
}

/// The tool with this name, or the only one that has it as a slug: `@list-pets` finds `listPets`.
pub(super) fn mentioned<'a>(name: &str, tools: &[&'a ToolRecord]) -> Option<&'a ToolRecord> {
    tools.iter().copied().find(|tool| tool.shown_name() == name).or_else(|| {
        let slug = name.to_kebab_case();
        let mut alike = tools.iter().filter(|tool| tool.shown_name().to_kebab_case() == slug);
        match (alike.next(), alike.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    })
}

/// The instructions with each mention of a tool that the agent holds replaced, where `replace` has something for it.
fn replaced(contents: &Contents, agent: &Agent, replace: impl Fn(&ToolRecord) -> Option<String>) -> String {
    let (text, tools) = (&agent.instructions, contents.held_by(agent));
    let tools: Vec<_> = tools.into_iter().map(|(tool, _)| tool).collect();
    let (mut out, mut end) = (String::new(), 0);
    for range in mentions(text) {
        if let Some(replacement) = mentioned(&text[range.start + 1..range.end], &tools).and_then(&replace) {
            out.extend([&text[end..range.start], &replacement]);
            end = range.end;
        }
    }
    out + &text[end..]
}

/// Makes the mentions in `after` follow the tools that have been renamed since `before`.
pub(super) fn follow_renames(before: &Contents, after: &mut Contents) {
    for (name, agent) in before.agents.iter().filter(|(_, agent)| agent.instructions.contains('@')) {
        let followed = replaced(before, agent, |old| {
            let new = after.tools.iter().find(|tool| tool.id == old.id)?.shown_name();
            (new != old.shown_name()).then(|| format!("@{new}"))
        });
        if let Some(now) = after.agents.get_mut(name).filter(|now| now.instructions == agent.instructions) {
            now.instructions = followed;
        }
    }
}

impl Catalog {
    /// An agent's instructions, with each mention as the name that its model sees under `prefix`.
    pub fn instructions(&self, agent: &str, prefix: Option<&str>) -> Result<String> {
        let agent = self.agent(agent)?;
        let text = replaced(&self.contents, agent, |tool| Some(prefixed(tool.shown_name(), prefix)));
        Ok(text.replace("\\@", "@"))
    }
}
