//! All that a binding calls. Not part of the public API.
//!
//! The core decides, and a binding converts. Methods, members and options have the names that
//! `bindings/api.yaml` gives them, and their data crosses as JSON, in which null counts as absent.
//! Whatever starts a task needs the context of [`runtime`].

mod arguments;
mod client;
#[rustfmt::skip]
#[path = "../generated/dispatch.rs"]
mod dispatch;
mod failure;
mod invocation;
mod link;
mod logs;
#[rustfmt::skip]
#[path = "../generated/options.rs"]
mod options;
mod pages;
mod request;
mod serving;
mod stack;
mod turn;

pub use novu_agents_protocol::limits;
pub use novu_agents_protocol::rules::{Path, parse_json, too_deep, too_large};

pub use crate::log::Log;
pub use crate::per_process::process_id;
pub use crate::runtime::runtime;
pub use client::{block_on, call_options, chat_credentials, duration, list, manage, read_skill};
pub use failure::{Failure, Thrown, error_json, panicked};
pub use invocation::{AgentOutline, Invocation, RemoteRunner, Returned, agent};
pub use link::{Link, Opened, Step};
pub use logs::{Detail, LogBuffer, Record, hook_failed, install_logs, log_also};
pub use options::{BridgeOptions, ConnectionOptions, DashboardOptions, TurnOptions};
pub use pages::Pages;
pub use request::{HostRequest, HostResponse, accept};
pub use serving::Received;
pub use stack::with_stack;
pub use turn::{OwnTurn, Started, Stream, Unseen, Wait, call, explain, refused};
