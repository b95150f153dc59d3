//! The certificates and keys that `client_cert` names.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use rustls::InconsistentKeys::KeyMismatch;
use rustls::crypto::aws_lc_rs::sign::any_supported_type;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use toolspan::{CertificateFiles, Result};

use crate::files;

/// Each is read once, since it may be a pipe, or be gone by the time of the first call.
#[derive(Default)]
pub struct ClientCerts(Mutex<HashMap<CertificateFiles, Arc<CertifiedKey>>>);

impl ClientCerts {
    pub fn read(&self, files: &CertificateFiles) -> Result<Arc<CertifiedKey>> {
        let mut known = self.0.lock();
        if let Some(identity) = known.get(files) {
            return Ok(identity.clone());
        }
        let identity = Arc::new(identity_in(files)?);
        known.insert(files.clone(), identity.clone());
        Ok(identity)
    }
}

fn identity_in(files: &CertificateFiles) -> Result<CertifiedKey> {
    let certificates = read_text(&files.certificate)?;
    let key = if files.key == files.certificate { certificates.clone() } else { read_text(&files.key)? };
    files.check(&certificates, &key)?;
    let chain = CertificateDer::pem_slice_iter(certificates.as_bytes())
        .collect::<Result<_, _>>()
        .map_err(|_| CertificateFiles::unusable(&files.certificate, "its PEM is damaged"))?;
    let key = PrivateKeyDer::from_pem_slice(key.as_bytes())
        .map_err(|_| CertificateFiles::unusable(&files.key, "its PEM is damaged"))?;
    let key = any_supported_type(&key).map_err(|error| CertificateFiles::unusable(&files.key, error))?;
    let identity = CertifiedKey::new(chain, key);
    match identity.keys_match() {
        Err(rustls::Error::InconsistentKeys(KeyMismatch)) => {
            Err(CertificateFiles::unusable(&files.key, "the key is not the certificate's"))
        }
        Err(rustls::Error::NoCertificatesPresented) => {
            Err(CertificateFiles::unusable(&files.certificate, "its PEM is damaged"))
        }
        // rustls cannot read a certificate of version 1, which older OpenSSL issues and servers accept.
        _ => Ok(identity),
    }
}

fn read_text(file: &str) -> Result<String> {
    let path = files::path_of(file).unwrap_or_else(|_| PathBuf::from(file));
    files::read_text(&path).map_err(|error| CertificateFiles::unusable(file, files::cause(&error)))
}
