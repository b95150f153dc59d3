//! From the references in flags to their secrets.

use std::path::Path;

use serde_json::{Map, Value};
use toolspan::is_secret_reference;
use toolspan_native::Host;

use crate::error::{Error, Result};
use crate::flags::{Given, HOW_TO_REFER, Pair, SECRET_FIELDS};
use crate::output::prompt;

const STANDARD_INPUT: &str = "file:-";
const PLAIN_FIELDS: [&str; 18] = [
    "type",
    "header",
    "param",
    "username",
    "client_id",
    "client_auth",
    "grant",
    "issuer",
    "token_url",
    "refresh_url",
    "authorization_url",
    "device_authorization_url",
    "redirect_uri",
    "subject_token_type",
    "scopes",
    "key_id",
    "algorithm",
    "subject",
];
/// No secrets, but they are kept in variables beside one, so they may be references too.
const AWS_FIELDS: [&str; 3] = ["access_key_id", "region", "service"];
/// Mappings, whose members are given as `FIELD.NAME`.
const MAPPING_FIELDS: [&str; 3] = ["params", "authorization_params", "claims"];

/// The secret that a reference leads to. If there is none, its flag is wrong.
pub async fn reveal(host: &Host, reference: &str) -> Result<String> {
    if reference == STANDARD_INPUT {
        return from_standard_input();
    }
    host.run(toolspan::find_secret(reference.to_owned())).await.map_err(Error::usage)
}

fn from_standard_input() -> Result<String> {
    let unreadable = |cause| Error::usage(format!("The secret `{STANDARD_INPUT}` cannot be read: {cause}"));
    let bytes = prompt::read_input()?;
    let text = toolspan::decode_text(&bytes).ok_or_else(|| unreadable("it is not UTF-8 text"))?;
    match toolspan::trim_secret(&text) {
        "" => Err(unreadable("it is empty")),
        secret => Ok(secret.to_owned()),
    }
}

/// Puts secrets in the place of the references in a credential and in headers.
pub async fn reveal_in(host: &Host, given: &mut Given) -> Result<()> {
    for (option, entries) in &mut given.0 {
        for (name, value) in entries.as_object_mut().into_iter().flatten() {
            let may_refer = SECRET_FIELDS.contains(&name.as_str()) || AWS_FIELDS.contains(&name.as_str());
            if option == "headers" || (option == "auth" && may_refer) {
                *value = reveal_if_reference(host, value.as_str().unwrap_or_default()).await?.into();
            } else if option == "auth" && name == "params" {
                reveal_values(host, value).await?;
            } else if let ("tools", Some(headers)) = (option.as_str(), value.get_mut("headers")) {
                reveal_values(host, headers).await?;
            }
        }
    }
    Ok(())
}

async fn reveal_values(host: &Host, mapping: &mut Value) -> Result<()> {
    for value in mapping.as_object_mut().into_iter().flat_map(Map::values_mut) {
        if let Value::String(text) = value {
            *text = reveal_if_reference(host, text).await?;
        }
    }
    Ok(())
}

/// The credentials that `--auth NAME[:FIELD]=REF` gives, keyed by the names of their APIs.
pub async fn keyed_auth(host: &Host, pairs: &[Pair]) -> Result<Given> {
    let mut auth = Map::new();
    for (key, text) in Pair::collect(pairs)? {
        let (api, field) = key.split_once(':').unwrap_or((&key, ""));
        let text = text.as_str().unwrap_or_default();
        if let Some((mapping, name)) = mapping_member(field) {
            auth.entry(api).or_insert(Value::Null)[mapping][name] =
                reveal_if_reference(host, text).await?.into();
            continue;
        }
        let field = credential_field(api, field)?;
        if SECRET_FIELDS.contains(&field) && !is_secret_reference(text) {
            return Err(Error::usage(format!("In --auth, {HOW_TO_REFER}")));
        }
        let value = reveal_if_reference(host, text).await?;
        auth.entry(api).or_insert(Value::Null)[field] =
            if field == "scopes" { value.split(',').collect() } else { value.into() };
    }
    Ok(Given(auth))
}

fn mapping_member(written: &str) -> Option<(&'static str, &str)> {
    let (mapping, name) = written.split_once('.').filter(|(_, name)| !name.is_empty())?;
    Some((MAPPING_FIELDS.into_iter().find(|field| *field == mapping.replace('-', "_"))?, name))
}

fn credential_field(api: &str, written: &str) -> Result<&'static str> {
    let fields = [&SECRET_FIELDS[..], &PLAIN_FIELDS, &AWS_FIELDS].concat();
    match written.replace('-', "_").as_str() {
        "" => Ok("token"),
        "api_key" => Ok("value"),
        name => fields.iter().copied().find(|field| *field == name).ok_or_else(|| {
            let (fields, mappings) = (fields.join(", "), MAPPING_FIELDS.join(".NAME, "));
            Error::usage(format!("In --auth, the field after `{api}:` is one of {fields}, {mappings}.NAME"))
        }),
    }
}

/// The host learns where the secret was, since a refresh token's successor is stored there.
async fn reveal_if_reference(host: &Host, text: &str) -> Result<String> {
    if !is_secret_reference(text) {
        return Ok(text.to_owned());
    }
    let secret = reveal(host, text).await?;
    if let Some(reference) = lasting(text) {
        host.tokens().store_at(&secret, &reference);
    }
    Ok(secret)
}

/// The reference as it holds in any folder. None for standard input or a pipe, which is read once.
fn lasting(reference: &str) -> Option<String> {
    let Some(written) = reference.strip_prefix("file:") else { return Some(reference.to_owned()) };
    let path = match Path::new(written).strip_prefix("~") {
        Ok(under_home) => std::env::home_dir()?.join(under_home),
        Err(_) => std::path::absolute(written).ok()?,
    };
    let is_stream =
        reference == STANDARD_INPUT || path.starts_with("/dev/fd") || path == Path::new("/dev/stdin");
    (path.is_file() && !is_stream).then_some(format!("file:{}", path.to_str()?))
}
