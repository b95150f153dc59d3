//! A `readOnly` member is never demanded, also where a union stands between it and its `required`.

use super::{Member, Schema, Schemas};
use crate::document::Located;

/// `written` is the level that `schema` was read from. Branches are only glanced at, since one may lead back here.
pub(super) fn spare_across_union(schemas: &Schemas, written: Located<'_>, schema: &mut Schema) {
    let documents = &schemas.documents;
    let resolved = |located| match Located::str(located, "$ref") {
        Some(reference) => documents.lookup(reference, located.place).ok(),
        None => Some(located),
    };
    let is_read_only = |owner: Located<'_>, name: &str| {
        owner.get("properties").and_then(|all| all.get(name)).is_some_and(|member| member.is_set("readOnly"))
    };
    let branches = || {
        ["anyOf", "oneOf"]
            .into_iter()
            .filter_map(|key| written.get(key))
            .flat_map(Located::items)
            .filter_map(resolved)
    };
    let is_needless =
        |member: &Member| !member.declared && branches().any(|branch| is_read_only(branch, &member.name));
    let is_demanded = |member: &&Member| {
        is_read_only(written, &member.name)
            && branches().any(|branch| branch.texts("required").contains(&member.name))
    };
    let demanded: Vec<Member> = schema.members().iter().filter(is_demanded).cloned().collect();
    if !demanded.is_empty() {
        let marks = schemas.add(Schema { members: Some(demanded.into()), ..Schema::default() });
        for branch in &mut schema.any_of {
            *branch = schemas.both(*branch, marks);
        }
    }
    if schema.members().iter().any(is_needless) {
        schema.members =
            Some(schema.members().iter().filter(|member| !is_needless(member)).cloned().collect());
    }
}
