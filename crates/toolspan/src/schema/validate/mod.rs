//! Checks a value against the whole of a schema, repairs how it is written, and says what else is wrong.
//!
//! [`Judge`] alone knows what the keywords demand. The other steps read the faults that it finds, and ask it again
//! about the branches of a union. No step keeps the faults of every branch, which would multiply at each level.

mod bounds;
mod branch;
mod explain;
mod fault;
mod judge;
mod repair;
mod respell;
mod unevaluated;

pub(crate) use branch::Branches;
pub(crate) use explain::Problem;
use fault::{Fault, Subject};
use judge::Judge;
pub(crate) use repair::Repairs;
use serde_json::Value;

use super::{Schema, Schemas};

pub(crate) struct Validator {
    pub root: Schema,
}

impl Validator {
    pub fn new(root: Schema) -> Self {
        Self { root }
    }

    /// `stand_ins` are the strings in `value` that a file's content will replace.
    pub fn check<'a>(
        &'a self,
        schemas: &'a Schemas,
        value: &'a Value,
        stand_ins: impl IntoIterator<Item = &'a Value>,
    ) -> Verdict<'a> {
        let mut judge = Judge::with_stand_ins(schemas, stand_ins);
        let faults = judge.faults(&self.root, Subject::new(value));
        Verdict { root: &self.root, value, judge, faults }
    }
}

/// What came of checking one value.
pub(crate) struct Verdict<'a> {
    root: &'a Schema,
    value: &'a Value,
    judge: Judge<'a>,
    faults: Vec<Fault<'a>>,
}

impl Verdict<'_> {
    pub fn is_valid(&self) -> bool {
        self.faults.is_empty()
    }

    /// The changes that clear those faults which lie only in how a value is written.
    pub fn repairs(&mut self) -> Repairs {
        repair::plan(&mut self.judge, &self.faults)
    }

    /// The changes that make a server read a valid value as it was meant.
    pub fn respellings(&mut self) -> Repairs {
        respell::plan(&mut self.judge, self.root, self.value)
    }

    /// The first `limit` problems. A value that is not valid has at least one.
    pub fn problems(&mut self, limit: usize) -> Vec<Problem> {
        explain::problems(&mut self.judge, self.value, &self.faults, limit)
    }
}
