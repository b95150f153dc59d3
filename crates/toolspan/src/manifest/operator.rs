//! What an operator makes of one AgentTool.

use url::{Host as HostName, Url};

use super::agent::{self, Member, Names};
use super::assemble::{ConfiguredApi, LoadedApi};
use super::declaration::{Declaration, SpecSource};
use super::resources::{Resource, ResourceKind, Resources};
use super::{spec, stored};
use crate::load::Loader;
use crate::machine::Host;
use crate::openapi::Answers;
use crate::options::VerifySsl;
use crate::{Error, ErrorKind, Machine, Options, Result, address};

/// Of the actions that match nothing, a condition names this many.
const LISTED_ACTIONS: usize = 5;

/// What an AgentTool has to do with the rest of its cluster.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The ConfigMap to store it in.
    pub config_map: String,
    /// The Service that has its named port, which [`resolve`] needs.
    pub service: Option<Reference>,
    /// The ConfigMap that has its spec, which [`resolve`] needs.
    pub source: Option<Reference>,
    /// Whether its spec is fetched from its target.
    pub fetches: bool,
}

/// Where another resource is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
}

/// The plan for the AgentTool of this name, given as JSON. One that is wrong needs nothing: [`resolve`] says why.
pub fn plan(name: &str, tool: &str) -> Plan {
    let mut plan = Plan { config_map: agent::config_map_name(name), ..Plan::default() };
    let Ok(tool) = Resource::read(ResourceKind::AgentTool, tool.into()) else { return plan };
    let Ok(declaration) = agent::spec_of(&tool).and_then(Declaration::read) else { return plan };
    if let Some(port) = declaration.target.named_port {
        plan.service = Some(Reference { namespace: port.namespace, name: port.service });
    }
    plan.fetches = matches!(declaration.source, SpecSource::Endpoint(_));
    if let SpecSource::ConfigMap { name, .. } = declaration.source {
        plan.source = Some(Reference { namespace: tool.namespace.clone(), name });
    }
    plan
}

/// What came of an AgentTool.
#[derive(Clone, Debug)]
pub struct Resolution {
    /// For a condition: `Valid`, `InvalidManifest`, `ReferenceNotFound`, `ForbiddenUrl`, `FetchFailed` or
    /// `InvalidSpec`.
    pub reason: &'static str,
    /// Names the cause, and quotes nothing that was fetched.
    pub message: String,
    /// How many tools it gives.
    pub tools: usize,
    /// What to store for [`Toolset::from_cluster`](crate::Toolset::from_cluster), if it is valid.
    pub stored: Option<String>,
    /// The same without the schemas of its answers, for where that is too large. None if it has no such schemas.
    pub stored_without_answers: Option<String>,
}

impl Resolution {
    /// That of an AgentTool which gives nothing to store.
    pub fn refused(reason: &'static str, message: String) -> Self {
        Self { reason, message, tools: 0, stored: None, stored_without_answers: None }
    }
}

/// Starts to validate an AgentTool and get its spec. `resources` is a JSON list of it and what its [`plan`] needs.
/// `ca_file` has the authorities to trust at its target.
pub fn resolve(resources: String, ca_file: Option<String>) -> Machine<Resolution> {
    Machine::new(|host| async move {
        let outcome = async {
            let resources = Resources::of_cluster(&resources).map_err(because("InvalidManifest"))?;
            resolve_first(&host, &resources, ca_file).await
        };
        Ok(outcome.await.unwrap_or_else(|(reason, error)| {
            // A condition is on the resource, so it need not name it, and lines of its JSON help nobody.
            Resolution::refused(reason, error.cause().to_owned())
        }))
    })
}

type Refusal = (&'static str, Error);

fn because(reason: &'static str) -> impl Fn(Error) -> Refusal {
    move |error| (reason, error)
}

async fn resolve_first(
    host: &Host,
    resources: &Resources,
    ca_file: Option<String>,
) -> Result<Resolution, Refusal> {
    let missing = || Error::new(ErrorKind::Misuse, "There is no AgentTool to resolve");
    let tool = resources
        .all(ResourceKind::AgentTool)
        .next()
        .ok_or_else(missing)
        .map_err(because("InvalidManifest"))?;
    let mut declaration =
        agent::spec_of(tool).and_then(Declaration::read).map_err(because("InvalidManifest"))?;
    spec::stand_in_if_absent(&mut declaration, resources);
    let target = declaration.target.url(resources).map_err(because("ReferenceNotFound"))?;
    if matches!(declaration.source, SpecSource::Endpoint(_)) && is_metadata_service(&target) {
        let complaint = format!("is {}, where clouds keep a machine's credentials", address::origin(&target));
        return Err(("ForbiddenUrl", declaration.target.field.fault(complaint)));
    }
    let member = Member { names: Names::new(&tool.namespace, &tool.name), declaration };
    // The operator has a backoff of its own.
    let once = Options { retries: Some(0), verify_ssl: ca_file.map(VerifySsl::CaFile), ..Options::default() };
    let api = ConfiguredApi::new(member, resources, &once, None).map_err(because("InvalidManifest"))?;
    let settings = api.settings().map_err(because("InvalidManifest"))?;
    let loader =
        Loader { is_for_others: true, limit: spec::OPERATOR_BYTES, ..Loader::new(Some(host), &settings) };
    let documents = spec::documents(&api.member.declaration, resources, loader).await;
    let documents = documents.map_err(|error| match (error.kind(), &api.member.declaration.source) {
        (ErrorKind::Unreadable, SpecSource::Endpoint(_)) => ("FetchFailed", error),
        (ErrorKind::InvalidManifest, _) => ("ReferenceNotFound", error),
        (ErrorKind::InvalidOverlay, _) => ("InvalidManifest", error),
        _ => ("InvalidSpec", error),
    })?;
    let part = LoadedApi { api, documents };
    let tools = part.plain().map_err(|error| match error.kind() {
        ErrorKind::InvalidManifest => ("InvalidManifest", error),
        _ => ("InvalidSpec", error),
    })?;
    let (count, declaration) = (tools.without_hidden(None).tools().len(), &part.api.member.declaration);
    // A server that is still starting may serve such a spec, which must not replace a good one.
    if count == 0 && !matches!(declaration.source, SpecSource::Absent) {
        let complaint = "gives no tools: the spec has no operations, or none passes the filters";
        return Err(("InvalidSpec", declaration.source_field.fault(complaint)));
    }
    let lean = stored::write(&part, Answers::LeftOut).map_err(because("InvalidSpec"))?;
    let (stored, stored_without_answers) = match stored::write(&part, Answers::Kept) {
        Ok(whole) if whole != lean => (Some(whole), Some(lean)),
        _ => (Some(lean), None),
    };
    let mut message = format!("The spec gives {count} {}", if count == 1 { "tool" } else { "tools" });
    for (_, _, unmatched) in part.documents.unmatched_actions().iter().take(LISTED_ACTIONS) {
        message += &format!(". {unmatched}");
    }
    Ok(Resolution { reason: "Valid", message, tools: count, stored, stored_without_answers })
}

/// Link-local addresses, and the others of AWS, Alibaba Cloud and Google Cloud. Judged from the URL alone.
fn is_metadata_service(url: &Url) -> bool {
    let is_v4 =
        |address: std::net::Ipv4Addr| address.is_link_local() || address.octets() == [100, 100, 100, 200];
    match url.host() {
        Some(HostName::Ipv4(address)) => is_v4(address),
        Some(HostName::Ipv6(address)) => {
            address.is_unicast_link_local()
                || matches!(address.segments(), [0xfd00, 0xec2, ..])
                || address.to_ipv4().is_some_and(is_v4)
        }
        Some(HostName::Domain(name)) => {
            matches!(name.trim_end_matches('.'), "metadata" | "metadata.google.internal")
        }
        None => true,
    }
}
