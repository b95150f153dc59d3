//! The credential and the secrets that a call brings along.

use serde_json::Value;

use super::headers::filled;
use crate::auth::{CallerAuth, Credentials, GivenBy, null_auth};
use crate::model::{ArgumentLocation as In, SchemeKind, Security};
use crate::options::Auth;
use crate::redact::Secrets;
use crate::tool::{Api, Context, ContextSecret, Tool, ToolList};
use crate::{Error, Result, placeholder, suggest};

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

/// Why a call of a per-user API's `tool` cannot be sent.
pub(crate) fn lack_of_user(tool: &Tool) -> String {
    let remedy = if tool.api.options.language.has_flags() {
        "A user brings one to `toolspan serve` in `X-Upstream-Authorization`, or signs in to a server with `--issuer`"
    } else {
        "The program must pass one as the call's `auth`"
    };
    format!(
        "`{}` needs the user's own credential, since its API is per user. Nothing was sent. {remedy}.",
        tool.name()
    )
}

/// Fails if a per-user API would be sent a shared key that it takes in place of a user's login, and so might go by.
pub(super) fn check_no_shared_key(tool: &Tool, security: &Security) -> Result<()> {
    let is_login = |kind: &SchemeKind| !matches!(kind, SchemeKind::ApiKey { .. } | SchemeKind::Elsewhere);
    if !tool.api.credentials.is_per_user || !security.schemes().any(|scheme| is_login(&scheme.kind)) {
        return Ok(());
    }
    for alternative in security.alternatives.iter() {
        if let [scheme] = &alternative[..]
            && let SchemeKind::ApiKey { location, name, .. } = &scheme.kind
            && is_fixed(tool, *location, name)
        {
            return Err(Error::option(format!(
                "`{name}` is a shared key that this per-user API takes in place of a user's own, so nothing was \
                 sent. Take it out of the API's headers and URL"
            )));
        }
    }
    Ok(())
}

/// Whether every call of `tool` has the same value at this place. A shared `Authorization` is never sent.
fn is_fixed(tool: &Tool, location: In, name: &str) -> bool {
    if location == In::Query {
        let server = tool.route().server.as_ref();
        return server.is_ok_and(|server| server.query_pairs().any(|(key, _)| key == name));
    }
    let is_named = |cookie: &str| cookie.split('=').next().is_some_and(|key| key.trim() == name);
    tool.headers().iter().any(|(header, value)| {
        let is_here = match location {
            In::Cookie => header.eq_ignore_ascii_case("cookie") && value.split(';').any(is_named),
            _ => header.eq_ignore_ascii_case(name) && !header.eq_ignore_ascii_case("authorization"),
        };
        is_here && !placeholder::has_any(value)
    })
}

/// A call's own `auth`, with the part of it that is for `api`. None if the API keeps its shared credential.
pub(super) fn read(auth: &Auth, api: &Api, tools: &ToolList) -> Result<Option<CallerAuth>> {
    let Some(part) = part_for(auth, api, tools)? else { return Ok(None) };
    let credentials = Credentials::read(part, GivenBy::Caller, api.options.language)?;
    credentials.check_can_sign(&api.options)?;
    credentials.check_scheme_names(&api.spec.schemes, api.options.language)?;
    Ok(Some(CallerAuth { auth: auth.clone(), credentials }))
}

fn part_for<'a>(auth: &'a Auth, api: &Api, tools: &ToolList) -> Result<Option<&'a Value>> {
    let held = tools.credentials();
    // Where some APIs are per user, the program has said that the others are shared.
    let is_shared = held.per_user_providers > 0 && !api.credentials.is_per_user;
    let if_unnamed = (!is_shared).then_some(&Value::Null);
    if auth.0.is_null() {
        // A user who has no credential must not act with the program's.
        let could_fall_back = held.has_own && held.per_user_providers == 0;
        return if could_fall_back { Err(null_auth(api.options.language)) } else { Ok(if_unnamed) };
    }
    let keyed = Auth::keyed(&auth.0);
    if keyed.is_none() && held.per_user_providers == 1 {
        return Ok((!is_shared).then_some(&auth.0));
    }
    let may_name_absent = api.provenance.is_from_cluster && keyed.is_some();
    if !held.has_several_apis && !may_name_absent {
        return Ok(Some(auth.for_api(api.auth_keys())));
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
    Ok(api.auth_keys().find_map(|key| keyed.get(key)).or(if_unnamed))
}
