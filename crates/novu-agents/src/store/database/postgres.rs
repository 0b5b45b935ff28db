//! PostgreSQL, for several machines. Nothing outlasts a transaction, so it works behind a transaction pooler.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use novu_agents_protocol::text::excerpt;
use serde_json::Value;
use tokio_postgres::config::SslMode;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_util::task::AbortOnDropHandle;

use super::connection::{Connection, Row, Sql, Step};
use crate::transport::tls;
use crate::{ErrorKind, NovuError, Result};

const CONNECT_LIMIT: Duration = Duration::from_secs(5);
/// A process that is paused within a transaction loses its locks. Every statement has an index, which the
/// planner would pass over while a table's statistics still say that it is small.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '4s'; \
    SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off; \
    SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint";

pub(crate) struct Server {
    config: Config,
    tls: MakeRustlsConnect,
}

pub(super) struct Postgres {
    client: Client,
    _socket: AbortOnDropHandle<()>,
}

impl Server {
    /// `sslmode` and `sslrootcert` mean what they do to libpq, except that `verify-ca` checks the name too.
    pub fn parse(after_scheme: &str) -> Result<Self> {
        let (base, query) = after_scheme.split_once('?').unwrap_or((after_scheme, ""));
        let is_tls = |pair: &&str| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert=");
        let others = Vec::from_iter(query.split('&').filter(|pair| !is_tls(pair))).join("&");
        let option = |name: &str| {
            url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value)
        };
        // The parser's own message may quote a part of the password.
        let config = format!("postgres:{base}?{others}").parse::<Config>().ok();
        let is_whole = |config: &Config| !config.get_hosts().is_empty() && base.matches('@').count() <= 1;
        let mut config = config.filter(is_whole).ok_or_else(|| {
            NovuError::config(
                "The PostgreSQL store's URL cannot be read. Write `postgres://user:password@host:5432/database`, \
                 percent-encode any `@`, `/`, `?` or `%` in the password, and remove options that libpq lacks.",
            )
        })?;
        let root = option("sslrootcert");
        let (mode, verifies) = match option("sslmode").as_deref() {
            Some("disable") => (SslMode::Disable, false),
            None | Some("allow" | "prefer") if root.is_none() => (SslMode::Prefer, false),
            None | Some("allow" | "prefer" | "require") => (SslMode::Require, root.is_some()),
            Some("verify-ca" | "verify-full") => (SslMode::Require, true),
            Some(_) => {
                return Err(NovuError::config(
                    "The store's `sslmode` must be disable, prefer, require or verify-full.",
                ));
            }
        };
        let tls = match verifies {
            true => tls::config(root.as_deref().filter(|root| *root != "system").map(Path::new))?,
            false => tls::unverified::config(),
        };
        config.ssl_mode(mode).connect_timeout(CONNECT_LIMIT);
        if config.get_application_name().is_none() {
            config.application_name("novu-agents");
        }
        Ok(Self { config, tls: MakeRustlsConnect::new(tls) })
    }

    pub(super) async fn connect(&self) -> Result<Postgres> {
        let (client, socket) = self.config.connect(self.tls.clone()).await.map_err(explain)?;
        Ok(Postgres { client, _socket: AbortOnDropHandle::new(tokio::spawn(socket.map(drop))) })
    }
}

fn explain(error: tokio_postgres::Error) -> NovuError {
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    let cause = match error.as_db_error() {
        // Its details may quote a row.
        Some(refusal) => refusal.message().into(),
        None => causes.last().map(ToString::to_string).unwrap_or_default(),
    };
    let (kind, fix) = match error.code().map_or("", |code| code.code()) {
        "28000" | "28P01" => (ErrorKind::Config, "Check the user and password in its URL"),
        "3D000" => (ErrorKind::Config, "Create that database, or correct its name in the URL"),
        "42501" | "3F000" => (ErrorKind::Config, "Let this user create and change tables in its schema"),
        "25006" => (ErrorKind::Unavailable, "It is read-only, so name the primary server"),
        "53100" => (ErrorKind::Unavailable, "Its disk is full. Free some space, or lower `retention`"),
        "53300" => (ErrorKind::Unavailable, "Raise `max_connections`, or use a pooler"),
        _ if cause.contains("password missing") => (ErrorKind::Config, "Put the password in its URL"),
        _ if cause.contains("certificate") => {
            (ErrorKind::Config, "Check the host's name, and give its authority's file as `sslrootcert`")
        }
        _ if cause.contains("support TLS") => (ErrorKind::Config, "Turn TLS on there, or change `sslmode`"),
        _ => (ErrorKind::Unavailable, "Check that the server is up, and the host and port in its URL"),
    };
    NovuError::new(kind, format!("The PostgreSQL store cannot be used: {}. {fix}.", excerpt(&cause, 300)))
}

impl Postgres {
    async fn run(&self, sql: &Sql) -> Result<Vec<Row>> {
        let values = Vec::from_iter(sql.values.iter().map(|value| -> (Box<dyn ToSql + Send + Sync>, Type) {
            match value {
                // PostgreSQL's text cannot hold this character. In JSON it is escaped.
                Value::String(text) if text.contains('\0') => {
                    (Box::new(text.replace('\0', "\u{fffd}")), Type::TEXT)
                }
                Value::String(text) => (Box::new(text.as_str()), Type::TEXT),
                number => (Box::new(number.as_i64().unwrap_or(i64::MAX)), Type::INT8),
            }
        }));
        let values =
            Vec::from_iter(values.iter().map(|(value, ty)| (&**value as &(dyn ToSql + Sync), ty.clone())));
        // Unlike `query`, this prepares no named statement.
        let rows = self.client.query_typed(&sql.text, &values).await.map_err(explain)?;
        let cell = |row: &tokio_postgres::Row, index: usize| match *row.columns()[index].type_() {
            Type::INT8 => row.try_get::<_, i64>(index).ok().into(),
            _ => Value::from(row.try_get::<_, &str>(index).ok()),
        };
        Ok(rows.iter().map(|row| (0..row.len()).map(|index| cell(row, index)).collect()).collect())
    }
}

impl Connection for Postgres {
    fn begin(&mut self) -> Step<'_, u64> {
        Box::pin(async {
            let now = self.client.simple_query(BEGIN).await.map_err(explain)?.iter().find_map(|message| {
                let SimpleQueryMessage::Row(row) = message else { return None };
                row.get(0)?.parse().ok()
            });
            now.ok_or_else(|| {
                NovuError::config("The store did not tell its time. Check that it is PostgreSQL.")
            })
        })
    }

    fn query<'a>(&'a mut self, sql: &'a Sql) -> Step<'a, Vec<Row>> {
        self.run(sql).boxed()
    }

    fn query_all<'a>(&'a mut self, statements: &'a [Sql]) -> Step<'a, Vec<Vec<Row>>> {
        // The first failure is the cause. Those after it only say that the transaction is aborted.
        join_all(statements.iter().map(|sql| self.run(sql))).map(Result::from_iter).boxed()
    }

    fn lock_schema(&mut self) -> Step<'_, bool> {
        Box::pin(async {
            self.run(&Sql::new("SELECT pg_advisory_xact_lock(hashtext('novu_agents_schema'))")).await?;
            // A scan of the catalogue sees what was committed while this waited, which a cached lookup may not.
            let tables = "SELECT 1 FROM pg_tables WHERE tablename = 'novu_agents_schema' AND schemaname = current_schema()";
            Ok(!self.run(&Sql::new(tables)).await?.is_empty())
        })
    }

    fn is_closed(&self) -> bool {
        self.client.is_closed()
    }

    fn row_locks(&self) -> [&'static str; 2] {
        [" FOR UPDATE", " FOR UPDATE SKIP LOCKED"]
    }
}
