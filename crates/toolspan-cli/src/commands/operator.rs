//! `toolspan operator`.

use std::time::Duration;

use clap::Args;
use toolspan_kubernetes::is_valid_name;
use toolspan_kubernetes::operator::{self, Settings};

use crate::error::{Error, Exit, Result};
use crate::flags::List;
use crate::output;
use crate::session::Session;
use crate::signals::Stop;

/// Run the Kubernetes operator, which validates AgentTools and stores their specs
///
/// It uses the cluster that KUBECONFIG names, or else its pod's, or else ~/.kube/config.
#[derive(Args)]
pub struct Operator {
    /// Watch only these namespaces, and not the whole cluster
    #[arg(long, short, value_name = "A,B")]
    namespace: Vec<List>,
    /// How often an endpointPath is fetched again
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = interval)]
    refresh: Duration,
    /// Answer a liveness probe at /healthz
    #[arg(long, value_name = "HOST:PORT", value_parser = address)]
    health: Option<String>,
    /// The authorities to trust when it fetches specs
    #[arg(long, value_name = "FILE")]
    ca_file: Option<String>,
}

impl Operator {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let namespaces = List::join(&self.namespace);
        if let Some(name) = namespaces.iter().find(|name| !is_valid_name(name)) {
            return Err(Error::usage(format!("`{name}` in --namespace is not the name of a namespace")));
        }
        let settings = Settings {
            namespaces,
            refresh: self.refresh,
            health: self.health,
            ca_file: self.ca_file,
            log: |line| output::say(output::one_line(line)),
        };
        let stop = Stop::listen()?;
        tokio::select! {
            outcome = operator::run(session.host.clone(), settings) => outcome?,
            _ = stop.requested() => {}
        }
        Ok(Exit::Success)
    }
}

fn interval(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number from 0.1 to 86400")
}

fn address(text: &str) -> Result<String, &'static str> {
    match text.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok() => {
            Ok(text.to_owned())
        }
        _ => Err("give an address and a port, such as 0.0.0.0:8080"),
    }
}
