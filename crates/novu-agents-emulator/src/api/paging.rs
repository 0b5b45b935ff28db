//! Cursor paging. It looks only at the rows from the cursor to just past the page.

use serde_json::{Value, json};

use super::fields::Problems;
use super::query::Query;
use crate::api_error::ApiError;
use crate::world::RowMeta;

const COUNT_STOPS_AT: usize = 50_000;

/// Rows by position, oldest first.
pub(super) trait Rows {
    fn len(&self) -> usize;
    fn position(&self, id: &str) -> Option<usize>;
    fn json(&self, position: usize) -> Value;

    /// What `position` finds the row by.
    fn cursor(&self, position: usize) -> Value {
        self.json(position)["_id"].take()
    }

    /// Whether the row passes the request's filters.
    fn keeps(&self, _position: usize) -> bool {
        true
    }
}

pub(super) struct Paging<'a> {
    pub limit: usize,
    after: Option<&'a str>,
    before: Option<&'a str>,
    is_descending: bool,
    includes_cursor: bool,
    pub is_by_update: bool,
}

impl<'a> Paging<'a> {
    /// As the management routes read it.
    pub fn of(query: &'a Query) -> Result<Self, ApiError> {
        Self::with(query, 10, &["_id", "createdAt", "updatedAt"])
    }

    pub fn with(query: &'a Query, default_limit: usize, orders: &[&str]) -> Result<Self, ApiError> {
        let mut problems = Problems::default();
        let limit = query.get("limit").map_or(Some(default_limit), |limit| limit.parse().ok());
        let limit = limit.filter(|limit| (1..=100).contains(limit));
        if limit.is_none() {
            problems.messages.push("limit must be an integer from 1 to 100".into());
        }
        for (name, allowed) in [("orderBy", orders), ("orderDirection", &["ASC", "DESC"])] {
            if query.get(name).is_some_and(|value| !allowed.contains(&value)) {
                problems.messages.push(format!("{name} must be one of: {}", allowed.join(", ")));
            }
        }
        problems.into_result()?;
        let (after, before) = (query.get("after"), query.get("before"));
        if after.is_some() && before.is_some() {
            return Err(ApiError::new(
                400,
                "Cannot specify both \"before\" and \"after\" cursors at the same time",
            ));
        }
        Ok(Self {
            limit: limit.unwrap_or_default(),
            after,
            before,
            is_descending: query.get("orderDirection") != Some("ASC"),
            includes_cursor: query.get("includeCursor") == Some("true"),
            is_by_update: query.get("orderBy") == Some("updatedAt"),
        })
    }

    /// `total` is how many rows pass the filters.
    pub fn page(&self, rows: &impl Rows, total: usize) -> Value {
        let (page, has_previous, has_next) = self.positions(rows).unwrap_or_default();
        json!({
            "data": page.iter().map(|position| rows.json(*position)).collect::<Vec<_>>(),
            "next": page.last().filter(|_| has_next).map(|position| rows.cursor(*position)),
            "previous": page.first().filter(|_| has_previous).map(|position| rows.cursor(*position)),
            "totalCount": total.min(COUNT_STOPS_AT),
            "totalCountCapped": total > COUNT_STOPS_AT,
        })
    }

    /// The page, and whether there are rows before and after it. `None` for an unknown cursor.
    fn positions(&self, rows: &impl Rows) -> Option<(Vec<usize>, bool, bool)> {
        let (count, is_backwards) = (rows.len(), self.before.is_some());
        // Turns a position into its number of steps along the walk, and back.
        let turn = |at: usize| if self.is_descending == is_backwards { at } else { count - 1 - at };
        let start = match self.after.or(self.before) {
            Some(cursor) => turn(rows.position(cursor)?) + usize::from(!self.includes_cursor),
            None => 0,
        };
        let mut ahead = (start..count).map(turn).filter(|position| rows.keeps(*position));
        let mut page: Vec<_> = ahead.by_ref().take(self.limit).collect();
        let (has_ahead, has_behind) =
            (ahead.next().is_some(), (0..start).rev().any(|step| rows.keeps(turn(step))));
        if is_backwards {
            page.reverse();
            return Some((page, has_ahead, has_behind));
        }
        Some((page, has_behind, has_ahead))
    }

    /// A page of rows that are few enough to sort on each request.
    pub fn page_of_slice<T>(&self, mut rows: Vec<(&RowMeta, T)>, json: impl Fn(&T) -> Value) -> Value {
        rows.sort_by_key(|(meta, _)| (self.is_by_update.then_some(&meta.updated_at), &meta.id));
        self.page(&SliceRows(&rows, json), rows.len())
    }
}

struct SliceRows<'a, T, F>(&'a [(&'a RowMeta, T)], F);

impl<T, F: Fn(&T) -> Value> Rows for SliceRows<'_, T, F> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.0.iter().position(|(meta, _)| meta.id == id)
    }

    fn json(&self, position: usize) -> Value {
        self.1(&self.0[position].1)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    struct Counted(Cell<usize>);

    impl Rows for Counted {
        fn len(&self) -> usize {
            10_000
        }

        fn position(&self, id: &str) -> Option<usize> {
            id.parse().ok()
        }

        fn json(&self, position: usize) -> Value {
            json!({"_id": position.to_string()})
        }

        fn keeps(&self, _position: usize) -> bool {
            self.0.set(self.0.get() + 1);
            true
        }
    }

    #[test]
    fn a_page_looks_at_its_rows_and_one_on_each_side() {
        let rows = Counted(Cell::new(0));
        let paging = Paging {
            limit: 10,
            after: Some("5000"),
            before: None,
            is_descending: true,
            includes_cursor: false,
            is_by_update: false,
        };
        assert_eq!(paging.page(&rows, 10_000)["next"], "4990");
        assert_eq!(rows.0.get(), 12);
    }
}
