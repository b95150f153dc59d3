//! Tools written back as a spec.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::ToolList;
use crate::document::spec_too_large;
use crate::json::{Node, Text};
use crate::openapi::{Answers, METHODS};
use crate::{Error, ErrorKind, Result, limits};

impl ToolList {
    /// The operations of one API's tools as a single OpenAPI document in JSON, with only what tools need of them.
    pub fn to_spec(&self, answers: Answers) -> Result<String> {
        let mut apis = self.distinct_apis();
        let (Some(api), None) = (apis.next(), apis.next()) else {
            return Err(Error::new(ErrorKind::Misuse, "Only a toolset of one API can be written as a spec"));
        };
        let operations: Vec<_> = self.tools().iter().map(|tool| (&tool.operation, &tool.source)).collect();
        let (written, shared) = api.spec.write(&operations, answers);
        let mut paths: IndexMap<Text, Node, RandomState> = IndexMap::default();
        for (tool, operation) in self.tools().iter().zip(written.into_iter().map(Some)) {
            let (method, item) =
                (tool.method(), paths.entry(tool.operation.path.clone()).or_insert(Node::Null));
            *item = if METHODS.iter().any(|known| known == method) {
                item.with(&method.to_ascii_lowercase(), operation)
            } else {
                let others = item.get("additionalOperations").unwrap_or(&Node::Null).with(method, operation);
                item.with("additionalOperations", Some(others))
            };
        }
        let info = api.spec.documents().root().node.get("info");
        let about = ["title", "version"].map(|key| (key, info.and_then(|info| info.get(key)).cloned()));
        shared
            .with("info", Some(Node::object(about)))
            .with("paths", Some(paths.into_iter().collect()))
            .to_pretty(limits::SPEC_BYTES)
            .ok_or_else(spec_too_large)
    }
}
