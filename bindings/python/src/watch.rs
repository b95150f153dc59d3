use pyo3::prelude::*;

use crate::machine::Machine;
use crate::source::Source;
use crate::toolset::Toolset;
use crate::{LANGUAGE, Result};

#[pyclass(frozen, module = "toolspan._core")]
pub struct SpecWatcher(toolspan::SpecWatcher);

#[pymethods]
impl SpecWatcher {
    #[new]
    fn new(source: Source, options: &str) -> Result<Self> {
        Ok(Self(toolspan::SpecWatcher::new(source.into(), LANGUAGE.options(options)?)))
    }

    fn load(&self) -> Machine {
        self.0.load().into()
    }

    fn has_files(&self) -> bool {
        self.0.has_files()
    }

    fn poll(&self) -> Machine {
        Machine::of_object(self.0.poll().map(|reloaded| reloaded.map(Toolset)))
    }
}
