//! The page's markup. All that comes from a spec or a model goes through [`escaped`].

use std::fmt::Write;
use std::sync::Arc;

use toolspan::mcp::{Choice, LongValues, outline};

use super::tab::{Ending, Entry, Question, Queue};
use crate::html::escaped;

/// What became of the question at this address, if it has ended, and the question to answer now, if there is one.
pub struct View {
    report: Option<Report>,
    prompt: Option<Prompt>,
}

struct Report {
    tool: String,
    ending: Ending,
}

struct Prompt {
    number: usize,
    question: Arc<Question>,
    /// With this one.
    waiting: usize,
}

impl View {
    pub fn of(queue: &Queue, number: usize) -> Option<Self> {
        let (report, to_answer) = match queue.get(number)?.clone() {
            Entry::Open(_) => (None, Some(number)),
            Entry::Ended { tool, ending } => (Some(Report { tool, ending }), queue.open().next()),
        };
        let prompt = to_answer.and_then(|number| match queue.get(number)? {
            Entry::Open(question) => {
                Some(Prompt { number, question: question.clone(), waiting: queue.open().count() })
            }
            Entry::Ended { .. } => None,
        });
        Some(Self { report, prompt })
    }

    pub fn render(&self) -> String {
        let report = self.report.as_ref().map(Report::render).unwrap_or_default();
        match &self.prompt {
            Some(prompt) => {
                document(&format!("Allow {}?", prompt.question.tool), &(report + &prompt.render()))
            }
            None => document(
                "Nothing is waiting",
                &(report + "<p>Nothing else is waiting. You can close this tab.</p>"),
            ),
        }
    }
}

impl Report {
    fn render(&self) -> String {
        let (verdict, consequence) = match &self.ending {
            Ending::Answered(Choice::AllowOnce) => ("Allowed", "may send this one request."),
            Ending::Answered(Choice::AllowForSession) => ("Allowed", "will not ask again in this session."),
            Ending::Answered(Choice::Deny) => ("Denied", "has sent nothing."),
            Ending::Cancelled => ("Cancelled", "has sent nothing, since the client no longer waits for it."),
            Ending::Expired => ("Expired", "has sent nothing, since no answer came in time."),
            Ending::Abandoned | Ending::NoBrowser(_) => ("Not answered", "has sent nothing."),
        };
        let is_allowed = matches!(self.ending, Ending::Answered(choice) if choice.approves());
        let (class, tool) = (if is_allowed { "report allowed" } else { "report" }, escaped(&self.tool));
        format!(
            r#"<p class="{class}" role="status"><strong>{verdict}.</strong> <code>{tool}</code> {consequence}</p>"#
        )
    }
}

impl Prompt {
    fn render(&self) -> String {
        let Self { number, waiting, question } = self;
        let shortened = outline(&question.request, LongValues::Shortened);
        let whole = outline(&question.request, LongValues::Whole);
        let (tool, request) = (escaped(&question.tool), lines(&shortened));
        let mut details = String::new();
        if whole != shortened {
            details =
                format!("<details><summary>Show long values in full</summary>{}</details>", lines(&whole));
        }
        let mut buttons = String::new();
        for choice in question.choices {
            let (value, label) = (choice.value(), choice.label());
            // The script enables them.
            let disabled = if choice.approves() { " disabled" } else { "" };
            _ = write!(buttons, r#"<button name="decision" value="{value}"{disabled}>{label}</button>"#);
        }
        format!(
            r#"<form method="post" action="{number}" data-waiting="{waiting}">
<h1>Allow <code>{tool}</code> to send this request?</h1>
<p>An AI agent has asked for it. Nothing has been sent, and credentials are shown as ***.</p>
{request}{details}
<noscript><p>This page needs JavaScript to allow a request.</p></noscript>
<footer><span id="others" role="status"></span>{buttons}</footer>
</form>"#
        )
    }
}

pub fn unknown() -> String {
    document(
        "Expired",
        r#"<p class="report"><strong>Expired.</strong> No request is waiting at this address.</p>"#,
    )
}

/// Each line is a block, so that what wraps can be told from what starts a line.
fn lines(outline: &str) -> String {
    let blocks: String = outline.lines().map(|line| format!("<span>{}\n</span>", escaped(line))).collect();
    format!("<pre>{blocks}</pre>")
}

fn document(title: &str, main: &str) -> String {
    let title = escaped(title);
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · toolspan</title>
<link rel="stylesheet" href="/page.css">
<script type="module" src="/page.js"></script>
<header>toolspan</header>
<main>{main}</main>
</html>"#
    )
}
