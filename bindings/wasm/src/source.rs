use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const SOURCE: &str = r#"
/** The spec itself, or a path or URL with the `file:` URL that it would be as a path. */
export type SourceRecord = { text: string } | { address: string; fileUrl: string | undefined };
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "SourceRecord")]
    pub type Source;
    #[wasm_bindgen(method, getter)]
    fn text(this: &Source) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn address(this: &Source) -> String;
    #[wasm_bindgen(method, getter, js_name = fileUrl)]
    fn file_url(this: &Source) -> Option<String>;
}

impl From<Source> for toolspan::Source {
    fn from(source: Source) -> Self {
        match source.text() {
            Some(text) => Self::Text(text),
            None => Self::Address(source.address(), source.file_url()),
        }
    }
}
