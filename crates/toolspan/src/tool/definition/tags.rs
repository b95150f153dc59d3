//! A discriminator's values, in words. As an `enum` they would rule out values that a call accepts.

use foldhash::HashSet;

use crate::json::{Node, Text, write_string};
use crate::schema::{Fact, Schema, Schemas};

/// The base type of a large API may have thousands.
const LISTED: usize = 150;

/// The values that one member may have, to say which type its object is.
#[derive(Clone, Copy)]
pub(super) struct Tags<'a> {
    pub property: &'a str,
    values: &'a [Text],
}

impl<'a> Tags<'a> {
    /// None also for a union whose branches tell every value between them.
    pub fn of(schema: &'a Schema) -> Option<Self> {
        let discriminator = schema.discriminator.as_deref()?;
        let told: usize = discriminator.branches.iter().map(Vec::len).sum();
        let (property, values) = (&discriminator.property, &discriminator.values);
        (told < values.len()).then_some(Self { property, values })
    }

    pub fn of_branch(union: &'a Schema, index: usize) -> Option<Self> {
        let discriminator = union.discriminator.as_deref()?;
        let values = discriminator.branches.get(index).filter(|values| !values.is_empty())?;
        Some(Self { property: &discriminator.property, values })
    }

    /// None if the member's own schema in `object` says as much.
    pub fn sentence(self, schemas: &Schemas, object: &Schema) -> Option<String> {
        let member = schemas.get(object.member_schema(self.property));
        let mut values: Vec<&Text> = self.values.iter().collect();
        if let Some(listed) = &member.values {
            let listed: HashSet<Text> = listed.iter().filter_map(Node::spelling).collect();
            values.retain(|value| listed.contains(*value));
            if values.len() == listed.len() {
                return None;
            }
        }
        let mut sentence = match values[..] {
            [] => return None,
            [only] if member.fact(Fact::Default).and_then(Node::as_text) == Some(only) => return None,
            [_] => format!("`{}` is ", self.property),
            _ => format!("`{}` is one of ", self.property),
        };
        for (at, value) in values.iter().take(LISTED).enumerate() {
            sentence.push_str(if at > 0 { ", " } else { "" });
            write_string(&mut sentence, value);
        }
        if values.len() > LISTED {
            sentence.push_str(&format!(" and {} more", values.len() - LISTED));
        }
        Some(sentence + ".")
    }
}
