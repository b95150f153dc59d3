//! The list of a spec's operations.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{OperationSource, Spec, servers};
use crate::document::Located;
use crate::json::{Node, Text};
use crate::model::{Operation, Server};
use crate::{DiagnosticCode, Error, ErrorKind, Result, limits};

pub(crate) const METHODS: [Text; 9] = [
    arcstr::literal_substr!("GET"),
    arcstr::literal_substr!("POST"),
    arcstr::literal_substr!("PUT"),
    arcstr::literal_substr!("DELETE"),
    arcstr::literal_substr!("PATCH"),
    arcstr::literal_substr!("HEAD"),
    arcstr::literal_substr!("OPTIONS"),
    arcstr::literal_substr!("TRACE"),
    arcstr::literal_substr!("QUERY"),
];

impl Spec {
    /// In the order of the document. Repeated `paths` and path keys add up; of a repeated method the last counts.
    pub fn operations(&self) -> Result<Vec<(Operation, OperationSource)>> {
        let mut found: IndexMap<(Text, Text), (Operation, OperationSource), RandomState> =
            IndexMap::default();
        let sections = self.documents().root().entries().filter(|(key, _)| *key == "paths");
        for (path, item) in
            sections.flat_map(|(_, paths)| paths.entries()).filter(|(path, _)| !path.starts_with("x-"))
        {
            // Fields beside a reference add to the path item that it names.
            let referenced = item.str("$ref").and_then(|_| self.documents().follow(item));
            let field = |key| item.get(key).or_else(|| referenced?.get(key));
            let path_servers: Arc<[Server]> = field("servers").map(servers::list).unwrap_or_default().into();
            for (method, located) in referenced.into_iter().chain([item]).flat_map(methods) {
                let Some(located) = self.operation_object(&method, path, located) else { continue };
                let operation = self.operation(method.clone(), path, located, &path_servers);
                let source = OperationSource {
                    operation: located.bookmark(),
                    path_parameters: field("parameters").map(Located::bookmark),
                };
                found.insert((method, path.clone()), (operation, source));
            }
            if found.len() > limits::OPERATIONS {
                let message =
                    format!("The spec has more than the limit of {} operations", limits::OPERATIONS);
                return Err(Error::new(ErrorKind::LimitExceeded, message));
            }
        }
        Ok(found.into_values().collect())
    }

    /// An operation that stands by itself, outside `paths`.
    pub fn lone_operation(
        &self,
        method: &str,
        path: &str,
        located: Located<'_>,
    ) -> (Operation, OperationSource) {
        let source = OperationSource { operation: located.bookmark(), path_parameters: None };
        (self.operation(method.into(), &path.into(), located, &Arc::default()), source)
    }

    fn operation_object<'a>(&'a self, method: &str, path: &str, located: Located<'a>) -> Option<Located<'a>> {
        let is_operation = |located: &Located<'_>| located.is_object() || matches!(located.node, Node::Null);
        let operation = self.documents().follow(located).filter(is_operation);
        let flaw = match operation {
            None => "it is not an operation object",
            Some(_) if http::Method::from_bytes(method.as_bytes()).is_err() => "that is not an HTTP method",
            Some(_) => return operation,
        };
        self.documents().note(
            located.place,
            DiagnosticCode::SkippedOperation,
            format!("{method} {path} is skipped: {flaw}"),
        );
        None
    }

    fn operation(
        &self,
        method: Text,
        path: &Text,
        located: Located<'_>,
        path_servers: &Arc<[Server]>,
    ) -> Operation {
        let own_servers = servers::of_operation(self.version, located, self.documents());
        Operation {
            method,
            path: path.clone(),
            id: located.text("operationId").map(|id| id.substr_using(str::trim)).filter(|id| !id.is_empty()),
            summary: located.text("summary").unwrap_or_default(),
            description: located.text("description").unwrap_or_default(),
            tags: located.texts("tags"),
            deprecated: located.is_set("deprecated"),
            servers: if own_servers.is_empty() { path_servers.clone() } else { own_servers.into() },
            guidance: self.guidance(located),
            place: located.place,
        }
    }
}

fn methods(item: Located<'_>) -> impl Iterator<Item = (Text, Located<'_>)> {
    let known = |key: &str| METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(key));
    let fixed = item.entries().filter_map(move |(key, located)| Some((known(key)?, located)));
    fixed.chain(
        item.entries_of("additionalOperations")
            .map(move |(key, located)| (known(key).unwrap_or(key.clone()), located)),
    )
}
