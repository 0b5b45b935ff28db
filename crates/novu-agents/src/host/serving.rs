//! Gives a bridge's work to a link.

use std::sync::Arc;

use futures_util::{FutureExt, TryFutureExt};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{Failure, HostRequest, HostResponse, Link, Opened, Step};
use crate::bridge::Worker;
use crate::{Bridge, Delivery, NovuError, Violation};

/// What a bridge made of a request.
pub struct Received {
    /// What to answer, unless that is to come as a [`Step::Respond`].
    pub response: Option<HostResponse>,
    /// Work that is not over yet, such as a turn. A `waitUntil` hook is given its end.
    pub turn: Option<Opened>,
}

impl Link {
    /// Takes a request without blocking. The end of its turn is always `Ok`: a failure has been logged.
    ///
    /// `has_hook` is for a host that was given a `waitUntil`.
    pub fn receive(&self, bridge: &Bridge, request: HostRequest, ticket: u64, has_hook: bool) -> Received {
        let HostRequest(upload, trace) = request;
        let mut request = match upload.finish() {
            Ok(request) => request,
            Err(rejection) => {
                return Received { response: Some(rejection.into_response().into()), turn: None };
            }
        };
        *request.extensions_mut() = self.extensions(Some(ticket));
        if let Some(trace) = trace {
            request.extensions_mut().insert(trace);
        }
        let standing = if bridge.may_freeze(has_hook) { None } else { self.stand_by(bridge) };
        let (mut response, done) = bridge.receive(&request, || self.worker(), has_hook);
        let at_once = (&mut response).now_or_never().map(HostResponse::from);
        let (is_answered, done) = (at_once.is_some(), done.filter(|done| !done.is_over()));
        let turn = (!is_answered || done.is_some() || standing.is_some()).then(|| {
            let (origin, log) = (self.origin(Some(ticket)), request.extensions_mut().remove::<super::Log>());
            let opened = self.track(
                ticket,
                log.unwrap_or_default().scope(async move {
                    if !is_answered {
                        origin.send(Step::Respond(ticket, response.await.into()));
                    }
                    if let Some(done) = done {
                        done.wait().await;
                    }
                    Ok(Value::Null)
                }),
            );
            either(opened, standing)
        });
        Received { response: at_once, turn }
    }

    /// [`Bridge::start`]. With a database, the host then pulls until the bridge is closed.
    pub fn start(&self, bridge: &Bridge, ticket: u64) -> Opened {
        let standing = self.stand_by(bridge);
        let started = bridge.start_with(self.worker()).map_ok(|()| Value::Null).err_into();
        either(self.track(ticket, started), standing)
    }

    /// [`Bridge::run`], for the JSON that `accept` gave. Its end has what the turn failed with.
    pub fn run(&self, bridge: &Bridge, delivery: Value, final_attempt: bool, ticket: u64) -> Opened {
        let abandoned = CancellationToken::new();
        let done = serde_json::from_value::<Delivery>(delivery)
            .map_err(|_| {
                let message = "is not a delivery; pass what `accept` gave, unchanged";
                NovuError::from(Violation::new("wrong-type", "$", message))
            })
            .and_then(|delivery| {
                bridge.submit(&delivery, final_attempt, self.extensions(Some(ticket)), abandoned.clone())
            });
        self.open(ticket, Some(abandoned), async move {
            if let Some(done) = done? {
                done.result().await.map_err(|error| Failure::of(&*error))?;
            }
            Ok(Value::Null)
        })
    }

    fn stand_by(&self, bridge: &Bridge) -> Option<Opened> {
        bridge.has_database().then(|| self.stand_until(bridge.drained()))?
    }

    fn worker(&self) -> Worker {
        let link = Arc::downgrade(&self.0);
        Worker {
            adopt: Arc::new(move |done| {
                let link = Self(link.upgrade()?);
                link.adopt(done.wait()).map(|ticket| link.extensions(Some(ticket)))
            }),
            stopped: self.0.stopped.clone(),
            log: self.log(None),
        }
    }
}

fn either(opened: Opened, other: Option<Opened>) -> Opened {
    Opened { must_pull: opened.must_pull || other.is_some_and(|other| other.must_pull) }
}
