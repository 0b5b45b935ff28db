//! The settings of a server, and which of them follow its release.

use serde::Serialize;

use crate::release::Release;

/// The settings in which one Novu differs from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Switches {
    /// Whether `Idempotency-Key` is honoured and echoed.
    pub idempotency: bool,
    /// Whether human requests are delivered, and tool approvals handled as such requests.
    pub human_interactions: bool,
    /// Whether the ingest route exists.
    pub ingest: bool,
    /// Whether the agent may post.
    pub agent_active: bool,
    /// Whether the conversation routes are missing, as in the community edition.
    pub community_edition: bool,
    /// Whether the environment is a production one, where few of an agent's settings can change.
    pub production: bool,
    /// Whether the API takes a bridge URL on loopback, which Novu never does.
    pub loopback_bridges: bool,
    /// Whether a sign-in needs `subscriberHash`, and `contextHash` with a context.
    pub subscriber_hmac: bool,
    /// Whether a post to web chat needs `agentHash`.
    pub agent_hmac: bool,
    /// The generation of the server.
    pub release: Release,
    /// Whether the organisation has a second environment, which a dashboard token also sees.
    pub second_environment: bool,
}

impl Default for Switches {
    fn default() -> Self {
        Self {
            idempotency: false,
            human_interactions: false,
            ingest: true,
            agent_active: true,
            community_edition: false,
            production: false,
            loopback_bridges: false,
            subscriber_hmac: false,
            agent_hmac: false,
            release: Release::Later,
            second_environment: false,
        }
    }
}

impl Switches {
    pub(crate) fn is_3_19(&self) -> bool {
        self.release == Release::V3_19
    }
}

/// What the user has said of the switches whose default depends on the release.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Overrides {
    pub ingest: Option<bool>,
    pub community_edition: Option<bool>,
}

impl Overrides {
    pub fn apply(self, switches: Switches) -> Switches {
        Switches {
            ingest: self.ingest.unwrap_or(!switches.is_3_19()),
            community_edition: self.community_edition.unwrap_or(switches.is_3_19()),
            ..switches
        }
    }
}
