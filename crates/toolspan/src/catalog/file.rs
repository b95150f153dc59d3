//! A catalog's text, read and written. What is not understood in full is refused, since saving would drop it.

use serde::Serialize;
use serde_json::Value;
use url::Url;

use super::records::{Contents, CredentialChoice, Fragment};
use super::repeats;
use super::secrets::check_references;
use super::spelling::brief;
use crate::document::{Document, Located, Place};
use crate::json::Node;
use crate::openapi::CATALOG_MARKER as MARKER;
use crate::options::try_read;
use crate::{Content, Error, ErrorKind, Language, Result, limits};

pub(super) const VERSION: u32 = 1;
const FRAGMENT: &str = "spec";

pub(super) fn parse(content: Content<'_>, url: Option<Url>) -> Result<Document> {
    Document::read(content, url).map_err(|error| match (error.kind(), error.location()) {
        (ErrorKind::Syntax | ErrorKind::NotOpenapi, Some(place)) => {
            let message = format!("The catalog is damaged. {}", error.message());
            Error::new(ErrorKind::NotCatalog, message).at(place.clone())
        }
        _ => error,
    })
}

pub(super) fn read(document: &Document) -> Result<Contents> {
    let reader = Reader(document);
    let root = Located { node: &document.root, place: Place::default() };
    let Some(version) = root.get(MARKER) else {
        let what = match root.node {
            Node::Null => "it is empty. Delete it to start anew".to_owned(),
            _ if root.get("openapi").or(root.get("swagger")).is_some() => {
                "it is a spec; import it into one".to_owned()
            }
            _ => format!("it has no `{MARKER}` field"),
        };
        return Err(reader.refusal(root, format!("This is not a toolspan catalog: {what}")));
    };
    if version.node.as_f64() > Some(VERSION.into()) {
        let message = format!(
            "The catalog has format {}, and this toolspan reads up to {VERSION}; upgrade it",
            version.node
        );
        return Err(reader.refusal(version, message));
    } else if version.node.as_f64() != Some(VERSION.into()) {
        return Err(reader.damage(version, &format!("`{MARKER}` must be {VERSION}")));
    }
    let (single, repeated_keys) = repeats::separate(root);
    let root = Located { node: &single, ..root };
    let mut contents = Contents { repeated_keys, ..reader.contents(root)? };
    for (name, located) in root.entries_of("providers") {
        contents.providers.entry(name.to_string()).or_default().spec = reader.fragment(located)?;
    }
    for (tool, located) in
        contents.tools.iter_mut().zip(root.get("tools").into_iter().flat_map(Located::items))
    {
        (tool.spec, tool.offset) = (reader.fragment(located)?, located.place.offset);
    }
    reader.check_repeated_keys(&contents)?;
    reader.check_credentials(root, &contents)?;
    Ok(contents)
}

pub(super) fn write(contents: &Contents) -> Result<String> {
    fn record(record: &impl Serialize, fragment: &Fragment) -> Node {
        let light = Node::from(&brief(record, Language::Rust));
        light.with(FRAGMENT, fragment.0.as_object().map(|_| fragment.0.clone()))
    }
    let Contents { schema, agent, credentials, providers, tools, agents, .. } = contents;
    let light = |value: Value| Node::from(&value);
    let document = Node::object([
        ("$schema", schema.as_deref().map(Node::from)),
        (MARKER, Some(light(VERSION.into()))),
        ("agent", agent.as_deref().map(Node::from)),
        ("credentials", Some(keyed(credentials.iter().map(|(name, auth)| (name, Node::from(&auth.0)))))),
        (
            "agents",
            Some(keyed(agents.iter().map(|(name, agent)| (name, light(brief(agent, Language::Rust)))))),
        ),
        (
            "providers",
            Some(keyed(providers.iter().map(|(name, provider)| (name, record(provider, &provider.spec))))),
        ),
        ("tools", Some(tools.iter().map(|tool| record(tool, &tool.spec)).collect())),
    ]);
    let document =
        contents.repeated_keys.iter().fold(document, |document, key| repeats::restore(&document, key));
    document.to_pretty(limits::SPEC_BYTES).ok_or_else(|| {
        let limit = limits::mebibytes(limits::SPEC_BYTES);
        Error::new(ErrorKind::LimitExceeded, format!("The catalog would be larger than the limit of {limit}"))
    })
}

fn keyed<'a>(entries: impl Iterator<Item = (&'a String, Node)>) -> Node {
    entries.map(|(name, value)| (name.into(), value)).collect()
}

struct Reader<'a>(&'a Document);

impl Reader<'_> {
    fn refusal(&self, located: Located<'_>, message: String) -> Error {
        Error::new(ErrorKind::NotCatalog, message).at(self.0.locate(located.place.offset))
    }

    fn damage(&self, located: Located<'_>, flaw: &str) -> Error {
        self.refusal(located, format!("The catalog is damaged: {flaw}"))
    }

    fn contents(&self, root: Located<'_>) -> Result<Contents> {
        try_read(&without_fragments(root.node), Language::Rust, "").map_err(|fault| {
            let path = fault.path.unwrap_or_default();
            self.damage(nearest(root, &path), &format!("`{path}` {}", fault.complaint))
        })
    }

    fn fragment(&self, owner: Located<'_>) -> Result<Fragment> {
        match owner.get(FRAGMENT) {
            Some(located) if !located.node.is_container() => {
                Err(self.damage(located, "`spec` must be a mapping"))
            }
            located => Ok(located.map_or_else(Fragment::default, |located| Fragment(located.node.clone()))),
        }
    }

    /// Without its own keys, or a tool's id, nothing could say what a repeated key touches.
    fn check_repeated_keys(&self, contents: &Contents) -> Result<()> {
        for key in &contents.repeated_keys {
            let path: Vec<&str> = key.path.iter().map(String::as_str).collect();
            let is_in_section = matches!(path[..], ["credentials" | "providers" | "tools" | "agents", _, ..]);
            if !is_in_section || matches!(path[..], ["tools", _, "id"] | ["agents", _, "tools", _, "id"]) {
                let message = format!("The catalog is damaged: `{}` stands twice", path.join("."));
                return Err(Error::new(ErrorKind::NotCatalog, message).at(self.0.locate(key.offset)));
            }
        }
        Ok(())
    }

    /// A file that holds a secret is never used, so that this is noticed before it is shared.
    fn check_credentials(&self, root: Located<'_>, contents: &Contents) -> Result<()> {
        let entry =
            |section: &str, name: &str| root.get(section).and_then(|all| all.get(name)).unwrap_or(root);
        let is_in_place =
            |choice: &Option<CredentialChoice>| matches!(choice, Some(CredentialChoice::Given(_)));
        for (name, auth) in &contents.credentials {
            check_references(name, auth)
                .map_err(|error| self.damage(entry("credentials", name), error.message()))?;
        }
        for (name, provider) in &contents.providers {
            if is_in_place(&provider.settings.credential) {
                let flaw = format!("the provider `{name}` must give its credential by name");
                return Err(self.damage(entry("providers", name), &flaw));
            }
        }
        for (tool, located) in
            contents.tools.iter().zip(root.get("tools").into_iter().flat_map(Located::items))
        {
            if tool.written.as_ref().is_some_and(|written| is_in_place(&written.credential)) {
                return Err(
                    self.damage(located, &format!("the tool `{}` must give its credential by name", tool.id))
                );
            }
        }
        Ok(())
    }
}

/// What stands at a path such as `tools.0.name`, or as near to it as there is anything.
fn nearest<'a>(root: Located<'a>, path: &str) -> Located<'a> {
    let mut located = root;
    for key in path.split('.') {
        match located.get(key).or_else(|| located.items().nth(key.parse().ok()?)) {
            Some(child) => located = child,
            None => break,
        }
    }
    located
}

/// The fragments go around serde, and stay unread.
fn without_fragments(root: &Node) -> Value {
    let light = |record: &Node| match record.as_object() {
        Some(entries) => {
            let kept = entries.iter().filter(|(key, _)| key != FRAGMENT);
            kept.map(|(key, value)| (key.as_str(), value.to_value())).collect()
        }
        None => record.to_value(),
    };
    let mut sections = serde_json::Map::new();
    for (key, section) in root.entries() {
        let value = match (key.as_str(), section.read()) {
            ("tools", Node::Array(tools)) => tools.iter().map(light).collect(),
            ("providers", Node::Object(all)) => {
                all.iter().map(|(name, provider)| (name.as_str(), light(provider))).collect()
            }
            _ => section.to_value(),
        };
        sections.insert(key.to_string(), value);
    }
    sections.into()
}
