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

/// clap's script offers flags for an empty word too, which hides the files that SOURCE could be.
const FILES_FIRST_IN_BASH: &str = r#"
_toolspan_files_first() {
    _toolspan "$@"
    [[ $2 == -* ]] && return
    local offer offers=()
    for offer in "${COMPREPLY[@]}"; do
        [[ $offer == -* ]] || offers+=("$offer")
    done
    COMPREPLY=("${offers[@]}")
}
complete -F _toolspan_files_first -o bashdefault -o default toolspan
"#;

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
        let script = String::from_utf8_lossy(&script);
        output::print_bytes(match self.shell {
            Shell::Bash => format!("{script}{FILES_FIRST_IN_BASH}"),
            // With the second colon, zsh offers no flag after the first of a list of words.
            Shell::Zsh => script.replace("'*::", "'*:"),
            _ => script.into_owned(),
        })?;
        Ok(Exit::Success)
    }
}
