//! The keywords that limit a number, a length or a count.

use foldhash::HashSet;
use serde_json::Value;

use crate::json::{Decimal, Node, canonical};
use crate::schema::Fact;

/// Whether `value` keeps to the bound. One for another type of value says nothing.
pub(super) fn holds(fact: Fact, bound: &Node, value: &Value) -> bool {
    match (fact, value) {
        (_, Value::Number(number)) => match bound {
            Node::Number(bound) if !fact.is_annotation() => {
                holds_for_number(fact, &Decimal::new(bound), &Decimal::new(number.as_str()))
            }
            _ => true,
        },
        (Fact::MinLength, Value::String(text)) => text.chars().count() >= count(bound),
        (Fact::MaxLength, Value::String(text)) => text.chars().count() <= count(bound),
        (Fact::MinItems, Value::Array(items)) => items.len() >= count(bound),
        (Fact::MaxItems, Value::Array(items)) => items.len() <= count(bound),
        (Fact::UniqueItems, Value::Array(items)) if bound.as_flag() == Some(true) => {
            let mut seen = HashSet::default();
            items.iter().all(|item| seen.insert(canonical(item)))
        }
        (Fact::MinProperties, Value::Object(members)) => members.len() >= count(bound),
        (Fact::MaxProperties, Value::Object(members)) => members.len() <= count(bound),
        _ => true,
    }
}

fn holds_for_number(fact: Fact, bound: &Decimal, number: &Decimal) -> bool {
    match fact {
        Fact::Minimum => number >= bound,
        Fact::Maximum => number <= bound,
        Fact::ExclusiveMinimum => number > bound,
        Fact::ExclusiveMaximum => number < bound,
        Fact::MultipleOf => number.is_multiple_of(bound).unwrap_or(true),
        _ => true,
    }
}

pub(super) fn count(bound: &Node) -> usize {
    bound.as_f64().unwrap_or_default() as usize
}

/// What a value must do to keep to the bound.
pub(super) fn demand(fact: Fact, bound: &Node) -> String {
    match fact {
        Fact::Minimum => format!("be at least {bound}"),
        Fact::Maximum => format!("be at most {bound}"),
        Fact::ExclusiveMinimum => format!("be above {bound}"),
        Fact::ExclusiveMaximum => format!("be below {bound}"),
        Fact::MultipleOf => format!("be a multiple of {bound}"),
        Fact::MinLength => format!("have a length of at least {bound}"),
        Fact::MaxLength => format!("have a length of at most {bound}"),
        Fact::MinItems => format!("have at least {bound} items"),
        Fact::MaxItems => format!("have at most {bound} items"),
        Fact::MinProperties => format!("have at least {bound} of its members"),
        Fact::MaxProperties => format!("have at most {bound} of its members"),
        Fact::UniqueItems => "hold no item twice".to_owned(),
        other => format!("satisfy its schema's `{}`", other.keyword()),
    }
}
