//! The reply that every call has. Python writes JSON slowly, so it is read from the attributes of the host's record.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use toolspan_boundary::{Machine, ResponseRecord, to_json};

use crate::CALLER;
use crate::convert::{Handle, Step, raise};

#[derive(FromPyObject)]
pub struct HttpResponse<'py> {
    status: Option<u16>,
    headers: Vec<(PyBackedBytes, PyBackedBytes)>,
    body: Bound<'py, PyBytes>,
    failure: Option<(String, String)>,
    peer: Option<String>,
    spooled: Option<u64>,
}

/// The operation `resume`, for the answer to a `send`.
#[pyfunction]
pub fn resume_with_response(
    py: Python<'_>,
    machine: &Handle,
    response: HttpResponse<'_>,
    now: f64,
) -> PyResult<Step> {
    let HttpResponse { status, headers, body, failure, peer, spooled } = response;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let headers = headers.iter().map(|(name, value)| (text(name), text(value))).collect();
    let failure = match failure {
        Some((kind, detail)) => Some((CALLER.language.read(&to_json(&kind)).map_err(raise)?, detail)),
        None => None,
    };
    let reply =
        ResponseRecord { status, headers, spooled, failure, peer }.into_reply(body.as_bytes().to_vec());
    let machine = machine.0.get::<Machine>().map_err(raise)?;
    Step::new(py, machine.resume(CALLER, reply, now).map_err(raise)?)
}
