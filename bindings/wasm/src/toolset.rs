use wasm_bindgen::prelude::*;

use crate::machine::Machine;
use crate::source::Source;
use crate::{LANGUAGE, Result, json};

#[wasm_bindgen]
pub struct Toolset(pub(crate) toolspan::Toolset);

#[wasm_bindgen]
extern "C" {
    /// A plain object: the JSON of a request and of its masked twin, and their body.
    #[wasm_bindgen(js_name = Object, typescript_type = "{ json: string; body: Uint8Array<ArrayBuffer> | undefined }")]
    pub type BuiltRequest;
    #[wasm_bindgen(constructor, js_class = Object)]
    fn new() -> BuiltRequest;
    #[wasm_bindgen(method, setter)]
    fn set_json(this: &BuiltRequest, json: &str);
    #[wasm_bindgen(method, setter)]
    fn set_body(this: &BuiltRequest, body: Option<Box<[u8]>>);
}

#[wasm_bindgen]
impl Toolset {
    pub fn parse(spec: &[u8], options: &str) -> Result<Toolset> {
        Ok(Self(toolspan::Toolset::parse(spec, LANGUAGE.options(options)?)?))
    }

    pub fn load(source: Source, options: &str, log: bool) -> Result<Machine> {
        Ok(toolspan::Toolset::load(source.into(), LANGUAGE.options(options)?).with_log(log).into())
    }

    pub fn empty() -> Toolset {
        Self(toolspan::Toolset::default())
    }

    /// Two at a time, since a list of handles would be taken over, not borrowed.
    pub fn combine(&self, other: &Toolset) -> Result<Toolset> {
        Ok(Self(toolspan::Toolset::combine([&self.0, &other.0])?))
    }

    pub fn select(&self, filters: &str) -> Result<Toolset> {
        Ok(Self(self.0.select(&LANGUAGE.read(filters)?)?))
    }

    pub fn names(&self) -> String {
        json(&self.0.tools().iter().map(|tool| tool.name()).collect::<Vec<_>>())
    }

    #[wasm_bindgen(js_name = partOf)]
    pub fn part_of(&self, name: &str) -> Option<usize> {
        self.0.part_of(name)
    }

    pub fn parts(&self) -> usize {
        self.0.parts()
    }

    pub fn describe(&self, name: &str) -> Result<String> {
        Ok(json(&**self.0.get(name)?))
    }

    #[wasm_bindgen(js_name = argumentsOf)]
    pub fn arguments_of(&self, name: &str) -> Result<String> {
        Ok(json(&self.0.get(name)?.arguments()))
    }

    #[wasm_bindgen(js_name = estimatedTokens)]
    pub fn estimated_tokens(&self, name: &str) -> Result<usize> {
        Ok(self.0.get(name)?.estimated_tokens())
    }

    #[wasm_bindgen(js_name = inputSchema)]
    pub fn input_schema(&self, name: &str) -> Result<String> {
        Ok(self.0.get(name)?.input_schema().to_owned())
    }

    pub fn definitions(&self, dialect: &str, options: &str) -> Result<String> {
        #[derive(serde::Deserialize)]
        struct DefinitionOptions {
            strict: Option<bool>,
        }
        let DefinitionOptions { strict } = LANGUAGE.read(options)?;
        Ok(self.0.definitions(dialect.parse()?, strict.unwrap_or_default()))
    }

    pub fn diagnostics(&self) -> String {
        json(&self.0.diagnostics())
    }

    /// `secrets` is what `findSecrets` ends with.
    pub fn request(
        &self,
        name: &str,
        given: &str,
        options: &str,
        secrets: Option<String>,
    ) -> Result<BuiltRequest> {
        let secrets = secrets.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        let built = self.0.request_with(name, given, &LANGUAGE.read(options)?, &secrets)?;
        let record = BuiltRequest::new();
        record.set_json(&json(&built));
        record.set_body(built.request.body.as_deref().map(Box::from));
        Ok(record)
    }

    pub fn rehearse(&self, name: &str, given: &str, options: &str) -> Result<Machine> {
        Ok(self.0.rehearse(name, given, &LANGUAGE.read(options)?).into())
    }

    pub fn call(&self, name: &str, given: &str, options: &str, bare: bool, log: bool) -> Result<Machine> {
        let start = if bare { toolspan::Toolset::execute } else { toolspan::Toolset::call };
        Ok(start(&self.0, name, given, &LANGUAGE.read(options)?).with_log(log).into())
    }
}
