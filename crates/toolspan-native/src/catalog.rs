//! The I/O behind the core's `CatalogFile`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use toolspan::catalog::{self, CatalogFile, Change, Review};
use toolspan::{Error, ErrorKind, Language, Options, Reply, Result, Source, VerifySsl};

use crate::driver::random_bytes;
use crate::{Host, Toolset, files};

/// A catalog in a file, which other processes may change too. Cheap to clone.
///
/// Each use looks at the file, and blocks to read it again if it has changed.
#[derive(Clone, Debug)]
pub struct Catalog {
    path: PathBuf,
    host: Host,
    known: Arc<Mutex<CatalogFile>>,
}

impl Catalog {
    /// The file need not exist, since the first change creates it. `language` decides how messages spell options,
    /// and `verify_ssl` holds for every provider.
    pub fn open(
        host: &Host,
        path: impl AsRef<Path>,
        language: Language,
        verify_ssl: Option<VerifySsl>,
    ) -> Result<Self> {
        let path = path.as_ref();
        let unreadable =
            |error| Error::new(ErrorKind::Unreadable, format!("Could not read {}: {error}", path.display()));
        let path = std::path::absolute(path).map_err(unreadable)?;
        host.read_ca_file(verify_ssl.as_ref())?;
        let empty = catalog::Catalog::new(files::file_url(&path).as_deref(), language)?;
        let opened = Self {
            host: Host { catalog_folder: path.parent().map(Arc::from), ..host.clone() },
            known: Arc::new(CatalogFile::new(empty.with_verify_ssl(verify_ssl)).into()),
            path,
        };
        opened.current()?;
        Ok(opened)
    }

    /// The version that the file holds now. It fails while the file is damaged or unreadable.
    pub fn current(&self) -> Result<catalog::Catalog> {
        self.look().current().cloned()
    }

    /// The newest version that could be read.
    pub fn last_good(&self) -> catalog::Catalog {
        self.look().last_good().clone()
    }

    /// Makes the changes to whatever the file holds by then, all or none, and gives the version that was saved.
    pub async fn save(&self, changes: Vec<Change>) -> Result<catalog::Catalog> {
        let saved = self.host.run(self.last_good().save(changes)).await?;
        *self.known.lock() = CatalogFile::new(saved.clone());
        Ok(saved)
    }

    /// What importing a spec, by default the last one, would change. The provider may be new, and `changes` are to its
    /// settings.
    pub async fn review(&self, provider: &str, source: Option<Source>, changes: Value) -> Result<Review> {
        let nonce = format!("{:08x}", u128::from_le_bytes(random_bytes()?) as u32);
        self.host.run(self.current()?.review(provider, source, changes, &nonce)).await
    }

    /// The tools of the current version, or those of the agent that `options` names.
    pub fn toolset(&self, options: &Options) -> Result<Toolset> {
        self.host.read_tls_files(options)?;
        Ok(self.host.attach(self.current()?.toolset(options)?))
    }

    /// The host for this catalog's machines and toolsets. Its `file:` references start at the catalog's folder.
    pub fn host(&self) -> &Host {
        &self.host
    }

    fn look(&self) -> CatalogFile {
        let mut known = self.known.lock();
        let stamp = files::stamp(&self.path);
        if !known.is_up_to_date(&stamp) {
            *known = known.after_read(&stamp, Reply::File(files::read_file(&self.path)));
        }
        known.clone()
    }
}
