//! A store's URL. It may hold a password, so no error quotes it.

use super::connection::Connection;
use crate::{NovuError, Result};

const FORMS: &str = "Write `sqlite:agent.db`, `postgres://user:password@host/database` or `memory`.";

#[derive(Clone)]
pub(crate) enum Location {
    #[cfg(feature = "sqlite")]
    Sqlite(std::path::PathBuf),
    #[cfg(feature = "postgres")]
    Postgres(std::sync::Arc<super::postgres::Server>),
}

impl Location {
    /// `None` is this process's memory.
    pub fn parse(url: &str) -> Result<Option<Self>> {
        let url = url.trim();
        let (scheme, _rest) = url.split_once(':').unwrap_or((url, ""));
        let feature = match scheme.to_ascii_lowercase().as_str() {
            "memory" => return Ok(None),
            #[cfg(feature = "sqlite")]
            "sqlite" => return Ok(Some(Self::Sqlite(super::sqlite::path(_rest)?))),
            #[cfg(feature = "postgres")]
            "postgres" | "postgresql" => {
                return Ok(Some(Self::Postgres(super::postgres::Server::parse(_rest)?.into())));
            }
            other => ["sqlite", "postgres"].into_iter().find(|known| other.trim_end_matches("ql") == *known),
        };
        Err(NovuError::config(match feature {
            Some(feature) => format!("This store needs the feature `{feature}` of the crate novu-agents."),
            None if url.starts_with(['"', '\'']) => {
                "The store (or NOVU_AGENTS_STORE) is in quotes; remove them.".into()
            }
            None => format!("The store (or NOVU_AGENTS_STORE) is not a URL that is known. {FORMS}"),
        }))
    }

    pub(super) async fn connect(&self, _may_create: bool) -> Result<Box<dyn Connection>> {
        match *self {
            #[cfg(feature = "sqlite")]
            Self::Sqlite(ref path) => Ok(Box::new(super::sqlite::Sqlite::open(path, _may_create)?)),
            #[cfg(feature = "postgres")]
            Self::Postgres(ref server) => Ok(Box::new(server.connect().await?)),
        }
    }
}
