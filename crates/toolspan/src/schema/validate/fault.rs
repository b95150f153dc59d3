//! What can be wrong with a value.

use serde_json::Value;

use crate::json::Node;
use crate::schema::{Fact, Member, Schema, SchemaId, Types};

/// What tells one part of the arguments from all the others. Unlike a path, it does not grow with their names.
pub(super) type Address = *const Value;

/// A value that is being judged.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub value: &'a Value,
    pub role: Role,
    /// Unions and conditions passed since the value was reached.
    pub level: u8,
}

/// What a value is to the object that holds it, which decides the repairs that it may get.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    RequiredMember,
    OptionalMember,
    /// Of a map.
    Entry,
    Other,
}

impl<'a> Subject<'a> {
    pub fn new(value: &'a Value) -> Self {
        Self { value, role: Role::Other, level: 0 }
    }

    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// The same value, for a subschema that applies to it too.
    pub fn next_level(self) -> Self {
        Self { level: self.level + 1, ..self }
    }

    pub fn address(self) -> Address {
        self.value
    }
}

#[derive(Clone, Copy)]
pub(super) struct Fault<'a> {
    pub subject: Subject<'a>,
    pub kind: FaultKind<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum FaultKind<'a> {
    /// With the schema that wants these types.
    Type(Types, &'a Schema),
    Enum(&'a [Node]),
    Bound(Fact, &'a Node),
    Pattern(&'a str),
    Missing(&'a Member),
    Unknown(&'a str),
    /// A member's name does not fit this schema.
    Name(&'a str, SchemaId),
    /// No item may follow this many.
    ExtraItem(usize),
    TooFewMatches(usize, SchemaId),
    TooManyMatches(usize, SchemaId),
    Not(SchemaId),
    /// No branch of this schema's union admits the value.
    Union(&'a Schema),
}
