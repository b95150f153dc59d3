//! A review for a person to read, field by field.

use clap::builder::styling::{AnsiColor, Style};
use serde_json::Value;
use toolspan::catalog::{Endpoint, Review, Row};

use crate::commands::catalog::inline_json::inline_json;
use crate::error::Result;
use crate::output;

const LONGEST_VALUE_CHARS: usize = 300;
const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

/// How one of a review's groups of endpoints is shown.
pub struct Group {
    title: &'static str,
    sign: char,
    style: Style,
}

pub const NEW: Group = Group { title: "New", sign: '+', style: GREEN };
pub const CHANGED: Group = Group { title: "Changed", sign: '~', style: YELLOW };
pub const IGNORED: Group = Group { title: "Ignored", sign: '·', style: Style::new() };
const MISSING: Group = Group { title: "Missing from the spec", sign: '?', style: RED };

pub fn review(review: &Review) -> Result<()> {
    for note in &review.notes {
        line(&format!("Note: {note}"), YELLOW)?;
    }
    let open_rows: Vec<_> = review.api.iter().filter(|row| row.decision.is_none()).collect();
    heading("The whole API", open_rows.len())?;
    open_rows.into_iter().try_for_each(row)?;
    let groups = [
        (NEW, &review.new),
        (CHANGED, &review.changed),
        (IGNORED, &review.ignored),
        (MISSING, &review.missing),
    ];
    for (group, endpoints) in groups {
        heading(group.title, endpoints.len())?;
        endpoints.iter().try_for_each(|each| endpoint(each, &group))?;
    }
    if review.gains > 0 {
        line(&format!("Tools that gain the schema of their answer: {}", review.gains), GREEN)?;
    } else if !review.drift {
        line(&format!("{} is up to date", review.provider), Style::new())?;
    }
    Ok(())
}

pub fn endpoint(endpoint: &Endpoint, group: &Group) -> Result<()> {
    let Endpoint { name, method, path, agents, .. } = endpoint;
    let holders =
        if agents.is_empty() { String::new() } else { format!("  (held by {})", agents.join(", ")) };
    line(&format!("{} {name}  {method} {path}{holders}", group.sign), group.style)?;
    if let Some(reason) = &endpoint.blocked {
        line(&format!("    Blocked: {reason}"), RED)?;
    }
    endpoint.rows.iter().try_for_each(row)
}

pub fn row(row: &Row) -> Result<()> {
    let mut title = format!("    {}", row.field);
    if let Some(note) = &row.note {
        title = format!("{title}; {note}");
    }
    if row.conflict {
        line(
            &format!("{title}; conflict: yours stays unless you accept it"),
            AnsiColor::Magenta.on_default(),
        )?;
    } else {
        line(&title, AnsiColor::Cyan.on_default())?;
    }
    if let ("answers", Value::Array(changes)) = (row.field.as_str(), &row.new) {
        return changes
            .iter()
            .filter_map(Value::as_str)
            .try_for_each(|own| line(&format!("      ~ {own}"), YELLOW));
    }
    // The two are alike where they differ only deep in a schema, which the note tells.
    if row.current != row.new {
        value('-', &row.current, RED)?;
        value('+', &row.new, GREEN)?;
    }
    Ok(())
}

fn value(sign: char, value: &Value, style: Style) -> Result<()> {
    if value.is_null() {
        return Ok(());
    }
    let mut text = inline_json(value);
    if let Some((end, _)) = text.char_indices().nth(LONGEST_VALUE_CHARS) {
        text.replace_range(end.., "…");
    }
    line(&format!("      {sign} {text}"), style)
}

/// An empty group has none.
fn heading(title: &str, count: usize) -> Result<()> {
    if count == 0 {
        return Ok(());
    }
    output::print("")?;
    line(&format!("{title} ({count})"), Style::new().bold())
}

/// A line break in a spec's text could pass for a line of ours.
fn line(text: &str, style: Style) -> Result<()> {
    output::print_bytes(output::styled(&text.replace('\n', " "), style) + "\n")
}
