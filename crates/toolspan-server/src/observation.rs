//! The audit record and the span of one `tools/call`, where either is wanted.

use rmcp::RoleServer;
use rmcp::service::RequestContext;
use toolspan::Trail;
use toolspan_native::Recording;

use crate::telemetry::{CallSpan, Telemetry};

/// If it is dropped, the call is recorded as far as it got.
pub(crate) struct Observation {
    span: Option<CallSpan>,
    pub recording: Recording,
}

impl Observation {
    pub fn start(
        recording: Recording,
        telemetry: Option<&Telemetry>,
        context: &RequestContext<RoleServer>,
    ) -> Self {
        let span = telemetry.map(|telemetry| CallSpan::start(telemetry, recording.trail(), context));
        Self { span, recording }
    }

    pub fn trail(&self) -> &Trail {
        self.recording.trail()
    }

    /// A call that `has_asked` the client goes on in another request, perhaps to another replica, and is recorded there.
    /// What this one has sent already is recorded here.
    pub async fn end(self, has_asked: bool) {
        if let Some(mut span) = self.span {
            span.request.has_asked = has_asked;
        }
        if has_asked && !self.recording.trail().has_sent() {
            self.recording.discard()
        } else {
            self.recording.end().await
        }
    }
}
