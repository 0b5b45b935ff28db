use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use novu_agents::{ConversationFilter, ErrorKind};
use serde_json::{Value, json};

use crate::rig::{all, broken};
use crate::support::logs;
use crate::support::server::{Server, Step};

thread_local!(static HELD: Cell<isize> = const { Cell::new(0) });

/// Counts the bytes that each thread holds. A test's client and server share its thread.
struct Counting;

#[expect(unsafe_code, reason = "an allocator; it passes each call on unchanged")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn page(rows: Value, next: Option<&str>) -> Step {
    Step::json(200, json!({ "data": rows, "next": next }))
}

#[tokio::test]
async fn ten_thousand_conversations_are_held_a_page_at_a_time() {
    const PAGE_BYTES: isize = 100 * 2000;
    let row =
        |index| json!({ "identifier": format!("conv_{index}"), "metadata": { "note": "x".repeat(2000) } });
    let pages = (1..=100).map(|number| {
        let rows = (number * 100 - 100..number * 100).map(row).collect();
        page(rows, (number < 100).then(|| number.to_string()).as_deref())
    });
    let server = Server::start(pages).await;
    let mut rows = server.client().conversations().list(ConversationFilter::new());
    let (before, mut most, mut count) = (HELD.get(), 0, 0);
    while let Some(conversation) = rows.try_next().await.unwrap() {
        assert_eq!(conversation.identifier, format!("conv_{count}"));
        if count % 100 == 0 || count % 100 == 99 {
            assert_eq!(server.requests().len(), count / 100 + 1, "a page was fetched early");
            logs::take();
        }
        (most, count) = (most.max(HELD.get() - before), count + 1);
    }
    assert_eq!(
        (count, server.requests()[99].line.as_str()),
        (10_000, "GET /v1/conversations?after=99&limit=100")
    );
    // Beside the page there are the connection's buffers and the server's record of requests.
    assert!((PAGE_BYTES..8 * PAGE_BYTES).contains(&most), "{most} bytes");
}

#[tokio::test]
async fn an_empty_page_is_passed_and_a_repeated_cursor_ends_the_list() {
    let one = json!([{ "identifier": "a" }, null]);
    let server =
        Server::start([page(json!([]), Some("1")), page(json!(null), Some("2")), page(one, Some("2"))]).await;
    assert_eq!((all(server.client().agents().list(None)).await.len(), server.requests().len()), (1, 3));
}

#[tokio::test]
async fn a_failed_page_is_an_error_and_not_the_end() {
    let server =
        Server::start([page(json!([{}]), Some("1")), Step::json(200, json!({ "status": "ok" }))]).await;
    let mut rows = server.client().agents().list(None);
    assert!(rows.try_next().await.unwrap().is_some());
    assert_eq!(rows.try_next().await.unwrap_err().kind(), ErrorKind::Api);
}

#[tokio::test]
async fn a_page_size_out_of_range_is_refused() {
    let server = Server::start([]).await;
    for size in [0, 101] {
        let error = server.client().agents().list(None).page_size(size).try_next().await.unwrap_err();
        assert_eq!((broken(error), server.requests().len()), (vec!["page-size at pageSize".into()], 0));
    }
}
