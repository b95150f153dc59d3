use toolspan::Resolved;
use wasm_bindgen::prelude::*;

use crate::machine::Machine;
use crate::toolset::Toolset;

#[wasm_bindgen]
impl Toolset {
    /// It ends with the JSON text that `request` takes.
    #[wasm_bindgen(js_name = findSecrets)]
    pub fn find_secrets(&self, name: &str, given: &str) -> Machine {
        let references = self.0.references(name, given);
        Machine::of_value(Resolved::find(references).map(|resolved| crate::json(&resolved)))
    }
}
