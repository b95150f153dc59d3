use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyBytes, PyString};
use toolspan::Content;

use crate::gil::without_gil;
use crate::machine::Machine;
use crate::source::Source;
use crate::{LANGUAGE, Result, json};

#[pyclass(frozen, module = "toolspan._core")]
pub struct Toolset(pub toolspan::Toolset);

/// A spec's text, borrowed from Python.
#[derive(FromPyObject)]
pub enum Spec {
    Text(PyBackedStr),
    Bytes(PyBackedBytes),
}

impl Spec {
    pub fn content(&self) -> Content<'_> {
        match self {
            Self::Text(text) => Content::Text(text),
            Self::Bytes(bytes) => Content::Bytes(bytes),
        }
    }
}

/// The JSON of a request and of its masked twin, and their body.
#[derive(IntoPyObject)]
struct BuiltRequest<'py> {
    json: String,
    body: Option<Bound<'py, PyBytes>>,
}

#[pymethods]
impl Toolset {
    #[staticmethod]
    fn parse(py: Python<'_>, spec: Spec, options: &str) -> Result<Self> {
        Ok(Self(without_gil(py, || toolspan::Toolset::parse(spec.content(), LANGUAGE.options(options)?))?))
    }

    #[staticmethod]
    fn load(source: Source, options: &str, log: bool) -> Result<Machine> {
        Ok(toolspan::Toolset::load(source.into(), LANGUAGE.options(options)?).with_log(log).into())
    }

    #[staticmethod]
    fn combine(toolsets: Vec<PyRef<'_, Self>>) -> Result<Self> {
        Ok(Self(toolspan::Toolset::combine(toolsets.iter().map(|toolset| &toolset.0))?))
    }

    fn select(&self, filters: &str) -> Result<Self> {
        Ok(Self(self.0.select(&LANGUAGE.read(filters)?)?))
    }

    fn names(&self) -> Vec<&str> {
        self.0.tools().iter().map(|tool| tool.name()).collect()
    }

    fn part_of(&self, name: &Bound<'_, PyString>) -> Option<usize> {
        self.0.part_of(&name.to_string_lossy())
    }

    fn parts(&self) -> usize {
        self.0.parts()
    }

    fn to_spec(&self, py: Python<'_>) -> Result<String> {
        Ok(without_gil(py, || self.0.to_spec())?)
    }

    fn describe(&self, name: &str) -> Result<String> {
        Ok(json(&**self.0.get(name)?))
    }

    fn arguments(&self, name: &str) -> Result<String> {
        Ok(json(&self.0.get(name)?.arguments()))
    }

    fn estimated_tokens(&self, name: &str) -> Result<usize> {
        Ok(self.0.get(name)?.estimated_tokens())
    }

    fn input_schema(&self, name: &str) -> Result<&str> {
        Ok(self.0.get(name)?.input_schema())
    }

    fn definitions(&self, py: Python<'_>, dialect: &str, strict: bool) -> Result<String> {
        let dialect = dialect.parse()?;
        Ok(without_gil(py, || self.0.definitions(dialect, strict)))
    }

    fn diagnostics(&self, py: Python<'_>) -> String {
        without_gil(py, || json(&self.0.diagnostics()))
    }

    fn references(&self, name: &str, arguments: &Bound<'_, PyString>) -> Vec<String> {
        self.0.references(name, &arguments.to_string_lossy())
    }

    fn request<'py>(
        &self,
        name: &str,
        arguments: &Bound<'py, PyString>,
        options: &str,
        secrets: Option<&str>,
    ) -> Result<BuiltRequest<'py>> {
        let secrets = secrets.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        let built =
            self.0.request_with(name, &arguments.to_string_lossy(), &LANGUAGE.read(options)?, &secrets)?;
        let body = built.request.body.as_deref().map(|body| PyBytes::new(arguments.py(), body));
        Ok(BuiltRequest { json: json(&built), body })
    }

    fn rehearse(
        &self,
        name: &Bound<'_, PyString>,
        arguments: &Bound<'_, PyString>,
        options: &str,
    ) -> Result<Machine> {
        Ok(self
            .0
            .rehearse(&name.to_string_lossy(), &arguments.to_string_lossy(), &LANGUAGE.read(options)?)
            .into())
    }

    fn call(
        &self,
        name: &Bound<'_, PyString>,
        arguments: &Bound<'_, PyString>,
        options: &str,
        bare: bool,
        log: bool,
    ) -> Result<Machine> {
        let start = if bare { toolspan::Toolset::execute } else { toolspan::Toolset::call };
        Ok(start(&self.0, &name.to_string_lossy(), &arguments.to_string_lossy(), &LANGUAGE.read(options)?)
            .with_log(log)
            .into())
    }
}
