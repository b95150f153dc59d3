//! The forms that the standard demands of some names and texts.

use crate::FindingCode;

pub(super) struct Spelling {
    /// Completes "It must be…".
    pub expected: &'static str,
    pub fits: fn(&str) -> bool,
    /// The finding for a key that does not fit.
    pub code: FindingCode,
}

const fn spelling(expected: &'static str, fits: fn(&str) -> bool) -> Spelling {
    Spelling { expected, fits, code: FindingCode::InvalidName }
}

pub(super) const ANYTHING: Spelling = spelling("text", |_| true);
pub(super) const PATH: Spelling = spelling("a path that starts with `/`", |text| text.starts_with('/'));
pub(super) const HOST: Spelling = spelling("a host and perhaps a port, with no scheme or path", |text| {
    let (host, port) = text.split_once(':').unwrap_or((text, "0"));
    !host.is_empty() && !host.contains(['{', '}', '/', ' ', '\\']) && is_digits(port)
});
pub(super) const RELEASE: Spelling = spelling("a version of three numbers, such as `3.1.0`", |text| {
    let numbers = text.split_once('-').map_or(text, |(numbers, _)| numbers);
    numbers.split('.').count() == 3 && numbers.split('.').all(is_digits)
});
pub(super) const WITHOUT_FRAGMENT: Spelling = spelling("a URI with no `#`", |text| !text.contains('#'));
pub(super) const PLACEHOLDER: Spelling =
    spelling("a name with no braces", |text| !text.is_empty() && !text.contains(['{', '}']));
pub(super) const THREE_DIGITS: Spelling =
    spelling("`default` or a status of three digits", |text| text.len() == 3 && is_digits(text));
pub(super) const STATUS: Spelling =
    spelling("`default`, a status such as `200` or a range such as `4XX`", |text| {
        matches!(text.as_bytes(), [b'1'..=b'5', b'X', b'X'] | [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'])
    });
pub(super) const COMPONENT: Spelling = spelling("a name of letters, digits, `.`, `-` and `_`", is_plain_name);
/// OpenAPI 3.0 demands the same in its text, but its schema lets any name through.
pub(super) const COMPONENT_BY_TEXT: Spelling = Spelling { code: FindingCode::IrregularName, ..COMPONENT };
pub(super) const ANCHOR: Spelling = spelling("a plain name that starts with a letter or `_`", |text| {
    is_plain_name(text) && text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
});
pub(super) const HEADER_NAME: Spelling = spelling("a name that an HTTP header can have", is_token);
pub(super) const FURTHER_METHOD: Spelling = spelling("an HTTP method that has no field of its own", |text| {
    let has_field =
        matches!(text, "GET" | "PUT" | "POST" | "DELETE" | "OPTIONS" | "HEAD" | "PATCH" | "TRACE" | "QUERY");
    is_token(text) && !has_field
});

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_plain_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

fn is_token(text: &str) -> bool {
    http::Method::from_bytes(text.as_bytes()).is_ok()
}
