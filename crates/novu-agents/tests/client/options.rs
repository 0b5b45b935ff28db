use std::time::Duration;

use novu_agents::{CallOptions, Client, ClientBuilder, ErrorKind, Region};

use crate::support::server::Server;
use crate::support::{KEY, assert_mentions, builder, message};

#[track_caller]
fn assert_refused(builder: ClientBuilder, fragment: &str) {
    let shown = format!("{builder:?}");
    let error = builder.build().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(!format!("{shown} {error:?}").contains(KEY));
    assert_mentions(error, fragment);
}

#[tokio::test]
async fn a_key_is_taken_as_people_paste_it() {
    let server = Server::start([]).await;
    for pasted in [
        format!(" {KEY}\r\n"),
        format!("ApiKey {KEY}"),
        format!("\tapikey  {KEY} "),
        format!("\u{feff}{KEY}"),
    ] {
        builder(&server.url).secret_key(pasted).build().unwrap().send_reply("a", message()).await.unwrap();
        assert_eq!(server.requests().pop().unwrap().headers["authorization"], format!("ApiKey {KEY}"));
    }
}

#[tokio::test]
async fn a_url_may_have_a_prefix_a_slash_or_v1() {
    let server = Server::start([]).await;
    for (suffix, prefix) in [
        ("/", ""),
        ("/v1", ""),
        ("/v1/\n", ""),
        ("/novu", "/novu"),
        ("/novu/v1/", "/novu"),
        ("/apiv1", "/apiv1"),
    ] {
        builder(&format!("{}{suffix}", server.url))
            .build()
            .unwrap()
            .send_reply("a", message())
            .await
            .unwrap();
        assert_eq!(server.requests().pop().unwrap().line, format!("POST {prefix}/v1/agents/a/reply"));
    }
}

/// These clients are only built, never called.
#[test]
fn a_region_names_its_host() {
    for (name, url) in [("us", "\"https://api.novu.co\""), ("EU", "\"https://eu.api.novu.co\"")] {
        let client = Client::builder().secret_key(KEY).region(name.parse().unwrap()).build().unwrap();
        assert_mentions(format!("{client:?}"), url);
    }
    assert_mentions("asia".parse::<Region>().unwrap_err(), "use `us` or `eu`");
}

#[test]
fn a_bad_option_is_refused_when_the_client_is_built() {
    let valid = || builder("http://127.0.0.1");
    for blank in ["", " \n", "ApiKey "] {
        assert_refused(valid().secret_key(blank), "set NOVU_SECRET_KEY");
    }
    for damaged in [format!("Bearer {KEY}"), format!("{KEY}\nmore"), format!("{KEY}…")] {
        assert_refused(valid().secret_key(damaged), "Copy it again");
    }
    for url in ["", "localhost:3000", "ftp://127.0.0.1", KEY] {
        assert_refused(builder(url), "must start with https://");
    }
    for url in [format!("http://me:{KEY}@127.0.0.1"), format!("http://127.0.0.1?key={KEY}")] {
        assert_refused(builder(&url), "remove it");
    }
    assert_refused(valid().region(Region::Eu), "not both");
    assert_refused(valid().timeout(Duration::ZERO), "above zero");
}

#[tokio::test]
async fn a_bad_option_of_a_call_sends_nothing() {
    let server = Server::start([]).await;
    let keys = ["", " a", "a\r\nb", "é", &"k".repeat(256)].map(|key| CallOptions::new().idempotency_key(key));
    for options in keys.into_iter().chain([CallOptions::new().timeout(Duration::ZERO)]) {
        let error = server.client().send_reply_with("a", message(), options).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
    }
    assert_eq!(server.connections(), 0);
}
