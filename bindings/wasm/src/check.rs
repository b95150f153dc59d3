use wasm_bindgen::prelude::*;

use crate::machine::Machine;
use crate::source::Source;
use crate::toolset::Toolset;
use crate::{LANGUAGE, Result, json};

#[wasm_bindgen]
pub fn check(source: Source, options: &str, log: bool) -> Result<Machine> {
    Ok(toolspan::check(source.into(), LANGUAGE.options(options)?).with_log(log).into())
}

#[wasm_bindgen]
impl Toolset {
    pub fn check(&self) -> String {
        json(&self.0.check())
    }
}
