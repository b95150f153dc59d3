//! Equality as JSON Schema has it: `1.0` is `1`, and the order of an object's members does not count.

use serde_json::Value;

use super::{Decimal, Node, write_string};

/// A text that is the same for equal values, and only for them.
pub(crate) fn canonical(value: &Value) -> String {
    let mut out = String::new();
    write_canonical(&mut out, value);
    out
}

fn write_canonical(out: &mut String, value: &Value) {
    match value {
        Value::Null | Value::Bool(_) => out.push_str(&value.to_string()),
        Value::Number(number) => out.push_str(&Decimal::new(number.as_str()).to_string()),
        Value::String(text) => write_string(out, text),
        Value::Array(items) => {
            out.push('[');
            for item in items {
                write_canonical(out, item);
            }
            out.push(']');
        }
        Value::Object(members) => {
            let mut sorted: Vec<_> = members.iter().collect();
            sorted.sort_unstable_by_key(|(name, _)| *name);
            out.push('{');
            for (name, member) in sorted {
                write_string(out, name);
                write_canonical(out, member);
            }
            out.push('}');
        }
    }
    out.push(',');
}

pub(crate) fn is_among(value: &Value, listed: &[Node]) -> bool {
    match value {
        Value::Null => listed.contains(&Node::Null),
        Value::Bool(flag) => listed.contains(&Node::Bool(*flag)),
        Value::String(text) => listed.iter().any(|node| node.as_str() == Some(text)),
        Value::Number(number) => {
            let numbers = || listed.iter().filter_map(Node::as_number);
            // Nearly always it is spelled as it is listed, which is far quicker to see.
            numbers().any(|text| text == number.as_str()) || {
                let wanted = Decimal::new(number.as_str());
                numbers().any(|text| Decimal::new(text) == wanted)
            }
        }
        Value::Array(_) | Value::Object(_) => {
            let mut containers = listed.iter().filter(|node| node.is_container()).peekable();
            containers.peek().is_some() && {
                let wanted = canonical(value);
                containers.any(|node| canonical(&node.to_value()) == wanted)
            }
        }
    }
}
