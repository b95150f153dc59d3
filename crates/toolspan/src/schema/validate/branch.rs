//! Which subschemas a value was meant for, where how it is written depends on that.

use serde_json::Value;

use super::fault::Subject;
use super::judge::Judge;
use crate::schema::{Schema, SchemaId, Schemas};

/// Unions and conditions inside each other that are followed.
const LEVELS: usize = 32;

pub(crate) struct Branches<'a>(Judge<'a>);

impl<'a> Branches<'a> {
    pub fn new(schemas: &'a Schemas) -> Self {
        Self(Judge::new(schemas))
    }

    /// No branch is ruled out by the length or the pattern of one of these strings.
    pub fn with_stand_ins(schemas: &'a Schemas, stand_ins: Vec<&'a Value>) -> Self {
        Self(Judge::with_stand_ins(schemas, stand_ins))
    }

    /// The schema, and then each branch and condition that describes the value too.
    pub fn describing(&mut self, id: SchemaId, value: &'a Value) -> Vec<SchemaId> {
        let (mut found, mut at) = (vec![id], 0);
        while let Some(id) = found.get(at).filter(|_| at < LEVELS) {
            let schema = self.0.schemas.get(*id);
            let branch = self.best_branch(schema, value);
            for further in branch.into_iter().chain(self.0.also_applying(schema, Subject::new(value))) {
                if !found.contains(&further) {
                    found.push(further);
                }
            }
            at += 1;
        }
        found
    }

    /// Open objects admit each other's values, so of those that fit, it is the one that names the most members.
    fn best_branch(&mut self, union: &'a Schema, value: &'a Value) -> Option<SchemaId> {
        let is_tagged = |at: usize| {
            let Some(discriminator) = &union.discriminator else { return false };
            let tag = value.get(discriminator.property.as_str());
            discriminator
                .branches
                .get(at)
                .into_iter()
                .flatten()
                .any(|own| tag.is_some_and(|tag| tag == own.as_str()))
        };
        // Of equals the last wins, which in reverse is the first.
        let best = union.any_of.iter().enumerate().rev().max_by_key(|(at, id)| {
            let branch = self.0.schemas.get(**id);
            let named =
                branch.members().iter().filter(|member| value.get(member.name.as_str()).is_some()).count();
            (is_tagged(*at), self.0.admits(**id, Subject::new(value)), named)
        });
        best.map(|(_, id)| *id)
    }
}
