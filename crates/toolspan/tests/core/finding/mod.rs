//! Sources that lead to a spec, and are not plainly one.

mod gzip;
mod kubernetes;
mod pages;

use serde_json::{Value, json};
use toolspan::{Result, Toolset};

use crate::support::{found, load_with, refusal};

/// What comes of loading the first of `files`, and each URL that was asked for.
fn load<B: AsRef<[u8]>>(files: &[(&str, B)], options: Value) -> (Result<Toolset>, Vec<String>) {
    let mut asked = Vec::new();
    let tools = load_with(files[0].0, &options, |url, _| {
        asked.push(url.to_owned());
        found(files.iter().find(|(known, _)| *known == url)?.1.as_ref())
    });
    (tools, asked)
}

#[test]
fn another_format_is_named_with_a_way_to_convert_it() {
    let collection = json!({ "info": { "name": "Shop" }, "item": [] });
    for postman in [json!({ "collection": collection }), collection] {
        assert!(
            refusal(&postman, json!({}))
                .contains("Postman collection. Convert it with `npx postman-to-openapi")
        );
    }
    let discovery = json!({ "kind": "discovery#restDescription", "discoveryVersion": "v1", "resources": {} });
    assert!(
        refusal(&discovery, json!({}))
            .contains("Google Discovery document. Convert it with `npx api-spec-converter")
    );
}
