//! Checks a server's certificate in each of the ways that the core asks for.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{CryptoProvider, aws_lc_rs, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use toolspan::{Error, ErrorKind, Result, Verification};

use super::ca_files::{CaFiles, Certificates};

pub fn config(
    verification: &Verification,
    ca_files: &CaFiles,
    identity: Option<Arc<CertifiedKey>>,
) -> Result<ClientConfig> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let from_ca_file = match verification {
        Verification::CaFile(ca_file) | Verification::SystemOrCaFile(ca_file) => ca_files.read(ca_file)?,
        Verification::System | Verification::Off => Vec::new(),
    };
    let verifier = Verifier {
        verification: verification.clone(),
        from_ca_file,
        authorities: OnceLock::new(),
        provider: provider.clone(),
    };
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    Ok(match identity {
        Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
        None => builder.with_no_client_auth(),
    })
}

#[derive(Debug)]
struct Verifier {
    verification: Verification,
    from_ca_file: Certificates,
    /// Reading the system's takes longer than most calls, so it waits for the first handshake.
    authorities: OnceLock<Result<Authorities, rustls::Error>>,
    provider: Arc<CryptoProvider>,
}

#[derive(Debug)]
struct Authorities {
    verifier: Arc<dyn ServerCertVerifier>,
    /// Those that were read from files.
    certificates: Certificates,
}

impl Verifier {
    fn load_authorities(&self) -> Result<Authorities, rustls::Error> {
        let (mut certificates, provider) = (self.from_ca_file.clone(), self.provider.clone());
        if !matches!(self.verification, Verification::CaFile(_)) {
            if system_verifies_by_itself() {
                let system =
                    rustls_platform_verifier::Verifier::new_with_extra_roots(certificates.clone(), provider)?;
                return Ok(Authorities { verifier: Arc::new(system), certificates });
            }
            let system = rustls_native_certs::load_native_certs();
            certificates.extend(system.certs);
            if let Some(error) = system.errors.first().filter(|_| certificates.is_empty()) {
                return Err(rustls::Error::General(format!("no certificate authority was found: {error}")));
            }
        }
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        match WebPkiServerVerifier::builder_with_provider(roots.into(), provider).build() {
            Ok(verifier) => Ok(Authorities { verifier, certificates }),
            // There is no authority at all.
            Err(_) => Err(CertificateError::UnknownIssuer.into()),
        }
    }
}

/// macOS and Windows do, unless OpenSSL's variables name other authorities.
fn system_verifies_by_itself() -> bool {
    let is_set = |name| std::env::var_os(name).is_some();
    cfg!(any(target_os = "macos", windows)) && !is_set("SSL_CERT_FILE") && !is_set("SSL_CERT_DIR")
}

/// `openssl req -x509` marks a self-signed certificate as an authority, which webpki does not let a server use. It
/// says so only of one whose dates are good.
fn is_authority_as_server(error: &rustls::Error) -> bool {
    let rustls::Error::InvalidCertificate(CertificateError::Other(other)) = error else { return false };
    matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.verification == Verification::Off {
            return Ok(ServerCertVerified::assertion());
        }
        let authorities =
            self.authorities.get_or_init(|| self.load_authorities()).as_ref().map_err(Clone::clone)?;
        match authorities.verifier.verify_server_cert(certificate, intermediates, name, ocsp_response, now) {
            Err(error) if is_authority_as_server(&error) => {
                if !authorities.certificates.contains(certificate) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
                verify_server_name(&certificate.try_into()?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.verification == Verification::Off {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls12_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.verification == Verification::Off {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls13_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
