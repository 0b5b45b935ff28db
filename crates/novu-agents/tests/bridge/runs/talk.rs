//! A user's conversation with a bridge that a test can replace.

use bytes::Bytes;
use http::Response;
use http_body_util::BodyExt;
use novu_agents::{Agent, Bridge};
use novu_agents_emulator::{Conversation, Emulator, Release, Sender, User, UserAction};

use crate::rig::AGENT;
use crate::support::{KEY, emulator_client};

pub const NOTICE: &str = "The agent could not finish that. Please try again.";

pub struct Talk {
    pub novu: Emulator,
    pub user: User,
}

pub fn serve(novu: &Emulator, bridge: Bridge) {
    let deliver = move |request| {
        let bridge = bridge.clone();
        async move {
            let (head, body) = bridge.handle(request).await.into_parts();
            Response::<Bytes>::from_parts(head, body.collect().await.unwrap().to_bytes())
        }
    };
    novu.set_bridge_fn(AGENT, deliver).unwrap();
}

pub fn decision(approves: bool, id: &str) -> UserAction {
    let approval_id = Some(id.into());
    if approves { UserAction::Approve { approval_id } } else { UserAction::Deny { approval_id } }
}

impl Talk {
    pub async fn start(agent: Agent) -> Self {
        Self::on("telegram", Release::Later, true, agent).await
    }

    pub async fn on(platform: &str, release: Release, ingest: bool, agent: Agent) -> Self {
        let novu = Emulator::builder().secret_key(KEY).release(release).ingest(ingest).start().await.unwrap();
        let talk = Self { user: novu.user_in(&novu.open_conversation(platform)), novu };
        talk.restart(agent);
        talk
    }

    pub fn restart(&self, agent: Agent) -> Bridge {
        let client = emulator_client(&self.novu).build().unwrap();
        let bridge = Bridge::builder([agent]).client(client).store("memory").build().unwrap();
        serve(&self.novu, bridge.clone());
        bridge
    }

    pub async fn act(&self, action: UserAction) {
        self.user.act(action).unwrap().wait().await.unwrap();
    }

    pub async fn say(&self, text: &str) {
        self.user.say(text).unwrap().wait().await.unwrap();
    }

    pub fn seen(&self) -> Conversation {
        self.user.conversation().unwrap()
    }

    /// What the agent has written, with Novu's notices and without cards.
    pub fn texts(&self) -> Vec<String> {
        let messages = self.seen().messages.into_iter().filter(|message| message.sender == Sender::Agent);
        messages.filter_map(|message| message.markdown).collect()
    }
}
