//! The span of one `tools/call`. The core says what is in it.

use std::collections::HashMap;

use axum::http::HeaderMap;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{Link, Span as _, SpanContext, SpanKind, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::Span;
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use serde_json::Value;
use toolspan::{McpRequest, TraceContext, Trail};

use super::Telemetry;

/// The trace that an HTTP request names, among the extensions of its message.
#[derive(Clone)]
pub(crate) struct TraceHeaders(Option<SpanContext>);

impl TraceHeaders {
    pub fn of(headers: &HeaderMap) -> Self {
        Self(remote_span(|name| headers.get(name)?.to_str().ok()))
    }
}

/// It ends when it is dropped.
pub(crate) struct CallSpan {
    span: Span,
    trail: Trail,
    pub request: McpRequest,
}

impl CallSpan {
    pub fn start(telemetry: &Telemetry, trail: &Trail, context: &RequestContext<RoleServer>) -> Self {
        let headers = context.extensions.get::<TraceHeaders>();
        let request = McpRequest {
            id: context.id.to_string(),
            version: context.protocol_version().map(|version| version.to_string()),
            is_http: headers.is_some(),
            has_asked: false,
        };
        // The message's own context comes first. That of its transport is then a link, as the conventions ask.
        let in_meta = remote_span(|name| context.meta.get(name)?.as_str());
        let mut remote = in_meta.into_iter().chain(headers.and_then(|headers| headers.0.clone()));
        let parent =
            remote.next().map_or_else(Context::new, |span| Context::new().with_remote_span_context(span));
        let start = trail.span_start(Some(&request));
        let span = (telemetry.tracer.span_builder(start.name))
            .with_kind(SpanKind::Server)
            .with_attributes(key_values(start.attributes))
            .with_links(remote.map(Link::with_context).collect())
            .start_with_context(&telemetry.tracer, &parent);
        trail.join_trace(trace_context(span.span_context()), &telemetry.propagators);
        Self { span, trail: trail.clone(), request }
    }
}

impl Drop for CallSpan {
    fn drop(&mut self) {
        let end = self.trail.span_end(Some(&self.request));
        self.span.set_attributes(key_values(end.attributes));
        if end.failed {
            self.span.set_status(Status::error(""));
        }
    }
}

fn remote_span<'a>(field: impl Fn(&str) -> Option<&'a str>) -> Option<SpanContext> {
    let propagator = TraceContextPropagator::new();
    let carrier: HashMap<String, String> =
        propagator.fields().filter_map(|name| Some((name.to_owned(), field(name)?.to_owned()))).collect();
    let context = propagator.extract_with_context(&Context::new(), &carrier);
    Some(context.span().span_context().clone()).filter(SpanContext::is_valid)
}

fn trace_context(span: &SpanContext) -> TraceContext {
    TraceContext {
        trace_id: span.trace_id().to_string(),
        span_id: span.span_id().to_string(),
        flags: span.trace_flags().to_u8(),
        state: span.trace_state().header(),
    }
}

fn key_values(attributes: Vec<(&'static str, Value)>) -> impl Iterator<Item = KeyValue> {
    attributes.into_iter().map(|(key, value)| match value {
        Value::String(text) => KeyValue::new(key, text),
        number => KeyValue::new(key, number.as_i64().unwrap_or_default()),
    })
}
