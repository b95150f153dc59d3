//! A list of headers, and what may stand in one.

use std::collections::BTreeMap;

use crate::{Error, Result};

pub(crate) type Headers = Vec<(String, String)>;

pub(crate) const CONTROL: &str = "must not hold a line break or other control character";

pub(crate) fn is_sendable(value: &str) -> bool {
    http::HeaderValue::from_bytes(value.as_bytes()).is_ok()
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    match http::HeaderName::from_bytes(name.as_bytes()) {
        Ok(_) => Ok(()),
        // What was given as a name may be a whole header, secret and all.
        Err(_) => Err(Error::option(format!(
            "`{}…` is not a header name",
            name.split([':', ' ']).next().unwrap_or_default()
        ))),
    }
}

pub(crate) fn check_configured_headers(headers: &BTreeMap<String, String>) -> Result<()> {
    headers.iter().try_for_each(|(name, value)| {
        check_name(name).and_then(|()| check_configured_value(name, value.trim()))
    })
}

pub(crate) fn check_configured_value(name: &str, value: &str) -> Result<()> {
    if is_sendable(value) { Ok(()) } else { Err(Error::option(format!("The header `{name}` {CONTROL}"))) }
}

pub(crate) fn set(headers: &mut Headers, name: &str, value: String) {
    match headers.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
        Some((_, current)) => *current = value,
        None => headers.push((name.to_owned(), value)),
    }
}

fn cookie_header(headers: &mut Headers) -> &mut String {
    let at = headers.iter().position(|(name, _)| name.eq_ignore_ascii_case("cookie")).unwrap_or_else(|| {
        headers.push(("cookie".to_owned(), String::new()));
        headers.len() - 1
    });
    &mut headers[at].1
}

pub(crate) fn add_cookies(headers: &mut Headers, cookies: &str) {
    let header = cookie_header(headers);
    header.extend([if header.is_empty() { "" } else { "; " }, cookies]);
}

pub(crate) fn set_cookie(headers: &mut Headers, name: &str, value: &str) {
    let header = cookie_header(headers);
    *header = header
        .split_terminator("; ")
        .filter(|cookie| cookie.split('=').next() != Some(name))
        .collect::<Vec<_>>()
        .join("; ");
    add_cookies(headers, &format!("{name}={value}"));
}
