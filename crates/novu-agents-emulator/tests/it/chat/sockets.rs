use serde_json::json;
use tokio_tungstenite::tungstenite::Error;

use super::{Device, quiet_novu};

async fn refusal(device: &Device) -> u16 {
    let Err(Error::Http(response)) = device.open("/?").await else { panic!("the socket was not refused") };
    response.status().as_u16()
}

#[tokio::test]
async fn an_expired_token_opens_no_socket_and_closes_none() {
    let novu = quiet_novu().await;
    let ana = Device::of(&novu, "ana").await;
    let mut open = ana.plain_socket().await;
    novu.emulator.expire_chat_tokens();

    assert_eq!(refusal(&ana).await, 401);
    let mut socket_io = ana.socket_io().await;
    assert_eq!([socket_io.next().await, socket_io.next().await], [Some("41".into()), None]);
    open.send("ping").await;
    assert_eq!(open.next().await.unwrap(), "pong");
}

#[tokio::test]
async fn a_subscriber_has_at_most_a_hundred_plain_sockets() {
    let novu = quiet_novu().await;
    let ana = Device::of(&novu, "ana").await;
    let _open = futures_util::future::join_all((0..100).map(|_| ana.plain_socket())).await;
    assert_eq!(refusal(&ana).await, 503);
    Device::of(&novu, "ben").await.plain_socket().await;
}

#[tokio::test]
async fn a_cut_a_reset_and_a_drop_each_end_the_sockets() {
    for ending in ["cut", "reset", "drop"] {
        let novu = quiet_novu().await;
        let (ana, _handle_that_outlives_it) = (Device::of(&novu, "ana").await, novu.emulator.user());
        let waiting = novu.emulator.control("GET", "/chat/sockets?atLeast=2", None);
        let (open, plain, socket_io) = tokio::join!(waiting, ana.plain_socket(), ana.socket_io());
        assert_eq!(open.unwrap(), json!({"open": 2}));
        match ending {
            "cut" => assert_eq!(
                novu.emulator.control("POST", "/chat/cut-sockets", None).await,
                Ok(json!({"cut": 2}))
            ),
            "reset" => novu.emulator.reset(),
            _ => drop(novu),
        }
        for mut socket in [plain, socket_io] {
            assert_eq!(socket.next().await, None, "{ending}");
        }
    }
}

#[tokio::test]
async fn a_silenced_socket_gets_nothing_and_does_not_count() {
    let mut novu = quiet_novu().await;
    let ana = Device::of(&novu, "ana").await;
    ana.begin(&mut novu, "Hi").await;
    let mut silent = ana.plain_socket().await;
    novu.emulator.wait_for_chat_sockets(1).await;
    assert_eq!(
        novu.emulator.control("POST", "/chat/silence-sockets", None).await,
        Ok(json!({"silenced": 1}))
    );
    let waited = novu.emulator.control("GET", "/chat/sockets?atLeast=1&timeoutMs=1", None).await;
    assert_eq!(waited.unwrap_err().status(), 408);

    silent.send("ping").await;
    let mut fresh = ana.plain_socket().await;
    novu.saying("Anyone there?").send().await.unwrap();
    assert_eq!(fresh.envelope().await["event"]["content"]["markdown"], "Anyone there?");
    assert_eq!(novu.emulator.cut_chat_sockets(), 1);
    assert_eq!(silent.next().await, None);
}
