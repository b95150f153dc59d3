//! The headers and cookies of a request.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Attachment;
use super::secrets::names_a_secret;
use super::style::{self, Escape, Ledger, plain};
use super::target::{Given, given};
use super::values::{Context, context_value, unwritable};
use crate::model::{ArgumentLocation as In, Layout};
use crate::tool::Signature;
use crate::{Error, Result};

type Headers = Vec<(String, String)>;

const CONTROL: &str = "must not hold a line break or other control character";

pub(super) fn is_sendable(value: &str) -> bool {
    http::HeaderValue::from_bytes(value.as_bytes()).is_ok()
}

pub(super) fn check_name(name: &str) -> Result<()> {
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

pub(super) fn check_configured_value(name: &str, value: &str) -> Result<()> {
    if is_sendable(value) { Ok(()) } else { Err(Error::option(format!("The header `{name}` {CONTROL}"))) }
}

/// The `headers` option with each `{{key}}` filled in: those that may be shown, and those that may not.
pub(super) fn configured<'a>(
    headers: &BTreeMap<String, String>,
    context_of: impl Fn(&String) -> &'a Context,
) -> Result<(Headers, Vec<Attachment>)> {
    let (mut shown, mut secret) = (Vec::new(), Vec::new());
    for (name, template) in headers {
        let (mut value, mut rest) = (String::new(), template.trim());
        while let Some((literal, (key, tail))) =
            rest.split_once("{{").and_then(|(literal, tail)| Some((literal, tail.split_once("}}")?)))
        {
            value.extend([
                literal,
                &plain(context_value(context_of(name), key.trim(), &format!("the header `{name}`"))?),
            ]);
            rest = tail;
        }
        value.push_str(rest);
        check_configured_value(name, &value)?;
        if names_a_secret(name) {
            secret.push(Attachment::new(In::Header, name, value.trim()));
        } else {
            shown.push((name.clone(), value.trim().to_owned()));
        }
    }
    Ok((shown, secret))
}

/// Those of the `headers` option that need no context.
pub(crate) fn fixed_headers(headers: &BTreeMap<String, String>) -> (Headers, Vec<Attachment>) {
    let mut fixed = headers.clone();
    fixed.retain(|_, template| !template.contains("{{"));
    let context = Context::new();
    configured(&fixed, |_| &context).unwrap_or_default()
}

pub(super) fn add_parameters(headers: &mut Headers, signature: &Signature, values: &Value) -> Result<()> {
    for Given { key, parameter, value } in given(signature, values, In::Header) {
        let Some(text) = style::text(&parameter.name, &value, parameter.style, Escape::Nothing) else {
            continue;
        };
        if !is_sendable(&text) {
            return Err(unwritable(signature, &key, CONTROL));
        }
        set(headers, &parameter.name, text.trim_matches([' ', '\t']).to_owned());
    }
    let mut cookies = Ledger::default();
    for Given { key, parameter, value } in given(signature, values, In::Cookie) {
        let escape =
            if parameter.style.layout == Layout::Cookie { Escape::Nothing } else { Escape::Everything };
        let pairs = style::pairs(&parameter.name, &value, parameter.style, escape);
        let is_whole = |text: &str| is_sendable(text) && !text.contains(';');
        if !pairs
            .iter()
            .all(|(name, value)| is_whole(name) && is_whole(value) && !name.contains(['=', ' ', '\t']))
        {
            return Err(unwritable(
                signature,
                &key,
                "must not hold a semicolon, a line break or other control character",
            ));
        }
        cookies
            .add(&parameter.name, pairs, true)
            .map_err(|complaint| unwritable(signature, &key, &complaint))?;
    }
    cookies.pairs.iter().for_each(|(name, value)| add_cookies(headers, format!("{name}={value}").trim_end()));
    Ok(())
}

pub(super) fn set(headers: &mut Headers, name: &str, value: String) {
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

pub(super) fn add_cookies(headers: &mut Headers, cookies: &str) {
    let header = cookie_header(headers);
    header.extend([if header.is_empty() { "" } else { "; " }, cookies]);
}

pub(super) fn set_cookie(headers: &mut Headers, name: &str, value: &str) {
    let header = cookie_header(headers);
    *header = header
        .split_terminator("; ")
        .filter(|cookie| cookie.split('=').next() != Some(name))
        .collect::<Vec<_>>()
        .join("; ");
    add_cookies(headers, &format!("{name}={value}"));
}
