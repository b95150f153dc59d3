//! Kubernetes manifests as a source of tools: `AgentTool` and `Agent` resources of `agent.flokoa.ai/v1alpha1`.
//!
//! [`load`](crate::Toolset::load) and [`parse`](crate::Toolset::parse) take them as they take a spec. What is public
//! here is for a cluster: an operator [`resolve`]s each AgentTool and keeps the outcome, and a running agent gets its
//! tools [from what was kept](crate::Toolset::from_cluster).

mod agent;
mod assemble;
mod declaration;
mod field;
mod folder;
mod operator;
mod options;
mod resources;
mod spec;
mod stored;
mod target;

use agent::Member;
pub use agent::{Use, uses};
use assemble::{ConfiguredApi, LoadedApi, Strictness};
pub(crate) use folder::read_folder;
pub use operator::{Plan, Reference, Resolution, plan, resolve};
pub(crate) use resources::Resources;
pub(crate) use stored::open;

use crate::auth::TokenCache;
use crate::load::Loader;
use crate::machine::Host;
use crate::tool::ToolList;
use crate::{Options, Result};

/// The tools of the chosen Agent, or of every AgentTool where there is no Agent.
pub(crate) async fn toolset(
    host: Option<&Host>,
    resources: &Resources,
    caller: &Options,
    tokens: &TokenCache,
) -> Result<ToolList> {
    let Some(agent) = resources.agent(caller)? else {
        return toolset_of(agent::all_members(resources)?, host, resources, caller, tokens).await;
    };
    let mut tools = toolset_of(agent::members(agent, resources)?, host, resources, caller, tokens).await?;
    tools.instructions = agent::instructions(agent);
    Ok(tools)
}

/// With no Agent named, a check is of all that is declared.
pub(crate) async fn to_check(
    host: &Host,
    resources: &Resources,
    caller: &Options,
    tokens: &TokenCache,
) -> Result<ToolList> {
    match caller.agent {
        Some(_) => toolset(Some(host), resources, caller, tokens).await,
        None => toolset_of(agent::all_members(resources)?, Some(host), resources, caller, tokens).await,
    }
}

async fn toolset_of(
    members: Vec<Member<'_>>,
    host: Option<&Host>,
    resources: &Resources,
    caller: &Options,
    tokens: &TokenCache,
) -> Result<ToolList> {
    let keys = agent::auth_keys(resources);
    let credentials = options::credentials(caller, &members, Some(&keys))?;
    let mut parts = Vec::new();
    for (mut member, auth) in members.into_iter().zip(credentials) {
        spec::stand_in_if_absent(&mut member.declaration, resources);
        let api = ConfiguredApi::new(member, resources, caller, auth)?;
        let settings = api.settings()?;
        let loader = Loader { tokens: Some(tokens), ..Loader::new(host, &settings) };
        let documents = spec::documents(&api.member.declaration, resources, loader).await?;
        parts.push(LoadedApi { api, documents });
    }
    assemble::toolset(&mut parts, caller, Strictness::Exact)
}
