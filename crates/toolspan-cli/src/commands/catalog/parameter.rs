//! A hand-written tool's parameter, as `--param` takes it.

use serde::de::DeserializeOwned;
use toolspan::catalog::WrittenParameter;

pub const SYNTAX: &str = "KEY[:TYPE][@LOCATION][!][=DESCRIPTION]";

pub fn parse(text: &str) -> Result<WrittenParameter, String> {
    let (rest, description) = split_off(text, '=');
    let (rest, required) = rest.strip_suffix('!').map_or((rest, false), |rest| (rest, true));
    let (rest, location) = split_off(rest, '@');
    let (key, kind) = split_off(rest, ':');
    let is_word = |word: &str| !word.is_empty() && word.chars().all(char::is_alphanumeric);
    if key.is_empty() || key.contains('!') || !kind.into_iter().chain(location).all(is_word) {
        return Err(format!("write it as {SYNTAX}"));
    }
    Ok(WrittenParameter {
        key: key.to_owned(),
        kind: kind.map(|name| variant("TYPE", name)).transpose()?,
        description: description.map(str::to_owned),
        required,
        location: location.map(|name| variant("LOCATION", name)).transpose()?,
    })
}

fn split_off(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator).map_or((text, None), |(before, after)| (before, Some(after)))
}

/// The error lists the names that there are.
fn variant<T: DeserializeOwned>(part: &str, name: &str) -> Result<T, String> {
    serde_json::from_value(name.into()).map_err(|error| format!("in its {part}: {error}"))
}
