//! `toolspan._core`. It converts values for the boundary's operations, and decides nothing.

mod convert;
#[cfg(feature = "command")]
mod follower;
mod gil;
mod response;

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use toolspan::Language;
use toolspan_boundary::{Caller, operations, wrong_type};

use crate::convert::raise;

const CALLER: Caller =
    Caller { language: Language::Python, is_specs_only: false, around_long_work: gil::without_gil };

/// One of the module's functions.
#[pyclass(frozen, module = "toolspan._core")]
struct Operation(&'static toolspan_boundary::Operation);

#[pymethods]
impl Operation {
    #[pyo3(signature = (*given))]
    fn __call__(&self, py: Python<'_>, given: &Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> {
        let given: Vec<_> = given.iter().collect();
        if given.len() != self.0.parameters.len() {
            return Err(raise(wrong_type()));
        }
        let mut inputs = Vec::with_capacity(given.len());
        for (value, parameter) in given.iter().zip(self.0.parameters) {
            inputs.push(convert::read(value, parameter.takes)?);
        }
        convert::write(py, self.0.run(CALLER, &mut inputs).map_err(raise)?)
    }
}

/// Runs the `toolspan` command to its end, and gives its exit status.
#[cfg(feature = "command")]
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| toolspan_cli::run(arguments))
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::convert::Step;
    #[pymodule_export]
    use super::gil::{after_fork_in_child, after_fork_in_parent, before_fork};
    #[pymodule_export]
    use super::response::resume_with_response;
    use super::*;
    #[cfg(feature = "command")]
    #[pymodule_export]
    use super::{follower::Follower, run_command};

    #[pymodule_init]
    fn add_operations(module: &Bound<'_, PyModule>) -> PyResult<()> {
        for operation in operations(false) {
            module.setattr(operation.name, Operation(operation))?;
        }
        // Or `_core.pyi` would have to list each name twice.
        module.delattr("__all__")
    }
}
