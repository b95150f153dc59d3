//! The parts of a value that `unevaluatedProperties` and `unevaluatedItems` apply to.

use foldhash::HashSet;
use serde_json::Value;

use super::fault::Subject;
use super::judge::Judge;
use crate::limits;
use crate::schema::{Others, Schema};

/// The members, with their names, or the items that neither `schema` nor a subschema that applies says anything of.
pub(super) fn parts<'a>(
    judge: &mut Judge<'a>,
    schema: &'a Schema,
    subject: Subject<'a>,
) -> Vec<(Option<&'a str>, &'a Value)> {
    let keyword = if subject.value.is_array() { "unevaluatedItems" } else { "unevaluatedProperties" };
    let Some(applying) = applying(judge, schema, subject) else { return Vec::new() };
    if applying[1..].iter().any(|inner| inner.rule(keyword).is_some()) {
        return Vec::new();
    }
    let mut left = Vec::new();
    for (name, member) in subject.value.as_object().into_iter().flatten() {
        let evaluates = |schema: &&'a Schema| {
            matches!(schema.others, Others::Allowed(_))
                || schema.member(name).is_some_and(|member| member.declared)
                || judge.matching(schema, name).next().is_some()
        };
        if !applying.iter().any(evaluates) {
            left.push((Some(name.as_str()), member));
        }
    }
    for (at, item) in subject.value.as_array().into_iter().flatten().enumerate() {
        let evaluates = |schema: &&'a Schema| {
            schema.item_schema(at).is_some()
                || schema.rule("contains").is_some_and(|id| judge.admits(id, Subject::new(item)))
        };
        if !applying.iter().any(evaluates) {
            left.push((None, item));
        }
    }
    left
}

/// `root` first, and then each subschema that applies to the same value. None if they are nested too deep to say.
fn applying<'a>(judge: &mut Judge<'a>, root: &'a Schema, subject: Subject<'a>) -> Option<Vec<&'a Schema>> {
    let (mut found, mut pending) = (Vec::new(), vec![(root, subject)]);
    let mut seen = HashSet::default();
    while let Some((schema, subject)) = pending.pop() {
        if !seen.insert(std::ptr::from_ref(schema)) {
            continue;
        }
        if usize::from(subject.level) >= limits::NESTED_UNIONS {
            return None;
        }
        found.push(schema);
        let inner = subject.next_level();
        let mut ids = schema.any_of.clone();
        ids.retain(|branch| judge.admits(*branch, inner));
        // The union's own fault says more than a list of its members as unknown would, and may have a repair.
        if ids.is_empty() {
            ids.clone_from(&schema.any_of);
        }
        ids.extend(schema.rule("if").filter(|condition| judge.meets(*condition, inner) != Some(false)));
        ids.extend(judge.also_applying(schema, subject));
        pending.extend(ids.into_iter().map(|id| (judge.schemas.get(id), inner)));
    }
    Some(found)
}
