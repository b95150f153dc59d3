use std::sync::Mutex;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use toolspan::catalog::Review;
use toolspan::manifest::Resolution;
use toolspan::{CallResult, Data, Reply, Response, Step};

use crate::gil::without_gil;
use crate::toolset::Toolset;
use crate::{Error, json};

/// Below this, handing the GIL over and winning it back costs more than the work.
const LONG_WORK_BYTES: usize = 64 << 10;

enum Kind {
    Call(toolspan::Machine<CallResult>),
    Load(toolspan::Machine<toolspan::Toolset>),
    Check(toolspan::Machine<Vec<toolspan::Finding>>),
    Review(toolspan::Machine<Review>),
    Resolve(toolspan::Machine<Resolution>),
    Closed,
}

#[pyclass(frozen, module = "toolspan._core")]
pub struct Machine(Mutex<Kind>);

/// The step as JSON, the body of its request, and what it ends with: a result's data or a toolset.
type Crossing = (String, Option<Py<PyBytes>>, Py<PyAny>);

/// The status, the headers, the body, the failure and the peer's address.
type HostReply<'py> = (
    Option<u16>,
    Vec<(PyBackedBytes, PyBackedBytes)>,
    Bound<'py, PyBytes>,
    Option<(String, String)>,
    Option<String>,
);

impl From<toolspan::Machine<CallResult>> for Machine {
    fn from(machine: toolspan::Machine<CallResult>) -> Self {
        Self(Kind::Call(machine).into())
    }
}

impl From<toolspan::Machine<Vec<toolspan::Finding>>> for Machine {
    fn from(machine: toolspan::Machine<Vec<toolspan::Finding>>) -> Self {
        Self(Kind::Check(machine).into())
    }
}

impl From<toolspan::Machine<Review>> for Machine {
    fn from(machine: toolspan::Machine<Review>) -> Self {
        Self(Kind::Review(machine).into())
    }
}

impl From<toolspan::Machine<toolspan::Toolset>> for Machine {
    fn from(machine: toolspan::Machine<toolspan::Toolset>) -> Self {
        Self(Kind::Load(machine).into())
    }
}

impl From<toolspan::Machine<Resolution>> for Machine {
    fn from(machine: toolspan::Machine<Resolution>) -> Self {
        Self(Kind::Resolve(machine).into())
    }
}

#[pymethods]
impl Machine {
    fn proceed(&self, py: Python<'_>, now: f64) -> PyResult<Crossing> {
        self.resume(py, Reply::Continue, now)
    }

    fn approve(&self, py: Python<'_>, answer: Option<bool>, now: f64) -> PyResult<Crossing> {
        self.resume(py, Reply::Approval(answer), now)
    }

    fn respond(&self, py: Python<'_>, reply: HostReply<'_>, now: f64) -> PyResult<Crossing> {
        let (status, headers, body, failure, peer) = reply;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let headers = headers.iter().map(|(name, value)| (text(name), text(value))).collect();
        let mut response =
            Response::from_parts(status, headers, body.as_bytes().to_vec(), failure).map_err(Error)?;
        response.peer = peer.and_then(|peer| peer.parse().ok());
        self.resume(py, Reply::Response(response), now)
    }

    /// Ends it now. A traceback may keep the object alive, and with it the right to fetch a token.
    fn close(&self) {
        self.0.try_lock().iter_mut().for_each(|kind| **kind = Kind::Closed);
    }
}

impl Machine {
    fn resume(&self, py: Python<'_>, reply: Reply, now: f64) -> PyResult<Crossing> {
        let misuse = || {
            Error(toolspan::Error::new(
                toolspan::ErrorKind::Misuse,
                "This call is closed, or is running elsewhere",
            ))
        };
        let is_long = matches!(&reply, Reply::Response(response) if response.body.len() > LONG_WORK_BYTES);
        let step = match &mut *self.0.try_lock().map_err(|_| misuse())? {
            Kind::Call(call) if is_long => without_gil(py, || call.resume(reply, now)).map_err(Error)?,
            Kind::Call(call) => call.resume(reply, now).map_err(Error)?,
            Kind::Load(load) => match without_gil(py, || load.resume(reply, now)).map_err(Error)?.pause() {
                Ok(step) => step,
                Err(toolset) => return Ok((json(&Step::Done(())), None, Toolset(toolset).into_py_any(py)?)),
            },
            Kind::Check(check) => {
                return Ok((
                    json(&without_gil(py, || check.resume(reply, now)).map_err(Error)?),
                    None,
                    py.None(),
                ));
            }
            Kind::Review(review) => {
                return Ok((
                    json(&without_gil(py, || review.resume(reply, now)).map_err(Error)?),
                    None,
                    py.None(),
                ));
            }
            Kind::Resolve(tool) => {
                return Ok((
                    json(&without_gil(py, || tool.resume(reply, now)).map_err(Error)?),
                    None,
                    py.None(),
                ));
            }
            Kind::Closed => return Err(misuse().into()),
        };
        let end = match &step {
            Step::Done(CallResult { data: Data::Json(text) | Data::Text(text), .. }) => {
                text.into_py_any(py)?
            }
            Step::Done(CallResult { data: Data::Bytes(bytes), .. }) => {
                PyBytes::new(py, bytes).into_py_any(py)?
            }
            _ => py.None(),
        };
        Ok((json(&step), CallResult::body_in(&step).map(|body| PyBytes::new(py, body).unbind()), end))
    }
}
