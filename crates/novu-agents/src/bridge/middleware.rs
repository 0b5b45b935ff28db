//! Code that runs around each handler.

use std::fmt;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use http::Extensions;

use super::agent::{AnswerKind, Handled, Handler};
use super::{Answer, Context};
use crate::BoxError;
use crate::sync::lock;
use crate::turn::calls::{self, Sent};

pub(super) type Middleware = Arc<dyn Fn(Context, Next) -> Handled + Send + Sync>;

/// What a [middleware](super::BridgeBuilder::middleware) wraps: any later ones, and the handler.
#[must_use = "the handler runs only if this does"]
pub struct Next {
    ctx: Context,
    handler: Handler,
}

impl Next {
    /// Runs the handler, lets its streams end, and sends what it returned. The turn stays open.
    pub async fn run(self) -> Result<(), BoxError> {
        let answer = (self.handler)(self.ctx.clone()).await?;
        self.ctx.send_answer(answer).await
    }
}

/// `handler` inside all of `middleware`, of which the first is outermost.
pub(super) fn wrap(handler: &Handler, middleware: &[Middleware]) -> Handler {
    middleware.iter().rev().cloned().fold(handler.clone(), |handler, middleware| {
        Arc::new(move |ctx: Context| middleware(ctx.clone(), Next { ctx, handler: handler.clone() }))
    })
}

pub(super) fn boxed<R: Into<Answer>, F: Future<Output = Result<R, BoxError>> + Send + 'static>(
    middleware: impl Fn(Context, Next) -> F + Send + Sync + 'static,
) -> Middleware {
    Arc::new(move |ctx, next| middleware(ctx, next).map(|result| result.map(Into::into)).boxed())
}

impl Context {
    /// Does for a handler inside a middleware what the turn's end does for any other.
    pub(crate) async fn send_answer(&self, answer: Answer) -> Result<(), BoxError> {
        let posts = match answer.0 {
            AnswerKind::Reply(message) => self.verb("reply", |turn| calls::answer(turn, message)),
            AnswerKind::Nothing | AnswerKind::Suppress => Ok(Vec::new()),
        };
        let streamed = if posts.is_ok() { self.finish_streams().await } else { Ok(()) };
        self.outbox().code_resumed();
        streamed?;
        let posts = posts?;
        if !posts.is_empty() {
            self.verb("reply", |turn| Sent::new(turn, posts))?.reported().await?;
        }
        Ok(())
    }
}

/// Values that a turn's middleware and handlers share, one of each type.
#[derive(Default)]
pub struct Locals(Mutex<Extensions>);

impl Locals {
    /// Keeps a value until the turn ends, in place of any other of its type.
    pub fn insert<T: Clone + Send + Sync + 'static>(&self, value: T) {
        let _replaced = lock(&self.0).insert(value);
    }

    /// A clone of the value of this type.
    pub fn get<T: Clone + Send + Sync + 'static>(&self) -> Option<T> {
        lock(&self.0).get().cloned()
    }
}

impl fmt::Debug for Locals {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Locals").finish_non_exhaustive()
    }
}

impl fmt::Debug for Next {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Next").finish_non_exhaustive()
    }
}
