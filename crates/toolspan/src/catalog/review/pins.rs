//! Whether an update would give the model an argument that an agent has pinned.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use super::pair::Pair;
use crate::catalog::records::{Binding, Held};
use crate::model::{ArgumentLocation, template_parts};
use crate::request::check_pinned_values;
use crate::schema::{SchemaId, Schemas};
use crate::tool::{Fixed, Pin, Slot};
use crate::{Error, ErrorKind, Result, Tool, suggest};

/// Unions inside unions that a member is looked for in.
const UNION_LEVELS: usize = 4;

/// For a pin's key, the key that it is to have, or none to drop it.
pub(super) type Moves = BTreeMap<String, Option<String>>;

impl Pair<'_> {
    /// Why the new version cannot take the place of the old for these agents.
    pub fn block(&self, holders: &[(&str, &Held)], moves: &Moves) -> Option<String> {
        let misfit = |(agent, held): &(&str, &Held)| {
            let mut binding = held.binding.clone();
            let flaw = carry_out(&mut binding, moves)
                .and_then(|()| check_pinned_values(&self.after, &binding.pins))
                .err()?;
            check_pinned_values(&self.before, &held.binding.pins).ok()?;
            Some(format!(
                "For the agent `{agent}`, in the new version: {flaw}. Change the pin or drop it, or reject that change"
            ))
        };
        orphan(&self.before, &self.after, holders, moves).or_else(|| holders.iter().find_map(misfit))
    }
}

fn orphan(before: &Tool, after: &Tool, holders: &[(&str, &Held)], moves: &Moves) -> Option<String> {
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
        let frees_one = after.every_slot().iter().any(|slot| is_freed(&place(after, slot)));
        return new.len() >= old.len() && listed(&new) >= listed(&old) && !frees_one;
    };
    moved.as_ref().is_none_or(|key| !claims(after, key).is_empty())
}

/// What a placeholder means goes with its position, since two can swap their names.
fn place(tool: &Tool, slot: &Slot) -> String {
    let is_it = |name: &str| {
        slot.location == ArgumentLocation::Path && slot.key.as_deref() == Some(name.trim_matches(['+', '*']))
    };
    template_parts(tool.path())
        .position(|(_, name)| name.is_some_and(is_it))
        .map_or_else(|| slot.place(), |at| at.to_string())
}

struct Claim {
    place: String,
    /// False for a member of an open object, which any key matches, also one that has since been renamed.
    is_listed: bool,
}

fn claims(tool: &Tool, key: &str) -> Vec<Claim> {
    let pin = Pin { key: key.to_owned(), value: Fixed::Context(String::new()), is_own: true };
    let schemas = &tool.api.spec.schemas;
    let claim = |slot: Slot| {
        let inner = pin.claim(&mut slot.clone(), &tool.signature().inputs, schemas)?;
        Some(Claim {
            place: place(tool, &slot),
            is_listed: is_listed(schemas, slot.schema, &inner, UNION_LEVELS),
        })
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
pub(super) fn carry_out(binding: &mut Binding, moves: &Moves) -> Result<()> {
    let target = |key: &String| moves.get(key).map_or(Some(key.clone()), Clone::clone);
    let mut targets = BTreeSet::new();
    if let Some(key) = binding
        .pins
        .keys()
        .chain(binding.from_context.keys())
        .filter_map(target)
        .find(|key| !targets.insert(key.clone()))
    {
        return Err(Error::new(ErrorKind::OrphanedPin, format!("Two pins would be on `{key}`")));
    }
    binding.pins =
        take(&mut binding.pins).into_iter().filter_map(|(key, value)| Some((target(&key)?, value))).collect();
    binding.from_context = take(&mut binding.from_context)
        .into_iter()
        .filter_map(|(key, value)| Some((target(&key)?, value)))
        .collect();
    Ok(())
}
