//! The `value` of a JSON Patch operation is any JSON (RFC 6902), whatever type a spec's generator has given it.

use super::{Member, Schema, SchemaId, Schemas};
use crate::document::Located;

/// ASP.NET adds `operationType` to the standard's members.
const MEMBERS: [&str; 5] = ["op", "path", "value", "from", "operationType"];
const VERBS_WITH_A_VALUE: [&str; 3] = ["add", "replace", "test"];

/// `written` is the level that `schema` was read from.
pub(super) fn free_value(schemas: &Schemas, written: Located<'_>, schema: &mut Schema) {
    if !has_members_of_operation(schema) || has_other_verbs(schemas, written) {
        return;
    }
    let freed = |member: &Member| match member.name.as_str() {
        "value" => Member { schema: SchemaId::ANY, ..member.clone() },
        _ => member.clone(),
    };
    schema.members = Some(schema.members().iter().map(freed).collect());
}

fn has_members_of_operation(schema: &Schema) -> bool {
    schema.members().iter().all(|member| MEMBERS.contains(&member.name.as_str()))
        && schema.member("op").is_some()
        && schema.member("path").is_some()
        && schema.member("value").is_some_and(|value| value.schema != SchemaId::ANY)
}

/// A filter may have the same members, with verbs such as `eq`. They are only glanced at, since `op` may lead back here.
fn has_other_verbs(schemas: &Schemas, written: Located<'_>) -> bool {
    let Some(op) = written.get("properties").and_then(|members| members.get("op")) else { return false };
    let referenced = op.str("$ref").and_then(|reference| schemas.documents.lookup(reference, op.place).ok());
    let verbs = referenced.unwrap_or(op).texts("enum");
    let takes_value = |verb: &str| VERBS_WITH_A_VALUE.iter().any(|known| known.eq_ignore_ascii_case(verb));
    !verbs.is_empty() && !verbs.iter().any(|verb| takes_value(verb))
}
