//! The resources in some documents, by kind, namespace and name.

use std::fmt;

use indexmap::IndexMap;

use super::field::ManifestField;
use crate::document::Document;
use crate::json::Node;
use crate::load::GROUP;
use crate::prose::shorten;
use crate::{Content, Error, ErrorKind, Options, Result, suggest};

pub(super) const API_VERSION: &str = "agent.flokoa.ai/v1alpha1";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ResourceKind {
    AgentTool,
    Agent,
    ConfigMap,
    /// Read only for the number of a named port.
    Service,
}

impl ResourceKind {
    /// None for a resource that is passed over, which may be another project's `Agent`.
    fn of(node: &Node) -> Option<Self> {
        let text = |key| node.get(key).and_then(Node::as_str);
        let group = text("apiVersion").and_then(|version| Some(version.split_once('/')?.0));
        let is_ours = group.is_none_or(|group| group.contains("flokoa"));
        match text("kind")?.to_ascii_lowercase().as_str() {
            "agenttool" if is_ours => Some(Self::AgentTool),
            "agent" if is_ours => Some(Self::Agent),
            "configmap" if group.is_none() => Some(Self::ConfigMap),
            "service" if group.is_none() => Some(Self::Service),
            _ => None,
        }
    }
}

pub(super) struct Resource {
    pub kind: ResourceKind,
    pub namespace: String,
    pub name: String,
    pub document: Document,
    /// It is from a local file or a cluster. Any other may have been handed in as a spec, and gets no more power.
    pub is_trusted: bool,
    /// An operator has validated it, and this is what it stored.
    pub is_stored: bool,
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} `{}/{}`", self.kind, shorten(&self.namespace, 63), shorten(&self.name, 253))
    }
}

impl Resource {
    fn new(kind: ResourceKind, document: Document) -> Self {
        let metadata =
            |key| document.root.get("metadata")?.get(key)?.spelling().filter(|text| !text.is_empty());
        let namespace = metadata("namespace").map_or("default".to_owned(), |text| text.trim().to_owned());
        let name = metadata("name").unwrap_or_default().trim().to_owned();
        let is_trusted = document.url.as_ref().is_some_and(|url| url.scheme() == "file");
        Self { kind, namespace, name, document, is_trusted, is_stored: false }
    }

    /// The one resource in the text that an API server gave.
    pub fn read(kind: ResourceKind, content: Content<'_>) -> Result<Self> {
        let resource = Self { is_trusted: true, ..Self::new(kind, Document::read(content, None)?) };
        resource.check_head()?;
        Ok(resource)
    }

    fn check_head(&self) -> Result<()> {
        let root = ManifestField::root(self).only(&["apiVersion", "kind", "metadata", "spec", "status"])?;
        for (key, expected) in [("apiVersion", API_VERSION), ("kind", &format!("{:?}", self.kind))] {
            let field = root.need(key)?;
            if field.text()? != expected {
                return Err(field.fault(format!("must be `{expected}`")));
            }
        }
        let metadata = root.need("metadata")?;
        metadata.need("name")?.name()?;
        metadata.namespace().map(drop)
    }
}

fn is_ours(node: &Node) -> bool {
    ResourceKind::of(node).is_some()
        || node.get("apiVersion").and_then(Node::as_str).is_some_and(|version| version.starts_with(GROUP))
}

#[derive(Default)]
pub(crate) struct Resources(IndexMap<(ResourceKind, String, String), Resource, foldhash::fast::RandomState>);

impl Resources {
    pub fn of(documents: impl IntoIterator<Item = Document>) -> Result<Self> {
        let mut resources = Self::default();
        for document in documents {
            resources.add(&document, &document.root)?;
        }
        Ok(resources)
    }

    /// From a JSON list of what an API server gave.
    pub(super) fn of_cluster(list: &str) -> Result<Self> {
        let mut resources = Self::of([Document::read(list.into(), None)?])?;
        for resource in resources.0.values_mut() {
            resource.is_trusted = true;
        }
        Ok(resources)
    }

    fn add(&mut self, file: &Document, node: &Node) -> Result<()> {
        let kind = node.get("kind").and_then(Node::as_str);
        let list =
            node.get("items").filter(|_| kind.is_some_and(|kind| kind.ends_with("List"))).unwrap_or(node);
        if let Some(items) = list.as_array() {
            return items.iter().try_for_each(|item| self.add(file, item));
        }
        let unknown = |kind| Resource::new(kind, file.part(node));
        // Whatever its last `kind` says, a document that has two may have swallowed an AgentTool.
        if node.entries().iter().filter(|(key, _)| key == "kind").count() > 1 {
            ManifestField::root(&unknown(ResourceKind::of(node).unwrap_or(ResourceKind::AgentTool)))
                .entries()?;
        }
        let resource = match ResourceKind::of(node) {
            Some(kind) => unknown(kind),
            None if kind.is_none() && is_ours(node) => unknown(ResourceKind::AgentTool),
            None => return Ok(()),
        };
        if matches!(resource.kind, ResourceKind::AgentTool | ResourceKind::Agent) {
            resource.check_head()?;
        } else if resource.name.is_empty() {
            return Ok(());
        }
        let key = (resource.kind, resource.namespace.clone(), resource.name.clone());
        match self.0.get(&key) {
            Some(first) if first.document.root != resource.document.root => {
                let there = first.document.locate(first.document.root.offset().unwrap_or_default());
                let name = ManifestField::root(&resource).need("metadata")?.need("name")?;
                Err(name.fault(format!("is taken by the one at {there}")))
            }
            Some(_) => Ok(()),
            None => {
                self.0.insert(key, resource);
                Ok(())
            }
        }
    }

    pub fn declares_nothing(&self) -> bool {
        self.all(ResourceKind::AgentTool).chain(self.all(ResourceKind::Agent)).next().is_none()
    }

    pub(super) fn all(&self, kind: ResourceKind) -> impl Iterator<Item = &Resource> {
        self.0.values().filter(move |resource| resource.kind == kind)
    }

    pub(super) fn get(&self, kind: ResourceKind, namespace: &str, name: &str) -> Option<&Resource> {
        self.0.get(&(kind, namespace.to_owned(), name.to_owned()))
    }

    /// The resource that `field` refers to.
    pub(super) fn need(
        &self,
        kind: ResourceKind,
        namespace: &str,
        name: &str,
        field: &ManifestField<'_>,
    ) -> Result<&Resource> {
        self.get(kind, namespace, name).ok_or_else(|| {
            let hint = match self.all(kind).find(|other| other.name == name) {
                Some(other) => format!("; there is one in the namespace `{}`", other.namespace),
                None => suggest::did_you_mean(name, self.all(kind).map(|other| &other.name)),
            };
            field.fault(format!("needs the {kind:?} `{namespace}/{name}`, which was not found{hint}"))
        })
    }

    /// The Agent that `options` names, as `name` or `namespace/name`; with none named, the only one if there is any.
    pub(super) fn agent(&self, options: &Options) -> Result<Option<&Resource>> {
        let wanted = options.agent.as_deref();
        let qualified = |agent: &Resource| format!("{}/{}", agent.namespace, agent.name);
        let is_wanted = |agent: &&Resource| {
            wanted.is_none_or(|wanted| wanted == agent.name || wanted == qualified(agent))
        };
        let found: Vec<&Resource> = self.all(ResourceKind::Agent).filter(is_wanted).collect();
        let known = || suggest::listed(self.all(ResourceKind::Agent).map(qualified).take(20));
        match (found.as_slice(), wanted) {
            ([agent], _) => Ok(Some(agent)),
            ([], None) => Ok(None),
            ([], Some(wanted)) => Err(Error::option(format!(
                "The manifests have no Agent `{wanted}`{}",
                if known().is_empty() { ", nor any other".to_owned() } else { format!(", only {}", known()) }
            ))),
            _ => Err(Error::option(format!(
                "The manifests have several Agents; choose one with `{}`: {}",
                options.language.option("agent"),
                suggest::listed(found.into_iter().map(qualified).take(20))
            ))),
        }
    }

    pub(super) fn need_a_declaration(&self) -> Result<()> {
        let message = format!("The manifests have no AgentTool or Agent of `{API_VERSION}`");
        if self.declares_nothing() { Err(Error::new(ErrorKind::NotOpenapi, message)) } else { Ok(()) }
    }
}
