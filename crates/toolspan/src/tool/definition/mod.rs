//! Tool definitions, as each provider wants them.

mod budget;
mod gemini;
mod outline;
mod reading;
mod strict;
mod tags;
mod terse;
mod writer;

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::Arc;

pub(super) use budget::{ShownSchema, show};
use serde::Deserialize;

use super::{Slot, Target, Tool};
use crate::json::{push_ascii, write_string};
use crate::{DiagnosticCode, Error, Language, Result, prose};

const LONGEST_TITLE: usize = 200;

/// A provider's format for tool definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    /// OpenAI's Chat Completions.
    Openai,
    /// OpenAI's Responses.
    OpenaiResponses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's function declarations.
    Gemini,
    /// Amazon Bedrock's Converse.
    Bedrock,
    /// The Model Context Protocol.
    Mcp,
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::options::read(&name.into(), Language::Rust, "dialect")
    }
}

impl Dialect {
    /// What stands before the name, before the schema, after the schema, and at the very end of an entry.
    fn envelope(self) -> [&'static str; 4] {
        match self {
            Self::Openai => [r#"{"type":"function","function":{"#, r#""parameters":"#, "", "}}"],
            Self::OpenaiResponses => [r#"{"type":"function","#, r#""parameters":"#, "", "}"],
            Self::Anthropic => ["{", r#""input_schema":"#, "", "}"],
            Self::Gemini => ["{", r#""parametersJsonSchema":"#, "", "}"],
            Self::Bedrock => [r#"{"toolSpec":{"#, r#""inputSchema":{"json":"#, "}", "}}"],
            Self::Mcp => ["{", r#""inputSchema":"#, "", "}"],
        }
    }
}

pub(super) fn write_all(tools: &[Arc<Tool>], dialect: Dialect, strict: bool) -> String {
    let [opening, schema_key, after_schema, closing] = dialect.envelope();
    let mut strict_schemas =
        strict::Mode::of(dialect).filter(|_| strict).map(|mode| mode.convert_all(tools).into_iter());
    let size: usize =
        tools.iter().map(|tool| tool.input_schema().len() + tool.description().len() + 256).sum();
    let (mut out, mut quoted) = (String::with_capacity(size + 2), String::new());
    out.push('[');
    for (index, tool) in tools.iter().enumerate() {
        let strict_schema = strict_schemas
            .as_mut()
            .and_then(|schemas| schemas.next()?.map_err(|reason| note_not_strict(tool, &reason)).ok());
        let schema: Cow<'_, str> = match &strict_schema {
            Some(schema) => schema.into(),
            None if dialect == Dialect::Gemini && tool.shown().has_odd_values => {
                gemini::without_odd_values(tool.input_schema()).into()
            }
            None => tool.input_schema().into(),
        };
        out.extend([
            if index > 0 { "," } else { "" },
            opening,
            r#""name":""#,
            tool.name(),
            r#"","description":"#,
        ]);
        quoted.clear();
        write_string(&mut quoted, tool.description());
        for json in [&quoted, ",", schema_key, &schema, after_schema] {
            push_ascii(&mut out, json);
        }
        match dialect {
            _ if strict_schema.is_some() => out.push_str(r#","strict":true"#),
            // Left unsaid, Responses makes a tool strict by itself, and the model invents every optional argument.
            Dialect::OpenaiResponses => out.push_str(r#","strict":false"#),
            Dialect::Mcp => write_hints(&mut out, tool),
            _ => {}
        }
        out.push_str(closing);
    }
    out.push(']');
    out
}

impl Tool {
    /// What the spec says about an argument, in itself or else in its schema.
    pub(crate) fn spec_description(&self, slot: &Slot) -> &str {
        let inputs = &self.signature().inputs;
        let own = match slot.target {
            Target::Parameter(at) => inputs.parameters[at].description.plain(),
            Target::Body => inputs.body.as_ref().map_or("", |body| body.description.plain()),
            Target::Member { .. } => "",
        };
        if own.is_empty() || outline::repeats(own, &slot.name) {
            outline::description_of(self.api.spec.schemas.get(slot.schema), &slot.name)
        } else {
            own
        }
    }
}

fn write_hints(out: &mut String, tool: &Tool) {
    let super::Consequences { writes, destroys, idempotent } = tool.effect();
    let hints =
        format!(r#""readOnlyHint":{},"destructiveHint":{destroys},"idempotentHint":{idempotent}"#, !writes);
    out.extend([r#","annotations":{"#, &hints]);
    let guidance = tool.operation.guidance();
    match guidance.caution.is_open_world {
        Some(true) => out.push_str(r#","openWorldHint":true"#),
        // A client may ask less about a write that stays within its API.
        Some(false) if !writes => out.push_str(r#","openWorldHint":false"#),
        _ => {}
    }
    out.push('}');
    if let Some(title) = &guidance.title {
        let mut quoted = String::new();
        write_string(&mut quoted, prose::shorten(&prose::plain(title, LONGEST_TITLE), LONGEST_TITLE));
        out.push_str(r#","title":"#);
        push_ascii(out, &quoted);
    }
}

fn note_not_strict(tool: &Tool, reason: &str) {
    let message = format!("`{}` is not strict: {reason}", tool.name());
    tool.api.spec.documents().note(tool.operation.place, DiagnosticCode::NotStrict, message);
}
