//! A field of a resource that knows its path, so that every complaint names it.

use foldhash::HashSet;

use super::resources::Resource;
use crate::document::{Located, Place};
use crate::json::{Node, Text};
use crate::prose::shorten;
use crate::{Error, ErrorKind, Result, suggest};

#[derive(Clone)]
pub(super) struct ManifestField<'a> {
    pub resource: &'a Resource,
    located: Located<'a>,
    pub path: String,
}

impl<'a> ManifestField<'a> {
    pub fn root(resource: &'a Resource) -> Self {
        let node = &resource.document.root;
        let place = Place { document: 0, offset: node.offset().unwrap_or_default() };
        Self { resource, located: Located { node, place }, path: String::new() }
    }

    pub fn node(&self) -> &'a Node {
        self.located.node
    }

    /// `complaint` goes on from the field's path, as in "must be a list".
    pub fn fault(&self, complaint: impl AsRef<str>) -> Error {
        self.error(format!("`{}` {}", self.path, complaint.as_ref()))
    }

    /// An error here, whose `message` has the path in it already.
    pub fn error(&self, message: impl AsRef<str>) -> Error {
        Error::new(ErrorKind::InvalidManifest, message.as_ref())
            .about(self.resource)
            .at(self.resource.document.locate(self.located.place.offset))
    }

    /// `cause`, as an error of this `kind` that came from following this field.
    pub fn blame(&self, kind: ErrorKind, cause: &Error) -> Error {
        let here = || self.resource.document.locate(self.located.place.offset);
        Error::new(kind, format!("`{}`: {}", self.path, cause.message()))
            .about(self.resource)
            .at(cause.location().cloned().unwrap_or_else(here))
    }

    fn child(&self, key: &str, located: Located<'a>) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self { resource: self.resource, located, path: format!("{}{dot}{}", self.path, shorten(key, 100)) }
    }

    /// A null is a field left out, as it is to Kubernetes.
    pub fn get(&self, key: &str) -> Option<Self> {
        self.located
            .get(key)
            .filter(|located| !matches!(located.node, Node::Null))
            .map(|located| self.child(key, located))
    }

    pub fn need(&self, key: &str) -> Result<Self> {
        self.get(key).ok_or_else(|| self.child(key, self.located).fault("is required"))
    }

    /// The one of `keys` that is given.
    pub fn one_of<'k>(&self, keys: &[&'k str]) -> Result<(&'k str, Self)> {
        let mut given: Vec<_> = keys.iter().filter_map(|key| Some((*key, self.get(key)?))).collect();
        if given.len() == 1 {
            return Ok(given.remove(0));
        }
        let has =
            if given.is_empty() { "none".to_owned() } else { suggest::listed(given.iter().map(|it| it.0)) };
        Err(self.fault(format!("must have exactly one of {}, but has {has}", suggest::listed(keys))))
    }

    pub fn entries(&self) -> Result<Vec<(&'a Text, Self)>> {
        if !self.located.is_object() {
            return Err(self.fault("must be a mapping"));
        }
        let entries: Vec<_> =
            self.located.entries().map(|(key, located)| (key, self.child(key, located))).collect();
        let mut seen = HashSet::default();
        for (key, field) in &entries {
            if !seen.insert(*key) {
                let hint =
                    if self.path.is_empty() { "; is a `---` missing between two resources?" } else { "" };
                return Err(field.fault(format!("stands twice{hint}")));
            }
        }
        Ok(entries)
    }

    /// This mapping, if it has no other keys than these.
    pub fn only(self, known: &[&str]) -> Result<Self> {
        match self.entries()?.into_iter().find(|(key, _)| !known.contains(&key.as_str())) {
            Some((key, field)) => {
                Err(field.fault(format!("is unknown{}", suggest::did_you_mean(key, known))))
            }
            None => Ok(self),
        }
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        self.node().as_array().ok_or_else(|| self.fault("must be a list"))?;
        let item =
            |(at, located)| Self { resource: self.resource, located, path: format!("{}[{at}]", self.path) };
        Ok(self.located.items().enumerate().map(item).collect())
    }

    pub fn text(&self) -> Result<String> {
        match self.node().spelling() {
            Some(text) if text.trim().is_empty() => Err(self.fault("must not be empty")),
            Some(text) => Ok(text.trim().to_owned()),
            None => Err(self.fault("must be a string")),
        }
    }

    pub fn flag(&self) -> Result<bool> {
        self.node().as_flag().ok_or_else(|| self.fault("must be true or false"))
    }

    pub fn number_up_to(&self, most: u16) -> Result<u16> {
        let number = self.node().spelling().and_then(|text| text.parse().ok());
        number
            .filter(|number| (1..=most).contains(number))
            .ok_or_else(|| self.fault(format!("must be a whole number from 1 to {most}")))
    }

    /// The name of a resource: a DNS subdomain. Names go into URLs, so nothing else may pass.
    pub fn name(&self) -> Result<String> {
        let name = self.text()?;
        if name.len() <= 253 && name.split('.').all(is_label) {
            return Ok(name);
        }
        Err(self.fault("must be at most 253 lower-case letters, digits, `-` and `.`, with neither at an end"))
    }

    /// The name of a namespace or a Service: a DNS label.
    pub fn label(&self) -> Result<String> {
        let label = self.text()?;
        if label.len() <= 63 && is_label(&label) {
            return Ok(label);
        }
        Err(self.fault("must be at most 63 lower-case letters, digits and `-`, with no `-` at an end"))
    }

    /// The `namespace` in this mapping, or else that of the resource which it stands in.
    pub fn namespace(&self) -> Result<String> {
        let given = self.get("namespace").filter(|field| field.node().as_str() != Some(""));
        given.map_or_else(|| Ok(self.resource.namespace.clone()), |field| field.label())
    }
}

pub(super) fn is_label(text: &str) -> bool {
    !text.is_empty()
        && text.trim_matches('-') == text
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}
