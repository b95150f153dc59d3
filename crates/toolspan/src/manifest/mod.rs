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

pub use agent::{Use, uses};
use assemble::{ConfiguredApi, LoadedApi, Strictness};
pub(crate) use folder::read_folder;
pub use operator::{Plan, Reference, Resolution, plan, resolve};
use resources::Resource;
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
    toolset_of(resources.agent(caller)?, host, resources, caller, tokens).await
}

/// The tools to check, which with no Agent named are all that is declared. And then, under its name, the toolset
/// of each Agent in which something is pinned.
#[cfg(feature = "check")]
pub(crate) async fn to_check(
    host: &Host,
    resources: &Resources,
    caller: &Options,
    tokens: &TokenCache,
) -> Result<(ToolList, Vec<(String, ToolList)>)> {
    if let Some(name) = &caller.agent {
        let tools = toolset(Some(host), resources, caller, tokens).await?;
        return Ok((tools.clone(), vec![(name.clone(), tools)]));
    }
    let all = toolset_of(None, Some(host), resources, caller, tokens).await?;
    // What the caller says of tools and arguments may be meant for another Agent's.
    let (mut connection, _) = caller.clone().split_filters();
    (connection.pins, connection.from_context, connection.tools, connection.keep_slashes) =
        Default::default();
    let mut agents = Vec::new();
    for agent in resources.all(resources::ResourceKind::Agent) {
        if agent::has_pins(agent, resources)? {
            let tools = toolset_of(Some(agent), Some(host), resources, &connection, tokens).await?;
            agents.push((agent.name.clone(), tools));
        }
    }
    Ok((all, agents))
}

/// With no `agent`, of all that is declared.
async fn toolset_of(
    agent: Option<&Resource>,
    host: Option<&Host>,
    resources: &Resources,
    caller: &Options,
    tokens: &TokenCache,
) -> Result<ToolList> {
    let members =
        agent.map_or_else(|| agent::all_members(resources), |agent| agent::members(agent, resources))?;
    if members.len() > 1 {
        options::refuse_overlays(caller, "The manifests have several APIs")?;
    }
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
    assemble::toolset(&mut parts, agent, caller, Strictness::Exact)
}
