//! A language model's runs, in the terms of AG-UI 1.0: what a run is given, and what its events amount to.

mod dialog;
mod files;
mod formats;
mod message;
mod paused;
mod record;
mod timeline;
mod transcript;

pub use dialog::Dialog;
pub use files::File;
pub use formats::MessageFormat;
pub use message::{Call, Message, NoResult};
pub use paused::{Answer, Interrupt, PAUSED_KEY, Paused, Resume};
pub use record::Record;
pub use timeline::Sources;
pub use transcript::{Change, Given, Transcript};

/// The version of AG-UI that a run's input declares.
pub const PROTOCOL_VERSION: &str = "1.0";
