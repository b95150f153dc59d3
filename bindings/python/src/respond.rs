use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::gil::without_gil;
use crate::machine::Machine;
use crate::toolset::Toolset;
use crate::{LANGUAGE, Result, json};

#[pyclass(frozen, module = "toolspan._core")]
pub struct Turn(Mutex<toolspan::Turn>);

#[pymethods]
impl Turn {
    #[new]
    fn new(toolset: &Toolset, response: &Bound<'_, PyString>, options: &str) -> Result<Self> {
        let (py, response) = (response.py(), response.to_string_lossy());
        Ok(Self(without_gil(py, || toolset.0.respond(&response, LANGUAGE.read(options)?))?.into()))
    }

    fn jobs(&self) -> Result<String> {
        Ok(json(&self.turn().jobs()?))
    }

    fn start(&self, index: usize, log: bool) -> Result<Machine> {
        Ok(self.turn().start(index)?.with_log(log).into())
    }

    /// `returned` is the JSON of what the job's handler has returned.
    fn answer(&self, index: usize, returned: &Bound<'_, PyString>) -> Result<Machine> {
        Ok(self.turn().answer(index, Ok(&returned.to_string_lossy()))?.into())
    }

    fn fail(&self, index: usize, why: &Bound<'_, PyString>) -> Result<Machine> {
        Ok(self.turn().answer(index, Err(&why.to_string_lossy()))?.into())
    }

    fn abandon(&self, why: &str) -> bool {
        self.turn().abandon(why)
    }

    fn finish(&self) -> Result<String> {
        Ok(self.turn().finish()?.to_json())
    }
}

impl Turn {
    fn turn(&self) -> MutexGuard<'_, toolspan::Turn> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
