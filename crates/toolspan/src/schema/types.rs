//! Sets of JSON types, and values read as the type that was meant.

use serde_json::Value;

use crate::json::{Decimal, Node, is_number};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Types: u8 {
        const STRING = 1;
        const INTEGER = 2;
        const NUMBER = 2 | 4;
        const BOOLEAN = 8;
        const ARRAY = 16;
        const OBJECT = 32;
        const NULL = 64;
    }
}

const NAMES: [(&str, Types); 7] = [
    ("string", Types::STRING),
    ("number", Types::NUMBER),
    ("integer", Types::INTEGER),
    ("boolean", Types::BOOLEAN),
    ("array", Types::ARRAY),
    ("object", Types::OBJECT),
    ("null", Types::NULL),
];

/// What programming languages call the types, as it leaks into specs.
const ALIASES: [(&str, Types); 10] = [
    ("file", Types::STRING),
    ("str", Types::STRING),
    ("int", Types::INTEGER),
    ("long", Types::INTEGER),
    ("float", Types::NUMBER),
    ("double", Types::NUMBER),
    ("decimal", Types::NUMBER),
    ("bool", Types::BOOLEAN),
    ("list", Types::ARRAY),
    ("dict", Types::OBJECT),
];

impl Types {
    pub fn named(name: &str) -> Option<Self> {
        NAMES
            .iter()
            .chain(&ALIASES)
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, types)| *types)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let is_named = move |types: Types| {
            self.contains(types) && !(types == Self::INTEGER && self.contains(Self::NUMBER))
        };
        NAMES.into_iter().filter(move |(_, types)| is_named(*types)).map(|(name, _)| name)
    }

    pub fn of(value: &Node) -> Self {
        match value.read() {
            Node::Null | Node::Unread(_) => Self::NULL,
            Node::Bool(_) => Self::BOOLEAN,
            Node::Number(text) => Self::of_number(text),
            Node::String(_) => Self::STRING,
            Node::Array(_) => Self::ARRAY,
            Node::Object(_) => Self::OBJECT,
        }
    }

    fn of_number(text: &str) -> Self {
        let is_whole = !text.contains(['.', 'e', 'E']) || Decimal::new(text).is_whole();
        if is_whole { Self::INTEGER } else { Self::NUMBER }
    }

    pub fn admits_value(self, value: &Value) -> bool {
        let types = match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) => Self::of_number(number.as_str()),
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        };
        self.is_empty() || self.contains(types)
    }

    pub fn admits(self, value: &Node) -> bool {
        self.is_empty() || self.contains(Self::of(value))
    }

    /// `value` as one of these types, for specs that quote a number or leave the quotes off a string.
    pub fn coerce(self, value: &Node) -> Option<Node> {
        if self.admits(value) {
            return Some(value.clone());
        }
        let readings = [value.spelling().map(Node::String), number(value), value.as_flag().map(Node::Bool)];
        readings.into_iter().flatten().find(|reading| self.admits(reading))
    }
}

/// A number, also from text, in any spelling that YAML allows.
pub(super) fn number(value: &Node) -> Option<Node> {
    let text = value.spelling()?;
    if is_number(&text) {
        return Some(Node::Number(text));
    }
    let whole = match text.split_at_checked(2) {
        Some(("0x", digits)) => i128::from_str_radix(digits, 16),
        Some(("0o", digits)) => i128::from_str_radix(digits, 8),
        _ => text.parse(),
    };
    let fraction =
        || text.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number.to_string());
    Some(Node::Number(whole.ok().map(|number| number.to_string()).or_else(fraction)?.into()))
}
