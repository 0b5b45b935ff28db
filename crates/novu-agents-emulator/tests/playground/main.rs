//! The playground's server side. `tests/browser` in the checkout drives its page.

mod bridge;
mod guards;
mod support;
mod views;
