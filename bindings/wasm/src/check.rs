use toolspan::Source;
use wasm_bindgen::prelude::*;

use crate::machine::Machine;
use crate::toolset::Toolset;
use crate::{LANGUAGE, Result, json};

#[wasm_bindgen]
pub fn check(
    source: String,
    as_file: Option<String>,
    is_text: bool,
    options: &str,
    log: bool,
) -> Result<Machine> {
    let source = Source::new(source, as_file, is_text);
    Ok(toolspan::check(source, LANGUAGE.options(options)?).with_log(log).into())
}

#[wasm_bindgen]
impl Toolset {
    pub fn check(&self) -> String {
        json(&self.0.check())
    }
}
