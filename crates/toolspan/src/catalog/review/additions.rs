//! What a model can give to a new version of a tool, and could not give to the old.

use foldhash::{HashMap, HashSet};

use super::pins::place;
use crate::Tool;
use crate::json::Text;
use crate::schema::{Member, Others, Schema, SchemaId, Schemas};

/// The name of an argument, or of a member at any depth inside one, that only `after` takes.
pub(super) fn first_addition(before: &Tool, after: &Tool) -> Option<Text> {
    let writable = |tool: &Tool| {
        let mut slots = tool.every_slot();
        slots.retain(|slot| !tool.is_read_only(slot));
        slots
    };
    let known: HashMap<String, SchemaId> =
        writable(before).iter().map(|slot| (place(before, slot), slot.schema)).collect();
    let mut pending = Vec::new();
    for slot in writable(after) {
        match known.get(&place(after, &slot)) {
            Some(old) => pending.push((slot.name, *old, slot.schema)),
            None => return Some(slot.name),
        }
    }

    let (old_schemas, new_schemas) = (&before.api.spec.schemas, &after.api.spec.schemas);
    let mut seen = HashSet::default();
    while let Some((name, old, new)) = pending.pop() {
        let (old, new) = (old_schemas.get(old), new_schemas.get(new));
        if !seen.insert((std::ptr::from_ref(old), std::ptr::from_ref(new))) {
            continue;
        }
        let known: HashMap<&str, SchemaId> =
            writable_members(old_schemas, old).map(|member| (member.name.as_str(), member.schema)).collect();
        for member in writable_members(new_schemas, new) {
            match known.get(member.name.as_str()) {
                Some(old) => pending.push((member.name.clone(), *old, member.schema)),
                None => return Some(member.name.clone()),
            }
        }
        for (old_parts, new_parts) in unnamed_parts(old).into_iter().zip(unnamed_parts(new)) {
            if new_parts.len() > old_parts.len() {
                return Some(name);
            }
            pending.extend(old_parts.into_iter().zip(new_parts).map(|(old, new)| (name.clone(), old, new)));
        }
    }
    None
}

fn writable_members<'a>(schemas: &'a Schemas, schema: &'a Schema) -> impl Iterator<Item = &'a Member> {
    schema.members().iter().filter(|member| !schemas.get(member.schema).read_only)
}

/// The subschemas that are not members, keyword by keyword.
fn unnamed_parts(schema: &Schema) -> [Vec<SchemaId>; 5] {
    let others = if let Others::Allowed(id) = schema.others { vec![id] } else { Vec::new() };
    let items = schema.items.into_iter().collect();
    [others, items, schema.prefix_items.clone(), schema.any_of.clone(), schema.all_of.clone()]
}
