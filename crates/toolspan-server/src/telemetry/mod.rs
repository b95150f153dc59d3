//! Sends spans to a collector by OTLP, as the standard `OTEL_*` variables say.

mod span;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use opentelemetry::trace::TracerProvider;
use opentelemetry::{InstrumentationScope, Key};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider, SpanData, SpanExporter};
use tokio::task::spawn_blocking;

pub(crate) use self::span::{CallSpan, TraceHeaders};
use crate::Log;

const NAME: &str = "toolspan";
const PROTOCOL: &str = "http/protobuf";
const FLUSH_TIME: Duration = Duration::from_secs(5);

/// An exporter of spans.
#[derive(Clone)]
pub struct Telemetry {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
    propagators: String,
}

impl Telemetry {
    /// None unless the variables ask for OTLP. They are often set for a whole cluster, so a setting that cannot be
    /// followed is logged, and the server runs without spans.
    pub fn from_env(log: &Log) -> Option<Self> {
        if !is_wanted() {
            return None;
        }
        let exporter =
            exporter().inspect_err(|cause| log(&format!("Warning: No spans are sent: {cause}"))).ok()?;
        let exporter = Reporting { exporter, log: log.clone(), is_failing: false.into() };
        let provider =
            SdkTracerProvider::builder().with_resource(resource()).with_batch_exporter(exporter).build();
        let scope = InstrumentationScope::builder(NAME).with_version(env!("CARGO_PKG_VERSION")).build();
        let propagators = variable("OTEL_PROPAGATORS").unwrap_or_default();
        Some(Self { tracer: provider.tracer_with_scope(scope), provider, propagators })
    }

    /// Sends the spans that still wait.
    pub async fn shutdown(self) {
        spawn_blocking(move || self.provider.shutdown_with_timeout(FLUSH_TIME)).await.ok();
    }
}

/// An empty one counts as unset, and the names that they hold may be in any letter case.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_ascii_lowercase()).filter(|value| !value.is_empty())
}

fn otlp_variable(setting: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{setting}")))
}

fn is_wanted() -> bool {
    match variable("OTEL_TRACES_EXPORTER") {
        _ if variable("OTEL_SDK_DISABLED").is_some_and(|value| value == "true") => false,
        Some(exporters) => exporters.split(',').any(|exporter| exporter.trim() == "otlp"),
        None => otlp_variable("ENDPOINT").is_some(),
    }
}

fn exporter() -> Result<opentelemetry_otlp::SpanExporter, String> {
    if let Some(other) = otlp_variable("PROTOCOL").filter(|protocol| protocol != PROTOCOL) {
        return Err(format!("OTEL_EXPORTER_OTLP_PROTOCOL is {other:?}, and only {PROTOCOL:?} is supported"));
    }
    opentelemetry_otlp::SpanExporter::builder().with_http().build().map_err(|error| error.to_string())
}

/// The SDK would name the service after the process, which may be Python or Node.
fn resource() -> Resource {
    let detected = Resource::builder().build();
    let name = detected.get(&Key::new("service.name"));
    if name.is_some_and(|name| !name.as_str().starts_with("unknown_service")) {
        return detected;
    }
    Resource::builder().with_service_name(NAME).build()
}

/// Says when exports begin to fail, which the SDK keeps to itself.
struct Reporting {
    exporter: opentelemetry_otlp::SpanExporter,
    log: Log,
    is_failing: AtomicBool,
}

impl SpanExporter for Reporting {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let exported = self.exporter.export(batch).await;
        let was_failing = self.is_failing.swap(exported.is_err(), Ordering::Relaxed);
        // The error may quote the endpoint, and so a password.
        if exported.is_err() && !was_failing {
            (self.log)("Warning: Spans are being lost, since the collector is out of reach or refuses them");
        }
        exported
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.exporter.shutdown_with_timeout(timeout)
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}

impl fmt::Debug for Reporting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reporting").finish_non_exhaustive()
    }
}
