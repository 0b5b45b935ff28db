//! The parts of Novu's API, which differ in their credential and in what a status means.

use novu_agents_protocol::ErrorBody;
use novu_agents_protocol::replay::Failure;

use crate::ErrorKind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RouteGroup {
    #[default]
    Messages,
    Agents,
    Conversations,
    /// Routes that take only a dashboard user's token.
    Dashboard,
    /// A subscriber's sign-in, which takes no credential in a header.
    SignIn,
    /// Routes that take a subscriber's token.
    Chat,
}

impl RouteGroup {
    /// Advice in place of that for the message routes.
    pub(super) fn advice(self, status: u16, message: &str, used_bearer_token: bool) -> Option<&'static str> {
        let is_closed_route = message.contains("not accessible");
        // A server without the route says `Cannot GET /v1/conversations…`.
        let words = message.to_lowercase();
        let is_missing =
            |thing| !words.starts_with("cannot ") && words.contains(thing) && words.contains("not found");
        Some(match (self, status) {
            (Self::SignIn, 400) => {
                "Check the application identifier and the region, and that the credentials are of that environment."
            }
            (Self::SignIn, 404) => "Check the API URL, and that the in-app integration is active in Novu.",
            (Self::Chat, 400) => {
                "Check that the agent is active and linked to web chat, and the agent's hash."
            }
            (Self::Chat, 401) => "Novu refused a token that it had just issued; check the API URL.",
            (Self::Chat, 404) => {
                "Check that the conversation is this subscriber's, and that web chat is turned on in Novu \
                 (when self-hosting, with IS_AGENT_WEB_CHAT_ENABLED=true)."
            }
            (Self::SignIn | Self::Chat, 403 | 413) => "",
            (_, 401) if used_bearer_token && words.contains("find environment") => {
                "The environment id (or NOVU_ENVIRONMENT_ID) is not of this token's organisation; correct it or leave it out."
            }
            (_, 401) if used_bearer_token => {
                "Check the bearer token. Novu Cloud's lasts about a minute, so give the client a function that gets a fresh one."
            }
            (Self::Messages, _) => return None,
            (Self::Dashboard, 401) => {
                "This route is dashboard-only: give the client a dashboard user's bearer token."
            }
            (Self::Conversations, 401) if is_closed_route => {
                "On this server this conversation route is dashboard-only: give the client a dashboard user's bearer token."
            }
            (Self::Conversations, 404) if is_missing("conversation") => {
                "Give the conversation's `conv_…` identifier, as a list shows it."
            }
            (Self::Conversations, 404) if !is_missing("agent") => {
                "Novu's community edition has no conversation routes; they are in Cloud and Enterprise."
            }
            (Self::Agents, 400) if words.contains("bridgeurl: requests to") => {
                "Novu calls only public addresses. Give the URL of a tunnel to your bridge (such as ngrok or \
                 cloudflared), or if you host Novu yourself, add the bridge's IP address to its \
                 NOVU_SAFE_OUTBOUND_ALLOW and use that in the URL; the name `localhost` is always refused."
            }
            (Self::Agents, 400) if words.contains("bridgeurl: unable to resolve") => {
                "Check the host's spelling, and that its tunnel is running."
            }
            // Our rules let no empty update through, so the server knows none of its members.
            (Self::Agents, 400) if words.starts_with("at least one field") => {
                "This server has no such setting: `replyPolicy` and `accessRule` came after Novu 3.19.0."
            }
            (Self::Agents, 400)
                if words.contains("providerid") && words.contains("integrationidentifier") =>
            {
                "Only `novu-web-chat` and `novu-email-agent` are linked by provider. Add any other integration in \
                 Novu's dashboard, and link the identifier that `novu-agents integrations list` shows."
            }
            (Self::Agents, 403) if words.contains("not available in this deployment") => {
                "Novu's community edition has no email for agents. Add another channel in Novu's dashboard, and \
                 link the identifier that `novu-agents integrations list` shows."
            }
            (Self::Agents, 404) if words.starts_with("integration with identifier") => {
                "`novu-agents integrations list` shows this environment's identifiers. Add an integration in Novu's dashboard."
            }
            (_, 402) => "The plan's limit is reached. Remove something, or change the plan.",
            (_, 403) if words.contains("production") || words.contains("development") => {
                "A production environment takes few changes; make this one in development, and publish it."
            }
            (_, 403) => "Check that the credential may do this, in this environment.",
            (_, 422) => "",
            _ => return None,
        })
    }
}

/// A failure of the model's provider, which Novu passes on with the provider's own status.
pub(super) fn provider_failure(status: u16, body: &ErrorBody) -> Option<(Failure, ErrorKind, &'static str)> {
    body.code.as_deref()?.strip_prefix("AGENT_RUNTIME_")?;
    Some(match status {
        401 | 403 => (
            Failure::Refused,
            ErrorKind::Api,
            "Check the connector's key at that provider; Novu's own key is fine.",
        ),
        // Novu may have done its own part before it called the provider.
        429 => (Failure::ServerFailed, ErrorKind::RateLimit, "Try again later."),
        500.. => (Failure::ServerFailed, ErrorKind::Api, ""),
        409 => {
            (Failure::Refused, ErrorKind::Conflict, "The provider no longer has this agent; create it again.")
        }
        _ => (Failure::Refused, ErrorKind::Validation, ""),
    })
}
