//! The subscriber's token, and the routes that take it.

use std::sync::{self, Arc};

use novu_agents_protocol::chat::{EventPage, Receipt, conversation_page, conversation_status, requests};
use novu_agents_protocol::limits::PAGE_ROWS;
use novu_agents_protocol::replay::{Repeat, RetrySafety};
use novu_agents_protocol::rules::CheckedJson;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{Mutex, watch};

use crate::secret::Secret;
use crate::sync::lock;
use crate::transport::path::check_id;
use crate::transport::{RouteGroup, RouteResult, Transport};
use crate::{
    ChatConversationPage, ChatCredentials, ChatStatus, ClientBuilder, ErrorKind, NovuError, Outcome, Result,
    routes,
};

const PAGE: Option<i64> = Some(*PAGE_ROWS.end());
/// The answers to a sign-in that the same credentials would get again.
const REFUSALS: [u16; 5] = [400, 401, 403, 404, 422];
const CANNOT_STOP: &str = "This server cannot stop a turn, so the agent goes on. \
    Stop needs a later Novu than release 3.19.0.";

/// What the server has shown of itself.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Server {
    #[default]
    Unknown,
    /// It stores a message under our id, so a resend doubles nothing. It sends every event live.
    HonoursIds,
    /// Release 3.19.0. It also drops metadata, and has approvals only in its pages.
    IgnoresIds,
}

pub(super) struct Session {
    pub credentials: ChatCredentials,
    sign_in: CheckedJson,
    anonymous: Transport,
    /// Locked during a sign-in, so that callers who meet an expired token share one.
    signed_in: Mutex<Option<Arc<Transport>>>,
    /// Whether the last sign-in was refused.
    is_refused: watch::Sender<bool>,
    server: sync::Mutex<Server>,
}

impl Session {
    pub fn new(
        http: ClientBuilder,
        application_identifier: &str,
        credentials: ChatCredentials,
    ) -> Result<Self> {
        let sign_in = requests::sign_in(application_identifier, &credentials)?;
        // The blanks keep the variables out. The token stands in until `for_subscriber` drops it.
        let client = http.secret_key("").environment_id("").bearer_token("none").build()?;
        let hashes = [&credentials.subscriber_hash, &credentials.agent_hash, &credentials.context_hash];
        let hashes = hashes.into_iter().flatten().cloned().map(Secret::new);
        let anonymous = client.transport.for_subscriber(None, hashes);
        Ok(Self {
            credentials,
            sign_in,
            anonymous,
            signed_in: Mutex::default(),
            is_refused: watch::Sender::new(false),
            server: Default::default(),
        })
    }

    pub fn api_url(&self) -> &str {
        &self.anonymous.settings.base_url
    }

    pub fn server(&self) -> Server {
        *lock(&self.server)
    }

    /// Learns from the receipt for a message whether its id was honoured.
    pub fn note_receipt(&self, our_id: &str, receipt: &Receipt) {
        if let Some(stored_id) = &receipt.message_id {
            *lock(&self.server) = if stored_id == our_id { Server::HonoursIds } else { Server::IgnoresIds };
        }
    }

    /// Whether the server would drop a message's metadata. Before any receipt, that takes a request.
    pub async fn drops_metadata(&self) -> Result<bool> {
        if self.server() == Server::Unknown {
            let body = &requests::release_probe(&self.credentials)?;
            let route = |routes: routes::Client| async move { routes.post_to_chat(body).await };
            match self.call(Repeat::Read, route).await {
                Err(error) if error.status() != Some(400) => return Err(error),
                Err(error) if error.to_string().contains("sourceMessageId") => {
                    *lock(&self.server) = Server::IgnoresIds;
                }
                _ => {}
            }
        }
        Ok(self.server() == Server::IgnoresIds)
    }

    /// A transport with the current token, after signing in if there is none.
    pub async fn signed_in(&self) -> Result<Arc<Transport>> {
        let mut current = self.signed_in.lock().await;
        if let Some(transport) = &*current {
            return Ok(transport.clone());
        }
        let (body, options) = (&self.sign_in, RouteGroup::SignIn.into());
        let route = |routes: routes::Client| async move { routes.sign_in(body).await };
        let response = self.anonymous.send(RetrySafety::single(Repeat::Read), &options, route).await;
        let status = response.as_ref().err().and_then(NovuError::status);
        self.is_refused.send_replace(status.is_some_and(|status| REFUSALS.contains(&status)));
        let token = response?["data"]["token"].as_str().map(|token| Secret::new(token.into()));
        let token = token.and_then(|token| token.tidied("Bearer", "token").ok()?);
        let token = token.ok_or_else(|| not_novu("token"))?;
        Ok(current.insert(Arc::new(self.anonymous.for_subscriber(Some(token), []))).clone())
    }

    pub fn is_refused(&self) -> bool {
        *self.is_refused.borrow()
    }

    /// Waits for a call whose sign-in is not refused.
    pub async fn until_not_refused(&self) {
        // The sender lives as long as `self`.
        let _ = self.is_refused.subscribe().wait_for(|is_refused| !is_refused).await;
    }

    /// Drops a token that was refused, unless it has been replaced already.
    pub async fn expire(&self, refused: &Arc<Transport>) {
        self.signed_in.lock().await.take_if(|current| Arc::ptr_eq(current, refused));
    }

    async fn call<Call: Future<Output = RouteResult>>(
        &self,
        repeat: Repeat,
        route: impl Fn(routes::Client) -> Call,
    ) -> Result<Value> {
        let (safety, options) = (RetrySafety::single(repeat), RouteGroup::Chat.into());
        let transport = self.signed_in().await?;
        let earlier = match transport.send(safety, &options, &route).await {
            Err(error) if error.kind() == ErrorKind::Authentication => error.outcome(),
            result => return result,
        };
        self.expire(&transport).await;
        let again = async { self.signed_in().await?.send(safety, &options, &route).await };
        again.await.map_err(|error| {
            let outcome = error.outcome().max(earlier);
            error.with_outcome(outcome)
        })
    }

    /// A post that may have arrived is resent only to a server that answers a repeat with its first result.
    pub async fn post(&self, body: &CheckedJson) -> Result<Receipt> {
        let repeat = if self.server() == Server::HonoursIds { Repeat::Harmless } else { Repeat::Doubles };
        let route = |routes: routes::Client| async move { routes.post_to_chat(body).await };
        Ok(Receipt::deserialize(&self.call(repeat, route).await?["data"]).unwrap_or_default())
    }

    /// Posts a message, whose receipt is the only word of its id and of a new conversation's.
    pub async fn post_message(&self, body: &CheckedJson) -> Result<Receipt> {
        let mut receipt = self.post(body).await?;
        if receipt.identifier.is_none() && self.server() == Server::HonoursIds {
            receipt = self.post(body).await.map_err(|error| error.with_outcome(Outcome::Unknown))?;
        }
        match receipt.identifier {
            Some(_) => Ok(receipt),
            None => Err(not_novu("conversation").with_outcome(Outcome::Unknown)),
        }
    }

    /// Returns whether a turn was running.
    pub async fn cancel(&self, conversation_id: &str) -> Result<bool> {
        let body = &requests::cancel(&self.credentials)?;
        let route =
            |routes: routes::Client| async move { routes.cancel_chat_turn(conversation_id, body).await };
        match self.call(Repeat::Harmless, route).await {
            Ok(response) => Ok(response["data"]["status"] == "aborted"),
            Err(mut error) => {
                if error.status() == Some(404) && error.to_string().contains("Cannot POST") {
                    error.0.message = CANNOT_STOP.into();
                }
                Err(error)
            }
        }
    }

    pub async fn events(&self, conversation_id: &str, before: Option<&str>) -> Result<EventPage> {
        let route = |routes: routes::Client| async move {
            routes.list_chat_events(conversation_id, before, PAGE).await
        };
        let mut response = self.call(Repeat::Read, route).await?;
        let page = response.get_mut("data").map(Value::take).unwrap_or_default();
        serde_json::from_value(page).map_err(|_| not_novu("events"))
    }

    pub async fn status(&self, conversation_id: &str) -> Result<ChatStatus> {
        check_id("conversationId", conversation_id)?;
        let route = |routes: routes::Client| async move { routes.get_chat(conversation_id).await };
        conversation_status(&self.call(Repeat::Read, route).await?, &self.credentials.agent_id).ok_or_else(
            || {
                let message = "That conversation is not with this agent. Open one that the chat lists.";
                NovuError::new(ErrorKind::NotFound, message)
            },
        )
    }

    /// Reads past pages that hold only other agents' conversations.
    pub async fn conversations(&self, after: Option<&str>) -> Result<ChatConversationPage> {
        let mut cursors = Vec::from_iter(after.map(String::from));
        loop {
            let after = cursors.last().map(String::as_str);
            let route = |routes: routes::Client| async move { routes.list_chats(after, PAGE).await };
            let response = self.call(Repeat::Read, route).await?;
            response.get("data").ok_or_else(|| not_novu("conversations"))?;
            let mut page = conversation_page(&response, &self.credentials.agent_id);
            page.next.take_if(|next| cursors.contains(next));
            match page.next.take_if(|_| page.conversations.is_empty()) {
                Some(next) => cursors.push(next),
                None => return Ok(page),
            }
        }
    }
}

fn not_novu(missing: &str) -> NovuError {
    NovuError::new(
        ErrorKind::Api,
        format!("The response has no {missing}, so it is not Novu's. Check the API URL."),
    )
}
