use http::Request;
use serde_json::json;

use crate::rig::{Rig, changed, echo, message};
use crate::support::server::{Server, Step};

#[tokio::test]
async fn notes_go_only_to_a_loopback_address_that_a_signed_delivery_names() {
    let redirect = Step::text(307, "").header("location", "/redirected");
    let (rig, playground) = (Rig::start(echo()).await, Server::start([redirect]).await);
    let asking =
        |text: &str, url: &str| changed(message(text), json!({ "playgroundUrl": format!("{url}/{text}") }));

    let unsigned =
        Request::post("/api/novu?action=agent-event").body(asking("unsigned", &playground.url).to_string());
    assert_eq!(rig.bridge.handle(unsigned.unwrap()).await.status(), 401);
    rig.deliver(asking("named", &playground.url.replace("127.0.0.1", "localhost"))).await;
    rig.deliver(asking("signed", &playground.url)).await;

    playground.wait_for_requests(1).await;
    assert_eq!(rig.drain().await, ["You said named", "You said signed"]);
    assert_eq!(
        Vec::from_iter(playground.requests().into_iter().map(|request| request.line)),
        ["POST /signed"]
    );
}
