//! `toolspan list`.

use std::sync::Arc;

use clap::Args;
use serde::Serialize;
use toolspan::{DiagnosticCode, Tool};

use crate::error::{Exit, Result};
use crate::flags::ToolsetFlags;
use crate::output;
use crate::session::Session;
use crate::source::{SourceWord, open_toolset};

const GIST_CHARS: usize = 80;
/// The diagnostics that tell why a tool may be missing from the list.
const WORTH_A_NOTE: [DiagnosticCode; 5] = [
    DiagnosticCode::HiddenTool,
    DiagnosticCode::SkippedOperation,
    DiagnosticCode::UnmatchedFilter,
    DiagnosticCode::UnfetchedReference,
    DiagnosticCode::DuplicateKey,
];

/// List the tools
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    word: SourceWord,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: ToolsetFlags,
}

impl List {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let tools = open_toolset(&session.host, self.word.source.as_deref(), &self.flags).await?;
        print_tools(tools.tools(), self.json)?;
        for note in tools.diagnostics() {
            if WORTH_A_NOTE.contains(&note.code) {
                let line = note.location.map(|place| format!(" (line {})", place.line)).unwrap_or_default();
                output::say(format_args!("Note: {}{line}", note.message));
            }
        }
        Ok(Exit::Success)
    }
}

/// A tool in JSON, less its arguments.
#[derive(Serialize)]
pub struct Summary<'a> {
    id: &'a str,
    name: &'a str,
    method: &'a str,
    path: &'a str,
    description: &'a str,
    tags: Vec<&'a str>,
    deprecated: bool,
    requires_approval: bool,
}

impl<'a> Summary<'a> {
    pub fn of(tool: &'a Tool) -> Self {
        Self {
            id: tool.id(),
            name: tool.name(),
            method: tool.method(),
            path: tool.path(),
            description: tool.description(),
            tags: tool.tags().collect(),
            deprecated: tool.is_deprecated(),
            requires_approval: tool.requires_approval(),
        }
    }
}

pub fn print_tools<'a>(tools: impl IntoIterator<Item = &'a Arc<Tool>>, as_json: bool) -> Result<()> {
    let tools = tools.into_iter();
    if as_json {
        return output::print_json(&tools.map(|tool| Summary::of(tool)).collect::<Vec<_>>());
    }
    let rows = tools.map(|tool| [tool.name(), tool.method(), tool.path(), gist(tool.description())]);
    output::print_table(["Tool", "Method", "Path", "Description"], rows)
}

/// The start of the first sentence.
fn gist(description: &str) -> &str {
    let sentence = description.split_once(". ").map_or(description, |(first, _)| first);
    sentence.char_indices().nth(GIST_CHARS).map_or(sentence, |(end, _)| &sentence[..end])
}
