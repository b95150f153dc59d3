use pyo3::prelude::*;
use toolspan::Source;

use crate::gil::without_gil;
use crate::machine::Machine;
use crate::toolset::Toolset;
use crate::{LANGUAGE, Result, json};

#[pyfunction]
pub fn check(
    source: String,
    as_file: Option<String>,
    is_text: bool,
    options: &str,
    log: bool,
) -> Result<Machine> {
    let source = Source::new(source, as_file, is_text);
    Ok(toolspan::check(source, LANGUAGE.options(options)?).with_log(log).into())
}

#[pyfunction]
pub fn check_toolset(py: Python<'_>, toolset: &Toolset) -> String {
    without_gil(py, || json(&toolset.0.check()))
}
