//! One PostgreSQL server on loopback for all the tests, with a password and TLS.

#[path = "../../../../../tests/postgres/server.rs"]
mod launcher;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

pub use launcher::PASSWORD;
use launcher::Server;
use tokio_postgres::{NoTls, SimpleQueryMessage};

use crate::support::tls::Authority;

pub struct Postgres {
    pub server: Server,
    /// The PEM of the authority that signed its certificate, which is for `localhost`.
    pub authority: String,
}

/// `None` if it is not installed, which CI does not allow.
pub fn server() -> Option<&'static Postgres> {
    static SERVER: LazyLock<Option<Postgres>> = LazyLock::new(|| {
        let authority = Authority::generate();
        let (certificate, key) = authority.issue("localhost");
        let Some(server) = Server::start("-c ssl=on -c fsync=off", (&certificate, &key)) else {
            assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs a PostgreSQL server");
            // Past the harness, which hides what a passing test prints.
            let _ =
                std::io::Write::write_all(&mut std::io::stderr(), b"SKIPPED: PostgreSQL is not installed\n");
            return None;
        };
        Some(Postgres { server, authority: std::fs::read_to_string(&authority.file).unwrap() })
    });
    SERVER.as_ref()
}

impl Postgres {
    pub async fn new_database(&self) -> String {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("test_{}", COUNT.fetch_add(1, Ordering::Relaxed));
        query(&self.server.url("postgres"), &format!("CREATE DATABASE {name} TEMPLATE template0")).await;
        self.server.url(&name)
    }
}

/// Each row's first column.
pub async fn query(url: &str, sql: &str) -> Vec<String> {
    let (client, connection) = tokio_postgres::connect(url, NoTls).await.unwrap();
    tokio::spawn(connection);
    let rows = client.simple_query(sql).await.unwrap().into_iter().filter_map(|message| match message {
        SimpleQueryMessage::Row(row) => Some(row.get(0).unwrap_or_default().to_owned()),
        _ => None,
    });
    rows.collect()
}
