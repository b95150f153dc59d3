use std::sync::Mutex;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use serde::Serialize;
use toolspan::boundary::{self, Payload, ResponseRecord, StepRecord};
use toolspan::catalog::Review;
use toolspan::{CallResult, ErrorKind, Finding, Reply};

use crate::gil::without_gil;
use crate::toolset::Toolset;
use crate::{Error, LANGUAGE};

/// Below this, handing the GIL over and winning it back costs more than the work.
const LONG_WORK_BYTES: usize = 64 << 10;

/// Becomes a Python object once the GIL is held.
type Object = Box<dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send>;

#[pyclass(frozen, module = "toolspan._core")]
pub struct Machine {
    /// None once it is closed.
    core: Mutex<Option<toolspan::Machine<StepRecord<Object>>>>,
    /// Its work grows only with the size of an answer.
    is_light: bool,
}

/// The core's `StepRecord`.
#[pyclass(frozen, get_all, module = "toolspan._core")]
pub struct Step {
    json: Py<PyAny>,
    body: Option<Py<PyBytes>>,
    payload: Py<PyAny>,
    must_finish: bool,
}

/// Read from the attributes of the host's own record, which is quicker than JSON.
#[derive(FromPyObject)]
struct HttpResponse<'py> {
    status: Option<u16>,
    headers: Vec<(PyBackedBytes, PyBackedBytes)>,
    body: Bound<'py, PyBytes>,
    failure: Option<(String, String)>,
    peer: Option<String>,
}

impl Machine {
    /// For one that ends with plain data.
    pub fn of_value<T: Serialize + 'static>(machine: toolspan::Machine<T>) -> Self {
        Self::heavy(machine.map(StepRecord::of_value))
    }

    /// For one that ends with an instance of a class.
    pub fn of_object<T: for<'py> IntoPyObject<'py> + Send + 'static>(machine: toolspan::Machine<T>) -> Self {
        Self::heavy(
            machine.map(|end| {
                StepRecord::of_object(Box::new(move |py: Python<'_>| end.into_py_any(py)) as Object)
            }),
        )
    }

    fn heavy(core: toolspan::Machine<StepRecord<Object>>) -> Self {
        Self { core: Some(core).into(), is_light: false }
    }

    fn light(core: toolspan::Machine<StepRecord<Object>>) -> Self {
        Self { core: Some(core).into(), is_light: true }
    }

    fn advance(&self, py: Python<'_>, reply: Reply, now: f64) -> PyResult<Step> {
        let mut locked = self.core.try_lock().ok();
        let Some(core) = locked.as_deref_mut().and_then(Option::as_mut) else {
            let message = "This call is closed, or is running elsewhere";
            return Err(Error(toolspan::Error::new(ErrorKind::Misuse, message)).into());
        };
        let is_long = matches!(&reply, Reply::Response(response) if response.body.len() > LONG_WORK_BYTES);
        let work = || core.resume(reply, now).map(StepRecord::from);
        let record = if self.is_light && !is_long { work() } else { without_gil(py, work) }.map_err(Error)?;
        let payload = match record.payload {
            Payload::None => py.None(),
            Payload::Text(text) => text.into_py_any(py)?,
            Payload::Bytes(bytes) => PyBytes::new(py, &bytes).into_py_any(py)?,
            Payload::Machine(machine) => Self::light(machine).into_py_any(py)?,
            Payload::Object(object) => object(py)?,
        };
        Ok(Step {
            json: record.json.into_py_any(py)?,
            body: record.body.map(|body| PyBytes::new(py, &body).unbind()),
            payload,
            must_finish: core.must_finish(),
        })
    }
}

#[pymethods]
impl Machine {
    /// `reply` is the JSON of a reply, and `content` is its bytes.
    fn resume(&self, py: Python<'_>, reply: &str, content: &[u8], now: f64) -> PyResult<Step> {
        self.advance(py, boundary::read_reply(reply, content.to_vec()).map_err(Error)?, now)
    }

    fn respond(&self, py: Python<'_>, response: HttpResponse<'_>, now: f64) -> PyResult<Step> {
        let HttpResponse { status, headers, body, failure, peer } = response;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let headers = headers.iter().map(|(name, value)| (text(name), text(value))).collect();
        let failure = match failure {
            Some((kind, detail)) => Some((LANGUAGE.read(&crate::json(&kind)).map_err(Error)?, detail)),
            None => None,
        };
        let record = ResponseRecord { status, headers, failure, peer };
        self.advance(py, record.into_reply(body.as_bytes().to_vec()), now)
    }

    fn cancel(&self) {
        if let Ok(Some(core)) = self.core.try_lock().as_deref() {
            core.cancel();
        }
    }

    /// Ends it now. A traceback may keep the object alive, and with it the right to fetch a token.
    fn close(&self) {
        if let Ok(mut core) = self.core.try_lock() {
            *core = None;
        }
    }
}

impl From<toolspan::Machine<CallResult>> for Machine {
    fn from(machine: toolspan::Machine<CallResult>) -> Self {
        Self::light(machine.map(StepRecord::of_result))
    }
}

impl From<toolspan::Machine<toolspan::Toolset>> for Machine {
    fn from(machine: toolspan::Machine<toolspan::Toolset>) -> Self {
        Self::of_object(machine.map(Toolset))
    }
}

impl From<toolspan::Machine<Vec<Finding>>> for Machine {
    fn from(machine: toolspan::Machine<Vec<Finding>>) -> Self {
        Self::of_value(machine)
    }
}

impl From<toolspan::Machine<Review>> for Machine {
    fn from(machine: toolspan::Machine<Review>) -> Self {
        Self::of_value(machine)
    }
}
