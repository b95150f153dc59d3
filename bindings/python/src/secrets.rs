use pyo3::prelude::*;
use toolspan::{Resolved, vault};

use crate::machine::Machine;
use crate::toolset::Toolset;

#[pyclass(frozen, module = "toolspan._core")]
pub struct TokenCache(toolspan::TokenCache);

#[pymethods]
impl TokenCache {
    #[new]
    fn new() -> Self {
        Self(toolspan::TokenCache::default())
    }

    fn store_at(&self, refresh_token: &str, reference: &str) {
        self.0.store_at(refresh_token, reference);
    }

    fn keep_tokens_of(&self, toolset: &Toolset) {
        toolset.0.keep_tokens_in(&self.0);
    }
}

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
