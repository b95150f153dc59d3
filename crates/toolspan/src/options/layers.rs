//! Options laid over other options: a program's over those of the environment, a catalog or a manifest.
//!
//! The structs here are written out with no `..`, so a new option does not compile until it has a rule.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Approval, ApprovalRule, Effect, Options, RequiredClaims, ToolOptions};

impl Options {
    /// These options, with what they leave unset taken from `lower`. Mappings are joined by key, and lists of what
    /// is allowed are joined. Where both say whether a tool waits for approval, or whether an API is per user, the
    /// stricter holds.
    /// What either requires of a caller is required.
    pub fn over(mut self, lower: Self) -> Self {
        let own_tools = std::mem::take(&mut self.tools);
        let rules = Rules { lower: lower.require_approval.as_ref(), ..Rules::of(&self) };
        let tools = tools_over(own_tools, lower.tools, rules);
        let (pins, from_context) = pins_over(self.pins, self.from_context, lower.pins, lower.from_context);
        Self {
            operations: self.operations.or(lower.operations),
            tags: self.tags.or(lower.tags),
            paths: self.paths.or(lower.paths),
            methods: self.methods.or(lower.methods),
            exclude_operations: unless_empty(self.exclude_operations, lower.exclude_operations),
            exclude_tags: unless_empty(self.exclude_tags, lower.exclude_tags),
            exclude_paths: unless_empty(self.exclude_paths, lower.exclude_paths),
            exclude_methods: unless_empty(self.exclude_methods, lower.exclude_methods),
            overlays: [lower.overlays, self.overlays].concat(),
            base_url: self.base_url.or(lower.base_url),
            server: self.server.or(lower.server),
            server_variables: lower.server_variables.into_iter().chain(self.server_variables).collect(),
            allowed_origins: [lower.allowed_origins, self.allowed_origins].concat(),
            headers: headers_over(self.headers, lower.headers),
            auth: self.auth.or(lower.auth),
            per_user: self.per_user.max(lower.per_user),
            names: self.names.or(lower.names),
            prefix: self.prefix.or(lower.prefix),
            keep_slashes: [lower.keep_slashes, self.keep_slashes].concat(),
            pins,
            from_context,
            require_approval: stricter(self.require_approval.as_ref(), lower.require_approval.as_ref()),
            require_scopes: [lower.require_scopes, self.require_scopes].concat(),
            require_claims: lower.require_claims.and(self.require_claims),
            loop_responses: self.loop_responses.or(lower.loop_responses),
            tools,
            detail: self.detail.or(lower.detail),
            timeout: self.timeout.or(lower.timeout),
            retries: self.retries.or(lower.retries),
            max_result_chars: self.max_result_chars.or(lower.max_result_chars),
            queries: self.queries.or(lower.queries),
            files: self.files.or(lower.files),
            verify_ssl: self.verify_ssl.or(lower.verify_ssl),
            client_cert: self.client_cert.or(lower.client_cert),
            agent: self.agent.or(lower.agent),
            is_auth_null: self.is_auth_null,
            is_specs_only: self.is_specs_only,
            language: self.language,
        }
    }

    /// These options, with an agent's pins under their own.
    #[cfg(any(feature = "catalog", feature = "manifests"))]
    pub(crate) fn over_pins(mut self, pins: Pins, from_context: FromContext) -> Self {
        (self.pins, self.from_context) = pins_over(self.pins, self.from_context, pins, from_context);
        self
    }

    /// Adds what an agent requires of its callers.
    #[cfg(any(feature = "catalog", feature = "manifests"))]
    pub(crate) fn require(&mut self, scopes: &[String], claims: RequiredClaims) {
        self.require_scopes.extend_from_slice(scopes);
        self.require_claims.0.extend(claims.0);
    }
}

/// What each layer says for all of its tools.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rules<'a> {
    upper: Option<&'a Approval>,
    lower: Option<&'a Approval>,
    upper_headers: Option<&'a BTreeMap<String, String>>,
}

impl<'a> Rules<'a> {
    /// Those of `upper`, over a layer that has none.
    pub fn of(upper: &'a Options) -> Self {
        Self { upper: upper.require_approval.as_ref(), lower: None, upper_headers: Some(&upper.headers) }
    }
}

impl ToolOptions {
    /// A tool's setting is an exception to the rule of its own layer, and not to that of the other.
    pub(crate) fn over(self, mut lower: Self, rules: Rules<'_>) -> Self {
        if let Some(shared) = rules.upper_headers {
            lower.headers.retain(|name, _| !has_header(shared, name));
        }
        let (pins, from_context) = pins_over(self.pins, self.from_context, lower.pins, lower.from_context);
        Self {
            name: self.name.or(lower.name),
            description: self.description.or(lower.description),
            pins,
            from_context,
            require_approval: stricter(
                self.require_approval.as_ref().or(rules.upper),
                lower.require_approval.as_ref().or(rules.lower),
            ),
            require_scopes: [lower.require_scopes, self.require_scopes].concat(),
            require_claims: lower.require_claims.and(self.require_claims),
            loop_responses: self.loop_responses.or(lower.loop_responses),
            fields: self.fields.or(lower.fields),
            // A tool that either layer calls a write must not lose its approval to the other.
            effect: if lower.effect == Some(Effect::Write) {
                lower.effect
            } else {
                self.effect.or(lower.effect)
            },
            media_type: self.media_type.or(lower.media_type),
            headers: headers_over(self.headers, lower.headers),
            validate: self.validate.or(lower.validate),
        }
    }
}

type Tools = BTreeMap<String, ToolOptions>;

fn tools_over(mut upper: Tools, lower: Tools, rules: Rules<'_>) -> Tools {
    let mut tools = Tools::new();
    for (key, own) in lower {
        let given = upper.remove(&key).unwrap_or_default();
        tools.insert(key, given.over(own, rules));
    }
    for (key, given) in upper {
        tools.insert(key, given.over(ToolOptions::default(), rules));
    }
    tools
}

type Pins = BTreeMap<String, Value>;
type FromContext = BTreeMap<String, String>;

/// An argument that the upper layer fixes is no longer fixed by the lower, in either way.
fn pins_over(
    pins: Pins,
    from_context: FromContext,
    mut lower_pins: Pins,
    mut lower_from_context: FromContext,
) -> (Pins, FromContext) {
    lower_pins.retain(|key, _| !from_context.contains_key(key));
    lower_from_context.retain(|key, _| !pins.contains_key(key));
    lower_pins.extend(pins);
    lower_from_context.extend(from_context);
    (lower_pins, lower_from_context)
}

/// A header replaces the one of its name in any letter case.
pub(crate) fn headers_over(
    upper: BTreeMap<String, String>,
    mut lower: BTreeMap<String, String>,
) -> BTreeMap<String, String> {
    lower.retain(|name, _| !has_header(&upper, name));
    lower.extend(upper);
    lower
}

pub(crate) fn has_header(headers: &BTreeMap<String, String>, name: &str) -> bool {
    headers.keys().any(|known| known.eq_ignore_ascii_case(name))
}

fn unless_empty(upper: Vec<String>, lower: Vec<String>) -> Vec<String> {
    if upper.is_empty() { lower } else { upper }
}

fn stricter(a: Option<&Approval>, b: Option<&Approval>) -> Option<Approval> {
    let strictness = |approval: &&Approval| match approval.rule() {
        ApprovalRule::None => 0,
        ApprovalRule::Writes => 1,
        ApprovalRule::All => 2,
    };
    a.into_iter().chain(b).max_by_key(strictness).cloned()
}
