//! Which APIs an Agent has, and what each is called.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;
use xxhash_rust::xxh64::xxh64;

use super::declaration::{Declaration, check_trust, extras};
use super::field::{ManifestField, is_label};
use super::resources::{Resource, ResourceKind, Resources};
use crate::{Options, Result};

/// One API of a toolset.
pub(super) struct Member<'a> {
    pub names: Names,
    pub declaration: Declaration<'a>,
}

#[derive(Clone)]
pub(super) struct Names {
    /// Its key in `auth`: its name, or `qualified` where two members share that.
    pub label: String,
    /// `namespace/name`.
    pub qualified: String,
    /// Goes in front of a tool's name that another member has too.
    pub alias: Option<String>,
}

/// An item of an Agent's `tools`.
pub(super) struct AgentEntry<'a> {
    pub names: Names,
    namespace: String,
    name: String,
    field: ManifestField<'a>,
    is_template: bool,
}

impl<'a> AgentEntry<'a> {
    fn read(item: ManifestField<'a>) -> Result<Self> {
        let item = item.only(&["name", "toolRef", "template"])?;
        let (choice, field) = item.one_of(&["toolRef", "template"])?;
        let is_template = choice == "template";
        let (namespace, name) = if is_template {
            (item.resource.namespace.clone(), item.need("name")?.text()?)
        } else {
            let reference = field.clone().only(&["name", "namespace"])?;
            (reference.namespace()?, reference.need("name")?.name()?)
        };
        let alias = item.get("name").filter(|_| !is_template).map(|name| name.text()).transpose()?;
        Ok(Self {
            names: Names { alias, ..Names::new(&namespace, &name) },
            namespace,
            name,
            field,
            is_template,
        })
    }

    fn member(self, resources: &'a Resources) -> Result<Member<'a>> {
        let field = if self.is_template {
            self.field
        } else {
            spec_of(resources.need(ResourceKind::AgentTool, &self.namespace, &self.name, &self.field)?)?
        };
        Ok(Member { names: self.names, declaration: Declaration::read(field)? })
    }
}

impl Names {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { label: name.to_owned(), qualified: format!("{namespace}/{name}"), alias: None }
    }

    pub fn qualifier(&self) -> &str {
        self.alias.as_ref().unwrap_or(&self.label)
    }
}

fn qualify_shared<'a>(all: impl Iterator<Item = &'a mut Names>) {
    let mut by_label: HashMap<String, Vec<&mut Names>> = HashMap::default();
    for names in all {
        by_label.entry(names.label.clone()).or_default().push(names);
    }
    for names in by_label.into_values().filter(|sharing| sharing.len() > 1).flatten() {
        names.label = names.qualified.clone();
    }
}

pub(super) fn spec_of(tool: &Resource) -> Result<ManifestField<'_>> {
    ManifestField::root(tool).need("spec")
}

pub(super) fn entries(agent: &Resource) -> Result<Vec<AgentEntry<'_>>> {
    let spec = spec_of(agent)?;
    spec.entries()?;
    pins(agent)?;
    let items = spec.get("tools").map_or(Ok(Vec::new()), |tools| tools.items())?;
    let mut entries = items.into_iter().map(AgentEntry::read).collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::default();
    for entry in &entries {
        if !seen.insert(&entry.names.qualified) {
            let complaint = format!("is the second of this Agent's tools that is named `{}`", entry.name);
            return Err(entry.field.fault(complaint));
        }
    }
    qualify_shared(entries.iter_mut().map(|entry| &mut entry.names));
    Ok(entries)
}

/// Whatever runs the Agent may give the field another form, so that is no fault.
pub(super) fn instructions(agent: &Resource) -> Option<Arc<str>> {
    let template = spec_of(agent).ok()?.get("instruction")?.get("template")?;
    Some(template.text().ok()?.into())
}

/// An Agent's `toolspan`, whose pins hold for each of its tools that has the argument, and whose requirements for all.
pub(super) struct AgentPins<'a> {
    pub field: ManifestField<'a>,
    pub options: Options,
}

pub(super) fn pins(agent: &Resource) -> Result<Option<AgentPins<'_>>> {
    const FIELDS: [&str; 4] = ["pins", "fromContext", "requireScopes", "requireClaims"];
    let spec = spec_of(agent)?;
    // Other fields are left to whatever runs the Agent, and these would then do nothing.
    if let Some(misplaced) = FIELDS.iter().find_map(|key| spec.get(key)) {
        return Err(misplaced.fault("belongs under `spec.toolspan`"));
    }
    let Some(field) = spec.get("toolspan") else { return Ok(None) };
    let options = extras(field.clone().only(&FIELDS)?)?;
    check_trust(&field, &options)?;
    Ok(Some(AgentPins { field, options }))
}

/// Whether the Agent, or any of its AgentTools, pins anything.
#[cfg(feature = "check")]
pub(super) fn has_pins(agent: &Resource, resources: &Resources) -> Result<bool> {
    let is_pinning = |Member { declaration: Declaration { options, .. }, .. }: &Member<'_>| {
        let in_a_tool =
            options.tools.values().any(|own| !own.pins.is_empty() || !own.from_context.is_empty());
        in_a_tool || !options.pins.is_empty() || !options.from_context.is_empty()
    };
    let has_own =
        pins(agent)?.is_some_and(|own| !own.options.pins.is_empty() || !own.options.from_context.is_empty());
    Ok(has_own || members(agent, resources)?.iter().any(is_pinning))
}

pub(super) fn members<'a>(agent: &'a Resource, resources: &'a Resources) -> Result<Vec<Member<'a>>> {
    entries(agent)?.into_iter().map(|entry| entry.member(resources)).collect()
}

/// Every AgentTool, and the templates of every Agent.
pub(super) fn all_members(resources: &Resources) -> Result<Vec<Member<'_>>> {
    resources.need_a_declaration()?;
    let mut members = Vec::new();
    for tool in resources.all(ResourceKind::AgentTool) {
        let declaration = Declaration::read(spec_of(tool)?)?;
        members.push(Member { names: Names::new(&tool.namespace, &tool.name), declaration });
    }
    for agent in resources.all(ResourceKind::Agent) {
        for entry in entries(agent)? {
            if entry.is_template {
                members.push(entry.member(resources)?);
            } else {
                resources.need(ResourceKind::AgentTool, &entry.namespace, &entry.name, &entry.field)?;
            }
        }
    }
    qualify_shared(members.iter_mut().map(|member| &mut member.names));
    Ok(members)
}

/// All that `auth` may be keyed by, so that one mapping can serve every Agent of the manifests.
pub(super) fn auth_keys(resources: &Resources) -> HashSet<String> {
    let tools =
        resources.all(ResourceKind::AgentTool).map(|tool| (tool.namespace.clone(), tool.name.clone()));
    let entries = resources.all(ResourceKind::Agent).flat_map(|agent| entries(agent).unwrap_or_default());
    let all = tools.chain(entries.map(|entry| (entry.namespace, entry.name)));
    all.flat_map(|(namespace, name)| [format!("{namespace}/{name}"), name]).collect()
}

/// An AgentTool that an Agent in a cluster takes tools from.
#[derive(Clone, Debug)]
pub struct Use {
    /// The AgentTool's namespace.
    pub namespace: String,
    /// The AgentTool's name.
    pub name: String,
    /// The ConfigMap in which its spec is stored.
    pub config_map: String,
    /// The keys under which `auth` may hold its credential.
    pub auth_keys: [String; 2],
    /// For an inline entry, the `spec` of the AgentTool that the operator makes of it.
    pub template: Option<Value>,
}

/// The AgentTools of an Agent, given as JSON, in the order of its `tools`.
pub fn uses(agent: &str) -> Result<Vec<Use>> {
    let agent = Resource::read(ResourceKind::Agent, agent.into())?;
    let used = |AgentEntry { names, namespace, name, field, is_template }| {
        let name = if is_template { derived_name(&agent.name, &name) } else { name };
        let template = is_template.then(|| field.node().to_value());
        let auth_keys = [names.label, names.qualified];
        Use { config_map: config_map_name(&name), namespace, name, auth_keys, template }
    };
    Ok(entries(&agent)?.into_iter().map(used).collect())
}

pub(super) fn config_map_name(tool: &str) -> String {
    derived_name(tool, "toolspan")
}

/// `owner.part` where that is a valid name, and otherwise a likeness with a hash of it.
fn derived_name(owner: &str, part: &str) -> String {
    let name = format!("{owner}.{part}");
    if name.len() <= 253 && is_label(part) {
        return name;
    }
    let lower = name.to_ascii_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let likeness: String = words.join("-").chars().take(200).collect();
    format!("{likeness}-{:016x}", xxh64(name.as_bytes(), 0))
}
