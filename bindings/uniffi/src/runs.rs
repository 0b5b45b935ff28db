//! A model's run: what it is given, and the events that it produces.

use std::collections::HashMap;

use novu_agents::host::{RemoteRunner, Stream, parse_json};

use crate::arguments::{Arguments, to_json};
use crate::error::Result;
use crate::invocation::NativeInvocation;
use crate::stream::NativeStream;
use crate::task::{in_runtime, run};
use crate::turn::NativeTurn;

#[uniffi::export]
fn card_schema_json() -> String {
    novu_agents::card_schema().to_string()
}

#[uniffi::export]
impl NativeTurn {
    /// A stream that also takes events.
    fn open_run(&self) -> Result<NativeStream> {
        Ok(NativeStream(in_runtime(|| Stream::open_run(&self.0))?))
    }
}

#[uniffi::export]
impl NativeStream {
    fn push_event(&self, json: String) -> Result<()> {
        let event = parse_json(&json)?;
        Ok(in_runtime(|| self.0.push_event(event))?)
    }

    /// All the text of a run so far.
    fn text(&self) -> String {
        self.0.text()
    }
}

#[derive(uniffi::Object)]
pub struct NativeRemoteRunner(RemoteRunner);

#[uniffi::export]
impl NativeRemoteRunner {
    #[uniffi::constructor]
    fn new(url: String, headers: HashMap<String, String>, timeout_seconds: Option<f64>) -> Result<Self> {
        Ok(Self(RemoteRunner::new(&url, &Vec::from_iter(headers), timeout_seconds)?))
    }
}

#[uniffi::export]
impl NativeInvocation {
    async fn run_input_json(&self, options: Arguments) -> Result<String> {
        let input = self.0.run_input(to_json(options)?);
        run(None, async move { Ok(input.await?.to_string()) }).await
    }

    async fn model_messages_json(&self, format: String, options: Arguments) -> Result<String> {
        let messages = self.0.model_messages(&format, to_json(options)?);
        run(None, async move { Ok(messages.await?.to_string()) }).await
    }

    async fn run_remote(&self, runner: &NativeRemoteRunner) -> Result<()> {
        let relayed = self.0.run_remote(&runner.0);
        run(None, async move { Ok(relayed.await?) }).await
    }
}
