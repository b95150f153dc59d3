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
    fn new(url: Option<&str>, options: &str) -> Result<Self> {
        let catalog = toolspan::catalog::Catalog::new(url, LANGUAGE)?;
        Ok(Self(catalog.with_verify_ssl(LANGUAGE.options(options)?.verify_ssl)))
    }

    fn reopen(&self, py: Python<'_>, text: Spec) -> Result<Self> {
        Ok(Self(without_gil(py, || self.0.reopen(text.content()))?))
    }

    fn text(&self) -> &str {
        self.0.text()
    }

    fn save(&self, py: Python<'_>, changes: Vec<String>, log: bool) -> Result<Machine> {
        let changes =
            without_gil(py, || changes.iter().map(|change| change.parse()).collect::<toolspan::Result<_>>())?;
        Ok(Machine::of_object(self.0.save(changes).with_log(log).map(Self)))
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

    fn toolset(&self, py: Python<'_>, options: &str) -> Result<Toolset> {
        Ok(Toolset(without_gil(py, || self.0.cached_toolset(options))?))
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

#[pyclass(frozen, module = "toolspan._core")]
pub struct CatalogFile(toolspan::catalog::CatalogFile);

#[pymethods]
impl CatalogFile {
    #[new]
    fn new(catalog: &Catalog) -> Self {
        Self(toolspan::catalog::CatalogFile::new(catalog.0.clone()))
    }

    fn is_up_to_date(&self, stamp: &str) -> bool {
        self.0.is_up_to_date(stamp)
    }

    fn after_read(&self, py: Python<'_>, stamp: &str, reply: &str, content: &[u8]) -> Result<Self> {
        let reply = toolspan::boundary::read_reply(reply, content.to_vec())?;
        Ok(Self(without_gil(py, || self.0.after_read(stamp, reply))))
    }

    /// The last good version, unless that is `known`.
    fn other_than(&self, known: &Catalog) -> Option<Catalog> {
        let last_good = self.0.last_good();
        (!last_good.is_same_version(&known.0)).then(|| Catalog(last_good.clone()))
    }

    fn check(&self) -> Result<()> {
        self.0.current()?;
        Ok(())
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
