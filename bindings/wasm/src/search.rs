use wasm_bindgen::prelude::*;

use crate::toolset::Toolset;
use crate::{LANGUAGE, Result, json};

#[wasm_bindgen]
impl Toolset {
    pub fn search(&self, query: &str, options: &str) -> Result<String> {
        let found = self.0.search(query, LANGUAGE.read(options)?);
        Ok(json(&found.into_iter().map(|tool| tool.name()).collect::<Vec<_>>()))
    }

    #[wasm_bindgen(js_name = onDemand)]
    pub fn on_demand(&self) -> Result<Toolset> {
        Ok(Self(self.0.on_demand()?))
    }

    #[wasm_bindgen(js_name = partOfCall)]
    pub fn part_of_call(&self, name: &str, given: &str) -> Option<usize> {
        self.0.part_of_call(name, given)
    }
}
