//! The Node addon. It converts values and nothing else; `lib/addon.ts` declares what it exports.
//!
//! Data crosses as JSON text, which V8 writes and reads faster than Node-API walks objects.

pub mod call;
pub mod client;
pub mod error;
pub mod files;
pub mod rules;
