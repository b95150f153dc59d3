//! Holds one value to its shape.

use foldhash::HashSet;

use super::spelling::{ANYTHING, Spelling};
use super::table::{ListRule, Shape};
use super::{Segment, Walk, rules, wording};
use crate::FindingCode as Code;
use crate::document::Located;
use crate::json::{Node, is_number};

impl<'a> Walk<'a> {
    pub(super) fn value(&mut self, located: Located<'a>, shape: Shape) {
        let Some(shape) = self.of_type(shape, located) else {
            let expected = self.unfolded(shape, located);
            return self.flag(Code::WrongType, located, &|subject| {
                wording::wrong_type(subject, expected, located.node)
            });
        };
        match shape {
            Shape::OrReference(object_type) if located.get("$ref").is_some() => {
                self.object(located, &rules::REFERENCE);
                self.reference(located, object_type);
            }
            Shape::Object(object_type) | Shape::OrReference(object_type) => self.object(located, object_type),
            Shape::List(item_shape, rules) => {
                for rule in rules {
                    self.list_rule(located, *rule);
                }
                for (index, item) in located.items().enumerate() {
                    self.within(Segment::Index(index), |walk| walk.value(item, *item_shape));
                }
            }
            Shape::Map(shape) => self.entries(located, &ANYTHING, *shape),
            Shape::Named(spelling, shape) => self.entries(located, spelling, *shape),
            Shape::Single(shape) => {
                if located.node.entries().len() != 1 {
                    self.flag(Code::InvalidValue, located, &wording::not_single);
                }
                self.entries(located, &ANYTHING, *shape);
            }
            _ if is_allowed(shape, located.node) => {}
            _ => self.flag(Code::InvalidValue, located, &|subject| {
                wording::invalid_value(subject, shape, located.node)
            }),
        }
    }

    fn unfolded(&self, shape: Shape, located: Located<'_>) -> Shape {
        let Shape::Schema = shape else { return shape };
        rules::schema_shape(
            self.version,
            located.str("$schema").map_or(self.is_known_dialect, rules::is_known_dialect),
        )
    }

    /// The shape, or that one of its choices, which is of the value's JSON type.
    fn of_type(&self, shape: Shape, located: Located<'_>) -> Option<Shape> {
        let shape = self.unfolded(shape, located);
        let fits = match shape {
            Shape::Either(choices) => {
                return choices.iter().find_map(|choice| self.of_type(*choice, located));
            }
            Shape::Any | Shape::Schema => true,
            Shape::Text | Shape::Word(_) | Shape::Spelled(_) | Shape::Reference => {
                located.node.as_str().is_some()
            }
            Shape::Flag | Shape::True => matches!(located.node, Node::Bool(_)),
            Shape::Number | Shape::Positive | Shape::Count => number(located.node).is_some(),
            Shape::List(..) => located.node.as_array().is_some(),
            Shape::Object(_)
            | Shape::OrReference(_)
            | Shape::Map(_)
            | Shape::Named(..)
            | Shape::Single(_) => located.is_object(),
        };
        fits.then_some(shape)
    }

    fn entries(&mut self, map: Located<'a>, spelling: &'static Spelling, shape: Shape) {
        for (key, value) in map.entries() {
            self.within(Segment::Key(key), |walk| walk.named(key, value, spelling, shape));
        }
    }

    /// An entry whose key the author chose.
    pub(super) fn named(&mut self, key: &str, value: Located<'a>, spelling: &'static Spelling, shape: Shape) {
        if (spelling.fits)(key) {
            return self.value(value, shape);
        }
        self.flag(spelling.code, value, &|subject| wording::invalid_name(subject, spelling));
        if value.is_object() && spelling.code == Code::InvalidName {
            self.value(value, shape);
        }
    }

    fn list_rule(&mut self, list: Located<'a>, rule: ListRule) {
        let items = || list.items().enumerate();
        match rule {
            ListRule::NotEmpty if list.node.items().is_empty() => {
                self.flag(Code::InvalidValue, list, &wording::empty_list);
            }
            ListRule::Unique if list.node.items().len() > 1 => {
                let mut seen = HashSet::default();
                for (index, item) in items().filter(|(_, item)| !seen.insert(item.node.to_json())) {
                    self.within(Segment::Index(index), |walk| {
                        walk.flag(Code::DuplicateItem, item, &wording::repeat);
                    });
                }
            }
            ListRule::DistinctParameters => {
                let (documents, mut seen) = (self.documents, HashSet::default());
                let identity = |item: Located<'a>| {
                    let target = item.str("$ref").map(|reference| documents.lookup(reference, item.place));
                    let parameter = target.unwrap_or(Ok(item)).ok()?;
                    parameter.str("name").zip(parameter.str("in"))
                };
                for (index, item) in items() {
                    if identity(item).is_some_and(|key| !seen.insert(key))
                        && !self.flawed.contains(&item.place)
                    {
                        self.within(Segment::Index(index), |walk| {
                            walk.flag(Code::DuplicateParameter, item, &wording::repeated_parameter);
                        });
                    }
                }
            }
            ListRule::Excludes(location, excluded) => {
                let Some((sole, _)) = items().find(|(_, item)| item.str("in") == Some(location)) else {
                    return;
                };
                for (index, item) in items().filter(|(index, _)| *index != sole) {
                    let Some(own) = item.str("in").filter(|own| excluded.contains(own)) else { continue };
                    self.within(Segment::Index(index), |walk| {
                        walk.flag(Code::ConflictingField, item, &|_| wording::excluded(own, location));
                    });
                }
            }
            ListRule::NotEmpty | ListRule::Unique => {}
        }
    }
}

/// For a value that is of the right type.
pub(super) fn is_allowed(shape: Shape, node: &Node) -> bool {
    match shape {
        Shape::True => *node == Node::Bool(true),
        Shape::Positive => number(node).is_some_and(|number| number > 0.0),
        Shape::Count => number(node).is_some_and(|number| number >= 0.0 && number.fract() == 0.0),
        Shape::Word(words) => node.as_str().is_some_and(|word| words.contains(&word)),
        Shape::Spelled(spelling) => node.as_str().is_some_and(spelling.fits),
        _ => true,
    }
}

/// YAML has numbers that JSON cannot spell, such as `.5` and `0x1F`, and the tree holds those as text.
fn number(node: &Node) -> Option<f64> {
    let Some(text) = node.as_str().filter(|text| !is_number(text)) else { return node.as_f64() };
    let in_base = |prefix, base| Some(u64::from_str_radix(text.strip_prefix(prefix)?, base).ok()? as f64);
    in_base("0x", 16).or(in_base("0o", 8)).or(text.parse().ok().filter(|number: &f64| number.is_finite()))
}
