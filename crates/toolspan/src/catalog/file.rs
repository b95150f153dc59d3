//! A catalog's text, read and written. What is not understood in full is refused, since saving would drop it.

use foldhash::HashSet;
use serde::Serialize;

use serde_json::Value;

use super::records::{Contents, CredentialChoice, Fragment};
use super::secrets::check_references;
use super::spelling::brief;
use crate::document::{Document, Located, Place};
use crate::json::Node;
use crate::openapi::CATALOG_MARKER as MARKER;
use crate::options::read as read_typed;
use crate::tool::is_tool_name;
use crate::{Error, ErrorKind, Language, Result, limits};

pub(super) const VERSION: u32 = 1;
const FRAGMENT: &str = "spec";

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
    let mut contents = reader.contents(root)?;
    for (name, located) in root.entries_of("providers") {
        contents.providers.entry(name.to_string()).or_default().spec = reader.fragment(located)?;
    }
    for (tool, located) in
        contents.tools.iter_mut().zip(root.get("tools").into_iter().flat_map(Located::items))
    {
        (tool.spec, tool.offset) = (reader.fragment(located)?, located.place.offset);
    }
    reader.check_links(root, &contents)?;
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

    fn contents(&self, located: Located<'_>) -> Result<Contents> {
        read_typed(&self.value(located, Some(2))?, Language::Rust, "")
            .map_err(|error| self.damage(located, &error.message().replacen("The option ", "", 1)))
    }

    /// Without the fragments, which stand `to_fragment` levels down. A key that stands twice, as after a bad merge,
    /// would lose one of its values.
    fn value(&self, located: Located<'_>, to_fragment: Option<usize>) -> Result<Value> {
        let below = to_fragment.and_then(|levels| levels.checked_sub(1));
        if !located.is_object() {
            let items = located
                .node
                .as_array()
                .map(|_| located.items().map(|item| self.value(item, below)).collect());
            return items.unwrap_or_else(|| Ok(located.node.to_value()));
        }
        let mut members = serde_json::Map::new();
        for (key, member) in located.entries() {
            let value = match (to_fragment, key.as_str()) {
                (Some(0), FRAGMENT) => Value::Null,
                (Some(2), "providers" | "tools") | (Some(1), _) => self.value(member, below)?,
                _ => self.value(member, None)?,
            };
            if members.insert(key.to_string(), value).is_some() {
                return Err(self.damage(member, &format!("`{key}` stands twice")));
            }
        }
        Ok(members.into())
    }

    fn fragment(&self, owner: Located<'_>) -> Result<Fragment> {
        match owner.get(FRAGMENT) {
            Some(located) if !located.node.is_container() => {
                Err(self.damage(located, "`spec` must be a mapping"))
            }
            located => Ok(located.map_or_else(Fragment::default, |located| Fragment(located.node.clone()))),
        }
    }

    fn check_links(&self, root: Located<'_>, contents: &Contents) -> Result<()> {
        let entry =
            |section: &str, name: &str| root.get(section).and_then(|all| all.get(name)).unwrap_or(root);
        let lacks_credential = |choice: &Option<CredentialChoice>| {
            choice.is_some()
                && CredentialChoice::name(choice).is_none_or(|name| !contents.credentials.contains_key(name))
        };
        for (name, auth) in &contents.credentials {
            check_references(name, auth)
                .map_err(|error| self.damage(entry("credentials", name), error.message()))?;
        }
        for (name, provider) in &contents.providers {
            if lacks_credential(&provider.settings.credential) {
                return Err(self.damage(
                    entry("providers", name),
                    &format!("the provider `{name}` names none of the credentials"),
                ));
            }
        }
        let (mut ids, mut names) = (HashSet::default(), HashSet::default());
        for (tool, located) in
            contents.tools.iter().zip(root.get("tools").into_iter().flat_map(Located::items))
        {
            let provider = tool.provider.as_ref().map(|name| contents.providers.get(name));
            let is_whole = matches!(provider, Some(Some(provider)) if provider.spec.0.is_container())
                && tool.spec.0.is_container()
                && http::Method::from_bytes(tool.method.as_bytes()).is_ok();
            let flaw = match &tool.written {
                _ if !ids.insert(tool.id.as_str()) => "has the id of another",
                _ if !names.insert(tool.shown_name()) => "has the name of another",
                _ if !is_tool_name(tool.shown_name()) => "has no name that providers accept",
                _ if matches!(provider, Some(None)) => "names none of the providers",
                Some(written) if lacks_credential(&written.credential) => "names none of the credentials",
                None if !is_whole => "lacks its `provider`, `method` or `spec`",
                _ => continue,
            };
            return Err(self.damage(located, &format!("the tool `{}` {flaw}", tool.id)));
        }
        for (name, agent) in &contents.agents {
            let mut held = HashSet::default();
            if let Some(tool) =
                agent.tools.iter().find(|tool| !ids.contains(tool.id.as_str()) || !held.insert(&tool.id))
            {
                let flaw = format!("the agent `{name}` holds `{}` twice, or it is no tool's id", tool.id);
                return Err(self.damage(entry("agents", name), &flaw));
            }
        }
        Ok(())
    }
}
