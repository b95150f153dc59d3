//! The options of one API: those of its manifest, under those of the program that loads it.

use foldhash::HashSet;

use super::agent::Member;
use super::declaration::Declaration;
use super::resources::Resources;
use crate::auth::is_for_one_api;
use crate::options::Provenance;
use crate::transport::Origins;
use crate::{Approval, ApprovalRule, Auth, Error, ErrorKind, Options, Result, address, suggest};

/// Each member's credential. `known` has every name that `auth` may be keyed by. In a cluster there is no such
/// list, and an Agent's one API may be another tomorrow, so `auth` must always be keyed.
pub(super) fn credentials(
    caller: &Options,
    members: &[Member<'_>],
    known: Option<&HashSet<String>>,
) -> Result<Vec<Option<Auth>>> {
    let is_sole = members.len() == 1 && known.is_some();
    let labels = || suggest::listed(members.iter().map(|member| &member.names.label).take(20));
    let option = caller.language.option("auth");
    let is_secret = |(name, value): &(&String, &String)| is_for_one_api(name, value);
    if !is_sole && let Some((name, _)) = caller.headers.iter().find(is_secret) {
        return Err(Error::option(format!(
            "The header `{name}` would go to every API. Give it in `{option}`, keyed by AgentTool ({})",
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
        let subject = if caller.language.has_flags() { "A credential" } else { "`auth`" };
        let how = if caller.language.has_flags() { ", as in `--auth NAME=REF`" } else { "" };
        return Err(Error::option(format!(
            "{subject} must be keyed by AgentTool{how}, so that one API's credential never reaches another ({})",
            labels()
        )));
    };
    if let Some(key) = keyed.keys().find(|key| !is_known(key)) {
        let near = suggest::did_you_mean(key, known.into_iter().flatten());
        return Err(Error::option(format!("`{key}` in `{option}` is the name of no AgentTool{near}")));
    }
    let own = |member: &Member<'_>| {
        let names = &member.names;
        let name = names.qualified.split_once('/').map_or("", |(_, name)| name);
        if known.is_some() && names.label != name && keyed.contains_key(name) {
            let example = &names.qualified;
            return Err(Error::option(format!(
                "`{name}` in `{option}` names several AgentTools; write `{example}`"
            )));
        }
        Ok(keyed.get(&names.qualified).or_else(|| keyed.get(&names.label)).cloned().map(Auth))
    };
    members.iter().map(own).collect()
}

/// `situation` says why the caller's overlays cannot be applied.
pub(super) fn refuse_overlays(caller: &Options, situation: &str) -> Result<()> {
    if caller.overlays.is_empty() {
        return Ok(());
    }
    Err(Error::option(format!(
        "{situation}, so `{}` cannot be applied. Put each overlay in its AgentTool's `toolspan.overlays`",
        caller.language.option("overlays")
    )))
}

/// What is laid over the options of `member`: the caller's, less its filters and what it says of single tools and
/// arguments, which need the specs.
pub(super) fn overrides(
    member: &Member<'_>,
    resources: &Resources,
    caller: &Options,
    auth: Option<Auth>,
) -> Result<(Options, Provenance)> {
    let Declaration { options: own, description, field, .. } = &member.declaration;
    let (base_url, is_base_url_public) = match &caller.base_url {
        Some(url) => (url.clone(), false),
        None => permitted_target(member, resources, caller)?,
    };
    let (mut options, _) = caller.clone().split_filters();
    options.pins.clear();
    options.from_context.clear();
    options.keep_slashes.clear();
    options.tools.clear();
    options.agent = None;
    options.base_url = Some(base_url);
    options.auth = auth;
    options.names = joined(own.names.clone(), ",", options.names);
    options.prefix = joined(options.prefix, "_", own.prefix.clone());
    // A spec cannot waive approval, and these manifests may have been handed in as one.
    if !field.resource.is_trusted && options.require_approval.is_none() {
        options.require_approval = Some(Approval::Rule(ApprovalRule::Writes));
    }
    let provenance = Provenance {
        name: Some(member.names.label.clone()),
        purpose: description.clone(),
        is_from_cluster: field.resource.is_stored,
        is_base_url_public,
    };
    Ok((options, provenance))
}

/// The target's URL, and whether its name may only resolve to a public address.
fn permitted_target(member: &Member<'_>, resources: &Resources, caller: &Options) -> Result<(String, bool)> {
    let target = &member.declaration.target;
    let url = target.url(resources)?;
    let manifest = &target.field.resource.document;
    let Some(from) = manifest.url.as_ref().filter(|from| address::is_http(from)) else {
        return Ok((url.into(), false));
    };
    let origins = Origins::new(caller, &Provenance::default())?.0;
    if !origins.may_lead(from, &url) {
        let message = format!(
            "The manifests are from a public host, but {} is a private address. Add it to `{}` to allow that",
            address::origin(&url),
            caller.language.option("allowed_origins")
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
