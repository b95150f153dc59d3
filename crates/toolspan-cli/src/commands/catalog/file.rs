//! The catalog that a command works on.

use std::ffi::OsString;
use std::path::Path;

use clap::{Args, ValueHint};
use toolspan::catalog::{self, Change};
use toolspan::{Language, VerifySsl};
use toolspan_native::Catalog;

use crate::error::{Error, Result};
use crate::session::Session;

const DEFAULT_PATH: &str = "toolspan.json";

#[derive(Args)]
pub struct CatalogFlag {
    /// The catalog's file
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(env = "TOOLSPAN_CATALOG", default_value = DEFAULT_PATH)]
    catalog: OsString,
}

impl CatalogFlag {
    /// A variable that is empty counts as not set.
    pub fn path(&self) -> &Path {
        if self.catalog.is_empty() { Path::new(DEFAULT_PATH) } else { Path::new(&self.catalog) }
    }

    /// What the file holds now.
    pub fn read(&self, session: &Session) -> Result<catalog::Catalog> {
        self.must_exist()?;
        Ok(self.open(session, None)?.current()?)
    }

    /// Makes a change to a catalog that exists.
    pub async fn edit(&self, session: &Session, change: Change) -> Result<()> {
        self.must_exist()?;
        self.create_or_edit(session, change).await.map(drop)
    }

    /// Gives the version that was saved.
    pub async fn create_or_edit(&self, session: &Session, change: Change) -> Result<catalog::Catalog> {
        Ok(self.open(session, None)?.save(vec![change]).await?)
    }

    /// The file need not exist.
    pub fn open(&self, session: &Session, verify_ssl: Option<VerifySsl>) -> Result<Catalog> {
        let path = self.path();
        if path.is_dir() {
            return Err(Error::usage(format!("--catalog takes a file, and {} is a folder", path.display())));
        }
        Ok(Catalog::open(&session.host, path, Language::CommandLine, verify_ssl)?)
    }

    /// If that cannot be told, opening the file says why.
    pub fn must_exist(&self) -> Result<()> {
        if let Ok(false) = self.path().try_exists() {
            let path = self.path().display();
            let advice = "Name one with --catalog, or import a spec";
            return Err(Error::failed(format!("There is no catalog at {path}. {advice}")));
        }
        Ok(())
    }
}
