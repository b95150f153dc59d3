//! The keywords whose value is plain data: bounds, and a few annotations.

use super::types::number;
use super::{Schema, Types};
use crate::json::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    Minimum,
    Maximum,
    ExclusiveMinimum,
    ExclusiveMaximum,
    MultipleOf,
    MinLength,
    MaxLength,
    MinItems,
    MaxItems,
    UniqueItems,
    MinProperties,
    MaxProperties,
    MinContains,
    MaxContains,
    Format,
    Default,
    Example,
}

use Fact::*;

/// Each lower bound with the upper bound that it must not pass.
pub(super) const RANGES: [(Fact, Fact); 4] =
    [(Minimum, Maximum), (MinLength, MaxLength), (MinItems, MaxItems), (MinProperties, MaxProperties)];

impl Schema {
    pub fn is_base64(&self) -> bool {
        matches!(self.fact(Format).and_then(Node::as_str), Some("byte" | "base64"))
    }
}

impl Fact {
    pub fn named(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "minimum" => Minimum,
            "maximum" => Maximum,
            "exclusiveMinimum" => ExclusiveMinimum,
            "exclusiveMaximum" => ExclusiveMaximum,
            "multipleOf" => MultipleOf,
            "minLength" => MinLength,
            "maxLength" => MaxLength,
            "minItems" => MinItems,
            "maxItems" => MaxItems,
            "uniqueItems" => UniqueItems,
            "minProperties" => MinProperties,
            "maxProperties" => MaxProperties,
            "minContains" => MinContains,
            "maxContains" => MaxContains,
            "format" => Format,
            "default" => Default,
            "example" => Example,
            _ => return None,
        })
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Minimum => "minimum",
            Maximum => "maximum",
            ExclusiveMinimum => "exclusiveMinimum",
            ExclusiveMaximum => "exclusiveMaximum",
            MultipleOf => "multipleOf",
            MinLength => "minLength",
            MaxLength => "maxLength",
            MinItems => "minItems",
            MaxItems => "maxItems",
            UniqueItems => "uniqueItems",
            MinProperties => "minProperties",
            MaxProperties => "maxProperties",
            MinContains => "minContains",
            MaxContains => "maxContains",
            Format => "format",
            Default => "default",
            Example => "example",
        }
    }

    /// Advice, which is shown but never enforced.
    pub fn is_annotation(self) -> bool {
        matches!(self, Format | Default | Example)
    }

    /// Whether it counts the items that match `contains`, and so means nothing apart from that.
    pub(super) fn counts_matches(self) -> bool {
        matches!(self, MinContains | MaxContains)
    }

    /// `value` in the form that 2020-12 demands, if it can be read as such.
    pub(super) fn read(self, value: &Node) -> Option<Node> {
        let finite = || number(value).filter(|number| number.as_f64().is_some_and(f64::is_finite));
        match self {
            Default | Example => Some(value.clone()),
            Format => value.as_text().cloned().map(Node::String),
            UniqueItems => value.as_flag().map(Node::Bool),
            Minimum | Maximum | ExclusiveMinimum | ExclusiveMaximum => finite(),
            MultipleOf => finite().filter(|number| number.as_f64() > Some(0.0)),
            _ => {
                let count = finite().filter(|number| Types::of(number) == Types::INTEGER)?.as_f64()?;
                (count >= 0.0)
                    .then(|| Node::Number((count.min(f64::from(u32::MAX)) as u32).to_string().into()))
            }
        }
    }

    /// Whether `candidate` should replace `current`, where both apply.
    pub(super) fn prefers(self, candidate: &Node, current: &Node) -> bool {
        match self {
            Minimum | ExclusiveMinimum | MinLength | MinItems | MinProperties | MinContains | MultipleOf => {
                candidate.as_f64() > current.as_f64()
            }
            Maximum | ExclusiveMaximum | MaxLength | MaxItems | MaxProperties | MaxContains => {
                candidate.as_f64() < current.as_f64()
            }
            UniqueItems => candidate.as_flag() == Some(true),
            Format | Default | Example => false,
        }
    }
}
