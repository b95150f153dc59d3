//! Several schemas that all apply, as one.

use std::sync::Arc;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::facts::RANGES;
use super::{Fact, Member, Others, Rule, Schema, SchemaId, Schemas, Types};
use crate::json::{Node, canonical};

/// Adds what `part` says to `own`. Where the two contradict each other, `own` stands: an override was meant.
pub(super) fn absorb(schemas: &Schemas, own: &mut Schema, part: &Schema, keep_union: bool) {
    if own.types.is_empty() || own.types.intersects(part.types) {
        own.types = if own.types.is_empty() { part.types } else { own.types & part.types };
    }
    own.values = match (own.values.take(), &part.values) {
        (Some(ours), Some(theirs)) => {
            let meaning = |value: &Node| canonical(&value.to_value());
            let theirs: HashSet<String> = theirs.iter().map(meaning).collect();
            let shared: Arc<[Node]> =
                ours.iter().filter(|value| theirs.contains(&meaning(value))).cloned().collect();
            Some(if shared.is_empty() { ours } else { shared })
        }
        (ours, theirs) => ours.or_else(|| theirs.clone()),
    };
    for (fact, value) in part.facts.iter().filter(|(fact, _)| !fact.counts_matches()) {
        match own.facts.iter_mut().find(|(known, _)| known == fact) {
            Some((_, current)) if fact.prefers(value, current) => *current = value.clone(),
            Some(_) => {}
            None => own.facts.push((*fact, value.clone())),
        }
    }
    own.members = match (own.members.take(), &part.members) {
        (Some(ours), Some(theirs)) => Some(members(schemas, &ours, theirs)),
        (ours, theirs) => ours.or_else(|| theirs.clone()),
    };
    // To the letter, a closed part forbids the members of the other parts. No author means that.
    own.others = match (own.others, part.others) {
        (Others::Allowed(a), Others::Allowed(b)) => Others::Allowed(schemas.both(a, b)),
        (Others::Unstated, others) | (others, _) => others,
    };
    absorb_items(schemas, own, part);
    if own.description.is_empty() {
        own.description = part.description.clone();
    }
    own.title = own.title.take().or_else(|| part.title.clone());
    own.read_only |= part.read_only;
    own.write_only |= part.write_only;
    own.deprecated |= part.deprecated;
    own.binary |= part.binary;
    own.polymorphic |= part.polymorphic && keep_union;
    absorb_unmergeable(schemas, own, part, keep_union);
    if let (None, Some(inherited)) = (&own.discriminator, &part.discriminator) {
        let has_its_union = own.any_of == part.any_of;
        own.discriminator =
            Some(if has_its_union { inherited.clone() } else { inherited.without_branches().into() });
    }
}

fn absorb_items(schemas: &Schemas, own: &mut Schema, part: &Schema) {
    let both = |ours: Option<SchemaId>, theirs: Option<SchemaId>| match (ours, theirs) {
        (Some(a), Some(b)) => Some(schemas.both(a, b)),
        (a, b) => a.or(b),
    };
    let listed = own.prefix_items.len().max(part.prefix_items.len());
    own.prefix_items = (0..listed).filter_map(|at| both(own.item_schema(at), part.item_schema(at))).collect();
    own.items = both(own.items, part.items);
}

/// Whether the rule decides which members or items are known, and so must stay beside the others.
fn stays_with_members(rule: &Rule) -> bool {
    rule.keyword == "patternProperties" || rule.is_for_unevaluated()
}

/// Adds a rule that stays with the members.
pub(super) fn absorb_rule(schemas: &Schemas, own: &mut Schema, rule: &Rule) {
    match own.rules.iter_mut().find(|known| known.keyword == rule.keyword && known.key == rule.key) {
        Some(known) if rule.key.is_some() => known.schema = schemas.both(known.schema, rule.schema),
        // What a part leaves unevaluated is all its own to judge, so nothing is left for the schema around it.
        Some(known) if known.schema != SchemaId::ANY => known.schema = rule.schema,
        Some(_) => {}
        None => {
            let last_of_its_kind = own.rules.iter().rposition(|known| known.keyword == rule.keyword);
            own.rules.insert(last_of_its_kind.map_or(own.rules.len(), |at| at + 1), rule.clone());
        }
    }
}

/// A schema has room for one pattern, one divisor, one union and one set of rules. Any second one goes under `allOf`.
fn absorb_unmergeable(schemas: &Schemas, own: &mut Schema, part: &Schema, keep_union: bool) {
    let mut rest = Schema::default();
    if let Some(pattern) = &part.pattern {
        match &own.pattern {
            Some(ours) if ours.source != pattern.source => rest.pattern = Some(pattern.clone()),
            _ => own.pattern = Some(pattern.clone()),
        }
    }
    if keep_union && own.any_of != part.any_of {
        if own.any_of.is_empty() { &mut own.any_of } else { &mut rest.any_of }.clone_from(&part.any_of);
    }
    for rule in part.rules.iter().filter(|rule| stays_with_members(rule)) {
        absorb_rule(schemas, own, rule);
    }
    if !part.rules.iter().all(stays_with_members) {
        let holder = if own.rules.iter().all(stays_with_members) { &mut *own } else { &mut rest };
        holder.rules.extend(part.rules.iter().filter(|rule| !stays_with_members(rule)).cloned());
        holder.facts.retain(|(fact, _)| !fact.counts_matches());
        holder.facts.extend(part.facts.iter().filter(|(fact, _)| fact.counts_matches()).cloned());
    }
    for inherited in &part.all_of {
        if !own.all_of.contains(inherited) {
            own.all_of.push(*inherited);
        }
    }
    let divisor = part.fact(Fact::MultipleOf).filter(|theirs| own.fact(Fact::MultipleOf) != Some(theirs));
    rest.facts.extend(divisor.map(|divisor| (Fact::MultipleOf, divisor.clone())));
    if rest.pattern.is_some() || !rest.facts.is_empty() || !rest.any_of.is_empty() || !rest.rules.is_empty() {
        own.all_of.push(schemas.add(rest));
    }
}

fn members(schemas: &Schemas, ours: &[Member], theirs: &[Member]) -> Arc<[Member]> {
    let mut merged: IndexMap<&str, Member, RandomState> = IndexMap::default();
    for member in ours.iter().chain(theirs) {
        let combine = |known: &mut Member| {
            known.schema = schemas.both(known.schema, member.schema);
            known.required |= member.required;
            known.declared |= member.declared;
        };
        merged.entry(&member.name).and_modify(combine).or_insert_with(|| member.clone());
    }
    merged.into_values().collect()
}

/// Resolves what can only be judged once all parts are in, so that the schema admits what its author meant.
pub(super) fn settle(schemas: &Schemas, schema: &mut Schema, nullable: bool) {
    if schema.binary && schema.types.is_empty() {
        schema.types = Types::STRING;
    }
    settle_values(schemas, schema);
    settle_unevaluated(schema);
    if nullable {
        allow_null(schema);
    }
    let types = schema.types;
    schema.facts.retain_mut(|(fact, value)| match fact {
        Fact::Default | Fact::Example => types.coerce(value).map(|coerced| *value = coerced).is_some(),
        _ => true,
    });
    for (lower, upper) in RANGES {
        if schema.fact(lower).zip(schema.fact(upper)).is_some_and(|(low, high)| low.as_f64() > high.as_f64())
        {
            schema.facts.retain(|(fact, _)| *fact != upper);
        }
    }
}

/// With no other schema to name members, `unevaluatedProperties` is `additionalProperties`, which can be shown.
fn settle_unevaluated(schema: &mut Schema) {
    let Some(id) = schema.rule("unevaluatedProperties") else { return };
    if id == SchemaId::ANY || schema.has_subschemas_in_place() {
        return;
    }
    schema.rules.retain(|rule| rule.keyword != "unevaluatedProperties");
    if schema.others == Others::Unstated {
        schema.others = if id == SchemaId::NEVER { Others::Forbidden } else { Others::Allowed(id) };
    }
}

fn settle_values(schemas: &Schemas, schema: &mut Schema) {
    let Some(values) = schema.values.take() else { return };
    // An enum beside `type: array` was meant for the items.
    if schema.types.contains(Types::ARRAY)
        && values.iter().all(|value| value.as_array().is_none() && *value != Node::Null)
    {
        let allowed = schemas.add(Schema { values: Some(values), ..Schema::default() });
        schema.items = Some(schemas.both(schema.items.unwrap_or(SchemaId::ANY), allowed));
        if !(Types::ARRAY | Types::NULL).contains(schema.types) {
            let list = schemas.add(Schema { types: Types::ARRAY | Types::NULL, ..Schema::default() });
            schema.all_of.push(schemas.add(Schema { any_of: vec![list, allowed], ..Schema::default() }));
        }
        return;
    }
    if values.iter().all(|value| schema.types.admits(value)) {
        schema.values = Some(values);
        return;
    }
    let fitting: Arc<[Node]> = values.iter().filter_map(|value| schema.types.coerce(value)).collect();
    if fitting.is_empty() {
        schema.types = Types::empty();
    }
    schema.values = Some(if fitting.is_empty() { values } else { fitting });
}

pub(super) fn allow_null(schema: &mut Schema) {
    schema.nullable = schema.types.is_empty();
    if !schema.nullable {
        schema.types |= Types::NULL;
    }
    if let Some(values) = &mut schema.values
        && !values.contains(&Node::Null)
    {
        *values = values.iter().cloned().chain([Node::Null]).collect();
    }
    if !schema.any_of.is_empty() && !schema.any_of.contains(&SchemaId::NULL) {
        schema.any_of.push(SchemaId::NULL);
    }
}
