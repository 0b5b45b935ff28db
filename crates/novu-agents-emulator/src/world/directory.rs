//! The agents of an environment, its integrations, and the links between them.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde_json::{Value, json};

use super::{Ledger, Managed, Step};
use crate::bridge::{DeliveryFailure, Target};
use crate::error::ControlError;
use crate::json::timestamp;

pub(crate) const WEB_CHAT_PROVIDER: &str = "novu-web-chat";
pub(crate) const EMAIL_PROVIDER: &str = "novu-email-agent";
pub(crate) const DEMO_PROVIDER: &str = "novu-anthropic";

/// The platforms whose provider has another name.
pub(super) const PROVIDERS: [(&str, &str); 4] = [
    ("teams", "msteams"),
    ("whatsapp", "whatsapp-business"),
    ("email", EMAIL_PROVIDER),
    ("web_chat", WEB_CHAT_PROVIDER),
];

/// What every row of Novu's database has.
pub(crate) struct RowMeta {
    pub id: String,
    pub created_at: String,
    pub updated_at: String,
}

impl RowMeta {
    pub fn new(ledger: &mut Ledger) -> Self {
        let now = timestamp();
        Self { id: ledger.next_row_id(), created_at: now.clone(), updated_at: now }
    }

    pub fn touch(&mut self) {
        self.updated_at = timestamp();
    }
}

pub(crate) struct Agent {
    pub meta: RowMeta,
    /// What an update can change, as the API writes it: `name`, `active`, `behavior` and so on.
    pub settings: Value,
    pub links: Vec<Link>,
    /// The bridge that a test gave it, in place of its `bridgeUrl`.
    pub bridge: Option<Target>,
    pub managed: Option<Managed>,
    /// The turns that a managed agent has yet to play.
    pub scripts: VecDeque<Vec<Step>>,
}

impl Agent {
    pub fn new(meta: RowMeta, name: &str, subscriber_access: &str) -> Self {
        let behavior = json!({"subscriberAccess": subscriber_access, "replyPolicy": "smart"});
        let settings = json!({"name": name, "active": true, "behavior": behavior});
        Self { meta, settings, links: Vec::new(), bridge: None, managed: None, scripts: VecDeque::new() }
    }

    pub fn is_active(&self) -> bool {
        self.settings["active"] == true
    }

    pub fn subscriber_access(&self) -> &Value {
        &self.settings["behavior"]["subscriberAccess"]
    }

    pub fn link_to(&self, integration_id: &str) -> Option<&Link> {
        self.links.iter().find(|link| link.integration_id == integration_id)
    }

    pub fn target(&self) -> Result<Target, DeliveryFailure> {
        let at = |url: &str| Target::url(url).map_err(|reason| DeliveryFailure::Blocked { reason });
        let settings = &self.settings;
        match (
            settings["devBridgeUrl"].as_str().filter(|_| settings["devBridgeActive"] == true),
            &self.bridge,
        ) {
            (Some(url), _) => at(url),
            (None, Some(target)) => Ok(target.clone()),
            (None, None) => settings["bridgeUrl"].as_str().map_or(Err(DeliveryFailure::NoBridge), at),
        }
    }
}

pub(crate) struct Link {
    pub meta: RowMeta,
    pub integration_id: String,
    pub connected_at: Option<String>,
}

pub(crate) struct Integration {
    pub meta: RowMeta,
    pub identifier: String,
    pub name: String,
    pub provider_id: String,
    /// None for a connector, whose kind is `agent`.
    pub channel: Option<String>,
    pub active: bool,
    pub credentials: Value,
    /// At a connector's provider: the id and the newest version of each skill, by title.
    pub skills: HashMap<String, (String, u64)>,
}

impl Integration {
    pub fn new(meta: RowMeta, identifier: &str, provider_id: &str, channel: Option<&str>) -> Self {
        Self {
            meta,
            identifier: identifier.to_owned(),
            name: identifier.to_owned(),
            provider_id: provider_id.to_owned(),
            channel: channel.map(str::to_owned),
            active: true,
            credentials: json!({}),
            skills: HashMap::new(),
        }
    }

    pub fn platform(&self) -> &str {
        let known = PROVIDERS.iter().find(|(_, provider)| *provider == self.provider_id);
        known.map_or(&self.provider_id, |(platform, _)| platform)
    }
}

/// By database id, and so from oldest to newest.
pub(crate) type Integrations = BTreeMap<String, Integration>;

/// Letters and digits, in groups joined by one `-`, `_` or `.`.
pub(crate) fn is_agent_identifier(text: &str) -> bool {
    let is_group = |group: &str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_alphanumeric());
    text.split(['-', '_', '.']).all(is_group)
}

pub(crate) fn check_agent_identifier(text: &str) -> Result<(), ControlError> {
    let advice = || format!("{text:?} cannot name an agent; use letters and digits, joined by -, _ or .");
    is_agent_identifier(text).then_some(()).ok_or_else(|| ControlError::invalid(advice()))
}

pub(crate) fn integration_identifier(agent_id: &str, platform: &str) -> String {
    format!("{}-{agent_id}", platform.replace('_', "-"))
}
