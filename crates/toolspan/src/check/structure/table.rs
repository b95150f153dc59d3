//! The terms that the rules of structure are written in. One table serves all versions: a row says where it holds.

use super::spelling::Spelling;
use crate::document::Located;
use crate::openapi::Version;

/// What a value must be.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Any,
    Text,
    Flag,
    True,
    Number,
    Positive,
    /// A whole number that is not negative.
    Count,
    Word(&'static [&'static str]),
    Spelled(&'static Spelling),
    /// The text of a `$ref`, which stands for another object like the one that holds it.
    Reference,
    Object(&'static ObjectType),
    /// An object, or a reference in its place.
    OrReference(&'static ObjectType),
    /// A schema as the document's version has it.
    Schema,
    List(&'static Shape, &'static [ListRule]),
    Map(&'static Shape),
    /// A mapping whose keys are spelled in a certain way.
    Named(&'static Spelling, &'static Shape),
    /// A mapping with exactly one entry.
    Single(&'static Shape),
    /// The first of these that is of the value's JSON type.
    Either(&'static [Shape]),
}

#[derive(Clone, Copy)]
pub(super) enum ListRule {
    NotEmpty,
    Unique,
    /// No two parameters have the same name and location.
    DistinctParameters,
    /// A parameter `in` this location stands beside none that is `in` any of those.
    Excludes(&'static str, &'static [&'static str]),
}

/// One of the standard's objects.
pub(super) struct ObjectType {
    /// As a message calls it.
    pub name: &'static str,
    /// Groups of rows. Of several rows for one field, the first that holds counts.
    pub fields: &'static [&'static [Row<FieldRule>]],
    pub rules: &'static [Row<Rule>],
}

#[derive(Clone, Copy)]
pub(super) struct FieldRule {
    pub key: Key,
    pub shape: Shape,
    pub is_required: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Key {
    Fixed(&'static str),
    /// Any that is not fixed, and is no extension.
    Patterned(&'static Spelling),
}

/// What must hold among an object's fields.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    NotBoth(&'static str, &'static str),
    AtLeastOne(&'static [&'static str]),
    NotEmpty,
    MoreThanExtensions,
    /// Each placeholder in the first field is a key of the second.
    Declares(&'static str, &'static str),
}

#[derive(Clone, Copy)]
pub(super) enum Condition {
    Has(&'static str),
    Lacks(&'static str),
    Is(&'static str, &'static [&'static str]),
    IsInAnyCase(&'static str, &'static str),
    IsNot(&'static str, &'static str),
}

impl Condition {
    pub fn holds(self, object: Located<'_>) -> bool {
        match self {
            Self::Has(key) => object.get(key).is_some(),
            Self::Lacks(key) => object.get(key).is_none(),
            Self::Is(key, words) => object.str(key).is_some_and(|word| words.contains(&word)),
            Self::IsInAnyCase(key, word) => object.str(key).is_some_and(|own| own.eq_ignore_ascii_case(word)),
            Self::IsNot(key, word) => object.str(key) != Some(word),
        }
    }
}

/// A field or rule, with the versions and conditions under which it holds.
#[derive(Clone, Copy)]
pub(super) struct Row<T> {
    pub says: T,
    pub first: Version,
    pub last: Version,
    pub conditions: &'static [Condition],
}

pub(super) const fn rule<T>(says: T) -> Row<T> {
    Row { says, first: Version::Swagger2, last: Version::V3_2, conditions: &[] }
}

pub(super) const fn may(name: &'static str, shape: Shape) -> Row<FieldRule> {
    rule(FieldRule { key: Key::Fixed(name), shape, is_required: false })
}

pub(super) const fn must(name: &'static str, shape: Shape) -> Row<FieldRule> {
    rule(FieldRule { key: Key::Fixed(name), shape, is_required: true })
}

pub(super) const fn others(spelling: &'static Spelling, shape: Shape) -> Row<FieldRule> {
    rule(FieldRule { key: Key::Patterned(spelling), shape, is_required: false })
}

impl<T: Copy> Row<T> {
    pub const fn since(self, first: Version) -> Self {
        Self { first, ..self }
    }

    pub const fn until(self, last: Version) -> Self {
        Self { last, ..self }
    }

    pub const fn only(self, version: Version) -> Self {
        self.since(version).until(version)
    }

    pub const fn when(self, conditions: &'static [Condition]) -> Self {
        Self { conditions, ..self }
    }

    pub fn is_in(&self, version: Version) -> bool {
        (self.first..=self.last).contains(&version)
    }

    pub fn unmet(&self, object: Located<'_>) -> Option<Condition> {
        self.conditions.iter().copied().find(|condition| !condition.holds(object))
    }

    pub fn holds(&self, version: Version, object: Located<'_>) -> bool {
        self.is_in(version) && self.unmet(object).is_none()
    }
}

impl Row<FieldRule> {
    pub fn name(&self) -> Option<&'static str> {
        if let Key::Fixed(name) = self.says.key { Some(name) } else { None }
    }
}

impl ObjectType {
    pub fn rows(&self) -> impl Iterator<Item = &'static Row<FieldRule>> + use<> {
        self.fields.iter().copied().flatten()
    }

    pub fn rows_for(&self, name: &str) -> impl Iterator<Item = &'static Row<FieldRule>> {
        self.rows().filter(move |row| row.name() == Some(name))
    }
}
