//! "Did you mean…?"

/// A clause to end a message with, such as "; did you mean `tags`?". Empty if nothing is near.
pub(crate) fn did_you_mean<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> String {
    let candidates: Vec<S> = candidates.into_iter().collect();
    clause(&nearest(typed, &mut candidates.iter().map(S::as_ref)))
}

/// The candidate that `typed` is all but equal to, where a name that is not among them is allowed too.
pub(crate) fn misspelt<'a>(typed: &str, mut candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    candidates.find(|candidate| strsim::jaro_winkler(&fold(typed), &fold(candidate)) > 0.95)
}

fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).take(128).flat_map(char::to_lowercase).collect()
}

fn clause(near: &[&str]) -> String {
    if near.is_empty() { String::new() } else { format!("; did you mean `{}`?", near.join("` or `")) }
}

/// Up to three of `candidates` that `typed` may have been meant as, the likeliest first.
///
/// It is not generic, since each caller would add its own copy of the sort to the wasm.
fn nearest<'a>(typed: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Vec<&'a str> {
    let typed = fold(typed);
    let mut near: Vec<(f64, &str)> = candidates
        .map(|candidate| (strsim::jaro_winkler(&typed, &fold(candidate)), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1)));
    near.dedup_by_key(|(_, name)| *name);
    let best = near.first().map_or(0.0, |(likeness, _)| *likeness);
    let close = near.iter().take_while(|(likeness, _)| best - likeness < 0.05);
    close.take(3).map(|(_, name)| *name).collect()
}

/// Names in backticks, with commas between them.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}
