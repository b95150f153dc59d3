//! Tables for a terminal, and plain lines or JSON for programs.

mod json;
pub mod prompt;
mod table;

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::time::Duration;

use clap::builder::styling::Style;
pub use json::{print_json, print_json_text};
pub use table::print_table;

use crate::error::{Error, Result};

/// A spec or an answer may hold escape sequences, which a terminal would obey.
pub fn harmless(text: &str) -> String {
    let is_obeyed = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    text.replace('\r', "").replace(is_obeyed, "\u{fffd}")
}

/// Harmless, and with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    harmless(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Harmless, and in this style where standard output takes colour. Print it with [`print_bytes`].
pub fn styled(text: &str, style: Style) -> String {
    if has_color() { format!("{style}{}{style:#}", harmless(text)) } else { harmless(text) }
}

/// By `NO_COLOR`, `CLICOLOR_FORCE` and whether standard output is a terminal.
fn has_color() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

pub fn is_terminal() -> bool {
    io::stdout().is_terminal()
}

/// Prints a line, made harmless.
pub fn print(text: impl Display) -> Result<()> {
    print_bytes(harmless(&format!("{text}\n")))
}

/// Prints exactly these bytes. A reader that has gone, as `head` does, is no error.
pub fn print_bytes(bytes: impl AsRef<[u8]>) -> Result<()> {
    match write_all(io::stdout().lock(), bytes.as_ref()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("Cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a line to standard error, made harmless.
pub fn say(text: impl Display) {
    say_unended(&format!("{text}\n"));
}

fn say_unended(text: &str) {
    _ = write_all(io::stderr().lock(), harmless(text).as_bytes());
}

fn write_all(mut stream: impl Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match patiently(|| stream.write(bytes))? {
            0 => return Err(ErrorKind::WriteZero.into()),
            written => bytes = &bytes[written..],
        }
    }
    patiently(|| stream.flush())
}

/// Node makes its standard streams non-blocking, for every process that shares them.
fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match attempt() {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                std::thread::sleep(Duration::from_millis(1));
            }
            outcome => return outcome,
        }
    }
}
