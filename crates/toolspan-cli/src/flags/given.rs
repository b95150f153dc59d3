//! The flags that were given, as the JSON that the core reads.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{List, Pair};
use crate::error::Result;

/// Keyed by the names of options. A flag that was left out has no key, and each secret is still a reference.
#[derive(Clone, Default)]
pub struct Given(pub Map<String, Value>);

impl Given {
    pub fn set(&mut self, option: &str, value: &Option<impl Serialize>) {
        if let Some(Ok(value)) = value.as_ref().map(serde_json::to_value) {
            self.0.insert(option.to_owned(), value);
        }
    }

    pub fn set_list(&mut self, option: &str, lists: &[List]) {
        if !lists.is_empty() {
            self.0.insert(option.to_owned(), List::join(lists).into());
        }
    }

    pub fn set_pairs<'a>(&mut self, option: &str, pairs: impl IntoIterator<Item = &'a Pair>) -> Result<()> {
        self.set_group(option, Self(Pair::collect(pairs)?));
        Ok(())
    }

    /// Nests `group` under `option`, unless it is empty.
    pub fn set_group(&mut self, option: &str, group: Self) {
        if !group.0.is_empty() {
            self.0.insert(option.to_owned(), group.0.into());
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}
