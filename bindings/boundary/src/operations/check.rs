//! Findings about a spec and its tools.

use toolspan::{Result, Source, Toolset};

use crate::operation::operations;
use crate::{Caller, Machine, to_json};

operations!(
    fn check_source(caller: Caller, source: Source, options: &str, log: bool) -> Result<Machine> {
        Ok(Machine::of_value(toolspan::check(source, caller.options(options)?).with_log(log)))
    }

    fn check_toolset(caller: Caller, toolset: &Toolset) -> Result<String> {
        caller.long_work(|| Ok(to_json(&toolset.check())))
    }
);
