//! Arguments on the first line and a spec after it give an error, or a request that stays on its server.

#![no_main]

use toolspan::{CallOptions, Options, Toolset};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((arguments, spec)) = input.split_once('\n') else { return };
    let options = Options { base_url: Some("https://api.test".to_owned()), ..Options::default() };
    let Ok(tools) = Toolset::parse(spec, options) else { return };
    for tool in tools.tools() {
        if let Ok(built) = tools.request(tool.name(), arguments, &CallOptions::default()) {
            assert!(built.request.url.starts_with("https://api.test/") && !built.request.url.contains('#'));
            assert!(
                built
                    .request
                    .headers
                    .iter()
                    .all(|(name, value)| !format!("{name}{value}").contains(['\r', '\n']))
            );
        }
    }
});
