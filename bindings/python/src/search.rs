use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::gil::without_gil;
use crate::toolset::Toolset;
use crate::{LANGUAGE, Result};

#[pyfunction]
pub fn find_tools(toolset: &Toolset, query: &Bound<'_, PyString>, options: &str) -> Result<Vec<String>> {
    let (text, options) = (query.to_string_lossy(), LANGUAGE.read(options)?);
    let found = without_gil(query.py(), || toolset.0.search(&text, options));
    Ok(found.into_iter().map(|tool| tool.name().to_owned()).collect())
}

#[pyfunction]
pub fn on_demand(toolset: &Toolset) -> Result<Toolset> {
    Ok(Toolset(toolset.0.on_demand()?))
}

#[pyfunction]
pub fn part_of_call(
    toolset: &Toolset,
    name: &Bound<'_, PyString>,
    arguments: &Bound<'_, PyString>,
) -> Option<usize> {
    toolset.0.part_of_call(&name.to_string_lossy(), &arguments.to_string_lossy())
}
