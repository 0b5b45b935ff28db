//! Downloading what a user attached.

use novu_agents::testing::TestKit;
use novu_agents::testing::emulator::{UserAction, UserFile};
use novu_agents::{Attachment, Context, ErrorKind, Message, Result};
use serde_json::json;

use crate::rig::{Notes, agent, texts, with};
use crate::support::assert_mentions;
use crate::support::server::{Server, Step};

const LIMIT: usize = 25 * 1024 * 1024;

async fn download(url: Option<String>) -> Result<Vec<u8>> {
    let contexts = Notes::<Context<Message>>::new();
    let agent = agent().on_message(with!(contexts => |ctx| {
        contexts.add(ctx);
        Ok(())
    }));
    TestKit::start([agent]).await.unwrap().say("hi").await.unwrap();
    let mut attachment = Attachment::new("document");
    attachment.url = url;
    contexts.all()[0].download(&attachment).await
}

#[tokio::test]
async fn a_handler_reads_a_file_or_learns_that_its_link_has_expired() {
    let agent = agent().on_message(|ctx| async move {
        let file = &ctx.message().attachments[0];
        let text = String::from_utf8(ctx.download(file).await?)?;
        Ok(json!([file.type_, file.name, file.mime_type, file.size, text]).to_string())
    });
    let kit = TestKit::start([agent]).await.unwrap();
    let send = |file| kit.act(UserAction::Say { text: String::new(), attachments: vec![file] });
    let file = UserFile::new("a.csv", "1,2").mime_type("text/csv");
    assert_eq!(texts(&send(file.clone()).await.unwrap()), [r#"["file","a.csv","text/csv",3,"1,2"]"#]);
    assert_mentions(send(file.link_seconds(0)).await.unwrap_err(), "expired");
}

#[tokio::test]
async fn a_download_sends_no_key_and_follows_three_redirects() {
    let redirects = |count| vec![Step::text(302, "").header("Location", "/next"); count];
    let server = Server::start([redirects(3), vec![Step::text(200, "bytes")], redirects(4)].concat()).await;
    assert_eq!(download(Some(server.url.clone())).await.unwrap(), b"bytes");
    assert_mentions(download(Some(server.url.clone())).await.unwrap_err(), "redirects");
    assert!(server.requests().iter().all(|request| !request.headers.contains_key("authorization")));
}

#[tokio::test]
async fn a_download_stops_past_25_mib_whether_or_not_its_length_is_announced() {
    let server = Server::start([LIMIT, LIMIT + 1].map(|size| Step::text(200, "x".repeat(size)))).await;
    assert_eq!(download(Some(server.url.clone())).await.unwrap().len(), LIMIT);
    assert_mentions(download(Some(server.url.clone())).await.unwrap_err(), "over 25 MiB");

    let chunks = || futures_util::stream::repeat(Ok::<_, std::convert::Infallible>(vec![0u8; 1 << 20]));
    let endless =
        axum::Router::new().fallback(move || async move { axum::body::Body::from_stream(chunks()) });
    assert_mentions(download(Some(crate::hosts::serve(endless).await)).await.unwrap_err(), "over 25 MiB");
}

#[tokio::test]
async fn a_refused_link_is_told_apart_from_a_missing_file() {
    for (status, kind) in [(403, ErrorKind::Permission), (404, ErrorKind::NotFound)] {
        let server = Server::start([Step::text(status, "")]).await;
        let error = download(Some(server.url.clone())).await.unwrap_err();
        assert_eq!((error.kind(), error.status()), (kind, Some(status)));
    }
}

#[tokio::test]
async fn a_failed_download_does_not_show_its_link() {
    let server =
        Server::start([Step::close(), Step::text(200, "half").cut_short(), Step::text(500, "")]).await;
    for kind in [ErrorKind::Connection, ErrorKind::Connection, ErrorKind::Api] {
        let error = download(Some(format!("{}/?token=hunter2", server.url))).await.unwrap_err();
        assert_eq!(error.kind(), kind);
        assert!(!format!("{error} {error:?}").contains("hunter2"));
    }
    for url in [None, Some("not a link".into())] {
        assert_eq!(download(url).await.unwrap_err().kind(), ErrorKind::Validation);
    }
}
