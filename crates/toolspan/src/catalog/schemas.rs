//! The schemas that a provider's tools share.
//!
//! A tool that was left out of an update must keep the schemas that it had. So while it needs them, earlier
//! versions stand beside the newest, as `Pet--2` beside `Pet`.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::records::{Contents, ToolRecord};
use crate::json::{Node, Text};
use crate::openapi::XML_LAYOUT;
use crate::schema::{SHARED, VERSION_MARK, unversioned, with_references};

pub(super) type Shared = BTreeMap<Text, Node>;
pub(super) type Renames = HashMap<Text, Text>;

/// One section of a provider's `components`.
pub(super) fn section<'a>(spec: &'a Node, name: &str) -> &'a Node {
    spec.get("components").and_then(|all| all.get(name)).unwrap_or(&Node::Null)
}

pub(super) fn with_section(spec: &Node, name: &str, section: Node) -> Node {
    let components = spec.get("components").unwrap_or(&Node::Null);
    let part = |key| (key, if key == name { section.clone().if_any() } else { components.get(key).cloned() });
    spec.with("components", Node::object(["securitySchemes", "schemas"].map(part)).if_any())
}

pub(super) fn of(spec: &Node) -> Shared {
    section(spec, "schemas").entries().iter().cloned().collect()
}

pub(super) fn renamed(node: &Node, renames: &Renames) -> Node {
    if renames.is_empty() {
        node.clone()
    } else {
        with_references(node, &mut |name| renames.get(name).cloned())
    }
}

/// Both sets as one, and the names that the old ones have in it. `is_same` compares an old schema with a new one.
pub(super) fn merge(
    old: &Shared,
    new: Shared,
    mut is_same: impl FnMut(&str, &str) -> bool,
) -> (Shared, Renames) {
    let (mut renames, mut replaced) = (Renames::default(), HashSet::default());
    let mut taken: HashSet<Text> = old.keys().chain(new.keys()).cloned().collect();
    for name in old.keys() {
        let base = unversioned(name);
        let mut twins = [name.as_str(), base].into_iter().filter(|twin| new.contains_key(*twin));
        if let Some(twin) = twins.find(|twin| is_same(name, twin)) {
            if name != twin {
                renames.insert(name.clone(), twin.into());
            }
            replaced.insert(name);
        } else if new.contains_key(name) {
            let mut versions = (2..).map(|version| Text::from(format!("{base}{VERSION_MARK}{version}")));
            if let Some(free) = versions.find(|version| !taken.contains(version)) {
                taken.insert(free.clone());
                renames.insert(name.clone(), free);
            }
        }
    }
    let mut all = new;
    for (name, schema) in old.iter().filter(|(name, _)| !replaced.contains(name)) {
        all.insert(renames.get(name).unwrap_or(name).clone(), renamed(schema, &renames));
    }
    (all, renames)
}

/// Whether any of the provider's tools writes XML from them.
pub(super) fn serve_xml(contents: &Contents, name: &str) -> bool {
    let mut is_found = false;
    for tool in contents.tools.iter().filter(|tool| tool.is_imported_by(name)) {
        tool.spec.0.feed(&mut |text| is_found |= text.contains(XML_LAYOUT));
    }
    is_found
}

/// Keeps the schemas that the provider's tools lead to.
pub(super) fn drop_unused(contents: &mut Contents, name: &str) {
    let Some(provider) = contents.providers.get_mut(name) else { return };
    let (mut all, mut used) = (of(&provider.spec.0), Shared::new());
    let tools = contents.tools.iter().filter(|tool| tool.is_imported_by(name));
    let mut pending: Vec<Node> = tools.map(|tool| tool.spec.0.clone()).collect();
    while let Some(node) = pending.pop() {
        for (name, schema) in references(&node).iter().filter_map(|name| all.remove_entry(name)) {
            pending.push(schema.clone());
            used.insert(name, schema);
        }
    }
    provider.spec.0 = with_section(&provider.spec.0, "schemas", used.into_iter().collect());
}

/// The provider's tools that lead to a schema which it lacks, each with that schema's name.
pub(super) fn dangling<'a>(spec: &Node, tools: &[&'a ToolRecord]) -> Vec<(&'a ToolRecord, Text)> {
    let schemas = section(spec, "schemas").entries();
    let names: HashSet<&str> = schemas.iter().map(|(name, _)| name.as_str()).collect();
    // Searching the text is much quicker than reading it, and nearly always shows that all is there.
    let finder = memchr::memmem::Finder::new(SHARED);
    let mut may_dangle = false;
    for fragment in tools.iter().map(|tool| &tool.spec.0).chain(schemas.iter().map(|(_, schema)| schema)) {
        fragment.feed(&mut |text| {
            for at in finder.find_iter(text.as_bytes()) {
                let name = text[at + SHARED.len()..].split('"').next().unwrap_or_default();
                may_dangle |= !names.contains(name);
            }
        });
    }
    if !may_dangle {
        return Vec::new();
    }

    let mut users: HashMap<Text, Vec<&Text>> = HashMap::default();
    for (name, schema) in schemas {
        for used in references(schema) {
            users.entry(used).or_default().push(name);
        }
    }
    // For each schema that is missing or leads to one that is, the name of the missing one.
    let mut causes: HashMap<&Text, &Text> = HashMap::default();
    let mut pending: Vec<(&Text, &Text)> =
        users.keys().filter(|name| !names.contains(name.as_str())).map(|name| (name, name)).collect();
    while let Some((name, missing)) = pending.pop() {
        if causes.insert(name, missing).is_none() {
            pending.extend(users.get(name).into_iter().flatten().map(|user| (*user, missing)));
        }
    }
    let cause_of = |name: Text| {
        if names.contains(name.as_str()) { causes.get(&name).copied().cloned() } else { Some(name) }
    };
    // A call does not need the schema of its answer.
    let needs = |tool: &ToolRecord| references(&tool.spec.0.with("responses", None));
    tools.iter().filter_map(|tool| Some((*tool, needs(tool).into_iter().find_map(cause_of)?))).collect()
}

/// The names of the shared schemas that a schema or an operation refers to itself.
fn references(node: &Node) -> Vec<Text> {
    let mut names = Vec::new();
    with_references(node, &mut |name| {
        names.push(name.into());
        None
    });
    names
}

/// Gives back its name to each schema that made way for a newer one which, in the end, no tool has taken.
pub(super) fn restore_names(contents: &mut Contents, name: &str, made_way: &Renames) {
    let Some(provider) = contents.providers.get_mut(name) else { return };
    let all = of(&provider.spec.0);
    let is_needless = |(old, now): &(&Text, &Text)| unversioned(now) != *now && !all.contains_key(*old);
    let back: Renames =
        made_way.iter().filter(is_needless).map(|(old, now)| (now.clone(), old.clone())).collect();
    let restored: Shared = all
        .iter()
        .map(|(name, schema)| (back.get(name).unwrap_or(name).clone(), renamed(schema, &back)))
        .collect();
    provider.spec.0 = with_section(&provider.spec.0, "schemas", restored.into_iter().collect());
    for tool in contents.tools.iter_mut().filter(|tool| tool.is_imported_by(name)) {
        tool.spec.0 = renamed(&tool.spec.0, &back);
    }
}
