//! What the generated management methods call. Only Kotlin has them, which cancels a call by dropping it.

use std::sync::Arc;

use novu_agents::SkillSource;
use novu_agents::host::{self, Log, Pages};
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
        let (client, arguments) = (self.client.clone(), to_json(arguments)?);
        let call = async move { Ok(host::manage(&client, method, arguments).await?) };
        typed(run(None, self.log.scope(call)).await?)
    }
}

#[uniffi::export]
impl NativeClient {
    fn list(&self, method: String, arguments: Arguments) -> Result<NativePages> {
        let pages = host::list(&self.client, &method, to_json(arguments)?)?;
        Ok(NativePages { pages: Arc::new(Mutex::new(pages)), log: self.log.clone() })
    }
}

/// It does nothing between two reads, so the host sets the pace.
#[derive(uniffi::Object)]
pub struct NativePages {
    pages: Arc<Mutex<Box<dyn Pages>>>,
    log: Log,
}

impl NativePages {
    /// An empty page means the end.
    pub async fn next_page<Row: DeserializeOwned>(&self) -> Result<Vec<Row>> {
        let pages = self.pages.clone();
        let call = async move { Ok(pages.lock().await.next_page().await?) };
        typed(run(None, self.log.scope(call)).await?.into())
    }
}
