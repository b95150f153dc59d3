//! The word that goes before an API key in its header. OpenAPI has no field for it, so specs say it in prose.

/// Our own keyword for it, since a catalog does not keep a scheme's description.
pub(super) const PREFIX: &str = "x-toolspan-prefix";

/// Any other word counts only in `Authorization`, and only if the prose leaves no doubt.
const USUAL: [&str; 9] = ["bearer", "token", "apikey", "api-key", "key", "oauth", "jwt", "ssws", "basic"];
const ANNOUNCING: [&str; 8] =
    ["prefix", "prefixed", "prepend", "prepended", "preceded", "word", "keyword", "string"];
const FILLERS: [&str; 7] = ["with", "by", "the", "it", "of", "a", "is"];
const DENYING: [&str; 6] = ["not", "no", "without", "don't", "never", "omit"];
/// A sentence with one of these is about another way to send the key, or about another credential.
const ASIDES: [&str; 6] = ["alternativ", "optional", " also ", "instead", "deprecated", "for oauth"];
/// With one of these, a prefix may be the first letters of the key itself.
const DESCRIBING: [&str; 7] = ["start", "starts", "starting", "begin", "begins", "have", "has"];
/// What prose puts before a placeholder.
const PROSE: [&str; 14] = [
    "use", "set", "enter", "send", "pass", "paste", "provide", "put", "add", "insert", "replace", "see",
    "your", "the",
];
const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];

/// With the space that follows it.
pub(super) fn stated_prefix(header: &str, description: &str) -> Option<String> {
    let is_authorization = header.eq_ignore_ascii_case("authorization");
    for sentence in description.split('\n').flat_map(|line| line.split(". ")) {
        let lower = sentence.to_ascii_lowercase();
        let names_other_header =
            lower.contains("authorization") && !header.to_ascii_lowercase().contains("authorization");
        if names_other_header || ASIDES.iter().any(|aside| lower.contains(aside)) {
            continue;
        }
        let words: Vec<&str> = sentence.split_whitespace().filter(|word| !bare(word).is_empty()).collect();
        let has_space = lower.contains("space");
        let may_describe_key = !is_authorization || words.iter().any(|word| is_among(word, &DESCRIBING));
        for (at, word) in words.iter().enumerate().take_while(|(_, word)| !is_among(word, &DENYING)) {
            let (before, after) = (&words[..at], &words[at + 1..]);
            // The first example shows the key alone.
            if is_placeholder(bare(word)) && before.last().is_some_and(|label| label.ends_with(':')) {
                return None;
            }
            let is_usual = is_among(word, &USUAL);
            if !is_scheme_word(bare(word)) || !(is_usual || is_authorization) {
                continue;
            }
            if let Some(key_name) = in_example(before.last().copied(), word, after) {
                return Some(format!("{} {key_name}", bare(word)));
            }
            let stands_apart = has_space || is_among(word, &["bearer"]) || (is_usual && !may_describe_key);
            if stands_apart && is_announced(before, word, after) {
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
        && !is_among(word, &PROSE)
}

/// As in `Token <key>` or `Token token={key}`. Gives what stands between the space and the placeholder.
fn in_example<'a>(previous: Option<&str>, word: &str, after: &[&'a str]) -> Option<&'a str> {
    let follows_label = previous.is_some_and(|previous| previous.ends_with([':', '-']));
    // Any word may follow a colon, so an unknown one must make up the whole value with its placeholder.
    let ends_value =
        after.len() == 1 || after.first()?.contains(QUOTES) || after.first()?.starts_with(['<', '{']);
    let starts_value = is_quoted(word)
        || is_among(word, &["bearer"])
        || (follows_label && (ends_value || is_among(word, &USUAL)));
    let is_link = after.first()?.starts_with('[') && after.iter().take(4).any(|word| word.contains("]("));
    if !starts_value || is_link || !word.ends_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let next = bare(after.first()?);
    let (key_name, placeholder) = next.split_at(if next.starts_with("token=") { "token=".len() } else { 0 });
    is_placeholder(placeholder).then_some(key_name)
}

fn is_placeholder(word: &str) -> bool {
    let is_marked = word.starts_with(['<', '{', '[', '$']) || word.contains('_');
    let lower = word.to_ascii_lowercase();
    is_marked && ["token", "key", "jwt", "your"].iter().any(|name| lower.contains(name))
}

/// As in `prefixed with "Token"` or `"Token" followed by`.
fn is_announced(before: &[&str], word: &str, after: &[&str]) -> bool {
    let stands_out = is_quoted(word) || (word.starts_with(char::is_uppercase) && is_among(word, &USUAL));
    if !stands_out || after.iter().take(3).any(|word| is_among(word, &DENYING)) {
        return false;
    }
    let leading = before.iter().rev().take(4).find(|word| !is_among(word, &FILLERS));
    leading.is_some_and(|word| is_among(word, &ANNOUNCING))
        || after.first().is_some_and(|word| is_among(word, &["followed", "prefix", "[space]"]))
}
