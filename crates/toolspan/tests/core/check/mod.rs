//! `check`: a spec's structure, what loading finds, and advice on its tools.

mod advice;
mod credentials;
mod initiative;
mod loading;
mod obstacles;
mod structure;

use serde_json::{Value, json};
use toolspan::{Finding, Language, Reply, Result, Severity, Source, Step};

/// Checks the first of `files`, each a name and its text.
fn check_files(files: &[(&str, &str)], options: &Value) -> Result<Vec<Finding>> {
    let source = Source::Address(format!("file:///specs/{}", files[0].0), None);
    let mut machine = toolspan::check(source, Language::Rust.options(&options.to_string())?);
    let mut reply = Reply::Continue;
    loop {
        reply = match machine.resume(reply, 0.0)? {
            Step::Done(findings) => return Ok(findings),
            Step::Read { url, .. } => {
                match files.iter().find(|(name, _)| url == format!("file:///specs/{name}")) {
                    Some((_, text)) => Reply::Content(text.as_bytes().into()),
                    None => Reply::Failed("no such file".to_owned()),
                }
            }
            _ => panic!("a local spec asked for more than its files"),
        };
    }
}

fn check(text: &str) -> Vec<Finding> {
    check_files(&[("api.yaml", text)], &json!({})).unwrap()
}

/// A spec of this version, with `rest` as further entries of its flow mapping.
fn spec(version: &str, rest: &str) -> String {
    let field = if version == "2.0" { "swagger" } else { "openapi" };
    format!("{{{field}: '{version}', info: {{title: T, version: '1'}}, {rest}}}")
}

fn code(finding: &Finding) -> String {
    json!(finding.code).as_str().unwrap().to_owned()
}

/// The code and pointer of each error and warning.
fn flaws(findings: &[Finding]) -> Vec<String> {
    let flaws = findings.iter().filter(|finding| finding.severity != Severity::Advice);
    flaws.map(|finding| format!("{} {}", code(finding), finding.pointer).trim().to_owned()).collect()
}

/// The message and fix of each finding of one code.
fn said(findings: &[Finding], wanted: &str) -> Vec<String> {
    let of_code = findings.iter().filter(|finding| code(finding) == wanted);
    of_code.map(|finding| format!("{}. {}", finding.message, finding.fix)).collect()
}
