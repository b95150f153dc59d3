use wasm_bindgen::prelude::*;

use crate::machine::Machine;
use crate::source::Source;
use crate::toolset::Toolset;
use crate::{LANGUAGE, Result, json};

#[wasm_bindgen]
pub struct Catalog(toolspan::catalog::Catalog);

#[wasm_bindgen]
impl Catalog {
    pub fn empty(url: Option<String>, options: &str) -> Result<Catalog> {
        let catalog = toolspan::catalog::Catalog::new(url.as_deref(), LANGUAGE)?;
        Ok(Self(catalog.with_verify_ssl(LANGUAGE.options(options)?.verify_ssl)))
    }

    pub fn reopen(&self, text: &[u8]) -> Result<Catalog> {
        Ok(Self(self.0.reopen(text)?))
    }

    pub fn text(&self) -> Vec<u8> {
        self.0.text().into()
    }

    pub fn save(&self, changes: Vec<String>, log: bool) -> Result<Machine> {
        let changes = changes.iter().map(|change| change.parse()).collect::<toolspan::Result<_>>()?;
        Ok(Machine::of_object(self.0.save(changes).with_log(log).map(Self)))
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

    pub fn toolset(&self, options: &str) -> Result<Toolset> {
        Ok(Toolset(self.0.cached_toolset(options)?))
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

#[wasm_bindgen]
pub struct CatalogFile(toolspan::catalog::CatalogFile);

#[wasm_bindgen]
impl CatalogFile {
    #[wasm_bindgen(constructor)]
    pub fn new(catalog: &Catalog) -> Self {
        Self(toolspan::catalog::CatalogFile::new(catalog.0.clone()))
    }

    #[wasm_bindgen(js_name = isUpToDate)]
    pub fn is_up_to_date(&self, stamp: &str) -> bool {
        self.0.is_up_to_date(stamp)
    }

    #[wasm_bindgen(js_name = afterRead)]
    pub fn after_read(&self, stamp: &str, reply: &str, content: Option<Vec<u8>>) -> Result<CatalogFile> {
        let reply = toolspan::boundary::read_reply(reply, content.unwrap_or_default())?;
        Ok(Self(self.0.after_read(stamp, reply)))
    }

    /// The last good version, unless that is `known`.
    #[wasm_bindgen(js_name = otherThan)]
    pub fn other_than(&self, known: &Catalog) -> Option<Catalog> {
        let last_good = self.0.last_good();
        (!last_good.is_same_version(&known.0)).then(|| Catalog(last_good.clone()))
    }

    pub fn check(&self) -> Result<()> {
        self.0.current()?;
        Ok(())
    }
}
