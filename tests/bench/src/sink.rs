//! A server that answers every request as Novu would, and keeps nothing but a count of finished runs.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};
use axum::serve::{Listener, ListenerExt};
use bytes::Bytes;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::{TlsAcceptor, server::TlsStream};

const SENT: &str =
    r#"{"data":{"messageId":"1730000000.000100","platformThreadId":"slack:C1:1729999990.000200"}}"#;
const JSON: [(axum::http::HeaderName, &str); 1] = [(CONTENT_TYPE, "application/json")];

type Finished = State<watch::Sender<usize>>;

/// Prints its plain and its TLS URL, and writes its authority's certificate to `certificate`.
pub async fn serve(certificate: &Path) -> Result<()> {
    let routes = Router::new()
        .route("/v1/agents/{agent}/reply", post(async |_: Bytes| (JSON, SENT)))
        .route("/v1/agents/events/ingest", post(async |finished, body| (JSON, ingest(finished, body))))
        .route("/finished/{count}", get(take_finished))
        .layer(DefaultBodyLimit::disable())
        .with_state(watch::Sender::new(0));
    let plain = TcpListener::bind("127.0.0.1:0").await?;
    let secure = Secure(TcpListener::bind("127.0.0.1:0").await?, acceptor(certificate)?);
    println!("http://{} https://{}", plain.local_addr()?, secure.local_addr()?);
    let plain = plain.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::try_join!(axum::serve(plain, routes.clone()), axum::serve(secure, routes))?;
    Ok(())
}

fn ingest(State(finished): Finished, body: Bytes) -> &'static str {
    if str::from_utf8(&body).is_ok_and(|body| body.contains("\"run-finish\"")) {
        finished.send_modify(|count| *count += 1);
    }
    "{}"
}

/// Waits for that many runs to finish, and counts from zero again.
async fn take_finished(State(finished): Finished, axum::extract::Path(count): axum::extract::Path<usize>) {
    drop(finished.subscribe().wait_for(|so_far| *so_far >= count).await);
    finished.send_replace(0);
}

fn acceptor(certificate: &Path) -> Result<TlsAcceptor> {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Benchmark authority");
    let issuer = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
    std::fs::write(certificate, issuer.pem())?;
    let key = KeyPair::generate()?;
    let chain = vec![CertificateParams::new(["127.0.0.1".into()])?.signed_by(&key, &issuer)?.into()];
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions()?.with_no_client_auth();
    Ok(Arc::new(config.with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()))?).into())
}

struct Secure(TcpListener, TlsAcceptor);

impl Listener for Secure {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (stream, address) = Listener::accept(&mut self.0).await;
            drop(stream.set_nodelay(true));
            if let Ok(stream) = self.1.accept(stream).await {
                return (stream, address);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}
