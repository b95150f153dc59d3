//! The rows of what all tools of a provider share: its servers and its security schemes.

use indexmap::IndexMap;
use serde_json::Value;
use url::Url;

use super::Row;
use crate::catalog::api::{OWN_URL, OWN_ZONE};
use crate::catalog::overlays::REMOTE_OVERLAYS;
use crate::catalog::schemas::{section, with_section};
use crate::json::{Entry, Node};

const SERVERS: &str = "servers";
const SCHEMES: &str = "securitySchemes";
const SCHEME: &str = "scheme:";

/// A spec that names no server, or lacks a scheme, may be a part of the whole. So neither is a change.
pub(super) fn rows(old: &Node, new: &Node) -> Vec<Row> {
    if !old.is_container() {
        return Vec::new();
    }
    let servers = Row::between(SERVERS, servers(old), servers(&with_servers(old, new)));
    let schemes = section(new, SCHEMES).entries().iter().filter_map(|(name, scheme)| {
        let current = section(old, SCHEMES).get(name).map_or(Value::Null, Node::to_value);
        Row::between(&format!("{SCHEME}{name}"), current, scheme.to_value())
    });
    servers.into_iter().chain(schemes).collect()
}

/// `old` with what is new and not held back. A new scheme that a tool needs comes along in any case.
pub(super) fn merge(
    old: &Node,
    new: &Node,
    is_held: impl Fn(&str) -> bool,
    is_needed: impl Fn(&str) -> bool,
) -> Node {
    if !old.is_container() {
        return new.clone();
    }
    let (known, offered) = (section(old, SCHEMES), section(new, SCHEMES));
    let current = |(name, scheme): &Entry| {
        let is_taken = !is_held(&format!("{SCHEME}{name}")) || (known.get(name).is_none() && is_needed(name));
        Some((name.clone(), if is_taken { scheme } else { known.get(name)? }.clone()))
    };
    // Those that the spec no longer has come last, since the first that suits a credential places it.
    let earlier = known.entries().iter().filter(|(name, _)| offered.get(name).is_none()).cloned();
    let schemes: Node = offered.entries().iter().filter_map(current).chain(earlier).collect();
    let merged = if is_held(SERVERS) { old.clone() } else { with_servers(old, new) };
    with_section(&with_remote_overlays(&merged, new), SCHEMES, schemes)
}

/// The servers that stay from the old version may be the work of the overlays that it had.
fn with_remote_overlays(merged: &Node, new: &Node) -> Node {
    let earlier = merged.get(REMOTE_OVERLAYS).filter(|_| merged.get(SERVERS) != new.get(SERVERS));
    let all = earlier.into_iter().chain(new.get(REMOTE_OVERLAYS)).flat_map(Node::entries).cloned();
    let by_url: IndexMap<_, _> = all.collect();
    merged.with(REMOTE_OVERLAYS, Node::from_iter(by_url).if_any())
}

/// A copy of the spec from a file keeps the address that its relative servers were joined to.
fn with_servers(old: &Node, new: &Node) -> Node {
    let urls = || {
        new.get(SERVERS).into_iter().flat_map(Node::items).filter_map(|server| server.get("url")?.as_str())
    };
    if urls().eq(["/"]) {
        let names_none = old.get(SERVERS) == new.get(SERVERS) && new.get(OWN_URL).is_some();
        return if names_none { with_address(old, new) } else { old.clone() };
    }
    let keeps_address = new.get(OWN_URL).is_none() && urls().any(|url| !url.contains("://"));
    with_address(&old.with(SERVERS, new.get(SERVERS).cloned()), if keeps_address { old } else { new })
}

/// `spec`, as if it had been fetched from where `other` was.
fn with_address(spec: &Node, other: &Node) -> Node {
    spec.with(OWN_URL, other.get(OWN_URL).cloned()).with(OWN_ZONE, other.get(OWN_ZONE).cloned())
}

/// As calls would find them.
fn servers(spec: &Node) -> Value {
    let own_url = spec.get(OWN_URL).and_then(|url| Url::parse(url.as_str()?).ok());
    let joined = |server: &Node| {
        let relative = server.get("url").and_then(Node::as_str).filter(|url| !url.contains("://"));
        match relative.and_then(|url| own_url.as_ref()?.join(url).ok()) {
            Some(url) => server.with("url", Some(url.as_str().into())).to_value(),
            None => server.to_value(),
        }
    };
    spec.get(SERVERS).into_iter().flat_map(Node::items).map(joined).collect()
}
