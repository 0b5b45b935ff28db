//! The results as a Markdown table and a chart.

use std::fmt::Write;

use crate::measure::Sample;
use crate::plan::{Comparison, Contender, OURS, OURS_ON_SQLITE, Work};

type Results = [(Comparison, Vec<Vec<Sample>>)];

/// The least, the median and the greatest.
pub fn spread(figures: impl IntoIterator<Item = f64>) -> [f64; 3] {
    let mut figures = Vec::from_iter(figures);
    figures.sort_by(f64::total_cmp);
    [figures[0], figures[figures.len() / 2], figures[figures.len() - 1]]
}

/// The median and the range, as two cells of a table.
pub fn cells(figures: impl IntoIterator<Item = f64>) -> String {
    let [least, median, most] = spread(figures);
    format!("{median:.0} | {least:.0}–{most:.0}")
}

fn name(contender: &Contender, work: Work) -> String {
    if contender.library == OURS && matches!(work, Work::EchoTurns | Work::File) {
        return format!("{OURS}, {:?}", contender.language);
    }
    if contender.library == OURS_ON_SQLITE {
        return format!("{:?} {OURS_ON_SQLITE}", contender.language);
    }
    contender.library.into()
}

pub fn table(results: &Results) -> String {
    let mut table =
        String::from("| Work | Library | CPU, µs | Range | Memory, MiB | Range |\n|---|---|--:|--:|--:|--:|");
    for (comparison, samples) in results {
        for (index, (contender, samples)) in comparison.contenders.iter().zip(samples).enumerate() {
            let title = if index == 0 { comparison.title.as_str() } else { "" };
            let cpu = cells(samples.iter().map(|sample| sample.cpu_micros));
            let memory = cells(samples.iter().map(|sample| sample.memory_mib));
            let _ = write!(table, "\n| {title} | {} | {cpu} | {memory} |", name(contender, comparison.work));
        }
    }
    table
}

pub const CHANGE_HEADER: &str =
    "| Work | Language | CPU, µs | Change | Memory, MiB | Change |\n|---|---|--:|--:|--:|--:|";

/// The medians of a baseline and of this checkout.
pub fn change_row(title: &str, contender: &Contender, before: &[Sample], after: &[Sample]) -> String {
    let change = |figure: fn(&Sample) -> f64| {
        let (before, after) = (spread(before.iter().map(figure))[1], spread(after.iter().map(figure))[1]);
        format!("{before:.0} → {after:.0} | {:+.0}%", (after / before - 1.0) * 100.0)
    };
    let (cpu, memory) = (change(|sample| sample.cpu_micros), change(|sample| sample.memory_mib));
    format!("| {title} | {:?} | {cpu} | {memory} |", contender.language)
}

/// Median CPU time for one call at a time, and for a turn, on one linear scale.
pub fn chart(results: &Results) -> String {
    let is_charted = |work| {
        matches!(work, Work::Replies { is_card: false, in_flight: 1, has_tls: false } | Work::EchoTurns)
    };
    let charted = || results.iter().filter(|(comparison, _)| is_charted(comparison.work));
    let median = |samples: &Vec<Sample>| spread(samples.iter().map(|sample| sample.cpu_micros))[1];
    let longest = charted().flat_map(|(_, samples)| samples).map(median).fold(1.0, f64::max);
    let (mut shapes, mut y) = (String::new(), 24);
    for (comparison, samples) in charted() {
        y += 30;
        let _ = writeln!(shapes, r#"<text x="12" y="{y}" font-weight="600">{}</text>"#, comparison.title);
        for (contender, samples) in comparison.contenders.iter().zip(samples) {
            y += 20;
            let (micros, colour) = (
                median(samples),
                if [OURS, OURS_ON_SQLITE].contains(&contender.library) { "#1a7f64" } else { "#9aa4af" },
            );
            let width = micros / longest * 440.0;
            let _ = writeln!(
                shapes,
                r#"<text x="170" y="{y}" text-anchor="end">{}</text><rect x="180" y="{}" width="{width:.1}" height="14" fill="{colour}"/><text x="{:.1}" y="{y}">{micros:.0} µs</text>"#,
                name(contender, comparison.work),
                y - 12,
                186.0 + width,
            );
        }
    }
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-size="15" font-weight="600">CPU time of one reply or turn (median; less is better)</text>
{shapes}</svg>
"##,
        y + 16
    )
}
