//! W3C Trace Context, by which an API's spans join the trace of a call.

use serde::Deserialize;

use crate::machine::Request;

const PARENT: &str = "traceparent";
const STATE: &str = "tracestate";
/// All that the standard asks anyone to pass on.
const STATE_BYTES: usize = 512;

/// The span of a call, as the host's OpenTelemetry has made it.
#[derive(Clone, Debug, Deserialize)]
pub struct TraceContext {
    /// 32 hexadecimal digits.
    pub trace_id: String,
    /// 16 hexadecimal digits.
    pub span_id: String,
    /// The lowest bit says that it is sampled.
    pub flags: u8,
    /// The value of `tracestate`, or empty.
    pub state: String,
}

impl TraceContext {
    /// A tracer that does nothing gives ids of zeros.
    pub(crate) fn is_valid(&self) -> bool {
        let is_id = |id: &str, digits: usize| {
            id.len() == digits
                && id.bytes().all(|digit| digit.is_ascii_hexdigit())
                && id.bytes().any(|digit| digit != b'0')
        };
        is_id(&self.trace_id, 32) && is_id(&self.span_id, 16)
    }

    /// A request that names a trace of its own keeps it.
    pub(super) fn add_to(&self, Request { headers, .. }: &mut Request) {
        if headers
            .iter()
            .any(|(name, _)| name.eq_ignore_ascii_case(PARENT) || name.eq_ignore_ascii_case(STATE))
        {
            return;
        }
        let Self { trace_id, span_id, flags, state } = self;
        headers.push((PARENT.to_owned(), format!("00-{trace_id}-{span_id}-{flags:02x}")));
        if (1..=STATE_BYTES).contains(&state.len()) && state.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            headers.push((STATE.to_owned(), state.clone()));
        }
    }
}
