//! Stands in for your own code.

use std::sync::Arc;

use novu_agents::BoxError;
use tokio::sync::Mutex;

#[derive(Clone, Default)]
pub struct Shop {
    pub refunds: Arc<Mutex<Vec<u64>>>,
}

impl Shop {
    /// A real refund must first check that the order is this user's. `ctx.subscriber()` says who that is.
    pub async fn refund(&self, order: u64) -> Result<String, BoxError> {
        println!("Refunding order {order}");
        self.refunds.lock().await.push(order);
        Ok(format!("Order {order} is refunded."))
    }
}

pub fn find_order(text: &str) -> Option<u32> {
    text.split(|character: char| !character.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}
