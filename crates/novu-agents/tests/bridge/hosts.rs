//! The bridge mounted in axum.

use axum::{Extension, Router};
use tokio::net::TcpListener;

use crate::rig::{AGENT, Rig, agent};

pub async fn serve(app: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, app).into_future());
    url
}

#[tokio::test]
async fn it_answers_with_and_without_a_trailing_slash_past_the_default_body_limit() {
    let rig = Rig::start(agent().on_message(|ctx| async move {
        Ok(format!("{} for {}", ctx.message().text.len(), ctx.extensions().get::<&str>().unwrap()))
    }))
    .await;
    let url =
        serve(Router::new().nest_service("/api/novu", rig.bridge.clone()).layer(Extension("acme"))).await;
    // With its copy in the history, the last is over axum's 2 MB.
    for (path, length) in [("/api/novu", 1), ("/api/novu/", 150_000), ("/api/novu/?tenant=1", 1_500_000)] {
        rig.novu.set_bridge_url(AGENT, &format!("{url}{path}")).unwrap();
        let delivered = rig.novu.user().say(&"x".repeat(length)).unwrap().wait().await.unwrap();
        assert_eq!(delivered.attempts.len(), 1);
    }
    assert_eq!(rig.drain().await, ["1 for acme", "150000 for acme", "1500000 for acme"]);
}
