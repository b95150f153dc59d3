//! `--audit`, for the commands that call tools.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use toolspan_native::{AuditFile, Host};

use crate::error::{Error, Result};
use crate::output;

const STANDARD_OUTPUT: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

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
        Ok(host.with_audit_file(AuditFile::open(path)?, |line| output::say(line)))
    }

    /// For a server on stdio, whose client would take a record for a message.
    pub fn refuse_standard_output(&self) -> Result<()> {
        if self.audit.as_ref().is_some_and(|path| STANDARD_OUTPUT.iter().any(|name| path == Path::new(name)))
        {
            return Err(Error::usage(
                "--audit cannot be standard output, which carries MCP; try /dev/stderr",
            ));
        }
        Ok(())
    }
}
