//! The page's one way of reading: it says what it looks at and what it holds, and is answered when that
//! has changed. Each item is named by its content, so only new or changed ones travel.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep, timeout_at};

use super::{Playground, views};

/// How many items of a list the page holds.
const WINDOW: usize = 100;
/// Windows overlap, so that paging keeps the reader's place.
const STEP: usize = WINDOW / 2;
const LONGEST_WAIT: Duration = Duration::from_secs(25);
/// Gathers a burst of changes into one answer, and leaves the lock to the agent's requests.
const BREATH: Duration = Duration::from_millis(40);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wish {
    pub conversation: Option<String>,
    /// The inspector's open tab.
    #[serde(default)]
    pub tab: String,
    /// For each list that is paged back: the key of its window's last item.
    #[serde(default)]
    ends: BTreeMap<String, String>,
    /// The version on the screen, and the names of its items.
    version: Option<String>,
    #[serde(default)]
    known: HashSet<String>,
}

/// One answer in the making.
pub(super) struct Sheet<'a> {
    pub wish: &'a Wish,
    parts: Map<String, Value>,
    lists: Map<String, Value>,
    fresh: Map<String, Value>,
}

fn name_of(content: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

impl Sheet<'_> {
    /// `finish` does the costly work, such as parsing markdown, for an item that the page lacks.
    fn add(&mut self, item: Value, finish: impl Fn(Value) -> Value) -> String {
        let name = name_of(&item.to_string());
        if !self.wish.known.contains(&name) {
            self.fresh.insert(name.clone(), finish(item));
        }
        name
    }

    pub fn part(&mut self, part: &str, item: Value) {
        let name = self.add(item, |item| item);
        self.parts.insert(part.to_owned(), name.into());
    }

    /// Adds a window of `all`, which is oldest first.
    pub fn list<T>(
        &mut self,
        list: &str,
        all: &[T],
        key: impl Fn(&T) -> String,
        item: impl Fn(&T) -> Value,
        finish: impl Fn(Value) -> Value,
    ) {
        let last = self.wish.ends.get(list).and_then(|end| all.iter().rposition(|entry| key(entry) == *end));
        let end = last.map_or(all.len(), |last| (last + 1).max(WINDOW).min(all.len()));
        let start = end.saturating_sub(WINDOW);
        let keyed = |entry| {
            let mut item = item(entry);
            item["key"] = key(entry).into();
            item
        };
        let names: Vec<_> = all[start..end].iter().map(|entry| self.add(keyed(entry), &finish)).collect();
        let window = json!({
            "names": names,
            "before": start,
            "after": all.len() - end,
            "earlier": (start > 0).then(|| key(&all[end - STEP - 1])),
            "later": (end + STEP < all.len()).then(|| key(&all[end + STEP - 1])),
        });
        self.lists.insert(list.to_owned(), window);
    }
}

pub(super) async fn view(State(playground): State<Playground>, Json(wish): Json<Wish>) -> Json<Value> {
    let (shared, deadline) = (&playground.shared, Instant::now() + LONGEST_WAIT);
    let mut touches = shared.touches();
    loop {
        touches.mark_unchanged();
        let mut sheet = Sheet { wish: &wish, parts: Map::new(), lists: Map::new(), fresh: Map::new() };
        views::fill(&mut sheet, shared);
        let Sheet { parts, lists, fresh, .. } = sheet;
        let version = name_of(&(&parts, &lists));
        if wish.version.as_ref() != Some(&version) || timeout_at(deadline, touches.changed()).await.is_err() {
            return Json(json!({"version": version, "parts": parts, "lists": lists, "fresh": fresh}));
        }
        sleep(BREATH).await;
    }
}
