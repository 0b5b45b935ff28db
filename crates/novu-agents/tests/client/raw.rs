use novu_agents::{ErrorKind, Outcome};
use serde_json::{Value, json};

use crate::support::server::{Server, Step};
use crate::support::{KEY, assert_mentions, builder, message, pause_time, verdict};

#[tokio::test]
async fn a_raw_request_goes_out_as_given_and_returns_the_whole_response() {
    let page = json!({ "data": [1], "next": null });
    let server = Server::start([Step::json(200, page.clone()), Step::text(204, "")]).await;
    let client = builder(&format!("{}/novu", server.url)).build().unwrap();
    assert_eq!(client.raw_request("get", "/v1/agents?limit=1", None).await.unwrap(), page);
    assert_eq!(
        client.raw_request("PATCH", "/v1/new", Some(json!({ "a": null }))).await.unwrap(),
        Value::Null
    );
    let [read, write] = &server.requests()[..] else { panic!("{:?}", server.requests()) };
    assert_eq!((read.line.as_str(), read.body.as_str()), ("GET /novu/v1/agents?limit=1", ""));
    assert_eq!((write.line.as_str(), write.body.as_str()), ("PATCH /novu/v1/new", r#"{"a":null}"#));
    assert_eq!(read.headers["authorization"], format!("ApiKey {KEY}"));
    assert!(write.headers.contains_key("idempotency-key") && !read.headers.contains_key("idempotency-key"));
}

#[tokio::test]
async fn a_raw_read_is_resent_and_a_raw_write_is_not() {
    pause_time();
    for step in [Step::close(), Step::error(503, "Oops"), Step::error(503, "Oops").cut_short()] {
        let server = Server::start([step.clone(), Step::sent(), step]).await;
        let client = server.client();
        client.raw_request("GET", "/v1/new", None).await.unwrap();
        assert_eq!(
            client.raw_request("POST", "/v1/new", None).await.unwrap_err().outcome(),
            Outcome::Unknown
        );
        assert_eq!(server.requests().len(), 3);
    }
}

#[tokio::test]
async fn an_echoed_key_makes_only_post_and_patch_safe_to_resend() {
    pause_time();
    for (method, is_resent) in [("POST", true), ("PATCH", true), ("PUT", false), ("DELETE", false)] {
        let server = Server::start([Step::sent().echo(), Step::close()]).await;
        let client = server.client();
        client.send_reply("a", message()).await.unwrap();
        assert_eq!(client.raw_request(method, "/v1/new", None).await.is_ok(), is_resent, "{method}");
    }
}

#[tokio::test]
async fn a_delete_which_never_echoes_does_not_make_the_client_forget_the_echo() {
    pause_time();
    let server = Server::start([Step::sent().echo(), Step::text(204, ""), Step::close()]).await;
    let client = server.client();
    client.send_reply("a", message()).await.unwrap();
    client.raw_request("DELETE", "/v1/old", None).await.unwrap();
    client.send_reply("a", message()).await.unwrap();
    assert_eq!(server.requests().len(), 4);
}

#[tokio::test]
async fn a_raw_read_that_is_not_json_is_an_error() {
    let server = Server::start([Step::text(200, "<html>")]).await;
    let error = server.client().raw_request("GET", "/v1/new", None).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::Api, Outcome::NotApplied));
    assert_mentions(error, "not JSON");
}

#[tokio::test]
async fn a_raw_request_cannot_leave_the_api_url() {
    let (server, elsewhere) = (Server::start([]).await, Server::start([]).await);
    let client = builder(&format!("{}/novu", server.url)).build().unwrap();
    let without_scheme = elsewhere.url.trim_start_matches("http:");
    for path in
        [&elsewhere.url, without_scheme, "", "v1", "/../a", "/%2E%2e/a", "/.\t./a", "/..\\a", "/.. ", "/a#b"]
    {
        let error = client.raw_request("GET", path, None).await.expect_err(path);
        assert_eq!(error.violations()[0].rule, "path-id");
    }
    assert_eq!(
        client.raw_request("TRACE", "/v1", None).await.unwrap_err().violations()[0].rule,
        "http-method"
    );
    assert_eq!(server.connections() + elsewhere.connections(), 0);
}
