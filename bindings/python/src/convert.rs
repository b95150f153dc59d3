//! Python's values to the boundary's, and back.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyString};
use toolspan_boundary::{Input, Output, StepRecord, Type, to_json, wrong_type};

#[pyclass(frozen, module = "toolspan._core")]
pub struct Handle(pub toolspan_boundary::Handle);

/// A `StepRecord`.
#[pyclass(frozen, get_all, module = "toolspan._core")]
pub struct Step {
    json: Py<PyString>,
    body: Option<Py<PyBytes>>,
    payload: Py<PyAny>,
    must_finish: bool,
}

impl Step {
    pub fn new(py: Python<'_>, record: StepRecord) -> PyResult<Self> {
        Ok(Self {
            json: PyString::new(py, &record.json).unbind(),
            body: record.body.map(|body| PyBytes::new(py, &body).unbind()),
            payload: write(py, record.payload)?,
            must_finish: record.must_finish,
        })
    }
}

/// `str` and `bytes` cannot change, so they are borrowed even while the GIL is released.
pub fn read<'a>(value: &'a Bound<'_, PyAny>, expected: Type) -> PyResult<Input<'a>> {
    Ok(match expected {
        Type::Optional(_) if value.is_none() => Input::None,
        Type::Optional(inner) => read(value, *inner)?,
        Type::Bool => Input::Bool(value.extract()?),
        Type::Integer | Type::Float => Input::Number(value.extract()?),
        Type::Text => Input::Text(value.cast::<PyString>()?.to_string_lossy()),
        Type::Content if let Ok(text) = value.cast::<PyString>() => Input::Text(text.to_str()?.into()),
        Type::Content if let Ok(array) = value.cast::<PyByteArray>() => Input::Bytes(array.to_vec().into()),
        Type::Content | Type::Bytes => Input::Bytes(value.cast::<PyBytes>()?.as_bytes().into()),
        Type::Handle(_) => Input::Handle(value.cast::<Handle>()?.get().0.clone()),
        Type::List(item) => {
            let read_item = |value: PyResult<_>| Ok(read(&value?, *item)?.into_owned());
            Input::List(value.try_iter()?.map(read_item).collect::<PyResult<_>>()?)
        }
        Type::Record { fields, .. } => {
            let read_field = |name| {
                Ok(read(&value.call_method1("get", (name,))?, Type::Optional(&Type::Text))?.into_owned())
            };
            Input::List(fields.iter().map(read_field).collect::<PyResult<_>>()?)
        }
        Type::None | Type::Step => return Err(raise(wrong_type())),
    })
}

pub fn write(py: Python<'_>, output: Output<'_>) -> PyResult<Py<PyAny>> {
    match output {
        Output::None => Ok(py.None()),
        Output::Bool(flag) => flag.into_py_any(py),
        Output::Integer(number) => number.into_py_any(py),
        Output::Text(text) => text.into_py_any(py),
        Output::Bytes(bytes) => PyBytes::new(py, &bytes).into_py_any(py),
        Output::Handle(handle) => Handle(handle).into_py_any(py),
        Output::Step(record) => Step::new(py, *record)?.into_py_any(py),
    }
}

/// As a `ToolspanError`.
pub fn raise(error: toolspan::Error) -> PyErr {
    let raised = Python::attach(|py| {
        Ok(PyErr::from_value(py.import("toolspan._errors")?.call_method1("from_core", (to_json(&error),))?))
    });
    raised.unwrap_or_else(|failure| failure)
}
