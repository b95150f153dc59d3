//! A review, decided by a person at a terminal.

use serde_json::Value;
use toolspan::ErrorKind;
use toolspan::catalog::{Decision, Endpoint, Review, Row, ToolChanges};
use toolspan_native::Catalog;

use super::{applying, deprecate_missing, display};
use crate::error::{Error, Result};
use crate::output::{self, prompt};

/// The review with the person's answers in it. None if they want nothing applied.
pub fn conduct(catalog: &Catalog, mut review: Review) -> Result<Option<Review>> {
    match choose("\nAccept all, reject all, go one by one, or quit?", &["a", "r", "o", "q"], "q")? {
        "q" => return Ok(None),
        "o" => go_one_by_one(catalog, &mut review)?,
        letter => review.decision = decision_of(letter),
    }
    if !review.missing.is_empty()
        && confirm("Mark the missing tools as deprecated? They stay callable", false)?
    {
        deprecate_missing(&mut review);
    }
    let is_wanted = review.decision.is_some() || confirm("Apply these answers?", true)?;
    Ok(is_wanted.then_some(review))
}

fn go_one_by_one(catalog: &Catalog, review: &mut Review) -> Result<()> {
    for row in review.api.iter_mut().filter(|row| row.decision.is_none()) {
        ask_about_row(row)?;
    }
    go_through(catalog, review, |review| &mut review.new, ask_about_new)?;
    go_through(catalog, review, |review| &mut review.changed, ask_about_changed)?;
    if !review.ignored.is_empty() && confirm("Go through the ignored ones too?", false)? {
        go_through(catalog, review, |review| &mut review.ignored, ask_about_ignored)?;
    }
    Ok(())
}

/// A review is applied whole or not at all. So an answer that would fail it is asked for again, and costs no other.
fn go_through(
    catalog: &Catalog,
    review: &mut Review,
    group: fn(&mut Review) -> &mut Vec<Endpoint>,
    ask: fn(Endpoint) -> Result<Endpoint>,
) -> Result<()> {
    for (at, offered) in group(review).clone().into_iter().enumerate() {
        loop {
            let answered = ask(offered.clone())?;
            let needs_trial = may_fail(&answered);
            group(review)[at] = answered;
            if !needs_trial {
                break;
            }
            match catalog.last_good().change(applying(review, false)?, "") {
                Err(error) if error.kind() != ErrorKind::StaleReview => {
                    output::say(format_args!("Error: {error}"))
                }
                _ => break,
            }
        }
    }
    Ok(())
}

/// A trial takes as long as an import, so the plain answers, which are most, go without.
fn may_fail(endpoint: &Endpoint) -> bool {
    let is_by_field = endpoint.rows.iter().any(|row| row.decision.is_some() || row.edit.is_some());
    let is_forced = endpoint.blocked.is_some() && endpoint.decision == Some(Decision::Accept);
    endpoint.edits.is_some() || is_by_field || is_forced
}

fn ask_about_new(mut endpoint: Endpoint) -> Result<Endpoint> {
    display::endpoint(&endpoint, &display::NEW)?;
    let letter = choose("Accept, reject, edit or skip?", &["a", "r", "e", "s"], "a")?;
    endpoint.decision = decision_of(letter);
    if letter == "e" {
        let name = ask_for_text("Name", &endpoint.name)?;
        let description = ask_for_text("Description", &endpoint.description)?;
        let description = (description != endpoint.description).then_some(description);
        endpoint.edits = Some(ToolChanges { name: Some(name), description, ..ToolChanges::default() });
    }
    Ok(endpoint)
}

fn ask_about_changed(mut endpoint: Endpoint) -> Result<Endpoint> {
    display::endpoint(&endpoint, &display::CHANGED)?;
    let default = if endpoint.blocked.is_some() { "s" } else { "a" };
    let letter = choose("Accept, reject, go by field, or skip?", &["a", "r", "f", "s"], default)?;
    endpoint.decision = decision_of(letter);
    if letter == "f" {
        endpoint.rows.iter_mut().try_for_each(ask_about_row)?;
    }
    Ok(endpoint)
}

fn ask_about_ignored(mut endpoint: Endpoint) -> Result<Endpoint> {
    display::endpoint(&endpoint, &display::IGNORED)?;
    endpoint.decision = confirm("Bring it back?", false)?.then_some(Decision::Accept);
    Ok(endpoint)
}

fn ask_about_row(row: &mut Row) -> Result<()> {
    display::row(row)?;
    let default = if row.conflict { "r" } else { "a" };
    let letter = if row.editable {
        choose("Accept, reject, edit or skip?", &["a", "r", "e", "s"], default)?
    } else {
        choose("Accept, reject or skip?", &["a", "r", "s"], default)?
    };
    row.decision = decision_of(letter);
    if letter == "e" {
        row.edit = Some(ask_for_edit(&row.new)?);
    }
    Ok(())
}

/// `offered` is the spec's list of tags, or its text.
fn ask_for_edit(offered: &Value) -> Result<Value> {
    let Value::Array(tags) = offered else {
        return Ok(ask_for_text("Yours", offered.as_str().unwrap_or_default())?.into());
    };
    let tags: Vec<_> = tags.iter().filter_map(Value::as_str).collect();
    let typed = ask_for_text("Tags", &tags.join(","))?;
    Ok(typed.split(',').map(str::trim).filter(|tag| !tag.is_empty()).collect())
}

fn decision_of(letter: &str) -> Option<Decision> {
    match letter {
        "a" => Some(Decision::Accept),
        "r" => Some(Decision::Reject),
        _ => None,
    }
}

fn choose(question: &str, letters: &[&'static str], default: &str) -> Result<&'static str> {
    let listed = letters.join(", ");
    loop {
        let typed = ask_for_text(&format!("{question} ({listed})"), default)?;
        match letters.iter().find(|letter| letter.eq_ignore_ascii_case(&typed)) {
            Some(letter) => return Ok(letter),
            None => output::say(format_args!("Answer one of {listed}.")),
        }
    }
}

fn ask_for_text(question: &str, default: &str) -> Result<String> {
    let typed = prompt::ask(&format!("{question} [{default}]: ")).ok_or_else(input_ended)?;
    Ok(if typed.is_empty() { default.to_owned() } else { typed })
}

fn confirm(question: &str, default: bool) -> Result<bool> {
    prompt::confirm_with_default(question, default).ok_or_else(input_ended)
}

fn input_ended() -> Error {
    Error::failed("The input has ended, so nothing has changed")
}
