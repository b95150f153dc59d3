//! `toolspan completions`.

use clap::Args;
use clap_complete::Shell;

use crate::error::{Exit, Result};
use crate::{output, parse};

const HOW_TO_INSTALL: &str = "\
Add the line for your shell to its start-up file:
  bash        eval \"$(toolspan completions bash)\"
  zsh         source <(toolspan completions zsh)
  fish        toolspan completions fish | source
  elvish      eval (toolspan completions elvish | slurp)
  powershell  toolspan completions powershell | Out-String | Invoke-Expression";

/// Print a script that completes commands and flags in a shell
#[derive(Args)]
#[command(after_help = HOW_TO_INSTALL)]
pub struct Completions {
    /// The shell that will read it
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut parse::grammar(), "toolspan", &mut script);
        output::print_bytes(script)?;
        Ok(Exit::Success)
    }
}
