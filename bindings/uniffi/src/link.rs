//! The link over which a bridge's or a test kit's handlers run.

use std::sync::Arc;

use novu_agents::host::{Link, Step};

use crate::delivery::HttpResponse;
use crate::error::{NativeError, Result};
use crate::invocation::NativeInvocation;
use crate::logs::NativeRecord;
use crate::task::run;

/// The link's [`Step`].
#[derive(uniffi::Enum)]
pub enum NativeStep {
    Begin {
        ticket: u64,
    },
    Respond {
        ticket: u64,
        response: HttpResponse,
    },
    Invoke {
        id: u64,
        ticket: Option<u64>,
        agent_id: String,
        conversation_id: String,
        handler: String,
        error: Option<NativeError>,
        invocation: Arc<NativeInvocation>,
    },
    Cancel {
        id: u64,
    },
    End {
        ticket: u64,
        error: Option<NativeError>,
    },
    Log {
        ticket: Option<u64>,
        record: NativeRecord,
    },
}

impl From<Step> for NativeStep {
    fn from(step: Step) -> Self {
        match step {
            Step::Begin(ticket) => Self::Begin { ticket },
            Step::Respond(ticket, response) => Self::Respond { ticket, response: response.into() },
            Step::Invoke(invocation) => Self::Invoke {
                id: invocation.id,
                ticket: invocation.ticket,
                agent_id: invocation.agent_id().into(),
                conversation_id: invocation.context.conversation_ref().conversation_id.clone(),
                handler: invocation.handler.into(),
                error: invocation.error.clone().map(Into::into),
                invocation: Arc::new(NativeInvocation(invocation)),
            },
            Step::Cancel(id) => Self::Cancel { id },
            Step::End(ticket, result) => Self::End { ticket, error: result.err().map(Into::into) },
            Step::Log(ticket, record) => Self::Log { ticket, record: record.into() },
        }
    }
}

#[derive(uniffi::Record)]
pub struct NativeSteps {
    steps: Vec<NativeStep>,
    has_more: bool,
}

#[derive(Default, uniffi::Object)]
pub struct NativeLink(pub(crate) Link);

#[uniffi::export]
impl NativeLink {
    #[uniffi::constructor]
    fn new() -> Self {
        Self::default()
    }

    fn abandon(&self, ticket: u64) {
        self.0.abandon(ticket);
    }

    async fn next_steps(&self) -> Result<NativeSteps> {
        let steps = self.0.next();
        let (steps, has_more) = run(None, async move { Ok(steps.await) }).await?;
        Ok(NativeSteps { steps: steps.into_iter().map(Into::into).collect(), has_more })
    }
}
