use wasm_bindgen::prelude::*;

use crate::machine::Machine;
use crate::toolset::Toolset;
use crate::{LANGUAGE, Result, json};

#[wasm_bindgen]
pub struct Turn(toolspan::Turn);

#[wasm_bindgen]
impl Toolset {
    pub fn respond(&self, response: &str, options: &str) -> Result<Turn> {
        Ok(Turn(self.0.respond(response, LANGUAGE.read(options)?)?))
    }
}

#[wasm_bindgen]
impl Turn {
    pub fn jobs(&mut self) -> Result<String> {
        Ok(json(&self.0.jobs()?))
    }

    pub fn start(&self, index: usize, log: bool) -> Result<Machine> {
        Ok(self.0.start(index)?.with_log(log).into())
    }

    /// `returned` is the JSON of what the job's handler has returned.
    pub fn answer(&self, index: usize, returned: &str) -> Result<Machine> {
        Ok(self.0.answer(index, Ok(returned))?.into())
    }

    pub fn fail(&self, index: usize, why: &str) -> Result<Machine> {
        Ok(self.0.answer(index, Err(why))?.into())
    }

    pub fn abandon(&mut self, why: &str) -> bool {
        self.0.abandon(why)
    }

    pub fn finish(&self) -> Result<String> {
        Ok(self.0.finish()?.to_json())
    }
}
