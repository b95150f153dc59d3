//! Three tools that stand for any number: one finds a tool, one describes it, and one calls it.
//!
//! They are made from a small spec, so they are defined, validated and repaired as any tool is.

mod answer;
mod spec;

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use crate::document::{Document, Documents};
use crate::request::check_arguments;
use crate::tool::{Api, Settings};
use crate::{CallResult, Error, ErrorKind, Result, Tool, Toolset};

/// What a call comes to, once any stand-in has been seen through.
pub(crate) enum Resolved<'a> {
    /// An operation of an API, and its arguments as JSON text.
    Operation(Arc<Tool>, Cow<'a, str>),
    /// An answer for which nothing is sent.
    Answer(Box<CallResult>),
}

impl<'a> Resolved<'a> {
    pub fn writes(&self) -> bool {
        matches!(self, Self::Operation(tool, _) if tool.effect().writes)
    }

    pub fn into_operation(self, name: &str) -> Result<(Arc<Tool>, Cow<'a, str>)> {
        match self {
            Self::Operation(tool, arguments) => Ok((tool, arguments)),
            Self::Answer(_) => {
                Err(Error::new(ErrorKind::Misuse, format!("`{name}` sends no request; call it")))
            }
        }
    }
}

impl Toolset {
    /// Three tools that find, describe and call these ones. Their filters, pins and approval still hold.
    pub fn on_demand(&self) -> Result<Self> {
        let (text, options) = spec::write(self);
        let documents = Documents::new(Document::read(text.as_str().into(), None)?);
        self.fronted_by(Api {
            stands_for: Some(self.clone()),
            ..Api::new(documents, Settings::new(options)?)?
        })
    }

    /// As [`Toolset::part_of`], for one call: an on-demand call belongs to the part of the tool that it runs.
    /// None if the call can send nothing.
    pub fn part_of_call(&self, name: &str, arguments: &str) -> Option<usize> {
        // Finding the part must not run a search.
        self.get(name).ok().filter(|tool| tool.api.stands_for.is_none() || tool.id() == spec::CALL)?;
        let (tool, _) = self.resolve(name, arguments).ok()?.into_operation(name).ok()?;
        self.part_with(&tool)
    }

    pub(crate) fn resolve<'a>(&self, name: &str, arguments: &'a str) -> Result<Resolved<'a>> {
        let tool = self.get(name).map_err(|error| self.redirection(name).unwrap_or(error))?;
        let Some(behind) = &tool.api.stands_for else {
            return Ok(Resolved::Operation(tool.clone(), arguments.into()));
        };
        // Each of the three has two parameters, which stand among the values by their index.
        let values = check_arguments(tool, tool.signature(), arguments, &Default::default())?;
        let (subject, detail) = (values["0"].as_str().unwrap_or_default(), &values["1"]);
        let answer = match tool.id() {
            spec::SEARCH => answer::search(behind, subject, detail.as_f64().map(|limit| limit as usize)),
            spec::DESCRIBE => answer::describe(behind.get(subject)?, detail.as_str().unwrap_or_default())?,
            _ => {
                return Ok(match behind.resolve(subject, &Value::to_string(detail))? {
                    Resolved::Operation(tool, arguments) => {
                        Resolved::Operation(tool, arguments.into_owned().into())
                    }
                    Resolved::Answer(answer) => Resolved::Answer(answer),
                });
            }
        };
        Ok(Resolved::Answer(Box::new(answer)))
    }

    /// Models often call a tool that they have found as if they had been given it.
    fn redirection(&self, name: &str) -> Option<Error> {
        let runs_it = |tool: &&Arc<Tool>| {
            tool.id() == spec::CALL
                && tool.api.stands_for.as_ref().is_some_and(|behind| behind.part_of(name).is_some())
        };
        let caller = self.tools().iter().find(runs_it)?.name();
        let message =
            format!("`{name}` cannot be called directly; give its name and arguments to `{caller}`");
        Some(Error::new(ErrorKind::UnknownTool, message))
    }

    /// The toolsets that the on-demand tools among these stand for.
    pub(crate) fn behind(&self) -> impl Iterator<Item = &Toolset> {
        self.tools()
            .chunk_by(|a, b| Arc::ptr_eq(&a.api, &b.api))
            .filter_map(|same| same[0].api.stands_for.as_ref())
    }
}
