//! Writes the JavaScript glue for a wasm module: `cargo wasm-glue MODULE FOLDER`.
//!
//! As a library, wasm-bindgen's generator needs no install, and the lock file keeps it in step with the macro.

mod panics;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: cargo wasm-glue MODULE FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("toolspan").web(true)?.typescript(true);
    bindgen.omit_default_module_path(true).reset_state_function(true);
    bindgen.remove_producers_section(true);
    let mut output = bindgen.generate_output()?;
    panics::trap_on_panic(output.wasm_mut());
    Ok(output.emit(folder)?)
}
