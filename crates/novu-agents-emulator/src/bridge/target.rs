//! Where a bridge is, and one exchange with it. It drives hyper itself, so that no proxy variable
//! and no name look-up can send a call off this machine.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use url::{Host, Url};

use super::DeliveryFailure;

/// Room for a `discover` that lists many workflows, with their code.
const READ_BODY_BYTES: usize = 16 * 1024 * 1024;

type Function = dyn Fn(Request<Bytes>) -> BoxFuture<'static, Response<Bytes>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Target {
    pub url: Url,
    function: Option<Arc<Function>>,
}

impl Target {
    pub fn url(text: &str) -> Result<Self, String> {
        let url =
            Url::parse(text).map_err(|error| format!("the bridge URL is not valid ({error}); {ADVICE}"))?;
        addresses(&url)?;
        Ok(Self { url, function: None })
    }

    pub fn function<F>(function: impl Fn(Request<Bytes>) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Response<Bytes>> + Send + 'static,
    {
        let url = Url::parse("http://localhost/").expect("a valid URL");
        Self { url, function: Some(Arc::new(move |request| function(request).boxed())) }
    }

    pub fn is_function(&self) -> bool {
        self.function.is_some()
    }

    /// A connection on which no request is sent.
    pub async fn connect(&self) -> std::io::Result<TcpStream> {
        TcpStream::connect(addresses(&self.url).unwrap_or_default().as_slice()).await
    }

    /// `url` is the target's own, or where it redirected to.
    pub(super) async fn exchange(
        &self,
        url: &Url,
        request: Request<Bytes>,
    ) -> Result<Response<Bytes>, DeliveryFailure> {
        let unreachable = |reason| DeliveryFailure::Unreachable { reason };
        let addresses = addresses(url).map_err(|reason| DeliveryFailure::Blocked { reason })?;
        match self.function.as_ref().filter(|_| url.origin() == self.url.origin()) {
            Some(function) => {
                let call = AssertUnwindSafe(async { function(request).await });
                call.catch_unwind().await.map_err(|_| unreachable("its function panicked".to_owned()))
            }
            None => over_tcp(&addresses, request)
                .await
                .map_err(|error| unreachable(format!("{}: {error}", url.origin().ascii_serialization()))),
        }
    }
}

const ADVICE: &str = "give one such as http://127.0.0.1:4000/api/novu";

/// The messages leave out the path and query, which may hold a secret.
fn addresses(url: &Url) -> Result<Vec<SocketAddr>, String> {
    if url.scheme() != "http" {
        return Err(format!("the emulator calls only plain http bridges on loopback; {ADVICE}"));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(format!("a bridge URL cannot hold credentials; {ADVICE}"));
    }
    let ips: Vec<IpAddr> = match url.host() {
        Some(Host::Domain("localhost")) => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
        Some(Host::Ipv4(ip)) if ip.is_loopback() => vec![ip.into()],
        Some(Host::Ipv6(ip)) if ip.is_loopback() => vec![ip.into()],
        _ => {
            let host = url.host_str().unwrap_or_default();
            return Err(format!(
                "the emulator calls only bridges on loopback, which {host} is not; {ADVICE}"
            ));
        }
    };
    Ok(ips.into_iter().map(|ip| SocketAddr::new(ip, url.port().unwrap_or(80))).collect())
}

async fn over_tcp(
    addresses: &[SocketAddr],
    request: Request<Bytes>,
) -> Result<Response<Bytes>, Box<dyn std::error::Error + Send + Sync>> {
    let stream = TcpStream::connect(addresses).await?;
    stream.set_nodelay(true)?;
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    let exchange = async {
        let (head, mut incoming) = sender.send_request(request.map(Full::new)).await?.into_parts();
        let mut body = Vec::new();
        while body.len() < READ_BODY_BYTES
            && let Some(frame) = incoming.frame().await
        {
            body.extend_from_slice(&frame?.into_data().unwrap_or_default());
        }
        Ok(Response::from_parts(head, body.into()))
    };
    tokio::pin!(exchange);
    tokio::select! {
        response = &mut exchange => response,
        // What the connection had read, or its error, is still there for the exchange.
        _ = connection => exchange.await,
    }
}
