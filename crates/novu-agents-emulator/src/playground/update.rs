//! What the page asks for and gets. Each item is named by its content, so only new or changed ones travel.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;
use serde_json::{Map, Value, json};

/// How many items of a list the page holds.
const WINDOW: usize = 100;
/// Windows overlap, so that paging keeps the reader's place.
const STEP: usize = WINDOW / 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ViewRequest {
    pub conversation: Option<String>,
    /// The inspector's open tab.
    #[serde(default)]
    pub tab: String,
    /// For each list that is paged back: the key of its window's last item.
    #[serde(default)]
    ends: BTreeMap<String, String>,
    /// The version on the screen, and the names of its items.
    pub version: Option<String>,
    #[serde(default)]
    known: HashSet<String>,
}

/// One answer in the making.
pub(super) struct ViewUpdate<'a> {
    pub request: &'a ViewRequest,
    pub parts: Map<String, Value>,
    pub lists: Map<String, Value>,
    pub fresh: Map<String, Value>,
}

pub(super) fn name_of(content: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

impl ViewUpdate<'_> {
    /// `finish` does the costly work, such as parsing markdown, for an item that the page lacks.
    fn add(&mut self, item: Value, finish: impl Fn(Value) -> Value) -> String {
        let name = name_of(&item.to_string());
        if !self.request.known.contains(&name) {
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
        let last =
            self.request.ends.get(list).and_then(|end| all.iter().rposition(|entry| key(entry) == *end));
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
