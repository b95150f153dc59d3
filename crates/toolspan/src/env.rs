//! A toolset's source and options from `OPENAPI_*` variables.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value, json};
use url::Url;

use crate::model::template_parts;
use crate::options::Language;
use crate::rename::RenameRule;
use crate::{Error, Result, address, suggest};

const AUTH_TYPES: [&str; 6] = ["none", "bearer", "basic", "api_key", "api_key_query", "custom"];
const LISTS: [(&str, &str); 6] = [
    ("OPERATIONS_IDS", "operations"),
    ("PATHS", "paths"),
    ("EXCLUDE_PATHS", "exclude_paths"),
    ("TAGS", "tags"),
    ("EXCLUDE_TAGS", "exclude_tags"),
    ("METHODS", "methods"),
];

/// What to load, as the environment has it.
#[derive(Clone, Serialize)]
pub struct EnvConfig {
    /// A path or URL.
    pub source: String,
    /// The options, in the caller's spelling.
    pub options: Map<String, Value>,
}

/// Reads `variables`. A `{NAME}` that they lack is looked up in `environment`.
pub fn from_env(
    variables: &BTreeMap<String, String>,
    environment: &BTreeMap<String, String>,
    language: Language,
) -> Result<EnvConfig> {
    let env = Env { variables, environment };
    let source =
        env.expanded("URL")?.ok_or_else(|| fault("URL", "is not set; it names the spec's path or URL"))?;
    if let Some(rule) = env.get("NAME_TRANSFORMER") {
        RenameRule::parse(rule)
            .map_err(|cause| fault("NAME_TRANSFORMER", &format!("is not a rename rule: {cause}")))?;
    }
    let base_url = env.expanded("BASE_URL")?;
    if base_url.as_ref().is_some_and(|url| !Url::parse(url).is_ok_and(|url| address::is_http(&url))) {
        return Err(fault("BASE_URL", "must be a whole http(s) URL, such as https://api.example.com"));
    }
    let single = [
        ("base_url", json!(base_url)),
        ("prefix", json!(env.get("INTEGRATION_CODE"))),
        ("names", json!(env.get("NAME_TRANSFORMER"))),
        ("auth", env.auth()?),
        ("verify_ssl", json!(env.get("VERIFY_SSL").map(verify_ssl).transpose()?)),
        ("client_cert", env.client_cert()?),
        ("timeout", json!(env.get("TIMEOUT_SEC").map(timeout).transpose()?)),
    ];
    let lists = LISTS.map(|(variable, option)| (option, json!(env.list(variable))));
    let given = single.into_iter().chain(lists).filter(|(_, value)| !value.is_null());
    Ok(EnvConfig {
        source,
        options: given.map(|(option, value)| (language.spell(option).into_owned(), value)).collect(),
    })
}

fn fault(variable: &str, complaint: &str) -> Error {
    Error::option(format!("OPENAPI_{variable} {complaint}"))
}

struct Env<'a> {
    variables: &'a BTreeMap<String, String>,
    environment: &'a BTreeMap<String, String>,
}

impl Env<'_> {
    fn client_cert(&self) -> Result<Value> {
        match (self.get("CLIENT_CERT"), self.get("CLIENT_KEY")) {
            (Some(certificate), Some(key)) => Ok(json!([certificate, key])),
            (None, Some(_)) => Err(fault("CLIENT_KEY", "is set, but no certificate is")),
            (certificate, None) => Ok(json!(certificate)),
        }
    }

    fn raw(&self, variable: &str) -> Option<&str> {
        self.variables
            .get(&format!("OPENAPI_{variable}"))
            .map(String::as_str)
            .filter(|value| !value.trim().is_empty())
    }

    fn get(&self, variable: &str) -> Option<&str> {
        // Spaces may be part of a password; the line break that a secret's file ends with is not.
        self.raw(variable).map(|value| {
            if variable == "PASSWORD" { value.trim_end_matches(['\r', '\n']) } else { value.trim() }
        })
    }

    fn list(&self, variable: &str) -> Option<Vec<&str>> {
        let items: Vec<&str> =
            self.get(variable)?.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
        (!items.is_empty()).then_some(items)
    }

    fn expanded(&self, variable: &str) -> Result<Option<String>> {
        let Some(template) = self.get(variable) else { return Ok(None) };
        let mut expanded = String::new();
        for (literal, name) in template_parts(template) {
            expanded.push_str(literal);
            if let Some(name) = name {
                let value =
                    self.variables.get(name).or_else(|| self.environment.get(name)).map(|value| value.trim());
                let unset = || fault(variable, &format!("reads the variable {name}, which is not set"));
                expanded.push_str(value.filter(|value| !value.is_empty()).ok_or_else(unset)?);
            }
        }
        Ok(Some(expanded))
    }

    fn auth(&self) -> Result<Value> {
        let stated = self.get("AUTH_TYPE").map(|kind| kind.to_ascii_lowercase().replace('-', "_"));
        let reason = stated.as_ref().map_or("a login".to_owned(), |kind| format!("OPENAPI_AUTH_TYPE={kind}"));
        let need = |variable| {
            self.get(variable).ok_or_else(|| fault(variable, &format!("is not set, and {reason} needs it")))
        };
        let (header, param) = (self.get("API_HEADER"), self.get("API_QUERY_PARAM"));
        let mut credentials = match stated.as_deref() {
            Some("none") => return Ok(Value::Null),
            Some("bearer") => vec![json!({ "type": "bearer", "token": need("BEARER_TOKEN")? })],
            Some("basic") => {
                vec![json!({ "type": "basic", "username": need("USERNAME")?, "password": need("PASSWORD")? })]
            }
            Some("api_key") => vec![
                json!({ "type": "api_key", "value": need("API_KEY_VALUE")?, "header": header.unwrap_or("x-api-key") }),
            ],
            Some("api_key_query") => vec![
                json!({ "type": "api_key_query", "value": need("API_KEY_VALUE")?, "param": param.unwrap_or("key") }),
            ],
            Some("custom") => need("HEADERS").map(|_| Vec::new())?,
            Some(other) => {
                let known = suggest::listed(AUTH_TYPES);
                return Err(fault(
                    "AUTH_TYPE",
                    &format!("must be one of {known}{}", suggest::did_you_mean(other, AUTH_TYPES)),
                ));
            }
            None => {
                let token = self.get("BEARER_TOKEN").map(|token| json!({ "token": token }));
                let key = self
                    .get("API_KEY_VALUE")
                    .map(|value| json!({ "value": value, "header": header, "param": param }));
                let login = match self.get("USERNAME").or(self.get("PASSWORD")) {
                    Some(_) => Some(json!({ "username": need("USERNAME")?, "password": need("PASSWORD")? })),
                    None => None,
                };
                [token, key, login].into_iter().flatten().collect()
            }
        };
        if let Some(text) = self.get("HEADERS") {
            credentials.insert(0, json!({ "type": "custom", "headers": headers(text)? }));
        }
        Ok(if credentials.is_empty() { Value::Null } else { credentials.into() })
    }
}

fn headers(text: &str) -> Result<Map<String, Value>> {
    let malformed = |cause: &str| {
        fault("HEADERS", &format!(r#"must be a JSON object such as {{"X-Key": "value"}}{cause}"#))
    };
    let parsed = serde_json::from_str(text).map_err(|error| malformed(&format!(": {error}")))?;
    let Value::Object(entries) = parsed else { return Err(malformed("")) };
    let as_text = |(name, value)| match value {
        Value::String(_) => Ok((name, value)),
        Value::Number(_) | Value::Bool(_) => Ok((name, value.to_string().into())),
        _ => Err(malformed(&format!(", but the value of `{name}` is no text"))),
    };
    entries.into_iter().map(as_text).collect()
}

fn verify_ssl(value: &str) -> Result<Value> {
    match value.to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Ok(true.into()),
        "false" | "0" | "no" | "off" => Ok(false.into()),
        path if path.contains(['/', '\\', '.']) => Ok(value.into()),
        _ => {
            Err(fault("VERIFY_SSL", &format!("must be true, false or the path of a CA file, not `{value}`")))
        }
    }
}

fn timeout(value: &str) -> Result<f64> {
    let seconds = value.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0);
    seconds
        .ok_or_else(|| fault("TIMEOUT_SEC", &format!("must be a number of seconds above 0, not `{value}`")))
}
