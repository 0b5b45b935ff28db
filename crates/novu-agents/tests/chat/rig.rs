//! An agent behind the emulator, and chats with it.

use novu_agents::*;
use novu_agents_emulator::{Emulator, Release};
use serde_json::json;

use crate::support::emulator_client;
use crate::until;

pub const RELEASES: [Release; 2] = [Release::V3_19, Release::Later];

/// An emulator that demands every hash, and the server that mints them.
pub struct Rig {
    pub novu: Emulator,
    pub client: Client,
    scheme: &'static str,
}

impl Rig {
    pub async fn start(scheme: &'static str, agent: Agent) -> Self {
        let novu = Emulator::start().await.unwrap();
        novu.switch(|switches| (switches.subscriber_hmac, switches.agent_hmac) = (true, true));
        let client = emulator_client(&novu).build().unwrap();
        let bridge = Bridge::builder([agent]).client(client.clone()).build().unwrap();
        let deliver = move |request| {
            let bridge = bridge.clone();
            async move { bridge.handle(request).await.map(|_| Default::default()) }
        };
        novu.set_bridge_fn("helpdesk", deliver).unwrap();
        Self { novu, client, scheme }
    }

    /// One of a given generation, with the socket that such a server has.
    pub async fn on(release: Release, agent: Agent) -> Self {
        let rig = Self::start(if release == Release::V3_19 { "http" } else { "ws" }, agent).await;
        rig.novu.switch(|switches| switches.release = release);
        rig.novu.switch(|switches| switches.ingest = true);
        rig
    }

    pub fn without_context(&self) -> ChatBuilder {
        self.signing_in_with(self.client.chat_credentials("helpdesk", "ana", None).unwrap())
    }

    /// A chat with no context, whose socket is open.
    pub async fn plain_chat(&self) -> Chat {
        let chat = self.without_context().connect().await.unwrap();
        until(&chat, |now| now.connection == ChatConnection::CONNECTED).await;
        chat
    }

    /// The text of each message that has reached the agent.
    pub fn heard(&self) -> Vec<String> {
        let payloads = self.novu.deliveries().into_iter().map(|delivery| delivery.payload);
        payloads.filter_map(|payload| payload["message"]["text"].as_str().map(String::from)).collect()
    }

    pub fn builder(&self, agent_id: &str, subscriber: &str) -> ChatBuilder {
        let context = json!({ "tenant": { "id": "acme", "data": { "seats": 3, "name": "A \"B\"\n\\ é" } }, "app": "ios" });
        self.signing_in_with(self.client.chat_credentials(agent_id, subscriber, Some(context)).unwrap())
    }

    pub fn signing_in_with(&self, credentials: ChatCredentials) -> ChatBuilder {
        let builder = Chat::builder(self.novu.application_identifier(), credentials).bypass_proxy();
        builder.api_url(self.novu.url()).socket_url(self.novu.url().replace("http", self.scheme))
    }

    pub async fn chat(&self, agent_id: &str) -> Chat {
        let chat = self.builder(agent_id, "ana").connect().await.unwrap();
        self.novu.wait_for_chat_sockets(1).await;
        chat
    }
}

pub fn echo() -> Agent {
    Agent::new("helpdesk").on_message(|ctx| async move { Ok(format!("Re {}", ctx.message().text)) })
}

pub fn texts(snapshot: &ChatSnapshot) -> Vec<&str> {
    let parts = snapshot.messages.iter().flat_map(|message| &message.parts);
    parts.filter_map(|part| if let ChatPart::Text(part) = part { Some(&*part.text) } else { None }).collect()
}

pub async fn until_said(chat: &Chat, text: &str) -> ChatSnapshot {
    until(chat, |now| texts(now).contains(&text) && !now.is_running).await
}
