//! `toolspan export`.

use clap::Args;

use crate::error::{Exit, Result};
use crate::flags::{Pair, ToolsetFlags};
use crate::output;
use crate::session::Session;
use crate::source::{SourceWord, open_toolset};

const DIALECTS: [&str; 6] = ["openai", "openai-responses", "anthropic", "gemini", "bedrock", "mcp"];

/// Print every tool's definition, in a provider's format
#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    word: SourceWord,
    /// The provider's format
    #[arg(long, value_parser = DIALECTS)]
    dialect: String,
    /// Use the provider's strict mode where a tool allows it
    #[arg(long)]
    strict: bool,
    /// A value of the caller's context, such as claims.scope=read, for tools that require one
    #[arg(long, value_name = "KEY=VALUE")]
    context: Vec<Pair>,
    /// Print JSON, as it always does
    #[arg(long = "json")]
    _json: bool,
    #[command(flatten)]
    flags: ToolsetFlags,
}

impl Export {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let tools = open_toolset(&session.host, self.word.source.as_deref(), &self.flags).await?;
        let tools = tools.for_context(&Pair::context(&self.context)?);
        output::print_json_text(&tools.definitions(self.dialect.parse()?, self.strict))?;
        Ok(Exit::Success)
    }
}
