//! `toolspan check`.

use std::fmt::Write;
use std::path::Path;

use clap::Args;
use clap::builder::styling::AnsiColor;
use toolspan::{Finding, Severity};

use crate::error::{Exit, Result};
use crate::flags::ToolsetFlags;
use crate::output::{self, harmless};
use crate::session::Session;
use crate::source::{Opened, Source, SourceWord};

/// Find a spec's flaws, and advise on its tools
#[derive(Args)]
#[command(after_help = "The status is 1 if there is an error, and otherwise 0.")]
pub struct Check {
    #[command(flatten)]
    word: SourceWord,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: ToolsetFlags,
}

impl Check {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let host = &session.host;
        let source = Source::resolve(host, self.word.source.as_deref(), &self.flags).await?;
        host.read_tls_files(&source.options)?;
        let address = toolspan_native::source(&source.address);
        let checking = toolspan::check_with_tokens(address, source.options.clone(), host.tokens());
        let findings = match source.or_catalog(host, host.run(checking).await)? {
            Opened::Spec(findings) => findings,
            Opened::Catalog(catalog) => catalog.current()?.check(&source.options)?,
        };
        if self.json {
            output::print_json(&findings)?;
        } else {
            output::print_bytes(report(&findings)?)?;
        }
        Ok(Exit::success_if(count(&findings, Severity::Error) == 0))
    }
}

fn count(findings: &[Finding], severity: Severity) -> usize {
    findings.iter().filter(|finding| finding.severity == severity).count()
}

/// Each place is in the form that editors and CI systems turn into a link.
fn report(findings: &[Finding]) -> Result<String> {
    let here = std::env::current_dir().unwrap_or_default();
    let mut text = String::new();
    for Finding { file, line, column, severity, message, code, fix, .. } in findings {
        let file = Path::new(file.as_deref().unwrap_or_default());
        let file = file.strip_prefix(&here).unwrap_or(file).to_string_lossy();
        let code = serde_json::to_value(code)?;
        let [file, message, code, fix] =
            [&*file, message, code.as_str().unwrap_or_default(), fix].map(unbroken);
        _ = writeln!(text, "{file}:{line}:{column}: {}: {message} [{code}]\n  {fix}", label(*severity));
    }
    let [errors, warnings, advice] =
        [Severity::Error, Severity::Warning, Severity::Advice].map(|severity| count(findings, severity));
    _ = writeln!(text, "Errors: {errors}, warnings: {warnings}, advice: {advice}");
    Ok(text)
}

fn label(severity: Severity) -> String {
    let (word, color) = match severity {
        Severity::Error => ("error", AnsiColor::Red),
        Severity::Warning => ("warning", AnsiColor::Yellow),
        Severity::Advice => ("advice", AnsiColor::Cyan),
    };
    output::styled(word, color.on_default().bold())
}

fn unbroken(text: &str) -> String {
    harmless(text).replace('\n', " ")
}
