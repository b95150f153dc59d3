//! What a caller's claims must show before they may see or call a tool.

use std::slice;

use serde_json::Value;

use super::{Context, Tool};
use crate::options::{Language, Options, RequiredClaims, ToolOptions};
use crate::placeholder::value_of;
use crate::{Error, ErrorKind, Result, prose};

/// The key of the context that holds what the caller's token says.
pub(crate) const CLAIMS: &str = "claims";
/// RFC 9068 has the first. Entra ID and Okta use the second.
const SCOPE_CLAIMS: [&str; 2] = ["claims.scope", "claims.scp"];

/// That of a whole API, or of one tool.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Requirement<'a> {
    pub scopes: &'a [String],
    claims: &'a [(String, Value)],
}

impl<'a> Requirement<'a> {
    pub fn new(scopes: &'a [String], claims: &'a RequiredClaims) -> Self {
        Self { scopes, claims: &claims.0 }
    }

    fn of_api(options: &'a Options) -> Self {
        Self::new(&options.require_scopes, &options.require_claims)
    }

    pub fn of_tool(options: &'a ToolOptions) -> Self {
        Self::new(&options.require_scopes, &options.require_claims)
    }

    pub fn is_empty(&self) -> bool {
        self.scopes.is_empty() && self.claims.is_empty()
    }

    /// Fails for one that no token could meet, which is most likely a slip.
    pub fn check(&self, language: Language) -> Result<()> {
        if cfg!(not(feature = "requirements")) {
            return Ok(());
        }
        if let Some(scope) = self.scopes.iter().find(|scope| !is_scope(scope)) {
            return Err(Error::option(format!(
                "`{}` in `{}` is not one scope: a scope is ASCII, with no space, quote or backslash",
                prose::shorten(scope, 100),
                language.option("require_scopes")
            )));
        }
        let is_value = |value: &Value| text_of(value).is_some_and(|text| !text.is_empty());
        for (name, wanted) in self.claims {
            if let Some(bare) = name.strip_prefix("claims.") {
                return Err(Error::option(format!(
                    "`{}` takes a claim's own name: write `{}`, with no `claims.`",
                    language.option("require_claims"),
                    prose::shorten(bare, 100)
                )));
            }
            if name.is_empty() || items_of(wanted).is_empty() || !items_of(wanted).iter().all(is_value) {
                return Err(Error::option(format!(
                    "`{}` in `{}` must be a claim's name, with a text, a number, true or false, or a list of those",
                    prose::shorten(name, 100),
                    language.option("require_claims")
                )));
            }
        }
        Ok(())
    }

    pub fn has_scopes_in(&self, context: &Context) -> bool {
        let granted = SCOPE_CLAIMS.iter().filter_map(|key| value_of(context, key)).flat_map(items_of);
        let granted = granted.filter_map(Value::as_str).flat_map(|scopes| scopes.split(' '));
        self.scopes.iter().all(|scope| granted.clone().any(|own| own == scope))
    }

    /// A claim that is a list, such as `groups`, need only hold the value.
    pub fn has_claims_in(&self, context: &Context) -> bool {
        self.claims.iter().all(|(name, wanted)| {
            let held = value_of(context, &format!("{CLAIMS}.{name}")).map(items_of).unwrap_or_default();
            let is_held = |wanted| held.iter().filter_map(text_of).any(|own| own == wanted);
            items_of(wanted).iter().filter_map(text_of).any(is_held)
        })
    }
}

/// Also fails where this build would ignore a requirement, and so leave a tool open.
pub(super) fn check_requirements(options: &Options) -> Result<()> {
    let shared = Requirement::of_api(options);
    let has_any =
        !shared.is_empty() || options.tools.values().any(|own| !Requirement::of_tool(own).is_empty());
    if has_any && (options.is_specs_only || cfg!(not(feature = "requirements"))) {
        let source = "a spec with required scopes or claims";
        return Err(Error::needs_feature(ErrorKind::InvalidOption, source, "requirements"));
    }
    shared.check(options.language)
}

impl Tool {
    /// Its API's and its own. Both must be met.
    pub(crate) fn requirements(&self) -> [Requirement<'_>; 2] {
        [Requirement::of_api(&self.api.options), self.options().map(Requirement::of_tool).unwrap_or_default()]
    }

    pub(crate) fn is_open_to(&self, context: &Context) -> bool {
        self.requirements().iter().all(|it| it.has_scopes_in(context) && it.has_claims_in(context))
    }
}

/// Whether RFC 6749 allows this as the name of a scope.
pub fn is_scope(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte))
}

fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(slice::from_ref(value), Vec::as_slice)
}

/// Values are compared as text, since a flag has only that, and some issuers write `"true"`.
fn text_of(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.as_str()),
        Value::Bool(flag) => Some(if *flag { "true" } else { "false" }),
        _ => None,
    }
}
