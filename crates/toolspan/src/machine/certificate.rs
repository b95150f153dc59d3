//! A client certificate, which the host reads and offers.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::file::display_path;
use crate::options::ClientCert;
use crate::{Error, Result};

/// Each is a path or a `file:` URL, and both may be the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CertificateFiles {
    /// It holds the certificate in PEM, and then those of any intermediate authorities.
    pub certificate: String,
    /// It holds the private key in PEM.
    pub key: String,
}

impl From<&ClientCert> for CertificateFiles {
    fn from(option: &ClientCert) -> Self {
        let (ClientCert::File(certificate @ key) | ClientCert::Pair([certificate, key])) = option;
        Self { certificate: certificate.clone(), key: key.clone() }
    }
}

impl CertificateFiles {
    /// Finds the common mistakes in the files' texts, for which TLS libraries have no clear words.
    pub fn check(&self, certificate: &str, key: &str) -> Result<()> {
        if !certificate.contains("CERTIFICATE-----") {
            let reason = "it holds no certificate in PEM; `openssl` converts one in DER or PKCS#12";
            Err(Self::unusable(&self.certificate, reason))
        } else if key.contains("ENCRYPTED PRIVATE KEY") || key.contains("Proc-Type: 4,ENCRYPTED") {
            Err(Self::unusable(
                &self.key,
                "the key is encrypted; `openssl pkey` writes it without its password",
            ))
        } else if !key.contains("PRIVATE KEY-----") {
            let advice = if self.key == self.certificate { "; give the key's file too" } else { "" };
            Err(Self::unusable(&self.key, format!("it holds no private key in PEM{advice}")))
        } else if let Some(file) = self.without_line_feeds(certificate, key) {
            Err(Self::unusable(file, "its lines do not end in LF or CRLF"))
        } else {
            Ok(())
        }
    }

    fn without_line_feeds(&self, certificate: &str, key: &str) -> Option<&str> {
        let files = [(&self.certificate, certificate), (&self.key, key)];
        files.into_iter().find(|(_, text)| !text.trim().contains('\n')).map(|(file, _)| file.as_str())
    }

    /// The error about one of the files.
    pub fn unusable(file: &str, reason: impl Display) -> Error {
        Error::option(format!("Cannot use {} for the client certificate: {reason}", display_path(file)))
    }
}
