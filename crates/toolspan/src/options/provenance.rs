//! What a catalog or manifests know about an API, beyond the options that they give it.

use super::Options;

/// Empty for an API that a program has loaded from its spec.
#[derive(Clone, Default)]
pub(crate) struct Provenance {
    /// The name of its provider or its AgentTool.
    pub name: Option<String>,
    /// What the API is for, which opens each tool's description.
    pub purpose: String,
    /// It is one of an Agent's in a cluster. These come and go, and others write them, so `auth` may have keys of
    /// absent ones, and neither a prefix nor a security scheme may claim such a key.
    pub is_from_cluster: bool,
    /// Manifests from a public host have set `base_url`, so it may not resolve to a private address.
    pub is_base_url_public: bool,
}

impl Provenance {
    /// The keys under which `auth` may hold the credential of the API with these options.
    pub fn auth_keys<'a>(&'a self, options: &'a Options) -> impl Iterator<Item = &'a str> {
        let prefix = if self.is_from_cluster { None } else { options.prefix.as_deref() };
        prefix.into_iter().chain(self.name.as_deref())
    }
}
