//! Records and lists, for people and as JSON. A list is printed as its pages arrive.

use std::io::{self, Write};

use anyhow::anyhow;
use novu_agents::{NovuError, Paged};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::output::{say, say_json};

/// A table's columns are as wide as these first rows need.
const MEASURED_ROWS: usize = 100;
const CELL_CHARS: usize = 80;
const NONE: &str = "There are none.";

pub trait Row: DeserializeOwned + Serialize + Default + Unpin {}

impl<T: DeserializeOwned + Serialize + Default + Unpin> Row for T {}

/// Prints `value` as JSON, or else `text`.
pub fn result(as_json: bool, value: &impl Serialize, text: &str) -> anyhow::Result<()> {
    if as_json { say_json(&json!(value)) } else { say(text) }
}

/// Someone's words, which cannot now pass for a line of ours.
pub fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Labelled lines. An empty value is left out, and one of several lines is indented.
pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let mut lines = Vec::new();
    for (mut label, value) in fields {
        for line in value.lines() {
            lines.push(format!("{:<15}{}", std::mem::take(&mut label), line.replace('\t', "    ")));
        }
    }
    lines.join("\n")
}

/// Prints part of a list, and says whether anyone still reads. What a closed pipe refused stays
/// in the buffer, so flushing fails again.
pub fn item(indent: &str, text: &str) -> anyhow::Result<bool> {
    let _ = io::stdout().write_all(indent.as_bytes());
    say(text)?;
    Ok(io::stdout().flush().is_ok())
}

/// A failure after some rows were printed. It is no `NovuError`, so it never lands among them as JSON.
pub fn partial_listing_error(error: NovuError) -> anyhow::Error {
    anyhow!("the list is incomplete: {error}")
}

/// Prints one JSON array between `before` and `after`. A failure midway leaves it open, so that no
/// parser takes a part for the whole.
pub async fn json_array<T: Row>(before: &str, mut rows: Paged<T>, after: &str) -> anyhow::Result<()> {
    let mut next = rows.try_next().await?;
    say(&format!("{before}["))?;
    while let Some(row) = next {
        next = rows.try_next().await.map_err(partial_listing_error)?;
        if !item("  ", &format!("{}{}", json!(row), if next.is_some() { "," } else { "" }))? {
            return Ok(());
        }
    }
    say(&format!("]{after}"))
}

/// Prints a JSON array, or else a table. Put free text last, where its width disturbs no column.
pub async fn list<T: Row, const COLUMNS: usize>(
    as_json: bool,
    mut rows: Paged<T>,
    headings: [&str; COLUMNS],
    cells: impl Fn(T) -> [String; COLUMNS],
) -> anyhow::Result<()> {
    if as_json {
        return json_array("", rows, "").await;
    }
    let cells = |row| cells(row).map(|cell| one_line(&cell));
    let mut first = vec![headings.map(String::from)];
    while first.len() <= MEASURED_ROWS {
        let Some(row) = rows.try_next().await? else { break };
        first.push(cells(row));
    }
    if first.len() == 1 {
        return say(NONE);
    }
    let widths = widths(&first);
    for row in &first {
        if !item("", &table_line(row, widths))? {
            return Ok(());
        }
    }
    while let Some(row) = rows.try_next().await.map_err(partial_listing_error)? {
        if !item("", &table_line(&cells(row), widths))? {
            break;
        }
    }
    Ok(())
}

/// A table of rows that came all at once.
pub fn table<const COLUMNS: usize>(
    headings: [&str; COLUMNS],
    rows: impl Iterator<Item = [String; COLUMNS]>,
) -> String {
    let mut lines = vec![headings.map(String::from)];
    lines.extend(rows.map(|row| row.map(|cell| one_line(&cell))));
    if lines.len() == 1 {
        return NONE.into();
    }
    let widths = widths(&lines);
    Vec::from_iter(lines.iter().map(|line| table_line(line, widths))).join("\n")
}

fn widths<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> [usize; COLUMNS] {
    std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default().min(CELL_CHARS)
    })
}

/// Only the last cell is ever cut, because the others are ids to copy.
fn table_line<const COLUMNS: usize>(cells: &[String; COLUMNS], widths: [usize; COLUMNS]) -> String {
    let Some((last, others)) = cells.split_last() else { return String::new() };
    let mut line =
        String::from_iter(others.iter().zip(widths).map(|(cell, width)| format!("{cell:<width$}  ")));
    line.extend(last.chars().take(CELL_CHARS));
    line.extend(last.chars().nth(CELL_CHARS).map(|_| '…'));
    line.trim_end().into()
}
