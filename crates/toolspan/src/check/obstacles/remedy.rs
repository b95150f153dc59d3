//! A change of settings, written so that the caller can paste it.

use serde_json::{Value, json};

use crate::options::Language;
use crate::tool::Api;

/// Stands for the credential while a value is JSON. No name that is put in a remedy has such a character.
const SECRET: &str = "<secret>";
const VARIABLE: &str = "API_KEY";

/// The catalog that is being checked, where its commands can change it.
#[derive(Clone)]
pub(crate) struct CatalogPlace {
    pub path: String,
    pub agent: Option<String>,
}

pub(super) enum Remedy {
    /// The names of tools.
    Reads(Vec<String>),
    /// The whole new list, as is the next.
    KeepSlashes(Vec<String>),
    AllowedOrigins(Vec<String>),
    /// No line can be given, since only the user knows the address.
    TokenUrl,
    Token,
    /// A key that goes where the spec says.
    Key,
    KeyInQuery(String),
    Header(String),
    Pin(String),
    ServerVariable(String),
}

impl Remedy {
    /// As the second half of a sentence.
    pub fn instruction(&self, api: &Api, catalog: Option<&CatalogPlace>) -> String {
        let language = api.options.language;
        // Manifests may have several APIs, and a catalog too.
        let owner = api.provenance.name.as_deref();
        let Some((option, value)) = self.option(owner) else {
            return format!("give the credential its `{}`", language.option("token_url"));
        };
        if let Some(command) = catalog.and_then(|catalog| self.command(api, catalog)) {
            return format!("run `{command}`");
        }
        let option = language.spell(option);
        let line = match language {
            Language::CommandLine => self.flags(owner),
            Language::Python => {
                format!("{option}={}", literal(&value, &format!("os.environ[\"{VARIABLE}\"]")))
            }
            Language::JavaScript => {
                format!("{option}: {}", literal(&value, &format!("process.env.{VARIABLE}")))
            }
            Language::Rust => format!("\"{option}\": {}", literal(&value, &format!("\"{VARIABLE}\""))),
        };
        format!("add `{line}`")
    }

    fn option(&self, owner: Option<&str>) -> Option<(&'static str, Value)> {
        let auth = |credential: Value| {
            ("auth", owner.map_or(credential.clone(), |owner| json!({ owner: credential })))
        };
        Some(match self {
            Self::Reads(tools) => {
                ("tools", tools.iter().map(|tool| (tool, json!({ "effect": "read" }))).collect())
            }
            Self::KeepSlashes(names) => ("keep_slashes", json!(names)),
            Self::AllowedOrigins(origins) => ("allowed_origins", json!(origins)),
            Self::TokenUrl => return None,
            Self::Token => auth(json!({ "token": SECRET })),
            Self::Key => auth(json!({ "value": SECRET })),
            Self::KeyInQuery(name) => {
                auth(json!({ "type": "api_key_query", "param": name, "value": SECRET }))
            }
            Self::Header(name) => ("headers", json!({ name: SECRET })),
            Self::Pin(name) => ("pins", json!({ name: SECRET })),
            Self::ServerVariable(name) => ("server_variables", json!({ name: SECRET })),
        })
    }

    fn flags(&self, owner: Option<&str>) -> String {
        let reference = format!("env:{VARIABLE}");
        let field = |owner: &str, field: &str, value: &str| {
            format!("--auth {}", word(&format!("{owner}:{field}={value}")))
        };
        match (self, owner) {
            (Self::Reads(tools), _) => format!("--effect {}=read", word(&tools.join(","))),
            (Self::KeepSlashes(names), _) => format!("--keep-slashes {}", word(&names.join(","))),
            (Self::AllowedOrigins(origins), _) => format!("--allowed-origins {}", word(&origins.join(","))),
            (Self::TokenUrl, _) => String::new(),
            (Self::Token, None) => format!("--token {reference}"),
            (Self::Token, Some(owner)) => field(owner, "token", &reference),
            (Self::Key, None) => format!("--api-key {reference}"),
            (Self::Key, Some(owner)) => field(owner, "value", &reference),
            (Self::KeyInQuery(name), None) => format!("--api-key {reference} --api-key-param {}", word(name)),
            (Self::KeyInQuery(name), Some(owner)) => {
                [("type", "api_key_query"), ("param", name), ("value", &reference)]
                    .map(|(key, value)| field(owner, key, value))
                    .join(" ")
            }
            (Self::Header(name), _) => format!("--header {}", word(&format!("{name}: {reference}"))),
            (Self::Pin(name), _) => format!("--pin {}=\"${VARIABLE}\"", word(name)),
            (Self::ServerVariable(name), _) => format!("--server-variable {}=\"${VARIABLE}\"", word(name)),
        }
    }

    /// None where a catalog has no place for it.
    fn command(&self, api: &Api, catalog: &CatalogPlace) -> Option<String> {
        let change = match self {
            Self::Reads(tools) => {
                format!("agent bind {} {} --effect read", word(catalog.agent.as_ref()?), word(tools.first()?))
            }
            Self::TokenUrl | Self::Pin(_) | Self::ServerVariable(_) => return None,
            _ => {
                let provider = api.provenance.name.as_deref().filter(|_| api.template().is_none())?;
                format!("provider edit {} {}", word(provider), self.flags(None))
            }
        };
        Some(format!("toolspan {change} --catalog {}", word(&catalog.path)))
    }
}

/// JSON as people space it, which Python and JavaScript both read. `secret` is the expression that gives the credential.
fn literal(value: &Value, secret: &str) -> String {
    match value {
        Value::String(text) if text == SECRET => secret.to_owned(),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| literal(item, secret)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(members) => {
            let member = |(key, value)| format!("{}: {}", json!(key), literal(value, secret));
            format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// `text` as one word of a POSIX shell.
fn word(text: &str) -> String {
    if text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.,:/=".contains(c)) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
