//! The word that goes before an API key in its header. OpenAPI has no field for it, so specs say it in prose.

/// Our own keyword for it, since a catalog does not keep a scheme's description.
pub(super) const PREFIX: &str = "x-toolspan-prefix";

/// Any other word counts only in `Authorization`, and only if the prose leaves no doubt.
const USUAL: [&str; 9] = ["bearer", "token", "apikey", "api-key", "key", "oauth", "jwt", "ssws", "basic"];
const ANNOUNCING: [&str; 8] =
    ["prefix", "prefixed", "prepend", "prepended", "preceded", "word", "keyword", "string"];
const FILLERS: [&str; 7] = ["with", "by", "the", "it", "of", "a", "is"];
const DENYING: [&str; 6] = ["not", "no", "without", "don't", "never", "omit"];
const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];

/// With the space that follows it.
pub(super) fn stated_prefix(header: &str, description: &str) -> Option<String> {
    let is_authorization = header.eq_ignore_ascii_case("authorization");
    for sentence in description.split('\n').flat_map(|line| line.split(". ")) {
        let words: Vec<&str> = sentence.split_whitespace().filter(|word| !bare(word).is_empty()).collect();
        let mut is_denied = false;
        for (at, word) in words.iter().enumerate() {
            is_denied |= is_among(word, &DENYING);
            let (before, after) = (&words[..at], &words[at + 1..]);
            let is_usual = is_among(word, &USUAL);
            if is_denied || !is_scheme_word(bare(word)) || !(is_usual || is_authorization) {
                continue;
            }
            if let Some(lead) = in_example(before.last().copied(), word, after.first().copied()) {
                return Some(format!("{} {lead}", bare(word)));
            }
            // A key may also start with something, as in "keys have the prefix `sk`".
            if is_announced(before, word, after) && (is_usual || sentence.contains("space")) {
                return Some(format!("{} ", bare(word)));
            }
        }
    }
    None
}

fn bare(word: &str) -> &str {
    word.trim_matches(|c| QUOTES.contains(&c) || "*.,:;()".contains(c))
}

fn is_among(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| known.eq_ignore_ascii_case(bare(word)))
}

fn is_quoted(word: &str) -> bool {
    word.trim_start_matches(['*', '(']).starts_with(QUOTES)
}

fn is_scheme_word(word: &str) -> bool {
    word.ends_with(|c: char| c.is_ascii_alphabetic())
        && word.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-')
        && !word.eq_ignore_ascii_case("authorization")
}

/// As in `Token <key>` or `Token token={key}`. Gives what stands between the space and the placeholder.
fn in_example<'a>(previous: Option<&str>, word: &str, next: Option<&'a str>) -> Option<&'a str> {
    let starts_value = is_quoted(word)
        || previous.is_some_and(|previous| previous.ends_with([':', '-']))
        || is_among(word, &["bearer"]);
    if !starts_value || !word.ends_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let next = bare(next?);
    let (lead, placeholder) = next.split_at(if next.starts_with("token=") { "token=".len() } else { 0 });
    let is_marked = placeholder.starts_with(['<', '{', '[', '$']) || placeholder.contains('_');
    let lower = placeholder.to_ascii_lowercase();
    (is_marked && ["token", "key", "jwt", "your"].iter().any(|name| lower.contains(name))).then_some(lead)
}

/// As in `prefixed with "Token"` or `"Token" followed by`.
fn is_announced(before: &[&str], word: &str, after: &[&str]) -> bool {
    let stands_out = is_quoted(word) || (word.starts_with(char::is_uppercase) && is_among(word, &USUAL));
    if !stands_out {
        return false;
    }
    let leading = before.iter().rev().take(4).find(|word| !is_among(word, &FILLERS));
    leading.is_some_and(|word| is_among(word, &ANNOUNCING))
        || after.first().is_some_and(|word| is_among(word, &["followed", "prefix", "[space]"]))
}
