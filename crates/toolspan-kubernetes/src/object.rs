//! The resources that toolspan reads and writes.
//!
//! An inline spec can nest deeper than serde reads, and so can the `managedFields` that mirror it. One such resource
//! must not make a whole list unreadable, so the first stays text and the second is skipped.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use k8s_openapi::ByteString;
use kube::core::{DynamicResourceScope, ObjectMeta};
use kube::{Resource, ResourceExt};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    AgentTool,
    Agent,
    ConfigMap,
    Service,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::AgentTool => "AgentTool",
            Self::Agent => "Agent",
            Self::ConfigMap => "ConfigMap",
            Self::Service => "Service",
        }
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::AgentTool => "agenttools",
            Self::Agent => "agents",
            Self::ConfigMap => "configmaps",
            Self::Service => "services",
        }
    }

    fn group(self) -> &'static str {
        match self {
            Self::AgentTool | Self::Agent => "agent.flokoa.ai",
            Self::ConfigMap | Self::Service => "",
        }
    }

    fn version(self) -> &'static str {
        match self {
            Self::AgentTool | Self::Agent => "v1alpha1",
            Self::ConfigMap | Self::Service => "v1",
        }
    }
}

/// Names one resource of a cluster.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn new(kind: Kind, namespace: &str, name: &str) -> Self {
        Self { kind, namespace: namespace.to_owned(), name: name.to_owned() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.kind.plural(), self.namespace, self.name)
    }
}

/// Whether a resource or a namespace could have this name, which makes it safe in a URL's path.
pub fn is_valid_name(name: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.starts_with(is_alphanumeric)
        && name.ends_with(is_alphanumeric)
        && name.chars().all(|c| is_alphanumeric(c) || c == '-' || c == '.')
}

/// A `resourceVersion`. None says that there is no such resource.
pub type Revision = Option<String>;

/// A resource of any [`Kind`].
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Object {
    pub api_version: String,
    pub kind: String,
    #[serde(deserialize_with = "without_managed_fields")]
    pub metadata: ObjectMeta,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub data: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub binary_data: BTreeMap<String, ByteString>,
}

impl Object {
    pub fn new(kind: Kind, metadata: ObjectMeta) -> Self {
        let api_version = Self::api_version(&kind).into_owned();
        Self { api_version, kind: kind.name().to_owned(), metadata, ..Self::default() }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations().get(key).map(String::as_str)
    }
}

/// An update that leaves `managedFields` out keeps them.
fn without_managed_fields<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectMeta, D::Error> {
    #[derive(Deserialize)]
    struct Metadata {
        #[serde(default, rename = "managedFields")]
        _skipped: IgnoredAny,
        #[serde(flatten)]
        rest: ObjectMeta,
    }
    Ok(Metadata::deserialize(deserializer)?.rest)
}

/// Which resource it is, and its revision: all that a list or a watch is asked for.
#[derive(Clone, Debug, Deserialize)]
pub struct Header {
    #[serde(deserialize_with = "only_identity")]
    pub metadata: ObjectMeta,
}

impl Header {
    pub fn key(&self, kind: Kind) -> Key {
        Key { kind, namespace: self.namespace().unwrap_or_default(), name: self.name_any() }
    }
}

/// Headers are cached, and `kubectl apply` copies a whole inline spec into an annotation.
fn only_identity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectMeta, D::Error> {
    let ObjectMeta { namespace, name, resource_version, .. } = without_managed_fields(deserializer)?;
    Ok(ObjectMeta { namespace, name, resource_version, ..ObjectMeta::default() })
}

macro_rules! impl_resource {
    ($type:ty, metadata_only: $metadata_only:literal) => {
        impl Resource for $type {
            type DynamicType = Kind;
            type Scope = DynamicResourceScope;

            fn kind(kind: &Kind) -> Cow<'_, str> {
                kind.name().into()
            }

            fn group(kind: &Kind) -> Cow<'_, str> {
                kind.group().into()
            }

            fn version(kind: &Kind) -> Cow<'_, str> {
                kind.version().into()
            }

            fn plural(kind: &Kind) -> Cow<'_, str> {
                kind.plural().into()
            }

            fn metadata_api() -> bool {
                $metadata_only
            }

            fn meta(&self) -> &ObjectMeta {
                &self.metadata
            }

            fn meta_mut(&mut self) -> &mut ObjectMeta {
                &mut self.metadata
            }
        }
    };
}

impl_resource!(Object, metadata_only: false);
impl_resource!(Header, metadata_only: true);
