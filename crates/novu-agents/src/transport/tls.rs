//! Whom a client trusts: the certificates of its CA file, or else the system's.

#[cfg(any(target_os = "android", test))]
mod bundled;
#[cfg(feature = "postgres")]
pub(crate) mod unverified;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use novu_agents_protocol::text::excerpt;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use crate::{NovuError, Result};
#[cfg(target_os = "android")]
use bundled::load;

type Load = fn(Arc<CryptoProvider>) -> Result<Arc<dyn ServerCertVerifier>, Error>;

pub(crate) fn config(ca_file: Option<&Path>) -> Result<ClientConfig> {
    config_with(ca_file, load)
}

fn config_with(ca_file: Option<&Path>, load: Load) -> Result<ClientConfig> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .expect("the default provider has the default versions");
    let builder = match ca_file {
        Some(path) => builder.with_root_certificates(read_roots(path).map_err(|cause| {
            let path = excerpt(&path.to_string_lossy(), 1000);
            NovuError::config(format!(
                "Cannot use the CA file `{path}`: {cause}. It must hold PEM certificates."
            ))
        })?),
        None => builder.dangerous().with_custom_certificate_verifier(Arc::new(SystemRoots {
            provider,
            load,
            loaded: OnceLock::new(),
        })),
    };
    Ok(builder.with_no_client_auth())
}

fn read_roots(path: &Path) -> Result<RootCertStore, Box<dyn std::error::Error>> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_file_iter(path)?.collect::<Result<Vec<_>, _>>()?);
    if roots.is_empty() {
        return Err("there is no certificate in it".into());
    }
    Ok(roots)
}

/// The system's verifier, set up at the first handshake: reading its roots takes longer than the
/// rest of a client's start, and a client of a plain HTTP server never needs them.
#[derive(Debug)]
struct SystemRoots {
    provider: Arc<CryptoProvider>,
    load: Load,
    loaded: OnceLock<Result<Arc<dyn ServerCertVerifier>, Error>>,
}

impl SystemRoots {
    fn verifier(&self) -> Result<&dyn ServerCertVerifier, Error> {
        self.loaded.get_or_init(|| (self.load)(self.provider.clone())).as_deref().map_err(Clone::clone)
    }
}

#[cfg(not(target_os = "android"))]
fn load(provider: Arc<CryptoProvider>) -> Result<Arc<dyn ServerCertVerifier>, Error> {
    Ok(Arc::new(rustls_platform_verifier::Verifier::new(provider)?))
}

impl ServerCertVerifier for SystemRoots {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.verifier()?.verify_server_cert(end_entity, intermediates, server_name, ocsp_response, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verifier()?.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verifier()?.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
