//! What the generated management methods call. Only Kotlin has them, which cancels a call by dropping it.

use std::sync::Arc;

use novu_agents::SkillSource;
use novu_agents::host::{self, Pages};
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use crate::arguments::{Arguments, to_json, typed};
use crate::client::NativeClient;
use crate::error::Result;
use crate::task::run;

#[uniffi::export]
fn native_skill_from_path(path: String) -> Result<SkillSource> {
    Ok(SkillSource::from_path(path)?)
}

impl NativeClient {
    pub async fn manage<T: DeserializeOwned>(&self, method: &'static str, arguments: Arguments) -> Result<T> {
        let (client, arguments) = (self.0.clone(), to_json(arguments)?);
        typed(run(None, async move { Ok(host::manage(&client, method, arguments).await?) }).await?)
    }
}

#[uniffi::export]
impl NativeClient {
    fn list(&self, method: String, arguments: Arguments) -> Result<NativePages> {
        Ok(NativePages(Arc::new(Mutex::new(host::list(&self.0, &method, to_json(arguments)?)?))))
    }
}

/// It does nothing between two reads, so the host sets the pace.
#[derive(uniffi::Object)]
pub struct NativePages(Arc<Mutex<Box<dyn Pages>>>);

impl NativePages {
    /// An empty page means the end.
    pub async fn next_page<Row: DeserializeOwned>(&self) -> Result<Vec<Row>> {
        let pages = self.0.clone();
        typed(run(None, async move { Ok(pages.lock().await.next_page().await?) }).await?.into())
    }
}
