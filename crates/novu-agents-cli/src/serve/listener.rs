//! The bridge's HTTP server. It drives hyper itself, because `axum::serve` never closes a silent connection.

use std::io::ErrorKind;
use std::time::Duration;

use anyhow::{Context, anyhow};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use novu_agents::Bridge;
use tokio::net::{TcpListener, TcpStream};

use crate::variable;

const DEFAULT_PORT: u16 = 4000;
/// Longer than the minute for which most load balancers reuse an idle connection.
const IDLE_TIMEOUT: Duration = Duration::from_secs(75);
const ACCEPT_PAUSE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Address {
    /// The address to listen on [default: 127.0.0.1, or 0.0.0.0 when PORT is set]
    #[arg(long, value_name = "ADDRESS")]
    host: Option<String>,
    /// The port; 0 takes any free one [default: PORT, or else 4000]
    #[arg(long)]
    port: Option<u16>,
}

impl Address {
    pub async fn bind(&self) -> anyhow::Result<TcpListener> {
        let (host, port) = self.resolve(variable("PORT").as_deref())?;
        TcpListener::bind((host, port)).await.map_err(|error| {
            let fix = match error.kind() {
                ErrorKind::AddrInUse => "Stop the program that has the port, or choose another with --port",
                ErrorKind::PermissionDenied => "Choose a port above 1023 with --port",
                _ => "Give --host an address of this machine, with no port, such as 0.0.0.0",
            };
            anyhow!("cannot listen on port {port} of {host}: {error}. {fix}")
        })
    }

    /// A platform that sets `PORT` calls from outside the container.
    fn resolve(&self, port_variable: Option<&str>) -> anyhow::Result<(&str, u16)> {
        let default_host = if port_variable.is_some() { "0.0.0.0" } else { "127.0.0.1" };
        let port = match (self.port, port_variable) {
            (Some(port), _) => port,
            (None, Some(text)) => text.trim().parse().ok().with_context(|| {
                format!("PORT is `{text}`. Set it to a number up to 65535, or pass --port")
            })?,
            (None, None) => DEFAULT_PORT,
        };
        Ok((self.host.as_deref().unwrap_or(default_host).trim_matches(['[', ']']), port))
    }
}

/// Dropping the future frees the port. Open connections stay, so that their requests are answered.
pub async fn serve(listener: TcpListener, bridge: &Bridge) -> std::convert::Infallible {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(serve_connection(stream, bridge.clone()))),
            Err(error)
                if matches!(error.kind(), ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset) => {}
            Err(error) => {
                tracing::error!("cannot accept a connection: {error}. Check the limit on open files");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

async fn serve_connection(stream: TcpStream, bridge: Bridge) {
    let _ = stream.set_nodelay(true);
    let mut server = http1::Builder::new();
    server.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
    // A connection that breaks concerns only its caller.
    let _ = server.serve_connection(TokioIo::new(stream), TowerToHyperService::new(bridge)).await;
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn only_a_flag_or_the_port_variable_opens_it_to_other_machines() {
        let no_flags = Address { host: None, port: None };
        assert_eq!(no_flags.resolve(None).unwrap(), ("127.0.0.1", 4000));
        assert_eq!(no_flags.resolve(Some("8080")).unwrap(), ("0.0.0.0", 8080));
        let flags = Address { host: Some("[::1]".into()), port: Some(9000) };
        assert_eq!(flags.resolve(Some("8080")).unwrap(), ("::1", 9000));
    }
}
