//! The sets of strings in a snapshot. Each may gain values.
//!
//! `cargo xtask generate` reads this file, to give Swift and Kotlin the same constants.

use std::borrow::Cow;

use serde::Serialize;

macro_rules! sets {
    ($($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $constant:ident = $value:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        #[cfg_attr(feature = "schemars", schemars(inline, extend("examples" = [$($value),*])))]
        pub struct $name(Cow<'static, str>);

        impl $name {
            $($(#[$about])* pub const $constant: Self = Self(Cow::Borrowed($value));)*
        }

        crate::string_set::conversions!($name);
        #[cfg(feature = "uniffi")]
        crate::ffi::string_backed!($name);
    )*};
}

sets! {
    /// Who wrote a message.
    ChatRole {
        /// The subscriber.
        USER = "user",
        /// The agent.
        ASSISTANT = "assistant",
    }

    /// Whether Novu has a message.
    ChatMessageStatus {
        /// It is on its way.
        SENDING = "sending",
        /// Novu has it.
        SENT = "sent",
        /// Novu did not confirm it. It is safe to retry.
        FAILED = "failed",
    }

    /// How far a part of a message has come.
    ChatPartState {
        /// Text or thinking that is still being written.
        STREAMING = "streaming",
        /// Text or thinking that is complete.
        DONE = "done",
        /// A tool call whose input is still being written.
        INPUT_STREAMING = "input-streaming",
        /// A tool call that has no result yet.
        INPUT_AVAILABLE = "input-available",
        /// A tool call that succeeded.
        OUTPUT_AVAILABLE = "output-available",
        /// A tool call that failed.
        OUTPUT_ERROR = "output-error",
        /// An approval or an MCP connection that waits for the user.
        PENDING = "pending",
        /// An approval that was given.
        APPROVED = "approved",
        /// An approval that was refused.
        DENIED = "denied",
        /// An MCP connection that was authorised.
        CONNECTED = "connected",
        /// An MCP connection that was not authorised.
        FAILED = "failed",
    }

    /// Whether a conversation is open.
    ChatStatus {
        /// It is open.
        ACTIVE = "active",
        /// It was marked as resolved. The user's next message opens it again.
        RESOLVED = "resolved",
    }

    /// Whether events arrive as they happen.
    ChatConnection {
        /// The socket is being opened, at the start or after a pause.
        CONNECTING = "connecting",
        /// The socket is open.
        CONNECTED = "connected",
        /// The socket was lost or refused, and is being tried again.
        RECONNECTING = "reconnecting",
        /// The app paused the chat.
        PAUSED = "paused",
        /// The chat is closed for good.
        CLOSED = "closed",
        /// Novu refused the sign-in, so the chat has stopped trying. Resuming it tries once more.
        REFUSED = "refused",
    }

    /// An answer to a tool approval.
    ChatDecision {
        /// Allows this call.
        APPROVE = "approve",
        /// Refuses this call.
        DENY = "deny",
        /// Allows this tool from now on. Only managed agents offer it.
        TRUST_TOOL = "trust-tool",
        /// Allows every tool of this MCP server from now on. Only managed agents offer it.
        TRUST_SERVER = "trust-server",
    }
}
