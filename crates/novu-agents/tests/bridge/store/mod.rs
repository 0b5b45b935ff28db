//! What a bridge promises with each store.

/// Runs each of these tests on each of these stores.
macro_rules! on_stores {
    ($($store:ident)*: $tests:tt) => { $(on_stores!(@one $store $tests);)* };
    (@one $store:ident [$($test:ident),* $(,)?]) => {
        mod $store {
            $(#[tokio::test]
            async fn $test() {
                if let Some(site) = super::Site::$store().await {
                    super::$test(site).await;
                }
            })*
        }
    };
}

mod behaviour;
mod errors;
mod format;
mod overlap;
mod postgres_server;
mod recovery;
mod rotation;
mod runs;
mod site;
mod workers;
