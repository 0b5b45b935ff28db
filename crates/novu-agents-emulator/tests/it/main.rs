//! The emulator, driven over HTTP as a client would.

mod conformance;
mod support;
