//! The credential and the secrets that a call brings along.

use serde_json::Value;

use super::headers::filled;
use crate::auth::{CallerAuth, Credentials, GivenBy, null_auth};
use crate::options::Auth;
use crate::redact::Secrets;
use crate::tool::{Api, Context, ContextSecret, ToolList};
use crate::{Error, Result, suggest};

/// All that is masked for one caller of `tools`: the secrets of every API, and the caller's own.
pub(crate) fn secrets_to_mask(tools: &ToolList, auth: Option<&Auth>, context: &Context) -> Secrets {
    let held = tools.credentials();
    let mut secrets = held.pool.for_caller(auth, tools.language());
    if !context.is_empty() {
        for ContextSecret { destination, template } in &held.from_context {
            if let Ok(value) = filled(template, "", context) {
                destination.mask(&value, &mut secrets);
            }
        }
    }
    secrets
}

/// A call's own `auth`, with the part of it that is for `api`.
pub(super) fn read(auth: &Auth, api: &Api, tools: &ToolList) -> Result<CallerAuth> {
    let credentials = Credentials::read(part_for(auth, api, tools)?, GivenBy::Caller, api.options.language)?;
    credentials.check_scheme_names(&api.spec.schemes, api.options.language)?;
    Ok(CallerAuth { auth: auth.clone(), credentials })
}

fn part_for<'a>(auth: &'a Auth, api: &Api, tools: &ToolList) -> Result<&'a Value> {
    let held = tools.credentials();
    if auth.0.is_null() {
        // A user who has no credential must not act with the program's.
        return if held.has_own { Err(null_auth(api.options.language)) } else { Ok(&Value::Null) };
    }
    let keyed = Auth::keyed(&auth.0);
    let may_name_absent = api.provenance.is_from_cluster && keyed.is_some();
    if !held.has_several_apis && !may_name_absent {
        return Ok(auth.for_api(api.auth_keys()));
    }
    let is_for_one = |key: &String| held.auth_keys.get(key).copied().unwrap_or(may_name_absent);
    let Some(keyed) = keyed.filter(|keyed| keyed.keys().all(is_for_one)) else {
        let known = if held.auth_keys.is_empty() {
            "none".to_owned()
        } else {
            suggest::listed(held.auth_keys.keys())
        };
        return Err(Error::option(format!(
            "This toolset has several APIs, so a call's `auth` must be keyed by their own `prefix`es or names ({known})"
        )));
    };
    Ok(api.auth_keys().find_map(|key| keyed.get(key)).unwrap_or(&Value::Null))
}
