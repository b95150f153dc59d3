use pyo3::prelude::*;

use crate::gil::without_gil;
use crate::machine::Machine;
use crate::source::Source;
use crate::toolset::Toolset;
use crate::{LANGUAGE, Result, json};

#[pyfunction]
pub fn check(source: Source, options: &str, log: bool) -> Result<Machine> {
    Ok(toolspan::check(source.into(), LANGUAGE.options(options)?).with_log(log).into())
}

#[pyfunction]
pub fn check_toolset(py: Python<'_>, toolset: &Toolset) -> String {
    without_gil(py, || json(&toolset.0.check()))
}
