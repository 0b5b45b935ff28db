use novu_agents_emulator::Emulator;
use reqwest::Method;
use serde_json::json;

use crate::support::Page;

#[tokio::test]
async fn each_header_alone_keeps_another_site_out() {
    let page = Page::open().await;
    let port = page.novu.url().rsplit(':').next().unwrap();
    let file = "/_playground/file?conversation=a&message=b&position=0";
    for (name, value) in [
        ("host", format!("elsewhere.test:{port}")),
        ("host", format!("localhost.elsewhere.test:{port}")),
        ("host", "127.0.0.1:1".to_owned()),
        ("origin", "http://elsewhere.test".to_owned()),
        ("origin", "http://127.0.0.1:1".to_owned()),
        ("origin", "null".to_owned()),
        ("sec-fetch-site", "cross-site".to_owned()),
        ("sec-fetch-site", "same-site".to_owned()),
    ] {
        let gets = ["/", "/_playground/page/main.mjs", file].map(|path| page.request(Method::GET, path));
        for request in gets.into_iter().chain([page.api(Method::POST, "view").json(&json!({}))]) {
            assert_eq!(request.header(name, &value).send().await.unwrap().status(), 403, "{name}: {value}");
        }
    }
    let unmarked = page.request(Method::POST, "/_playground/api/view").json(&json!({}));
    assert_eq!(unmarked.send().await.unwrap().status(), 403);
    let own = page.api(Method::POST, "view").json(&json!({})).header("host", format!("localhost:{port}"));
    let own =
        own.header("origin", format!("http://localhost:{port}")).header("sec-fetch-site", "same-origin");
    assert_eq!(own.send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn novus_routes_take_an_app_on_this_machine_and_no_other_site() {
    let page = Page::open().await;
    for (name, value, status) in [
        ("origin", "http://localhost:3000", 401),
        ("origin", "https://elsewhere.test", 403),
        ("host", "elsewhere.test", 403),
        ("sec-fetch-site", "cross-site", 403),
    ] {
        let response = page.request(Method::GET, "/v1/agents").header(name, value).send().await.unwrap();
        assert_eq!(response.status(), status, "{name}: {value}");
    }
    page.request(Method::GET, "/favicon.ico").send().await.unwrap();
    assert_eq!(page.novu.request_count(), 1);
}

#[tokio::test]
async fn web_chats_socket_still_opens_at_the_pages_path() {
    let page = Page::open().await;
    let sign_in = json!({"applicationIdentifier": "emulator-app", "subscriber": {"subscriberId": "ann"}});
    let session = page.with_key("/v1/inbox/session", &sign_in).await;
    let socket = page
        .request(Method::GET, &format!("/?token={}", session["data"]["token"].as_str().unwrap()))
        .header("origin", "http://localhost:3000")
        .header("connection", "Upgrade")
        .header("upgrade", "websocket")
        .header("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA==");
    let response = socket.send().await.unwrap();
    assert_eq!(response.status(), 101);
    response.upgrade().await.unwrap();
}

#[tokio::test]
async fn there_is_no_page_unless_asked_for() {
    let novu = Emulator::start().await.unwrap();
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let view = http.post(format!("{}/_playground/api/view", novu.url())).header("x-playground", "1");
    for request in [http.get(novu.url()), view.json(&json!({}))] {
        assert_eq!(request.send().await.unwrap().status(), 404);
    }
}

#[tokio::test]
async fn an_agents_file_is_saved_and_cannot_run() {
    let page = Page::open().await;
    let conversation = page.novu.conversation_id();
    // Two of one name, which must not be mistaken for each other: "<b>" and "<i>".
    for data in ["PGI+", "PGk+"] {
        let files = json!([{"filename": "a.html", "mimeType": "text/html", "data": data}]);
        page.reply(conversation, json!({"markdown": "Here", "files": files})).await;
    }
    let messages = page.list(conversation, "messages").await;
    let response =
        page.request(Method::GET, messages[0]["files"][0]["url"].as_str().unwrap()).send().await.unwrap();
    let headers = response.headers();
    assert_eq!(headers["content-type"], "application/octet-stream");
    assert_eq!(headers["content-disposition"], "attachment");
    assert_eq!(headers["x-content-type-options"], "nosniff");
    assert!(headers["content-security-policy"].to_str().unwrap().ends_with("sandbox"));
    assert_eq!(response.text().await.unwrap(), "<b>");
}

#[tokio::test]
async fn traffic_shows_no_key() {
    let page = Page::open().await;
    let (key, conversation) = (page.novu.secret_key(), page.novu.conversation_id());
    let body = json!({key: [key], "credentials": {"apiKey": "a-provider-key"}});
    page.with_key(&format!("/v1/nowhere?key={key}"), &body).await;
    page.novu.user().say(key).unwrap();
    let entries = page.list(conversation, "entries").await;
    assert_eq!(entries.len(), 2);
    for entry in entries {
        let detail = page.api(Method::GET, entry["path"].as_str().unwrap()).send().await.unwrap();
        let shown = format!("{entry}{}", detail.text().await.unwrap());
        assert!(
            shown.contains("[hidden]") && !shown.contains(key) && !shown.contains("a-provider-key"),
            "{shown}"
        );
    }
}
