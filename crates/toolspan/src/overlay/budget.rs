//! What the overlays of one spec may cost, all together.

use std::cell::Cell;

use super::Fault;
use crate::json::Node;
use crate::limits;

/// What a value weighs beside its text.
const VALUE_BYTES: usize = 16;

#[derive(Default)]
pub(crate) struct Budget {
    steps: Cell<usize>,
    added_bytes: Cell<usize>,
}

impl Budget {
    /// A step is about the work of looking at one value.
    pub(super) fn spend(&self, steps: usize) -> Result<(), Fault> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() <= limits::OVERLAY_STEPS {
            return Ok(());
        }
        Err(Fault::PastLimit(format!(
            "The overlays take more than the limit of {} steps; narrow their queries",
            limits::OVERLAY_STEPS
        )))
    }

    /// Counts `value` as added `times` times, `depth` levels down. It is shared and not copied, but whatever reads the
    /// spec will walk through it in each place.
    pub(super) fn add(&self, value: &Node, depth: usize, times: usize) -> Result<(), Fault> {
        if depth > limits::NESTING {
            let limit = limits::NESTING;
            return Err(Fault::PastLimit(format!(
                "The overlay nests values past the limit of {limit} levels"
            )));
        }
        let text = value.as_str().or(value.as_number()).unwrap_or_default();
        let keys: usize = value.entries().iter().map(|(key, _)| key.len()).sum();
        let bytes = (VALUE_BYTES + text.len() + keys).saturating_mul(times);
        self.added_bytes.set(self.added_bytes.get().saturating_add(bytes));
        if self.added_bytes.get() > limits::OVERLAY_ADDED_BYTES {
            let limit = limits::mebibytes(limits::OVERLAY_ADDED_BYTES);
            return Err(Fault::PastLimit(format!(
                "The overlays add more than the limit of {limit} to the spec"
            )));
        }
        value.children().try_for_each(|child| self.add(child, depth + 1, times))
    }
}
