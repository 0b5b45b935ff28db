//! Previews and pages, judged by what a markdown parser renders from them.

use std::time::Duration;

use novu_agents_protocol::channels::{Generation, Streaming};
use novu_agents_protocol::markdown::{Pager, broken_off, preview};
use novu_agents_protocol::types::ConversationRef;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use unicode_segmentation::UnicodeSegmentation;

use crate::support::seeded;

/// Outside code, every `*`, `_`, `~`, bracket and backtick here is markup, so none may be rendered.
const BLOCKS: [&str; 17] = [
    "Plain words, then **bold words** and *slanted ones* and `some code`.",
    "Both ***at once***, or **bold with *slant* inside**, or __this__ and _that_.",
    "A ~~struck phrase~~, and **`code in bold`**, and ``a ` tick``.",
    "See [the guide](https://example.com/a_b?c=1) or [**bold** label](https://example.com \"title\").",
    "**Read [this](https://example.com/x) first**, then ![a chart](https://example.com/c.png) too.",
    "# A **heading** with `code`",
    "- **one**: first\n- *two*: second\n  - nested `three`",
    "* star **item**\n* another [link](https://example.com)",
    "1. Run it:\n   ```sh\n   cargo test\n   ```\n   Then **read** it.\n2. Done",
    "> Quoted **bold\n> over lines** here",
    "> ```\n> quoted code\n> ```",
    "```rust\nlet a = b * c[0]; // **not bold\n\nlet d = `e`;\n```",
    "````md\n```\ninner\n```\n````",
    "~~~\ntilde fence\n~~~",
    "| Name | Note |\n|---|---|\n| **a** | `b` |",
    "日本語の **太字** と 👩‍👩‍👧‍👦 *é* 🇬🇧.",
    "**Note:** the end (*really*).",
];

const HOSTILE: [&str; 34] = [
    "*", "**", "_", "~", "~~", "`", "```", "~~~", "[", "]", "](", ")", "![", "]:", "\\", "\n", "\n\n", "\r",
    "\t", " ", "    ", "> ", "- ", "1. ", "#", "|", "-", "<a", ">", "&amp;", "a", "é", "😀", "\u{a0}",
];

fn document(blocks: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    vec(select(&BLOCKS[..]), blocks).prop_map(|blocks| blocks.join("\n\nAnd then:\n\n"))
}

fn hostile(pieces: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => select(&HOSTILE[..]).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    vec(piece, pieces).prop_map(|pieces| pieces.concat())
}

/// What is rendered as prose, and what as code.
fn render(markdown: &str) -> (String, String) {
    let (mut prose, mut code, mut is_code) = (String::new(), String::new(), false);
    for event in Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Text(text) if is_code => code += &text,
            Event::Text(text) => prose += &text,
            _ => {}
        }
    }
    (prose, code)
}

#[track_caller]
fn assert_balanced(markdown: &str) {
    let (prose, _) = render(markdown);
    assert!(!prose.contains(['*', '_', '~', '`', '[', ']']), "{markdown:?} renders as {prose:?}");
    // An open fence would take in the next line of its quote or list item.
    for indent in ["", "> ", "   "] {
        let (_, code) = render(&format!("{markdown}\n{indent}FOOTER"));
        assert!(!code.contains("FOOTER"), "{markdown:?} leaves a fence open");
    }
}

fn assert_prefixes_are_balanced(text: &str) {
    for prefix in text.char_indices().map(|(end, _)| &text[..end]) {
        let shown = preview(prefix).unwrap_or_default();
        assert_balanced(&shown);
        // The longest link of the corpus is the most that there is cause to hold back.
        assert!(shown.len() + 50 >= prefix.len(), "{prefix:?} shows only {shown:?}");
    }
    assert_eq!(preview(text).as_deref(), Some(text));
}

fn pages(text: &str, limit: usize, chunk_chars: usize) -> Vec<String> {
    let mut pager = Pager::new(limit);
    let characters: Vec<_> = text.chars().collect();
    let mut pages: Vec<_> =
        characters.chunks(chunk_chars).flat_map(|chunk| pager.push(&String::from_iter(chunk))).collect();
    pages.push(pager.page().into());
    pages
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

#[test]
fn every_prefix_of_every_block_previews_balanced() {
    BLOCKS.into_iter().for_each(assert_prefixes_are_balanced);
}

#[test]
fn a_preview_closes_spans_and_holds_back_links() {
    for (text, shown) in [
        ("It is **very", Some("It is **very**")),
        ("It is **very*", Some("It is **very**")),
        ("Run `cargo te", Some("Run `cargo te`")),
        ("See [the guide](https://exa", Some("See")),
        ("```rust\nlet a", Some("```rust\nlet a\n```")),
        ("2*3 and snake_case and a * b, ~5 km [1] on", Some("2*3 and snake_case and a * b, ~5 km [1] on")),
        ("Delete the *.log files", Some("Delete the *.log files")),
        ("Search **/*.rs and count(*) them", Some("Search **/*.rs and count(*) them")),
        ("**注意：**请先备份", Some("**注意：**请先备份")),
        ("**注意：**请先 *备份", Some("**注意：**请先 *备份*")),
        ("```rust\n", None),
        (" \n**", None),
        ("", None),
    ] {
        assert_eq!(preview(text).as_deref(), shown, "{text:?}");
    }
}

#[test]
fn text_that_breaks_off_loses_no_word() {
    assert_eq!(broken_off("It is **very"), "It is **very**");
    assert_eq!(broken_off("It is **"), "It is");
    assert_eq!(broken_off("The range [0, 1) is half open"), "The range [0, 1) is half open");
}

#[test]
fn a_code_block_longer_than_a_page_is_reopened_on_each() {
    let code: String = (0..400).map(|line| format!("let line_{line} = \"**😀\";\n")).collect();
    let pages = pages(&format!("Here:\n\n```rust\n{code}```\n\nDone."), 1000, 7);
    pages.iter().for_each(|page| assert_balanced(page));
    assert!(pages.iter().all(|page| units(page) <= 1000));
    assert!(pages[1..].iter().all(|page| page.starts_with("```rust\n")), "{pages:?}");
    let (prose, shown): (String, String) = pages.iter().map(|page| render(page)).unzip();
    assert_eq!((prose.as_str(), shown), ("Here:Done.", code));
}

/// Each character that is rendered, but for spaces, with the blocks that it is in.
fn placed(markdown: &str) -> Vec<(char, String)> {
    let (mut blocks, mut placed) = (Vec::new(), Vec::new());
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            // A list is tight or loose as a whole, so a cut may add or remove its items' paragraphs.
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
            Event::Start(Tag::CodeBlock(kind)) => blocks.push(format!("{kind:?}")),
            Event::Start(tag) => blocks.push(format!("{:?}", tag.to_end())),
            Event::End(_) => drop(blocks.pop()),
            Event::Text(text) => {
                placed.extend(text.chars().filter(|c| !c.is_whitespace()).map(|c| (c, blocks.join(" "))));
            }
            _ => {}
        }
    }
    placed
}

fn table(rows: usize) -> String {
    let body: String = (0..rows).map(|row| format!("| {row} | A parcel for the depot | 12.50 |\n")).collect();
    format!("| Order | Item | Price |\n|---|---|--:|\n{body}")
}

#[test]
fn a_table_longer_than_a_page_repeats_its_header() {
    let (text, header) = (format!("## Orders\n\n{}", table(120)), table(0));
    let pages = pages(&text, 1000, 7);
    assert!(pages.len() > 4 && pages[0].starts_with(&format!("## Orders\n\n{header}")));
    let rest = pages[1..].iter().map(|page| page.strip_prefix(&header).unwrap());
    assert!(pages.iter().all(|page| page.ends_with("12.50 |\n")));
    assert_eq!(String::from_iter([pages[0].as_str()].into_iter().chain(rest)), text);
}

#[test]
fn a_table_that_fits_a_page_is_not_cut() {
    let section = format!("## Orders\n\n{}", table(20));
    for words in 30..180 {
        let before = format!("{}\n\n", "word ".repeat(words));
        assert_eq!(pages(&format!("{before}{section}"), 1000, 7), [before.as_str(), &section]);
    }
}

#[test]
fn the_rest_of_a_long_cell_stays_in_its_column() {
    let pages = pages(&format!("{}| 1 | {}| 12.50 |\n", table(0), "word ".repeat(250)), 1000, 7);
    assert!(pages[1].starts_with(&format!("{}| | word ", table(0))), "{pages:?}");
}

#[test]
fn a_block_that_is_cut_stays_that_block() {
    let lines = |line: &str| line.repeat(90);
    for text in [
        format!("- Fruit\n{}", lines("    - an apple\n")),
        format!("- Fruit\n{}", lines("\t- an apple\n")),
        format!("1. Food\n    - Fruit\n{}", lines("        1. an apple\n")),
        format!("1. Step\n\n{}", lines("    A further paragraph.\n\n")),
        format!("- Fruit\n    - {}", lines("an apple ")),
        format!("> {}", lines("quoted words ")),
        format!("> - Fruit\n{}", lines(">     - an apple\n")),
        format!("- Build\n    - Run it:\n      ```sh\n{}      ```", lines("      cargo test\n")),
        format!("- ```sh\n{}  ```", lines("  cargo test\n")),
        format!("> ```\n> {}\n> ```", lines("one_long_line")),
        format!("Code:\n\n{}", lines("    let a = 1;\n")),
    ] {
        for limit in 512..540 {
            let pages = pages(&text, limit, 7);
            assert!(pages.len() > 1);
            assert!(pages.iter().flat_map(|page| placed(page)).eq(placed(&text)), "{pages:#?}");
        }
    }
}

#[test]
fn a_paragraph_is_cut_after_a_sentence() {
    for (sentence, end) in [
        ("我们已经收到您的退款申请，请耐心等待。", "。"),
        ("他说：“退款已经到账了。”", "。”"),
        ("See example.com/a?b=1 for the 2.5 kg parcel. ", "parcel. "),
    ] {
        let text = sentence.repeat(400);
        let pages = pages(&text, 3896, 7);
        assert!(pages.len() > 1 && pages.iter().all(|page| page.ends_with(end)), "{pages:?}");
        assert_eq!(pages.concat(), text);
    }
}

#[test]
fn a_heading_stays_with_what_follows_it() {
    let section =
        |words| format!("# Part\n\n## Topic\n\n{}\n\n### Steps\n\n- One\n- Two\n\n", "word ".repeat(words));
    let text: String = (1..150).map(section).collect();
    for page in pages(&text, 512, 7) {
        assert!(!page.trim_end().lines().last().unwrap().starts_with('#'), "{page:?}");
    }
}

#[test]
fn a_draft_of_a_full_page_fits_the_limit() {
    for text in ["*a ".repeat(149), format!("{}\n{}", "`".repeat(200), "a".repeat(240))] {
        assert_eq!(pages(&text, 512, 9).len(), 1);
        assert!(units(&preview(&text).unwrap_or_default()) <= 512, "{text}");
    }
}

#[test]
fn a_longer_draft_waits_longer() {
    let web_chat =
        Streaming::of(&ConversationRef::new("a", "c").with_platform("web_chat"), Generation::Later);
    let pauses = [10, 16_000, 160_000].map(|length| web_chat.pause_after(&"a".repeat(length), 0));
    assert_eq!(pauses, [1, 1, 10].map(Duration::from_secs));
}

proptest! {
    #![proptest_config(seeded(3, 40))]

    #[test]
    fn every_prefix_of_a_document_previews_balanced(text in document(2..4)) {
        assert_prefixes_are_balanced(&text);
    }

    #[test]
    fn pages_fit_are_balanced_and_join_up(text in document(30..60), limit in 512..900usize, chunk in 1..99usize) {
        let cut = pages(&text, limit, chunk);
        prop_assert_eq!(&cut, &pages(&text, limit, text.len()));
        prop_assert_eq!(cut.concat(), text);
        for page in &cut {
            prop_assert!(units(page) <= limit);
            assert_balanced(page);
        }
    }

    #[test]
    fn pages_split_no_character(
        characters in vec(select(&["👩‍👩‍👧‍👦", "e\u{301}", "🇬🇧", "😀", "語", "a"][..]), 500..900),
        limit in 512..600usize,
    ) {
        let cut = pages(&characters.concat(), limit, 1);
        prop_assert!(cut.iter().all(|page| units(page) <= limit));
        prop_assert_eq!(cut.iter().flat_map(|page| page.graphemes(true)).collect::<Vec<_>>(), characters);
    }

    #[test]
    fn pages_of_any_text_fit_and_lose_nothing(text in hostile(1000..2000)) {
        let cut = pages(&text, 512, 13);
        prop_assert!(cut.iter().all(|page| units(page) <= 512));
        // Only what closes or reopens a block is ever added.
        let mut shown = cut.iter().flat_map(|page| page.chars());
        prop_assert!(text.chars().all(|written| shown.any(|character| character == written)));
    }
}

proptest! {
    #![proptest_config(seeded(3, 5000))]

    #[test]
    fn any_text_has_a_short_preview_or_none(text in hostile(0..24)) {
        if let Some(shown) = preview(&text) {
            prop_assert!(!shown.trim().is_empty() && units(&shown) <= units(&text) + 64);
        }
    }
}
