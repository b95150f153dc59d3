//! `--audit`, for the commands that call tools.

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use toolspan_native::{AuditFile, Host};

use crate::error::{Error, Result};
use crate::output;

const STANDARD_OUTPUT: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
#[cfg(unix)]
const STANDARD_ERROR: [&str; 3] = ["/dev/stderr", "/dev/fd/2", "/proc/self/fd/2"];

#[derive(Args)]
pub struct AuditFlag {
    /// Add a line of JSON to this file for each call. A write whose line cannot be kept is not sent
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    audit: Option<PathBuf>,
}

impl AuditFlag {
    /// The same host, with the audit if there is one.
    pub fn apply(&self, host: Host) -> Result<Host> {
        let Some(path) = &self.audit else { return Ok(host) };
        if path == Path::new("-") {
            return Err(Error::usage("--audit takes a file; for a stream, name it, as in /dev/stderr"));
        }
        let file = match standard_stream(path) {
            Some(stream) => AuditFile::of_stream(stream),
            None => AuditFile::open(path)?,
        };
        Ok(host.with_audit_file(file, |line| output::say(line)))
    }

    /// For a server on stdio, whose client would take a record for a message.
    pub fn refuse_standard_output(&self) -> Result<()> {
        if self.audit.as_ref().is_some_and(|path| is_among(path, STANDARD_OUTPUT)) {
            return Err(Error::usage(
                "--audit cannot be standard output, which carries MCP; try /dev/stderr",
            ));
        }
        Ok(())
    }
}

/// To open it by name fails if it is a socket, as under systemd or Node. If it is a file, that would give it a second
/// position, and the log would overwrite the records.
#[cfg(unix)]
fn standard_stream(path: &Path) -> Option<File> {
    use std::os::fd::AsFd;

    let duplicate = if is_among(path, STANDARD_OUTPUT) {
        std::io::stdout().as_fd().try_clone_to_owned()
    } else if is_among(path, STANDARD_ERROR) {
        std::io::stderr().as_fd().try_clone_to_owned()
    } else {
        return None;
    };
    duplicate.ok().map(File::from)
}

#[cfg(not(unix))]
fn standard_stream(_: &Path) -> Option<File> {
    None
}

fn is_among(path: &Path, names: [&str; 3]) -> bool {
    names.iter().any(|name| path == Path::new(name))
}
