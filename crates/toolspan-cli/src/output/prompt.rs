//! Questions on standard error, and their answers from standard input. These block.

use std::io::{self, IsTerminal, Read};

use super::{patiently, say, say_unended};
use crate::error::{Error, Result};

/// Whether a person is there to answer.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal()
}

/// The line that is typed after `question`, trimmed. None once the input has ended.
pub fn ask(question: &str) -> Option<String> {
    say_unended(question);
    let mut line = Vec::new();
    _ = patiently(|| io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line));
    // A terminal echoes the line break that ends an answer.
    if !(is_interactive() && line.ends_with(b"\n")) {
        say("");
    }
    (!line.is_empty()).then(|| String::from_utf8_lossy(&line).trim().to_owned())
}

/// An empty answer is a no. None if the input has no answer.
pub fn confirm(question: &str) -> Option<bool> {
    confirm_with_default(question, false)
}

pub fn confirm_with_default(question: &str, default: bool) -> Option<bool> {
    let choices = if default { "Y/n" } else { "y/N" };
    loop {
        match ask(&format!("{question} [{choices}]: "))?.to_lowercase().as_str() {
            "y" | "yes" => return Some(true),
            "n" | "no" => return Some(false),
            "" => return Some(default),
            _ if is_interactive() => say("Answer y or n."),
            // It is some other program's input, whose next line is no answer either.
            _ => return None,
        }
    }
}

/// Drops the lines that wait in the terminal, which the shell would run. True if there were any.
#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library cannot flush a terminal")]
pub fn discard_waiting_lines() -> bool {
    const PASTE_MILLISECONDS: i32 = 50;
    let mut input = libc::pollfd { fd: libc::STDIN_FILENO, events: libc::POLLIN, revents: 0 };
    // SAFETY: `poll` is given one valid entry, and `tcflush` takes only numbers.
    unsafe {
        let are_waiting = libc::poll(&mut input, 1, PASTE_MILLISECONDS) > 0;
        libc::tcflush(libc::STDIN_FILENO, libc::TCIFLUSH);
        are_waiting
    }
}

#[cfg(not(unix))]
pub fn discard_waiting_lines() -> bool {
    false
}

/// All of standard input.
pub fn read_input() -> Result<Vec<u8>> {
    let mut content = Vec::new();
    patiently(|| io::stdin().read_to_end(&mut content))
        .map_err(|error| Error::failed(format!("Cannot read standard input: {error}")))?;
    Ok(content)
}
