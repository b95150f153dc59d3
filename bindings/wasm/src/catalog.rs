use wasm_bindgen::prelude::*;

use crate::machine::Machine;
use crate::source::Source;
use crate::toolset::Toolset;
use crate::{LANGUAGE, Result, json};

#[wasm_bindgen]
pub struct Catalog(toolspan::catalog::Catalog);

#[wasm_bindgen]
impl Catalog {
    pub fn empty(url: Option<String>) -> Result<Catalog> {
        Ok(Self(toolspan::catalog::Catalog::new(url.as_deref(), LANGUAGE)?))
    }

    pub fn reopen(&self, text: &[u8]) -> Result<Catalog> {
        Ok(Self(self.0.reopen(text)?))
    }

    pub fn text(&self) -> Vec<u8> {
        self.0.text().into()
    }

    /// The new catalog, then the JSON of the secrets to store.
    pub fn change(&self, change: &str, nonce: &str) -> Result<Vec<JsValue>> {
        let changed = self.0.change(change.parse()?, nonce)?;
        Ok(vec![Self(changed.catalog).into(), json(&changed.secrets).into()])
    }

    pub fn review(
        &self,
        provider: &str,
        source: Option<Source>,
        changes: &str,
        nonce: &str,
        log: bool,
    ) -> Result<Machine> {
        let source = source.map(Into::into);
        Ok(self.0.review(provider, source, LANGUAGE.read(changes)?, nonce).with_log(log).into())
    }

    pub fn toolset(&self, options: &str, earlier: &Toolset) -> Result<Toolset> {
        Ok(Toolset(self.0.toolset(&LANGUAGE.options(options)?, Some(&earlier.0))?))
    }

    pub fn check(&self, options: &str) -> Result<String> {
        Ok(json(&self.0.check(&LANGUAGE.options(options)?)?))
    }

    pub fn show(&self, what: &str, subject: Option<String>) -> Result<String> {
        Ok(self.0.show(what, subject.as_deref())?)
    }

    pub fn instructions(&self, agent: &str, prefix: Option<String>) -> Result<String> {
        Ok(self.0.instructions(agent, prefix.as_deref())?)
    }

    #[wasm_bindgen(js_name = exportAgent)]
    pub fn export_agent(&self, agent: &str) -> Result<String> {
        Ok(self.0.export(agent)?)
    }
}
