//! One delivery's turn, as a series of promises.
//!
//! JavaScript pulls each call of a handler from where the request came in. So handlers keep that
//! request's async context, a turn keeps the process alive, and an idle bridge holds no callback.

use std::sync::Arc;

use napi::bindgen_prelude::Object;
use napi::{Env, Result};
use napi_derive::napi;
use novu_agents::bindings::{Extensions, runtime};
use tokio::sync::{Mutex, mpsc};

use crate::call::{guarded, promise};
use crate::handlers::{Invocation, hosted_by};

/// A handler to call, the turn's end, or its failure.
type Step = Result<Option<Invocation>>;

/// The core's end of a [`Dispatch`].
pub(crate) struct Line(mpsc::UnboundedSender<Step>);

impl Line {
    pub fn extensions(&self, body_bytes: usize) -> Extensions {
        let steps = self.0.clone();
        hosted_by(body_bytes, move |invocation| drop(steps.send(Ok(Some(invocation)))))
    }

    pub fn end_after(self, turn: impl Future<Output = Result<()>> + Send + 'static) {
        runtime().spawn(async move { drop(self.0.send(guarded(turn).await.map(|()| None))) });
    }
}

/// JavaScript's end of it.
#[napi]
pub struct Dispatch {
    steps: Arc<Mutex<mpsc::UnboundedReceiver<Step>>>,
}

#[napi]
impl Dispatch {
    pub(crate) fn new() -> (Self, Line) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self { steps: Arc::new(Mutex::new(receiver)) }, Line(sender))
    }

    /// Resolves to a handler to call, or to null when the turn is over.
    #[napi(catch_unwind)]
    pub fn next<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        let steps = Arc::clone(&self.steps);
        promise(env, async move { steps.lock().await.recv().await.unwrap_or(Ok(None)) })
    }
}
