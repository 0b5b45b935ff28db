//! The Node addon. It converts values and nothing else; `lib/addon-types.ts` declares what it exports.
//!
//! Data crosses as JSON text, which V8 writes and reads faster than Node-API walks objects.

pub mod bridge;
pub mod client;
pub mod command;
pub mod convert;
pub mod files;
pub mod invocation;
pub mod link;
pub mod logs;
pub mod rules;
pub mod testing;
pub mod turn;

/// Quicker than glibc's where one thread frees what another took. Other systems are not measured.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
