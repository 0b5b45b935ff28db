use anyhow::Result;

use super::table::Table;
use crate::generate::Output;
use crate::generate::model::Model;

pub fn generate(_: &Table, _: &Model) -> Result<Vec<Output>> {
    Ok(Vec::new())
}
