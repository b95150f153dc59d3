//! Makes panics smaller.

use std::collections::HashSet;

use walrus::ir::{Instr, Unreachable, VisitorMut, dfs_pre_order_mut};
use walrus::{FunctionId, InstrLocId, Module};

/// The standard library's functions that only start a panic.
const PANICS: [&str; 6] = [
    "::panicking::panic",
    "::assert_failed",
    "::unwrap_failed",
    "::expect_failed",
    "::slice_index_fail",
    "::slice_error_fail",
];

/// A panic in the wasm has nowhere to print, and ends in a trap. To trap at once leaves the code that prepares its
/// message unused, for wasm-opt to remove.
pub fn trap_on_panic(module: &mut Module) {
    let starts_panic = |name: &str| name.starts_with("core") && PANICS.iter().any(|part| name.contains(part));
    let panics = module.funcs.iter().filter(|function| function.name.as_deref().is_some_and(starts_panic));
    let mut traps = Traps { panics: panics.map(|function| function.id()).collect() };
    for (_, function) in module.funcs.iter_local_mut() {
        let entry = function.entry_block();
        dfs_pre_order_mut(&mut traps, function, entry);
    }
}

struct Traps {
    panics: HashSet<FunctionId>,
}

impl VisitorMut for Traps {
    fn visit_instr_mut(&mut self, instruction: &mut Instr, _: &mut InstrLocId) {
        if matches!(instruction, Instr::Call(call) if self.panics.contains(&call.func)) {
            *instruction = Unreachable {}.into();
        }
    }
}
