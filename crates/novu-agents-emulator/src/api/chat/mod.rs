//! The routes that a subscriber's device calls. None of them takes the secret key.

mod cancel;
mod lookup;
mod post;
mod read;
mod sign_in;

use http::Method;
use http::header::AUTHORIZATION;
use http::request::Parts;
use lookup::own_thread;
use serde_json::Value;

use super::query::Query;
use crate::api_error::{ApiError, ApiResult};
use crate::chat::Session;
use crate::fault::Fault;
use crate::state::State;
use crate::world::World;

enum Operation {
    SignIn,
    Post,
    List,
    Get(String),
    Events(String),
    Cancel(String),
}

/// A request's route.
pub(super) struct Endpoint {
    operation: Operation,
    token: String,
    query: Query,
    has_idempotency_key: bool,
}

impl Endpoint {
    pub fn find(head: &Parts) -> Option<Self> {
        let path = head.uri.path().strip_prefix("/v1/")?;
        let parts: Vec<_> = path.strip_suffix('/').unwrap_or(path).split('/').collect();
        let operation = match (&head.method, parts.as_slice()) {
            (&Method::POST, ["inbox", "session"]) => Operation::SignIn,
            (&Method::POST, ["web-chat", "conversations"]) => Operation::Post,
            (&Method::GET, ["web-chat", "conversations"]) => Operation::List,
            (&Method::GET, ["web-chat", "conversations", id]) => Operation::Get((*id).to_owned()),
            (&Method::GET, ["web-chat", "conversations", id, "events"]) => {
                Operation::Events((*id).to_owned())
            }
            (&Method::POST, ["web-chat", "conversations", id, "cancel"]) => {
                Operation::Cancel((*id).to_owned())
            }
            _ => return None,
        };
        let token =
            head.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
        Some(Self {
            operation,
            token: token.unwrap_or_default().to_owned(),
            query: Query::of(&head.uri),
            has_idempotency_key: head.headers.get("idempotency-key").is_some_and(|key| !key.is_empty()),
        })
    }

    pub fn admit(&self, world: &World) -> Result<(), ApiError> {
        match &self.operation {
            Operation::SignIn => Ok(()),
            // Novu's idempotency wants a user, whom this route does not sign in until later.
            Operation::Post if self.has_idempotency_key => Err(ApiError::internal()),
            Operation::Cancel(id) if world.switches.is_3_19() => {
                Err(ApiError::new(404, format!("Cannot POST /v1/web-chat/conversations/{id}/cancel")))
            }
            _ => self.session(world).map(drop),
        }
    }

    pub fn success_status(&self, body: &Value) -> u16 {
        match self.operation {
            Operation::SignIn => 201,
            Operation::Post if body["actionId"].is_null() => 201,
            _ => 200,
        }
    }

    pub fn handle(
        &self,
        state: &mut State,
        body: &Value,
        fault: Option<Fault>,
        secret_key: &str,
    ) -> ApiResult {
        let session = self.session(&state.world).map(|session| session.on(state.world.switches.release));
        match &self.operation {
            Operation::SignIn => sign_in::handle(&mut state.world, body, secret_key),
            Operation::Post => post::handle(state, &session?, body, fault, secret_key),
            Operation::Cancel(id) => cancel::handle(state, &session?.viewer, id, body),
            Operation::List => read::list(&state.world, &session?.viewer, &self.query),
            Operation::Get(id) => read::get(own_thread(&state.world, &session?.viewer, id)?),
            Operation::Events(id) => {
                read::events(own_thread(&state.world, &session?.viewer, id)?, &self.query)
            }
        }
    }

    fn session<'w>(&self, world: &'w World) -> Result<&'w Session, ApiError> {
        world.chat.session(&self.token).ok_or_else(|| ApiError::bare(401))
    }
}
