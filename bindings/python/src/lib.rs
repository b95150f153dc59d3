//! `toolspan._core`. It converts, and decides nothing: data crosses as JSON text, with bodies beside it as bytes.

mod catalog;
mod check;
#[cfg(feature = "command")]
mod follower;
mod gil;
mod machine;
mod mcp;
mod respond;
mod search;
mod secrets;
mod source;
mod toolset;
mod watch;

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::types::PyString;
use toolspan::Language;

const LANGUAGE: Language = Language::Python;

struct Error(toolspan::Error);

type Result<T> = std::result::Result<T, Error>;

impl From<toolspan::Error> for Error {
    fn from(error: toolspan::Error) -> Self {
        Self(error)
    }
}

impl From<Error> for PyErr {
    fn from(Error(error): Error) -> Self {
        let raised = Python::attach(|py| {
            Ok(PyErr::from_value(py.import("toolspan._errors")?.call_method1("from_core", (json(&error),))?))
        });
        raised.unwrap_or_else(|failure| failure)
    }
}

/// A record that the host's own code has written.
fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    let unreadable =
        |error| toolspan::Error::new(toolspan::ErrorKind::Misuse, format!("Cannot read a record: {error}"));
    Ok(serde_json::from_str(text).map_err(unreadable)?)
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

#[pyfunction]
fn from_env(variables: BTreeMap<String, String>, environment: BTreeMap<String, String>) -> Result<String> {
    Ok(json(&toolspan::from_env(&variables, &environment, LANGUAGE)?))
}

/// What is no address at all, such as one with its interface after `%`, is not public either.
#[pyfunction]
fn is_private_address(address: &str) -> bool {
    address.parse().map_or(true, toolspan::is_private_address)
}

#[pyfunction]
fn call_line(name: &Bound<'_, PyString>, outcome: &str, status: Option<u16>, seconds: f64) -> String {
    toolspan::call_line(&name.to_string_lossy(), outcome, status, seconds)
}

#[pymodule]
mod _core {
    #[pymodule_export]
    const MCP_TICKET_SECONDS: u32 = toolspan::mcp::TICKET_SECONDS;

    #[pymodule_export]
    use super::catalog::{Catalog, CatalogFile, is_secret_reference, trim_secret};
    #[cfg(feature = "command")]
    #[pymodule_export]
    use super::follower::Follower;
    #[pymodule_export]
    use super::gil::{after_fork_in_child, after_fork_in_parent, before_fork};
    #[pymodule_export]
    use super::mcp::{describe_request, mcp_approval_step, mcp_result};
    #[pymodule_export]
    use super::search::{find_tools, on_demand, part_of_call};
    #[pymodule_export]
    use super::secrets::{TokenCache, find_secret, find_secrets, vault_list, vault_remove, vault_set};
    #[pymodule_export]
    use super::{
        call_line, check::check, check::check_toolset, from_env, is_private_address, machine::Machine,
        machine::Step, respond::Turn, toolset::Toolset, watch::SpecWatcher,
    };
}
