//! The tables. docs/reference/formats.md describes them, and every later release must open them.

use super::connection::{Connection, Sql};
use crate::{NovuError, Result};

/// Each takes the schema one version further, from none. Only ever add to these.
const MIGRATIONS: [&str; 1] = [include_str!("schema-1.sql")];

pub(super) async fn migrate(connection: &mut dyn Connection, may_create: bool) -> Result<()> {
    connection.begin().await?;
    let version = match connection.lock_schema().await? {
        true => {
            let rows = connection.query(&Sql::new("SELECT max(version) FROM novu_agents_schema")).await?;
            rows[0][0].as_u64().unwrap_or_default() as usize
        }
        false if may_create => 0,
        false => {
            return Err(NovuError::config("No bridge has used this database. Check the store's URL."));
        }
    };
    let pending = MIGRATIONS.get(version..).ok_or_else(|| {
        NovuError::config(format!(
            "A newer novu-agents has moved the store to schema {version}, and this one knows {}. Upgrade it.",
            MIGRATIONS.len()
        ))
    })?;
    let statements = pending.iter().flat_map(|migration| migration.trim_end().split_terminator(';'));
    for statement in statements.map(Sql::new).chain([Sql::new("COMMIT")]).collect::<Vec<_>>() {
        connection.query(&statement).await?;
    }
    Ok(())
}
