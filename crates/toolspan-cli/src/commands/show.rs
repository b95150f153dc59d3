//! `toolspan show`.

use clap::{Args, ValueHint};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use toolspan::{Argument, Tool};

use super::list::Summary;
use crate::error::{Exit, Result};
use crate::flags::ToolsetFlags;
use crate::output;
use crate::session::Session;
use crate::source::{SOURCE_HELP, open_toolset, split_source};

/// An enum with more values than this is shown by its type.
const LISTED_VALUES: usize = 6;

/// Show one tool, with its arguments and an outline of its answer
#[derive(Args)]
#[command(override_usage = "toolspan show [OPTIONS] [SOURCE] TOOL")]
pub struct Show {
    #[arg(value_name = "SOURCE", value_hint = ValueHint::AnyPath, help = SOURCE_HELP)]
    first: Option<String>,
    /// The tool's name
    #[arg(value_name = "TOOL")]
    second: Option<String>,
    /// Print JSON, with the schemas of the arguments and of the answer
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: ToolsetFlags,
}

#[derive(Serialize)]
struct Details<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    arguments: Vec<Argument>,
    input_schema: &'a RawValue,
    output_schema: Option<Box<RawValue>>,
}

impl Show {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let (source, name) = split_source(self.first.iter().chain(&self.second), "TOOL")?;
        let tool = open_toolset(&session.host, source, &self.flags).await?.get(name)?;
        if self.json {
            let input_schema = serde_json::from_str(tool.input_schema())?;
            output::print_json(&Details {
                summary: Summary::of(tool),
                arguments: tool.arguments(),
                input_schema,
                output_schema: tool.output_schema().map(RawValue::from_string).transpose()?,
            })?;
        } else {
            print_tool(tool)?;
        }
        Ok(Exit::Success)
    }
}

fn print_tool(tool: &Tool) -> Result<()> {
    let approval = if tool.requires_approval() { " (needs approval)" } else { "" };
    output::print(format_args!("{}: {} {}{approval}\n", tool.name(), tool.method(), tool.path()))?;
    output::print(format_args!("{}\n", tool.description()))?;

    let input_schema: Value = serde_json::from_str(tool.input_schema())?;
    let mut rows = Vec::new();
    for Argument { name, location, required, .. } in tool.arguments() {
        let schema = &input_schema["properties"][&name];
        let location = plain(&serde_json::to_value(location)?);
        let required = if required { "required" } else { "" };
        let description = schema["description"].as_str().unwrap_or_default();
        rows.push([name, location, kinds(schema).join(" | "), required.to_owned(), description.to_owned()]);
    }
    output::print_table(["Argument", "In", "Type", "", "Description"], rows)?;
    tool.output_outline().map_or(Ok(()), |outline| output::print(format_args!("\nReturns {outline}")))
}

/// The values that a schema allows if they are few, and otherwise its types.
fn kinds(schema: &Value) -> Vec<String> {
    if let Some(values) = schema["enum"].as_array()
        && (1..=LISTED_VALUES).contains(&values.len())
    {
        return values.iter().map(plain).collect();
    }
    if let Some(choices) = schema["anyOf"].as_array() {
        let mut distinct = Vec::new();
        for kind in choices.iter().flat_map(kinds) {
            if !distinct.contains(&kind) {
                distinct.push(kind);
            }
        }
        return distinct;
    }
    match &schema["type"] {
        Value::Null => vec!["any".to_owned()],
        Value::Array(types) => types.iter().map(plain).collect(),
        only => vec![plain(only)],
    }
}

/// A string without its quotes, and anything else as JSON.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
