//! Keys in the places that no reference can stand in: pins, body templates, and the text of other headers.

use serde_json::Value;

use super::records::Contents;
use crate::auth::{NameOf, Secrecy, can_only_name_a_key, is_secret_reference, looks_issued, secrecy};
use crate::check::evident_keys_in;
use crate::placeholder;

pub(super) struct LiteralKey<'a> {
    pub key: String,
    /// Says where it is, and not what.
    pub place: String,
    /// The keys that lead to its part of the file.
    pub path: Vec<&'a str>,
}

impl LiteralKey<'_> {
    pub fn complaint(&self) -> String {
        format!("{} holds a key; give that as the credential, or read it from the context", self.place)
    }
}

impl Contents {
    pub fn literal_keys(&self) -> Vec<LiteralKey<'_>> {
        let mut found = Vec::new();
        let mut search = |text: &str, place: &dyn Fn() -> String, path: &[_]| {
            if let Some(key) = key_in(text) {
                found.push(LiteralKey { key: key.to_owned(), place: place(), path: path.to_vec() });
            }
        };
        for (name, provider) in &self.providers {
            for (header, value) in provider.settings.headers.iter().filter(stays_in_file) {
                let place = || format!("The header `{header}` of `{name}`");
                search(&format!("{header}: {value}"), &place, &["providers", name.as_str()]);
            }
        }
        for tool in self.tools.iter().filter_map(|record| record.written.as_ref()) {
            for (header, value) in tool.headers.iter().filter(stays_in_file) {
                let place = || format!("The header `{header}` of `{}`", tool.name);
                search(&format!("{header}: {value}"), &place, &["tools"]);
            }
            if let Some(body) = &tool.body {
                search(body, &|| format!("The body of `{}`", tool.name), &["tools"]);
            }
        }
        for (name, agent) in &self.agents {
            for (pin, value) in agent.tools.iter().flat_map(|held| &held.binding.pins).chain(&agent.pins) {
                let place = || format!("The pin `{pin}` of the agent `{name}`");
                search(&format!("{pin}: {}", Value::to_string(value)), &place, &["agents", name.as_str()]);
            }
            for (header, value) in
                agent.tools.iter().flat_map(|held| &held.binding.headers).filter(stays_in_file)
            {
                let place = || format!("The header `{header}` of the agent `{name}`");
                search(&format!("{header}: {value}"), &place, &["agents", name.as_str()]);
            }
        }
        found
    }
}

/// A header that is all secret goes to the vault.
fn stays_in_file((header, value): &(&String, &String)) -> bool {
    let is_secret = secrecy(NameOf::Header, header, value) == Secrecy::Secret;
    !is_secret_reference(value) && (!is_secret || placeholder::has_any(value))
}

/// Only what can be nothing else counts, since a refusal has no way round it.
fn key_in(text: &str) -> Option<&str> {
    if let Some(range) = evident_keys_in(text).into_iter().next() {
        return Some(&text[range]);
    }
    let is_in_word = |sign: char| sign.is_ascii_alphanumeric() || matches!(sign, '_' | '-' | '.');
    let words: Vec<&str> = text.split(|sign| !is_in_word(sign)).filter(|word| !word.is_empty()).collect();
    words.windows(2).find(|pair| can_only_name_a_key(pair[0]) && looks_issued(pair[1])).map(|pair| pair[1])
}
