//! The work and the memory that one query may take. Both grow with the answer, so no answer is too long to query.

use super::Evaluated;
use crate::json::{Entry, Node};
use crate::{excerpt, limits};

/// Of a text that is searched or compared, in one step.
const BYTES_IN_A_STEP: usize = 16;

pub(super) struct Budget {
    steps: usize,
    /// Never given back, so this bounds what a query holds at any time.
    bytes: usize,
}

impl Budget {
    pub fn for_answer(bytes: usize) -> Self {
        let allowance =
            |(least, per_byte): (usize, usize)| bytes.saturating_mul(per_byte).saturating_add(least);
        Self { steps: allowance(limits::EXPRESSION_STEPS), bytes: allowance(limits::EXPRESSION_MEMORY) }
    }

    pub fn work(&mut self, steps: usize) -> Evaluated<()> {
        let left = self.steps.checked_sub(steps);
        self.steps = left.ok_or("it takes more steps than the limit for an answer of this size")?;
        Ok(())
    }

    /// For going through `text` once.
    pub fn scan(&mut self, text: &str) -> Evaluated<()> {
        self.work(scan_steps(text))
    }

    pub fn allocate(&mut self, bytes: usize) -> Evaluated<()> {
        let left = self.bytes.checked_sub(bytes);
        self.bytes = left.ok_or("it makes more data than the limit for an answer of this size")?;
        Ok(())
    }

    /// For the text of `value`, which may hold the same part many times over.
    pub fn allocate_json(&mut self, value: &Node) -> Evaluated<()> {
        self.allocate(excerpt::size(value, self.bytes).unwrap_or(usize::MAX))
    }

    pub fn push(&mut self, list: &mut Vec<Node>, item: Node) -> Evaluated<()> {
        self.allocate(size_of::<Node>())?;
        list.push(item);
        Ok(())
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = Node>) -> Evaluated {
        let mut list = Vec::new();
        for item in items {
            self.push(&mut list, item)?;
        }
        Ok(Node::Array(list.into()))
    }

    pub fn object(&mut self, entries: Vec<Entry>) -> Evaluated {
        self.allocate(size_of_val(entries.as_slice()))?;
        Ok(Node::Object(entries.into()))
    }

    /// For a text that is at most a few times as long as one which exists.
    pub fn string(&mut self, text: &str) -> Evaluated {
        self.allocate(text.len())?;
        Ok(text.into())
    }

    pub fn member<'a>(&mut self, object: &'a Node, name: &str) -> Evaluated<Option<&'a Node>> {
        self.work(object.entries().len() * scan_steps(name) / 4)?;
        Ok(object.get(name))
    }
}

pub(super) fn scan_steps(text: &str) -> usize {
    1 + text.len() / BYTES_IN_A_STEP
}
