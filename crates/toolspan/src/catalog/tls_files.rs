//! A provider's CA file and client certificate, which are kept relative to the catalog's own file, as the path of its spec is.

use percent_encoding::percent_decode_str;
use url::Url;

use super::Catalog;
use crate::options::VerifySsl;
use crate::{Error, Result};

impl Catalog {
    /// The same catalog, with `verify_ssl` for all its imports and calls. It wins over each provider's CA file, and is
    /// never saved.
    pub fn with_verify_ssl(self, verify_ssl: Option<VerifySsl>) -> Self {
        Self { verify_ssl, cache: Default::default(), ..self }
    }

    /// What to keep of a provider's `verify_ssl`, in which a host gives a path as its `file:` URL.
    pub(super) fn ca_file_to_keep(&self, setting: Option<VerifySsl>) -> Result<Option<VerifySsl>> {
        self.refuse_unverified(setting.as_ref())?;
        let Some(VerifySsl::CaFile(file)) = setting else { return Ok(None) };
        Ok(Some(VerifySsl::CaFile(self.file_to_keep(&file))))
    }

    pub(super) fn file_to_keep(&self, file: &str) -> String {
        let url = Url::parse(file).ok().filter(|url| url.scheme() == "file");
        url.map_or_else(|| file.to_owned(), |url| self.relative_url(&url))
    }

    /// Where a host finds a file that was kept.
    pub(super) fn kept_file(&self, file: &str) -> String {
        match Url::options().base_url(self.document.url.as_ref()).parse(file) {
            Ok(url) => url.into(),
            // A catalog in memory has no folder, so the path starts at the current one.
            Err(_) => percent_decode_str(file).decode_utf8_lossy().into_owned(),
        }
    }

    /// A catalog is shared, and would turn the check off for a whole team and in production.
    pub(super) fn refuse_unverified(&self, setting: Option<&VerifySsl>) -> Result<()> {
        if !matches!(setting, Some(VerifySsl::Enabled(false))) {
            return Ok(());
        }
        let option = self.language.option("verify_ssl");
        Err(Error::option(format!(
            "A false `{option}` is not kept in a catalog. Give the API's CA file or its own certificate, or turn the check off where you use the catalog"
        )))
    }

    /// What holds for a provider that has `kept`. True only says to check, which its CA file does.
    pub(super) fn verify_ssl(&self, given: Option<VerifySsl>, kept: Option<&VerifySsl>) -> Option<VerifySsl> {
        match (given.or_else(|| self.verify_ssl.clone()), kept) {
            (None | Some(VerifySsl::Enabled(true)), Some(VerifySsl::CaFile(file))) => {
                Some(VerifySsl::CaFile(self.kept_file(file)))
            }
            (given, _) => given,
        }
    }

    /// From the catalog's file, if it has one and a path leads from there.
    pub(super) fn relative_url(&self, file: &Url) -> String {
        let own = self.document.url.as_ref();
        let relative =
            own.and_then(|own| own.make_relative(file).filter(|path| own.join(path).as_ref() == Ok(file)));
        relative.unwrap_or_else(|| file.to_string())
    }
}
