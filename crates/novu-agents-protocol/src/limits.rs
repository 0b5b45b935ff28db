//! The sizes and counts that Novu enforces, and the few that we add.

use std::ops::RangeInclusive;

/// A request body, as compact JSON.
pub const BODY_BYTES: usize = 8 * 1024 * 1024;
/// Files on one message.
pub const FILES_PER_MESSAGE: usize = 15;
/// Decoded inline data, for one file and for a whole message.
pub const INLINE_FILE_BYTES: usize = 5 * 1024 * 1024;
/// A conversation's whole metadata, as compact JSON.
pub const METADATA_BYTES: usize = 64 * 1024;
/// A metadata key.
pub const METADATA_KEY_CHARS: usize = 128;
/// The data of a custom event, as compact JSON.
pub const CUSTOM_DATA_BYTES: usize = 64 * 1024;
/// How long a human request may stay open.
pub const HUMAN_TTL_SECONDS: RangeInclusive<i64> = 60..=432_000;
/// Distinct subscribers that one human request may address.
pub const HUMAN_RECIPIENTS: RangeInclusive<usize> = 1..=50;
/// Options of a `choose` request.
pub const HUMAN_OPTIONS: RangeInclusive<usize> = 2..=10;
/// Buttons of an `approve` request beside approve and deny.
pub const HUMAN_EXTRA_ACTIONS: usize = 4;
/// An `Idempotency-Key` header.
pub const IDEMPOTENCY_KEY_CHARS: usize = 255;
/// Nested arrays and objects. Ours: it bounds every recursive walk.
pub const JSON_DEPTH: usize = 128;
/// JSON text that is worth parsing. Ours: the body limit, with room for indentation and escapes.
pub const JSON_TEXT_BYTES: usize = 8 * BODY_BYTES;
/// The rows of history in a delivery.
pub const HISTORY_ROWS: usize = 50;
/// A delivery, unless the bridge says otherwise. Ours: it leaves room for the inline files in a history.
pub const DELIVERY_BYTES: usize = 64 * 1024 * 1024;
/// The text, arguments and results of one run of a model. Ours: it stops an endless one.
pub const RUN_BYTES: usize = 64 * 1024 * 1024;
/// The tool calls of one run. Ours, for the same reason.
pub const RUN_TOOL_CALLS: usize = 10_000;
/// An agent's name, in UTF-16 code units as are those below.
pub const AGENT_NAME_UNITS: usize = 60;
/// The description that a draft starts from.
pub const DRAFT_PROMPT_UNITS: RangeInclusive<usize> = 8..=2000;
/// An inline `SKILL.md`.
pub const SKILL_UNITS: usize = 262_144;
/// Skills in one upload from a repository.
pub const GITHUB_SKILLS: RangeInclusive<usize> = 1..=50;
/// MCP servers of one agent.
pub const MCP_SERVERS: usize = 64;
/// Rows in one page of a list.
pub const PAGE_ROWS: RangeInclusive<i64> = 1..=100;
