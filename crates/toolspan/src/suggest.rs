//! "Did you mean…?"

/// Up to three of `candidates` that `typed` may have been meant as, the likeliest first.
fn nearest<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> Vec<String> {
    let fold = |name: &str| -> String {
        name.chars().filter(|c| c.is_alphanumeric()).take(128).flat_map(char::to_lowercase).collect()
    };
    let typed = fold(typed);
    let mut near: Vec<(f64, S)> = candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&typed, &fold(candidate.as_ref())), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.as_ref().cmp(b.1.as_ref())));
    near.dedup_by(|a, b| a.1.as_ref() == b.1.as_ref());
    let best = near.first().map_or(0.0, |(likeness, _)| *likeness);
    let close = near.iter().take_while(|(likeness, _)| best - likeness < 0.05);
    close.take(3).map(|(_, name)| name.as_ref().to_owned()).collect()
}

/// A clause to end a message with, such as "; did you mean `tags`?". Empty if nothing is near.
pub(crate) fn did_you_mean<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> String {
    match nearest(typed, candidates) {
        near if near.is_empty() => String::new(),
        near => format!("; did you mean `{}`?", near.join("` or `")),
    }
}

/// Names in backticks, with commas between them.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}
