use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use toolspan::manifest;

use crate::gil::without_gil;
use crate::machine::Machine;
use crate::toolset::Toolset;
use crate::{LANGUAGE, Result, json};

#[pyfunction]
pub fn plan_agent_tool(tool: &str) -> Result<String> {
    Ok(json(&manifest::plan(tool)?))
}

#[pyfunction]
pub fn resolve_agent_tool(resources: String, ca_file: Option<String>) -> Machine {
    manifest::resolve(resources, ca_file).into()
}

#[pyfunction]
pub fn uses_of_agent(agent: &str) -> Result<String> {
    Ok(json(&manifest::uses(agent)?))
}

#[pyfunction]
pub fn open_agent(
    py: Python<'_>,
    agent: &str,
    stored: Vec<Option<PyBackedBytes>>,
    options: &str,
    is_reload: bool,
) -> Result<Toolset> {
    let stored: Vec<_> = stored.iter().map(Option::as_deref).collect();
    Ok(Toolset(without_gil(py, || {
        toolspan::Toolset::from_cluster(agent, &stored, &LANGUAGE.options(options)?, is_reload)
    })?))
}
