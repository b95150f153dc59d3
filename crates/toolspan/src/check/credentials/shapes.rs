//! What a credential looks like, and what a stand-in for one looks like.

use std::ops::Range;

use crate::auth::is_always_secret;

/// How the keys of well-known issuers start, and the fewest characters that follow.
const ISSUED: [(&str, usize); 18] = [
    ("sk_live_", 16),
    ("rk_live_", 16),
    ("sk_test_", 16),
    ("whsec_", 24),
    ("sk-", 20),
    ("ghp_", 30),
    ("gho_", 30),
    ("ghu_", 30),
    ("ghs_", 30),
    ("github_pat_", 30),
    ("glpat-", 20),
    ("xoxb-", 20),
    ("xoxp-", 20),
    ("AKIA", 16),
    ("AIza", 35),
    ("npm_", 36),
    ("hf_", 30),
    ("Bearer ", 20),
];
const STAND_INS: [&str; 22] = [
    "your",
    "example",
    "sample",
    "dummy",
    "demo",
    "fake",
    "placeholder",
    "redacted",
    "changeme",
    "insert",
    "replace",
    "here",
    "xxx",
    "***",
    "...",
    "…",
    "<",
    "{",
    "[",
    "123456",
    "abcdef",
    "000000",
];

fn is_stand_in(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable =
        value.starts_with(['$', '%']) || value.bytes().all(|b| b.is_ascii_uppercase() || b == b'_');
    is_variable || STAND_INS.iter().any(|mark| lower.contains(mark))
}

/// The credential in a value whose name says that it is one, if it has at least `shortest` characters.
pub(super) fn secret_in(value: &str, shortest: usize) -> Option<&str> {
    let secret =
        ["Bearer ", "Basic ", "Token "].iter().find_map(|word| value.strip_prefix(word)).unwrap_or(value);
    let has = |class: fn(&char) -> bool| secret.chars().any(|c| class(&c));
    let is_mixed = has(char::is_ascii_digit) && has(char::is_ascii_alphabetic);
    let is_one_word =
        !has(char::is_ascii_whitespace) && !secret.contains("://") && !secret.starts_with(['#', '/']);
    (secret.len() >= shortest && is_mixed && is_one_word && !is_stand_in(secret)).then_some(secret)
}

/// Where `text` holds what is a credential by its form alone: an issuer's key, or the secret part of a URL.
pub(crate) fn evident_keys_in(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut found, mut at) = (text.as_bytes(), Vec::new(), 0);
    while at < bytes.len() {
        let starts_word = at == 0 || !is_key_byte(bytes[at - 1]);
        let candidate = match bytes[at] {
            b':' => password_at(text, at),
            b'?' | b'&' => query_secret_at(text, at),
            byte if starts_word && byte.is_ascii_alphabetic() => issued_at(text, at),
            _ => None,
        };
        at = candidate.as_ref().map_or(at + 1, |range| range.end);
        found.extend(candidate);
    }
    found
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// The ASCII characters from `start` that are `wanted`, up to more than any credential has.
fn run(text: &str, start: usize, wanted: fn(u8) -> bool) -> Range<usize> {
    let rest = text.as_bytes()[start..].iter().take(4096);
    start..start + rest.take_while(|byte| byte.is_ascii_graphic() && wanted(**byte)).count()
}

fn issued_at(text: &str, at: usize) -> Option<Range<usize>> {
    let (prefix, fewest) = ISSUED.iter().find(|(prefix, _)| text[at..].starts_with(prefix))?;
    let key = run(text, at + prefix.len(), |byte| is_key_byte(byte) || b".=+/".contains(&byte));
    // A signed URL names its signer's key, which is no use without the secret.
    let is_in_signed_url = *prefix == "AKIA" && text[..at].ends_with('=');
    secret_in(&text[key.clone()], *fewest).filter(|_| !is_in_signed_url).map(|_| key)
}

fn password_at(text: &str, at: usize) -> Option<Range<usize>> {
    let authority =
        text[at..].starts_with("://").then(|| run(text, at + 3, |byte| !b"/?#".contains(&byte)))?;
    let login = &text[authority.start..authority.start + text[authority.clone()].rfind('@')?];
    let (user, password) = login.split_once(':')?;
    let is_real =
        !password.is_empty() && !is_stand_in(password) && !is_always_secret(password) && password != "pass";
    let start = authority.start + user.len() + 1;
    is_real.then_some(start..start + password.len())
}

fn query_secret_at(text: &str, at: usize) -> Option<Range<usize>> {
    let name = run(text, at + 1, is_key_byte);
    let is_named = text[name.end..].starts_with('=') && is_always_secret(&text[name.clone()]);
    let value = is_named.then(|| run(text, name.end + 1, |byte| !b"&#\"'`)".contains(&byte)))?;
    secret_in(&text[value.clone()], 8).map(|_| value)
}
