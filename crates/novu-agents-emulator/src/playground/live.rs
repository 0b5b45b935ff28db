//! The page's one way of reading: it says what it looks at and what it holds, and is answered when that
//! has changed.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep, timeout_at};

use super::handler::Playground;
use super::update::{ViewRequest, ViewUpdate, name_of};
use super::views;

const LONGEST_WAIT: Duration = Duration::from_secs(25);
/// Gathers a burst of changes into one answer, and leaves the lock to the agent's requests.
const DEBOUNCE: Duration = Duration::from_millis(40);

pub(super) async fn view(
    State(playground): State<Playground>,
    Json(request): Json<ViewRequest>,
) -> Json<Value> {
    let (shared, deadline) = (&playground.shared, Instant::now() + LONGEST_WAIT);
    let mut touches = shared.touches();
    loop {
        touches.mark_unchanged();
        let mut update =
            ViewUpdate { request: &request, parts: Map::new(), lists: Map::new(), fresh: Map::new() };
        views::fill(&mut update, shared);
        let ViewUpdate { parts, lists, mut fresh, .. } = update;
        fresh.values_mut().for_each(|item| views::secrets::hide_keys(item, shared));
        let version = name_of(&(&parts, &lists));
        if request.version.as_ref() != Some(&version)
            || timeout_at(deadline, touches.changed()).await.is_err()
        {
            return Json(json!({"version": version, "parts": parts, "lists": lists, "fresh": fresh}));
        }
        sleep(DEBOUNCE).await;
    }
}
