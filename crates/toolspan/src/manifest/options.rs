//! The options of one API: those of its manifest, under those of the program that loads it.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::Value;

use super::agent::Member;
use super::declaration::names_a_credential;
use super::resources::Resources;
use crate::transport::Origins;
use crate::{Approval, ApprovalRule, Auth, Error, ErrorKind, Options, Result, ToolOptions, address, suggest};

/// Each member's credential. `known` has every name that `auth` may be keyed by. In a cluster there is no such
/// list, and an Agent's one API may be another tomorrow, so `auth` must always be keyed.
pub(super) fn credentials(
    caller: &Options,
    members: &[Member<'_>],
    known: Option<&HashSet<String>>,
) -> Result<Vec<Option<Auth>>> {
    let is_sole = members.len() == 1 && known.is_some();
    let labels = || suggest::listed(members.iter().map(|member| &member.names.label).take(20));
    if let Some(name) = caller.headers.keys().find(|name| !is_sole && names_a_credential(name)) {
        return Err(Error::option(format!(
            "The header `{name}` would go to every API. Give it in `auth`, keyed by AgentTool ({})",
            labels()
        )));
    }
    let auth = caller.auth.as_ref().filter(|auth| auth.0.as_object().is_none_or(|keys| !keys.is_empty()));
    let Some(auth) = auth else { return Ok(vec![None; members.len()]) };
    let keyed = Auth::keyed(&auth.0);
    let is_known = |key: &String| known.is_none_or(|known| known.contains(key));
    if is_sole && keyed.is_none_or(|keyed| !keyed.keys().any(is_known)) {
        return Ok(vec![Some(auth.clone())]);
    }
    let Some(keyed) = keyed else {
        let message = "`auth` must be keyed by AgentTool, so that one API's credential never reaches another";
        return Err(Error::option(format!("{message} ({})", labels())));
    };
    if let Some(key) = keyed.keys().find(|key| !is_known(key)) {
        let near = suggest::did_you_mean(key, known.into_iter().flatten());
        return Err(Error::option(format!("`{key}` in `auth` is the name of no AgentTool{near}")));
    }
    let own = |member: &Member<'_>| {
        let names = &member.names;
        let name = names.qualified.split_once('/').map_or("", |(_, name)| name);
        if known.is_some() && names.label != name && keyed.contains_key(name) {
            let example = &names.qualified;
            return Err(Error::option(format!(
                "`{name}` in `auth` names several AgentTools; write `{example}`"
            )));
        }
        Ok(keyed.get(&names.qualified).or_else(|| keyed.get(&names.label)).cloned().map(Auth))
    };
    members.iter().map(own).collect()
}

/// All but the caller's filters and what it says of single tools and arguments, which need the specs.
pub(super) fn merged(
    member: &Member<'_>,
    resources: &Resources,
    caller: &Options,
    auth: Option<Auth>,
) -> Result<Options> {
    let (own, caller) = (member.declaration.options.clone(), caller.clone());
    let (base_url, is_base_url_public) = match &caller.base_url {
        Some(url) => (url.clone(), false),
        None => permitted_target(member, resources, &caller)?,
    };
    // A spec cannot waive approval.
    let is_trusted = member.declaration.field.resource.is_trusted;
    let default = (!is_trusted).then_some(Approval::Rule(ApprovalRule::Writes));
    let floor = caller.require_approval.clone().or(default);
    let mut tools = own.tools;
    for tool in tools.values_mut().filter(|tool| tool.require_approval.is_some()) {
        tool.require_approval = stricter(tool.require_approval.take(), floor.clone());
    }
    let mut headers = own.headers;
    headers.retain(|name, _| !caller.headers.keys().any(|given| given.eq_ignore_ascii_case(name)));
    headers.extend(caller.headers);
    Ok(Options {
        base_url: Some(base_url),
        is_base_url_public,
        auth,
        headers,
        tools,
        names: joined(own.names, ",", caller.names),
        prefix: joined(caller.prefix, "_", own.prefix),
        require_approval: stricter(own.require_approval, floor),
        loop_responses: caller.loop_responses.or(own.loop_responses),
        detail: caller.detail.or(own.detail),
        timeout: caller.timeout.or(own.timeout),
        retries: caller.retries.or(own.retries),
        max_result_chars: caller.max_result_chars.or(own.max_result_chars),
        server: caller.server,
        server_variables: caller.server_variables,
        allowed_origins: caller.allowed_origins,
        verify_ssl: caller.verify_ssl,
        language: caller.language,
        label: Some(member.names.label.clone()),
        ..own
    })
}

/// The target's URL, and whether its name may only resolve to a public address.
fn permitted_target(member: &Member<'_>, resources: &Resources, caller: &Options) -> Result<(String, bool)> {
    let target = &member.declaration.target;
    let url = target.url(resources)?;
    let manifest = &target.field.resource.document;
    let Some(from) = manifest.url.as_ref().filter(|from| address::is_http(from)) else {
        return Ok((url.into(), false));
    };
    let origins = Origins::new(caller)?.0;
    if !origins.may_lead(from, &url) {
        let message = format!(
            "The manifests are from a public host, but {} is a private address. Add it to `{}` to allow that",
            address::origin(&url),
            caller.language.spell("allowed_origins")
        );
        return Err(target.field.blame(ErrorKind::ForbiddenUrl, &Error::option(message)));
    }
    let is_public_only = origins.is_public_only(from, manifest.zone, &url);
    Ok((url.into(), is_public_only))
}

fn joined(first: Option<String>, gap: &str, second: Option<String>) -> Option<String> {
    let given: Vec<String> = first.into_iter().chain(second).filter(|text| !text.is_empty()).collect();
    (!given.is_empty()).then(|| given.join(gap))
}

fn stricter(a: Option<Approval>, b: Option<Approval>) -> Option<Approval> {
    a.into_iter().chain(b).max_by_key(|approval| match approval {
        Approval::Always(false) | Approval::Rule(ApprovalRule::None) => 0,
        Approval::Rule(ApprovalRule::Writes) => 1,
        Approval::Always(true) | Approval::Rule(ApprovalRule::All) => 2,
    })
}

type Pins<'a> = (&'a mut BTreeMap<String, Value>, &'a mut BTreeMap<String, String>);

/// An argument that the caller fixes is no longer fixed by the manifest, in either way.
pub(super) fn overlay_pins(
    (pins, from_context): Pins<'_>,
    given_pins: BTreeMap<String, Value>,
    given_from_context: BTreeMap<String, String>,
) {
    pins.retain(|key, _| !given_from_context.contains_key(key));
    from_context.retain(|key, _| !given_pins.contains_key(key));
    pins.extend(given_pins);
    from_context.extend(given_from_context);
}

/// `rule` is what the manifest says of approval for its whole API.
pub(super) fn overlay_tool(own: &mut ToolOptions, caller: ToolOptions, rule: Option<Approval>) {
    overlay_pins((&mut own.pins, &mut own.from_context), caller.pins, caller.from_context);
    if caller.require_approval.is_some() {
        own.require_approval = stricter(own.require_approval.take().or(rule), caller.require_approval);
    }
    own.name = caller.name.or(own.name.take());
    own.description = caller.description.or(own.description.take());
    own.loop_responses = caller.loop_responses.or(own.loop_responses.take());
    own.fields = caller.fields.or(own.fields.take());
}
