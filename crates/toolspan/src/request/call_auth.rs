//! The credential that a call brings along.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;
use url::Url;

use crate::auth::{Credentials, names_a_credential, names_a_secret, null_auth};
use crate::model::SchemeKind;
use crate::options::Auth;
use crate::tool::{Api, Tool, ToolList};
use crate::{Error, Result, placeholder, suggest};

/// A call's own `auth`, or the part of it that is for `api`.
pub(super) fn credentials(auth: &Auth, api: &Api, toolset: &ToolList) -> Result<Credentials> {
    if auth.0.is_null() {
        // A user who has no credential must not act with the program's.
        if holds_credential(toolset) {
            return Err(null_auth(api.options.language));
        }
        return Ok(Credentials::default());
    }
    let mut part = auth.for_api(api.auth_keys());
    let may_name_absent = api.provenance.is_from_cluster && Auth::keyed(&auth.0).is_some();
    if may_name_absent || toolset.distinct_apis().nth(1).is_some() {
        let keys = || toolset.distinct_apis().flat_map(|api| api.auth_keys());
        // The parts of one provider share its name, and may share a credential.
        let is_for_one = |key: &String| {
            let mut named = toolset.distinct_apis().filter(|api| api.auth_keys().any(|own| own == key));
            named.next().map_or(may_name_absent, |first| named.all(|other| other.is_same_provider(first)))
        };
        let Some(keyed) = Auth::keyed(&auth.0).filter(|keyed| keyed.keys().all(is_for_one)) else {
            let known: BTreeSet<&str> = keys().collect();
            let known = if known.is_empty() { "none".to_owned() } else { suggest::listed(known) };
            let message = format!(
                "This toolset has several APIs, so a call's `auth` must be keyed by their own `prefix`es or names ({known})"
            );
            return Err(Error::option(message));
        };
        part = api.auth_keys().find_map(|key| keyed.get(key)).unwrap_or(&Value::Null);
    }
    let mut credentials = Credentials::read(part, api.options.language)?;
    credentials.check_scheme_names(&api.spec.schemes)?;
    credentials.oauth.iter_mut().filter_map(Arc::get_mut).for_each(|oauth| oauth.is_per_call = true);
    // An API that lists its keys must not show one user the program's own.
    credentials.secrets.extend(&api.credentials.secrets);
    Ok(credentials)
}

/// Whether the program has given a credential of its own, in `auth` or in any other option.
fn holds_credential(toolset: &ToolList) -> bool {
    let has_own = |api: &Arc<Api>| {
        !api.credentials.is_empty() || sends_fixed_secret(api) || pins_credential(api, &api.options.pins)
    };
    let has_pinned =
        |tool: &Arc<Tool>| tool.options().is_some_and(|own| pins_credential(&tool.api, &own.pins));
    toolset.distinct_apis().any(has_own)
        || toolset.tools().iter().any(has_pinned)
        || toolset.behind().any(holds_credential)
}

/// In the `headers` option, or in the query of `base_url`.
fn sends_fixed_secret(api: &Api) -> bool {
    let is_secret = |name: &str| names_a_secret(name) || is_key_of_scheme(api, name);
    let mut headers = api.options.headers.iter().filter(|(_, value)| !placeholder::has_any(value));
    let mut query = api.transport.origins.base_url.iter().flat_map(Url::query_pairs);
    headers.any(|(name, _)| is_secret(name)) || query.any(|(name, _)| is_secret(&name))
}

fn pins_credential(api: &Api, pins: &BTreeMap<String, Value>) -> bool {
    pins.iter().filter(|(_, value)| !value.is_null()).any(|(key, _)| {
        let name = key.rsplit('/').next().unwrap_or(key);
        names_a_credential(name) || is_key_of_scheme(api, name)
    })
}

fn is_key_of_scheme(api: &Api, key: &str) -> bool {
    api.spec.schemes.iter().any(|scheme| match &scheme.kind {
        SchemeKind::ApiKey { name, .. } => name.eq_ignore_ascii_case(key),
        _ => false,
    })
}
