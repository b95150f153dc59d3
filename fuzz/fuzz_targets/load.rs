//! Any bytes give an error, or tools whose definitions are JSON.

#![no_main]

use toolspan::{Dialect, Options, Toolset};

libfuzzer_sys::fuzz_target!(|spec: &[u8]| {
    let Ok(tools) = Toolset::parse(spec, Options::default()) else { return };
    for dialect in [Dialect::Openai, Dialect::Anthropic, Dialect::Gemini] {
        let entries: Vec<serde_json::Value> =
            serde_json::from_str(&tools.definitions(dialect, true)).unwrap();
        assert_eq!(entries.len(), tools.tools().len());
    }
    tools.diagnostics();
    tools.check();
});
