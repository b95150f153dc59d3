//! The authorities that `verify_ssl` names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use toolspan::{Error, ErrorKind, Result};

use crate::files;

pub type Certificates = Vec<CertificateDer<'static>>;

/// Each is read once, since it may be a pipe, or be gone by the time of the first call.
#[derive(Default)]
pub struct CaFiles(Mutex<HashMap<PathBuf, Certificates>>);

impl CaFiles {
    pub fn read(&self, path_or_url: &str) -> Result<Certificates> {
        let path = files::path_of(path_or_url).unwrap_or_else(|_| PathBuf::from(path_or_url));
        let mut known = self.0.lock();
        if let Some(certificates) = known.get(&path) {
            return Ok(certificates.clone());
        }
        let certificates = certificates_in(&path).map_err(|cause| {
            let message =
                format!("Cannot check certificates by {}, which is no CA file: {cause}", path.display());
            Error::new(ErrorKind::InvalidOption, message)
        })?;
        known.insert(path, certificates.clone());
        Ok(certificates)
    }
}

fn certificates_in(path: &Path) -> Result<Certificates, String> {
    let text = files::read_text(path).map_err(|error| files::cause(&error))?;
    let found: Result<Certificates, _> = CertificateDer::pem_slice_iter(text.as_bytes()).collect();
    match found {
        Ok(certificates) if certificates.is_empty() => Err("it holds no certificate in PEM".to_owned()),
        Ok(certificates) => Ok(certificates),
        Err(error) => Err(error.to_string()),
    }
}
