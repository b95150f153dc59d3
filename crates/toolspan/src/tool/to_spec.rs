//! Tools written back as a spec.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::ToolList;
use crate::document::spec_too_large;
use crate::json::{Node, Text};
use crate::openapi::METHODS;
use crate::schema::Writer;
use crate::{Error, ErrorKind, Result, limits};

impl ToolList {
    /// The operations of one API's tools as a single OpenAPI document in JSON, with only what tools need of them.
    pub fn to_spec(&self) -> Result<String> {
        let mut apis = self.distinct_apis();
        let (Some(api), None) = (apis.next(), apis.next()) else {
            return Err(Error::new(ErrorKind::Misuse, "Only a toolset of one API can be written as a spec"));
        };
        let mut writer = Writer::new(&api.spec.schemas);
        let mut paths: IndexMap<Text, Node, RandomState> = IndexMap::default();
        for tool in self.tools() {
            let operation = Some(api.spec.write_operation(&mut writer, &tool.operation, &tool.source));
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
        let document = api.spec.write_shared(writer).with("info", Some(Node::object(about)));
        document
            .with("paths", Some(paths.into_iter().collect()))
            .to_pretty(limits::SPEC_BYTES)
            .ok_or_else(spec_too_large)
    }
}
