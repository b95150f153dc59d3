use pyo3::prelude::*;
use toolspan::{Resolved, vault};

use crate::machine::Machine;

#[pyfunction]
pub fn find_secret(reference: String) -> Machine {
    Machine::of_value(toolspan::find_secret(reference))
}

/// It ends with the JSON text that `Toolset.request` takes.
#[pyfunction]
pub fn find_secrets(references: Vec<String>) -> Machine {
    Machine::of_value(Resolved::find(references).map(|resolved| crate::json(&resolved)))
}

#[pyfunction]
pub fn vault_set(name: &str, secret: &str) -> Machine {
    Machine::of_value(vault::set(name, secret))
}

#[pyfunction]
pub fn vault_list() -> Machine {
    Machine::of_value(vault::list())
}

#[pyfunction]
pub fn vault_remove(name: &str) -> Machine {
    Machine::of_value(vault::remove(name))
}
