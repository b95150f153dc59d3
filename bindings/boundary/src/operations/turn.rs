//! The jobs that answer one response of a model.

use parking_lot::Mutex;
use toolspan::{Result, Toolset, Trail};

use crate::operation::operations;
use crate::{Caller, Machine, Object, to_json};

pub(super) type Turn = Mutex<toolspan::Turn>;

impl Object for Turn {
    const NAME: &str = "Turn";
}

operations!(
    fn start_turn(caller: Caller, toolset: &Toolset, response: &str, options: &str) -> Result<Turn> {
        caller.long_work(|| toolset.respond(response, caller.read(options)?)).map(Turn::new)
    }

    /// Those that may run now, side by side.
    fn next_jobs(_: Caller, turn: &Turn) -> Result<String> {
        Ok(to_json(&turn.lock().jobs()?))
    }

    fn start_job(_: Caller, turn: &Turn, index: usize, log: bool, trail: Option<&Trail>) -> Result<Machine> {
        Ok(Machine::of_followed_call(turn.lock().start(index)?.with_log(log), trail))
    }

    /// `returned` is the JSON of what the job's handler has returned.
    fn answer_job(_: Caller, turn: &Turn, index: usize, returned: &str) -> Result<Machine> {
        turn.lock().answer(index, Ok(returned)).map(Machine::of_call)
    }

    fn fail_job(_: Caller, turn: &Turn, index: usize, why: &str) -> Result<Machine> {
        turn.lock().answer(index, Err(why)).map(Machine::of_call)
    }

    fn abandon_turn(_: Caller, turn: &Turn, why: &str) -> bool {
        turn.lock().abandon(why)
    }

    fn finish_turn(_: Caller, turn: &Turn) -> Result<String> {
        Ok(turn.lock().finish()?.to_json())
    }
);
