//! `novu_agents._native`: converts values between Python and the core, and waits for its futures.
//!
//! No Rust thread ever takes the GIL, so none can be caught inside an interpreter that is ending.

mod call;
mod client;
mod error;
mod files;
mod from_python;
mod mailbox;
mod to_python;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::call::Call;
    #[pymodule_export]
    use crate::client::{Client, validate_reply};
    #[pymodule_export]
    use crate::files::{file_from_bytes, file_from_path};
    #[pymodule_export]
    use crate::mailbox::{Mailbox, Task};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
