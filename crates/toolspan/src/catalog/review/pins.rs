//! Whether an update would give the model an argument that an agent has pinned.

use std::collections::BTreeMap;

use super::super::records::{Binding, Held};
use crate::schema::{SchemaId, Schemas};
use crate::tool::{Fixed, Pin};
use crate::{Tool, suggest};

/// Unions inside unions that a member is looked for in.
const UNION_LEVELS: usize = 4;

/// For a pin's key, the key that it is to have, or none to drop it.
pub(super) type Moves = BTreeMap<String, Option<String>>;

/// Why `after` cannot take the place of `before` for these agents.
pub(super) fn block(before: &Tool, after: &Tool, holders: &[(&str, &Held)], moves: &Moves) -> Option<String> {
    let mut orphans = holders.iter().flat_map(|(agent, held)| {
        let keys = held.binding.pins.keys().chain(held.binding.from_context.keys());
        keys.filter(|key| !holds(before, after, key, moves.get(*key))).map(move |key| (*agent, key))
    });
    let (agent, key) = orphans.next()?;
    let known: Vec<_> = before.every_slot().into_iter().map(|slot| slot.name).collect();
    let added: Vec<_> =
        after.every_slot().into_iter().map(|slot| slot.name).filter(|name| !known.contains(name)).collect();
    let hint = if added.is_empty() {
        String::new()
    } else {
        format!(" (new: {})", suggest::listed(added.iter().take(5)))
    };
    Some(format!(
        "The agent `{agent}` pins `{key}` of `{}`, which the new version has renamed, moved or removed{hint}. \
         Move the pin or drop it, or reject that change",
        before.name()
    ))
}

fn holds(before: &Tool, after: &Tool, key: &str, moved: Option<&Option<String>>) -> bool {
    let Some(moved) = moved else {
        let (old, new) = (claims(before, key), claims(after, key));
        let listed = |claims: &[Claim]| claims.iter().filter(|claim| claim.is_listed).count();
        let is_freed = |place: &String| {
            old.iter().any(|claim| claim.place == *place) && !new.iter().any(|claim| claim.place == *place)
        };
        let frees_one = after.every_slot().iter().any(|slot| is_freed(&slot.place()));
        return new.len() >= old.len() && listed(&new) >= listed(&old) && !frees_one;
    };
    moved.as_ref().is_none_or(|key| !claims(after, key).is_empty())
}

struct Claim {
    place: String,
    /// False for a member of an open object, which any key matches, also one that has since been renamed.
    is_listed: bool,
}

fn claims(tool: &Tool, key: &str) -> Vec<Claim> {
    let pin = Pin { key: key.to_owned(), value: Fixed::Context(String::new()), is_own: true };
    let schemas = &tool.api.spec.schemas;
    let claim = |slot: crate::tool::Slot| {
        let inner = pin.claim(&mut slot.clone(), &tool.signature().inputs, schemas)?;
        Some(Claim { place: slot.place(), is_listed: is_listed(schemas, slot.schema, &inner, UNION_LEVELS) })
    };
    tool.every_slot().into_iter().filter_map(claim).collect()
}

fn is_listed(schemas: &Schemas, id: SchemaId, path: &[String], unions: usize) -> bool {
    let (schema, Some((name, rest))) = (schemas.get(id), path.split_first()) else { return true };
    let mut named = schema.members().iter().filter(|member| member.name == *name);
    named.any(|member| is_listed(schemas, member.schema, rest, UNION_LEVELS))
        || (unions > 0 && schema.any_of.iter().any(|branch| is_listed(schemas, *branch, path, unions - 1)))
}

/// All at once, so that two pins can change places.
pub(super) fn carry_out(binding: &mut Binding, moves: &Moves) {
    fn moved<T>(pins: &mut BTreeMap<String, T>, moves: &Moves) {
        let entry = |(key, value): (String, T)| {
            Some((moves.get(&key).map_or(Some(key.clone()), Clone::clone)?, value))
        };
        *pins = std::mem::take(pins).into_iter().filter_map(entry).collect();
    }
    moved(&mut binding.pins, moves);
    moved(&mut binding.from_context, moves);
}
