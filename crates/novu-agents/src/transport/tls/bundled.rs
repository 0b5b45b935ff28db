//! Mozilla's roots, compiled in. Android's own verifier would need a JNI call from the app first.

use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::ServerCertVerifier;
use rustls::crypto::CryptoProvider;
use rustls::{Error, RootCertStore};

pub(super) fn load(provider: Arc<CryptoProvider>) -> Result<Arc<dyn ServerCertVerifier>, Error> {
    verifier(roots(), provider)
}

fn roots() -> RootCertStore {
    RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() }
}

fn verifier(
    roots: RootCertStore,
    provider: Arc<CryptoProvider>,
) -> Result<Arc<dyn ServerCertVerifier>, Error> {
    let builder = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider);
    Ok(builder.build().map_err(|error| Error::General(error.to_string()))?)
}

#[cfg(test)]
#[path = "../../../tests/support/tls.rs"]
mod authority;

#[cfg(test)]
mod tests {
    use rustls::CertificateError;
    use tokio::net::{TcpListener, TcpStream};
    use tokio_rustls::TlsConnector;

    use super::super::{Load, config_with, read_roots};
    use super::authority::Authority;
    use super::*;

    thread_local! {
        static AUTHORITY: Authority = Authority::generate();
    }

    /// With a loopback server, whose certificate is the test authority's for `host`.
    async fn handshake(load: Load, host: &str) -> Result<(), Error> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let connector = TlsConnector::from(Arc::new(config_with(None, load).unwrap()));
        let acceptor = AUTHORITY.with(|authority| authority.acceptor(host));
        let connection = TcpStream::connect(address).await.unwrap();
        let accepting = acceptor.accept(listener.accept().await.unwrap().0);
        let (connected, _) = tokio::join!(connector.connect(address.ip().into(), connection), accepting);
        connected.map(drop).map_err(|error| error.downcast().unwrap())
    }

    /// No public authority signs for loopback, so ours joins the bundle.
    fn load_with_ours(provider: Arc<CryptoProvider>) -> Result<Arc<dyn ServerCertVerifier>, Error> {
        let mut roots = roots();
        roots.extend(AUTHORITY.with(|authority| read_roots(authority.file.path())).unwrap().roots);
        verifier(roots, provider)
    }

    #[tokio::test]
    async fn androids_configuration_completes_a_handshake_with_no_set_up_call() {
        assert_eq!(handshake(load_with_ours, "127.0.0.1").await, Ok(()));
    }

    #[tokio::test]
    async fn androids_configuration_refuses_another_authority_or_host() {
        assert_eq!(handshake(load, "127.0.0.1").await, Err(CertificateError::UnknownIssuer.into()));
        let refusal = handshake(load_with_ours, "other.invalid").await;
        assert!(matches!(refusal, Err(Error::InvalidCertificate(_))), "{refusal:?}");
    }
}
