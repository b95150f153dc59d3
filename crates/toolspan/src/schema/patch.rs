//! A schema as a patch sees it: one that describes a whole object also admits a part of that object.

use std::sync::Arc;

use super::{Fact, Member, Others, Rule, Schema, SchemaId, Schemas, Types, merge};

/// How a body changes the object that its schema describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Patch {
    /// Any member may be left out.
    Partial,
    /// Besides, null deletes a member or an entry of a map (RFC 7396). A list is replaced whole.
    Merge,
    /// Besides, the items of a list may be merged too, as in Kubernetes.
    Strategic,
}

/// One schema as it applies at one place in a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct View {
    pub original: SchemaId,
    pub patch: Patch,
    /// Whether null deletes what stands here.
    pub is_deletable: bool,
}

impl View {
    /// One level of the view. The levels below it are made when they are wanted.
    pub fn of(self, schemas: &Schemas, original: &Schema) -> Schema {
        let mut schema = original.clone();
        // What a patch leaves out keeps its value, and does not get the default.
        schema.facts.retain(|(fact, _)| *fact != Fact::Default);
        let types = original.evident_types();
        if types.is_empty() || types.contains(Types::OBJECT) {
            self.loosen_object(schemas, &mut schema);
        }
        if self.patch == Patch::Strategic {
            schema.items = schema.items.map(|item| schemas.as_patch(item, self.patch));
        }
        if !self.is_deletable {
            return schema;
        }
        if schema.all_of.is_empty() && !schema.rules.iter().any(Rule::is_in_place) {
            merge::allow_null(&mut schema);
            return schema;
        }
        // Those rules might refuse null, so it becomes a branch beside them.
        let description = std::mem::take(&mut schema.description);
        let (read_only, deprecated) = (schema.read_only, schema.deprecated);
        let any_of = vec![schemas.add(schema), SchemaId::NULL];
        Schema { description, read_only, deprecated, any_of, ..Schema::default() }
    }

    fn loosen_object(self, schemas: &Schemas, schema: &mut Schema) {
        let patch = self.patch;
        let entry = |original| schemas.view(View { original, patch, is_deletable: patch != Patch::Partial });
        let optional =
            |member: &Member| Member { schema: entry(member.schema), required: false, ..member.clone() };
        if let Some(members) = &mut schema.members {
            // Schemas that share their members must share the view's too, since that is how a cycle is seen.
            let mut known = schemas.patched_members.lock();
            let key = (Arc::as_ptr(members).addr(), patch);
            *members = known.entry(key).or_insert_with(|| members.iter().map(optional).collect()).clone();
        }
        if let Others::Allowed(others) = &mut schema.others {
            *others = entry(*others);
        }
        for alongside in schema.any_of.iter_mut().chain(&mut schema.all_of) {
            *alongside = schemas.as_patch(*alongside, patch);
        }
        // Conditions and counts are about the patched object, which only the server sees.
        schema.rules.retain(|rule| {
            rule.is_never() || !(rule.is_in_place() || rule.keyword == "unevaluatedProperties")
        });
        for rule in schema.rules.iter_mut().filter(|rule| rule.keyword == "patternProperties") {
            rule.schema = entry(rule.schema);
        }
        schema.facts.retain(|(fact, count)| match fact {
            Fact::MinProperties => count.as_f64() <= Some(1.0),
            Fact::MaxProperties => patch == Patch::Partial,
            _ => true,
        });
    }
}
