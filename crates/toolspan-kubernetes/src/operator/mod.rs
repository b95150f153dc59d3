//! The operator, which validates AgentTools and stores their specs.
//!
//! It keeps no state in annotations and sets no finalizer. Those would be writes to resources that have not changed,
//! and would block a deletion while the operator is away.

mod agents;
mod controller;
mod pass;
mod schedule;
mod tools;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use futures_util::future::join_all;
use k8s_openapi::jiff::Timestamp;
use kube::api::ListParams;
use tokio::net::TcpListener;
use toolspan::{Error, ErrorKind, Result, VerifySsl};
use toolspan_native::Host;

use crate::cluster::{Cluster, ClusterError};
use crate::object::Kind;
use schedule::Schedule;
use tools::Resolver;

/// How the operator runs.
pub struct Settings {
    /// Empty for the whole cluster.
    pub namespaces: Vec<String>,
    /// How often an `endpointPath` is fetched and a `portName` looked up.
    pub refresh: Duration,
    /// The `HOST:PORT` at which `/healthz` answers a liveness probe.
    pub health: Option<String>,
    /// The authorities to trust when it fetches specs.
    pub ca_file: Option<String>,
    /// Takes each line of its log.
    pub log: fn(&str),
}

/// Runs until it is dropped, and fetches specs through `host`. It can fail only as it starts.
pub async fn run(host: Host, settings: Settings) -> Result<()> {
    host.read_ca_file(settings.ca_file.clone().map(VerifySsl::CaFile).as_ref())?;
    let mut scopes: Vec<Option<&str>> = settings.namespaces.iter().map(|name| Some(name.as_str())).collect();
    scopes.sort_unstable();
    scopes.dedup();
    if scopes.is_empty() {
        scopes.push(None);
    }
    let cluster = Cluster::connect(None).await?;
    for &namespace in &scopes {
        check_access(&cluster, namespace).await?;
    }
    let operator = Arc::new(Operator {
        cluster,
        schedule: Schedule::new(settings.refresh),
        resolver: Resolver::new(host, settings.ca_file),
        log: settings.log,
    });
    let controllers = join_all(scopes.into_iter().map(|namespace| controller::run(&operator, namespace)));
    tokio::select! {
        biased;
        Err(error) = answer_probes(settings.health.as_deref()) => Err(error),
        _ = controllers => Ok(()),
    }
}

/// What all passes share.
struct Operator {
    cluster: Cluster,
    schedule: Schedule,
    resolver: Resolver,
    log: fn(&str),
}

impl Operator {
    fn info(&self, message: &str) {
        (self.log)(&format!("{:.3} INFO {message}", Timestamp::now()));
    }

    fn warn(&self, message: &str) {
        (self.log)(&format!("{:.3} WARNING {message}", Timestamp::now()));
    }
}

/// A watch would wait for ever for a CRD or a permission.
async fn check_access(cluster: &Cluster, namespace: Option<&str>) -> Result<()> {
    for kind in [Kind::AgentTool, Kind::Agent, Kind::ConfigMap] {
        match cluster.list(kind, namespace, &ListParams::default().limit(1)).await {
            Ok(_) => {}
            Err(ClusterError::NotFound(_) | ClusterError::Refused { status: 404, .. }) => {
                return Err(Error::new(
                    ErrorKind::Unreadable,
                    "The cluster lacks the CRDs; apply deploy/crds.yaml",
                ));
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

async fn answer_probes(address: Option<&str>) -> Result<()> {
    let Some(address) = address else { return Ok(()) };
    let failure =
        |error| Error::new(ErrorKind::InvalidOption, format!("Cannot listen on {address}: {error}"));
    let listener = TcpListener::bind(address).await.map_err(failure)?;
    let routes = Router::new().route("/healthz", axum::routing::get(async || "ok\n"));
    axum::serve(listener, routes).await.map_err(failure)
}
