//! The headers and cookies of a request.

use std::collections::BTreeMap;

use serde_json::Value;

use super::style::{self, Escape, GuardedPairs, plain};
use super::target::{Given, given};
use super::values::{context_value, unwritable};
use crate::Result;
use crate::auth::{NameOf, Secrecy, secrecy};
use crate::model::{ArgumentLocation as In, Layout};
use crate::placeholder::{self, Piece};
use crate::tool::{Context, Signature};
use crate::transport::Attachment;
use crate::transport::headers::{CONTROL, Headers, add_cookies, check_configured_value, is_sendable, set};

/// The `headers` option with each `{{key}}` filled in: those that may be shown, and those that may not.
pub(super) fn configured<'a>(
    headers: &BTreeMap<String, String>,
    context_of: impl Fn(&String) -> &'a Context,
) -> Result<(Headers, Vec<Attachment>)> {
    let (mut shown, mut secret) = (Vec::new(), Vec::new());
    for (name, template) in headers {
        let value = filled(template, name, context_of(name))?;
        check_configured_value(name, &value)?;
        if secrecy(NameOf::Header, name, template) >= Secrecy::Sensitive {
            secret.push(Attachment::new(In::Header, name, value.trim()));
        } else {
            shown.push((name.clone(), value.trim().to_owned()));
        }
    }
    Ok((shown, secret))
}

/// The value of the header `name`, with each `{{key}}` filled in.
pub(super) fn filled(template: &str, name: &str, context: &Context) -> Result<String> {
    let mut value = String::new();
    for piece in placeholder::pieces(template.trim()) {
        match piece {
            Piece::Literal(text) => value += text,
            Piece::Key(key) => value += &plain(context_value(context, key, &format!("the header `{name}`"))?),
        }
    }
    Ok(value)
}

/// Those of the `headers` option that need no context.
pub(crate) fn fixed_headers(headers: &BTreeMap<String, String>) -> (Headers, Vec<Attachment>) {
    let mut fixed = headers.clone();
    fixed.retain(|_, template| !placeholder::has_any(template));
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
    let mut cookies = GuardedPairs::default();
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
    for (name, value) in &cookies.pairs {
        add_cookies(headers, format!("{name}={value}").trim_end());
    }
    Ok(())
}
