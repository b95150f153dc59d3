//! What Prometheus is told. No label holds anything of a user's, or text that a client has chosen.

use std::collections::HashSet;

use parking_lot::Mutex;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::server::Shared;

/// Each tool that is called makes about twenty series.
const MOST_TOOLS: usize = 200;
const BUCKET_SECONDS: [f64; 10] = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0];

type Labels<const N: usize> = [(&'static str, String); N];

pub(crate) struct Metrics {
    calls: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram>,
    refusals: Family<Labels<1>, Counter>,
    invalid_tokens: Family<Labels<1>, Counter>,
    labelled_tools: Mutex<HashSet<String>>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            calls: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(BUCKET_SECONDS)),
            refusals: Family::default(),
            invalid_tokens: Family::default(),
            labelled_tools: Mutex::default(),
        }
    }
}

impl Metrics {
    /// `tool` is None unless the server has a tool of that name.
    pub fn count_call(&self, tool: Option<&str>, outcome: &str, seconds: f64) {
        let tool = ("tool", tool.map_or("(unknown)", |name| self.label_of(name)).to_owned());
        self.calls.get_or_create(&[tool.clone(), ("outcome", outcome.to_owned())]).inc();
        self.durations.get_or_create(&[tool]).observe(seconds);
    }

    pub fn count_refusal(&self, status: u16) {
        self.refusals.get_or_create(&[("status", status.to_string())]).inc();
    }

    /// Gives how many there have been with this reason.
    pub fn count_invalid_token(&self, reason: &'static str) -> u64 {
        self.invalid_tokens.get_or_create(&[("reason", reason.to_owned())]).inc() + 1
    }

    fn label_of<'a>(&self, tool: &'a str) -> &'a str {
        let mut labelled = self.labelled_tools.lock();
        if !labelled.contains(tool) {
            if labelled.len() >= MOST_TOOLS {
                return "(other)";
            }
            labelled.insert(tool.to_owned());
        }
        tool
    }
}

/// In the OpenMetrics text format.
pub(crate) fn exposition(server: &Shared) -> String {
    let Shared { metrics, store, requests, .. } = server;
    let gauge = |value: usize| ConstGauge::new(value as i64);
    let mut registry = Registry::with_prefix("toolspan");
    registry.register("calls", "Calls that have ended", metrics.calls.clone());
    registry.register("call_duration_seconds", "How long calls took", metrics.durations.clone());
    registry.register("requests_refused", "Requests that were not let in", metrics.refusals.clone());
    registry.register("invalid_tokens", "Tokens that were not taken", metrics.invalid_tokens.clone());
    registry.register("requests_in_flight", "Requests that are not yet answered", gauge(requests.len()));
    registry.register("tools", "Tools being served", gauge(server.current().tools.tools().len()));
    registry.register("store_up", "Whether the store last answered", gauge(store.is_up().into()));
    registry.register(
        "store_failures",
        "Operations that the store failed",
        ConstCounter::new(store.failures()),
    );
    let mut text = String::new();
    // Writing to a string cannot fail.
    _ = encode(&mut text, &registry);
    text
}
