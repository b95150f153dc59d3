use pyo3::prelude::*;

use crate::gil::without_gil;
use crate::machine::Machine;
use crate::source::Source;
use crate::toolset::{Spec, Toolset};
use crate::{LANGUAGE, Result, json};

#[pyclass(frozen, module = "toolspan._core")]
pub struct Catalog(toolspan::catalog::Catalog);

#[pymethods]
impl Catalog {
    #[new]
    fn new(url: Option<&str>) -> Result<Self> {
        Ok(Self(toolspan::catalog::Catalog::new(url, LANGUAGE)?))
    }

    fn reopen(&self, py: Python<'_>, text: Spec) -> Result<Self> {
        Ok(Self(without_gil(py, || self.0.reopen(text.content()))?))
    }

    fn text(&self) -> &str {
        self.0.text()
    }

    fn holds(&self, content: &[u8]) -> bool {
        self.0.holds(content)
    }

    fn change(&self, py: Python<'_>, change: &str, nonce: &str) -> Result<(Self, Vec<(String, String)>)> {
        let changed = without_gil(py, || self.0.change(change.parse()?, nonce))?;
        Ok((Self(changed.catalog), changed.secrets))
    }

    fn review(
        &self,
        provider: &str,
        source: Option<Source>,
        changes: &str,
        nonce: &str,
        log: bool,
    ) -> Result<Machine> {
        let source = source.map(Into::into);
        Ok(self.0.review(provider, source, LANGUAGE.read(changes)?, nonce).with_log(log).into())
    }

    fn toolset(&self, py: Python<'_>, options: &str, earlier: Option<&Toolset>) -> Result<Toolset> {
        Ok(Toolset(without_gil(py, || {
            self.0.toolset(&LANGUAGE.options(options)?, earlier.map(|tools| &tools.0))
        })?))
    }

    fn check(&self, py: Python<'_>, options: &str) -> Result<String> {
        Ok(json(&without_gil(py, || self.0.check(&LANGUAGE.options(options)?))?))
    }

    fn show(&self, py: Python<'_>, what: &str, subject: Option<&str>) -> Result<String> {
        Ok(without_gil(py, || self.0.show(what, subject))?)
    }

    fn instructions(&self, agent: &str, prefix: Option<&str>) -> Result<String> {
        Ok(self.0.instructions(agent, prefix)?)
    }

    fn export(&self, py: Python<'_>, agent: &str) -> Result<String> {
        Ok(without_gil(py, || self.0.export(agent))?)
    }
}

#[pyfunction]
pub fn is_secret_reference(text: &str) -> bool {
    toolspan::is_secret_reference(text)
}

#[pyfunction]
pub fn trim_secret(text: &str) -> &str {
    toolspan::trim_secret(text)
}
