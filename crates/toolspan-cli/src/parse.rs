//! From the words of the command line to a [`Command`].

use std::ffi::OsString;

use clap::builder::Styles;
use clap::builder::styling::{AnsiColor, Style};
use clap::error::ErrorKind;
use clap::{Arg, FromArgMatches, Subcommand};

use crate::commands::Command;
use crate::error::{Error, Result};

const ABOUT: &str = "Turns an OpenAPI spec into tools that an AI agent can call, and runs those calls safely";
const AFTER_HELP: &str = "\
SOURCE is a spec's path or URL, a catalog, or a file or folder of Kubernetes manifests. Left out, the OPENAPI_* \
variables name it.

Examples:
  toolspan list openapi.yaml --tags pets
  toolspan call openapi.yaml add_pet name=Rex --token env:PETS_TOKEN
  toolspan serve openapi.yaml --on-demand";
const HEADING: Style = Style::new().bold();
const STYLES: Styles = Styles::styled().header(HEADING).usage(HEADING).literal(AnsiColor::Cyan.on_default());

/// Every command and flag.
pub fn grammar() -> clap::Command {
    let root = Command::augment_subcommands(clap::Command::new("toolspan"))
        .version(env!("CARGO_PKG_VERSION"))
        .about(ABOUT)
        .long_about(None)
        .after_help(AFTER_HELP)
        .styles(STYLES)
        .max_term_width(110)
        .args_override_self(true)
        .subcommand_required(true)
        .arg_required_else_help(true);
    with_any_values(root)
}

/// The word after a flag is its value, even one such as `- Be brief`.
fn with_any_values(command: clap::Command) -> clap::Command {
    let allow = |flag: Arg| {
        let takes_value = !flag.is_positional() && flag.get_action().takes_values();
        if takes_value { flag.allow_hyphen_values(true) } else { flag }
    };
    command.mut_args(allow).mut_subcommands(with_any_values)
}

/// With an empty variable, `--tags $TAGS --dry-run` would otherwise be no dry run.
fn refuse_flag_as_value(root: &clap::Command, arguments: &[OsString]) -> Result<()> {
    let words: Vec<_> =
        arguments.iter().map(|word| word.to_string_lossy()).take_while(|word| word != "--").collect();
    let command =
        words.iter().fold(root, |command, word| command.find_subcommand(&**word).unwrap_or(command));
    let flag_named = |word: &str| command.get_arguments().find(|flag| is_spelling_of(flag, word));
    for (at, word) in words.iter().enumerate() {
        let count = flag_named(word).and_then(Arg::get_num_args).map_or(0, |range| range.min_values());
        let mut values = words[at + 1..].iter().take(count);
        if let Some(value) =
            values.find(|value| flag_named(value.split('=').next().unwrap_or_default()).is_some())
        {
            let name = value.split('=').next().unwrap_or_default();
            return Err(Error::usage(format!("{word} needs a value, but the flag {name} follows it")));
        }
    }
    Ok(())
}

fn is_spelling_of(flag: &Arg, word: &str) -> bool {
    flag.get_long().is_some_and(|long| word == format!("--{long}"))
        || flag.get_short().is_some_and(|short| word == format!("-{short}"))
}

pub fn command(arguments: &[OsString]) -> Result<Command> {
    let words = std::iter::once(OsString::from("toolspan")).chain(arguments.iter().cloned());
    let mut grammar = grammar();
    let matches = grammar.try_get_matches_from_mut(words);
    refuse_flag_as_value(&grammar, arguments)?;
    matches.and_then(|matches| Command::from_arg_matches(&matches)).map_err(|error| {
        match arguments.iter().position(|word| word.to_str().is_none()) {
            Some(at) if error.kind() == ErrorKind::InvalidUtf8 => {
                Error::usage(format!("Argument {} is not UTF-8 text", at + 1))
            }
            _ => Error::Parser(error),
        }
    })
}
