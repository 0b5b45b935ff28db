//! Accepting a delivery in one process, and running it in another.

use std::fmt;
use std::sync::Arc;

use http::{Extensions, Request};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use tracing::Span;

use super::intake::{Intake, acknowledgement};
use super::response::{self, Response};
use super::waiter::{Caller, Done, QueueCall};
use super::{Bridge, HandlerError};
use crate::store::Signed;
use crate::{ErrorKind, NovuError, Result};

const FORMAT_VERSION: u32 = 1;

/// One call from Novu to the bridge, verified, to put on a queue as JSON. It holds what users wrote, and no
/// secret.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    version: u32,
    id: String,
    agent_id: String,
    conversation_id: String,
    signature: String,
    body: String,
}

impl Delivery {
    /// The same for a delivery and Novu's retries of it, so a queue can drop repeats by it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The agent that it is for.
    pub fn agent_id(&self) -> &str {
        &self.agent_id
    }

    /// Its conversation, by which a queue can keep turns in order.
    pub fn conversation_id(&self) -> &str {
        &self.conversation_id
    }
}

impl fmt::Debug for Delivery {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Delivery")
            .field("id", &self.id)
            .field("agent_id", &self.agent_id)
            .finish_non_exhaustive()
    }
}

/// What [`Bridge::accept`] made of a request.
#[derive(Debug)]
#[non_exhaustive]
pub struct Accepted {
    /// Send this once the delivery is safely on the queue.
    pub response: Response,
    /// The event to run, if the request was one.
    pub delivery: Option<Delivery>,
}

impl Bridge {
    /// Verifies a request, and neither runs nor remembers it.
    pub fn accept(&self, request: &Request<impl AsRef<[u8]>>) -> Accepted {
        let (response, delivery) = match self.read(request) {
            Err(rejection) => (rejection.into_response(), None),
            Ok(Intake::Answered(json)) => (response::ok(&json), None),
            Ok(Intake::Event(job, Signed { signature, body })) => {
                let delivery = Delivery {
                    version: FORMAT_VERSION,
                    id: job.key.to_string(),
                    agent_id: job.payload.agent_id,
                    conversation_id: job.payload.conversation_id,
                    signature,
                    body,
                };
                (response::ok(&acknowledgement()), Some(delivery))
            }
        };
        Accepted { response, delivery }
    }

    /// Verifies a delivery again, its age aside, and runs its turn. A handler's failure comes back, so that
    /// the queue can retry; only a `final_attempt` calls `on_error` and tells the user that the agent failed.
    pub async fn run(&self, delivery: &Delivery, final_attempt: bool) -> Result<(), HandlerError> {
        let abandoned = CancellationToken::new();
        let _cancel_on_drop = abandoned.clone().drop_guard();
        match self.submit(delivery, final_attempt, Extensions::new(), abandoned) {
            Ok(Some(done)) => done.result().await,
            Ok(None) => Ok(()),
            Err(refusal) => Err(Arc::new(refusal)),
        }
    }

    /// Starts a delivery's turn, unless its event is one to ignore.
    pub(crate) fn submit(
        &self,
        delivery: &Delivery,
        is_final_attempt: bool,
        extensions: Extensions,
        abandoned: CancellationToken,
    ) -> Result<Option<Done>> {
        if delivery.version != FORMAT_VERSION {
            return Err(NovuError::new(
                ErrorKind::Validation,
                "A newer novu-agents wrote this delivery. Upgrade this worker.",
            ));
        }
        let job = self.0.setup.job(delivery.body.as_bytes(), Some(&delivery.signature), None).map_err(
            |rejection| {
                let kind = match rejection.status.as_u16() {
                    401 => ErrorKind::Authentication,
                    404 => ErrorKind::NotFound,
                    _ => ErrorKind::Validation,
                };
                NovuError::new(kind, rejection.message)
            },
        )?;
        let Some(job) = job else { return Ok(None) };
        self.0.setup.note_size(&job, delivery.body.len());
        let signed = Signed { signature: delivery.signature.clone(), body: delivery.body.clone() };
        let caller = Caller {
            extensions,
            span: Span::current(),
            stopped: None,
            queue: Some(QueueCall { abandoned, is_final_attempt }),
        };
        // A refusal is the turn's result too.
        Ok(Some(self.0.queue_scheduler.admit(job, signed, caller).1))
    }
}
