//! The core recurses over nested JSON, and a host's thread may have as little as 32 kB of stack.

/// Enough for the deepest JSON that the core takes, in a debug build too.
const STACK_NEEDED: usize = 1024 * 1024;

/// Runs `work` on this thread, on a new stack if little of its own is left. Wrap in it each call from a
/// host's thread that parses, checks or drops JSON. `work` must run none of the host's code, which expects
/// the thread's own stack.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_NEEDED, 2 * STACK_NEEDED, work)
}
