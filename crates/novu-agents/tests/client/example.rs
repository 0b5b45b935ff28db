//! The example as a process of its own, which is also how the environment variables are tested.

use std::ffi::OsStr;

use novu_agents_emulator::Emulator;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

use crate::support::server::Server;
use crate::support::{CONVERSATION, KEY, assert_mentions, example};

/// What the example printed, as `Err` if it failed. It sees no variables but these.
async fn run(url: &str, arguments: [&str; 3], variables: &[(&str, &OsStr)]) -> Result<String, String> {
    let mut command = example("reply");
    command.args(arguments).env("NOVU_API_URL", url).envs(variables.iter().copied());
    let output = tokio::task::spawn_blocking(move || command.output()).await.unwrap();
    let output = output.expect("`cargo test` builds the example unless it is given `--test`");
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(text) } else { Err(text) }
}

const IDS: [&str; 3] = ["a", "slack", CONVERSATION];

#[tokio::test]
async fn the_example_posts_and_edits_with_the_key_and_url_of_the_environment() {
    let novu = Emulator::start().await.unwrap();
    let ids = [novu.agent_id(), novu.integration_identifier(), novu.conversation_id()];
    let output = run(novu.url(), ids, &[("NOVU_SECRET_KEY", novu.secret_key().as_ref())]).await.unwrap();
    let conversation = novu.conversation(novu.conversation_id()).unwrap();
    let [message] = &conversation.messages[..] else { panic!("{conversation:?}") };
    assert_eq!((message.markdown.as_deref(), message.edits), (Some("Parcel 88 was **delivered**."), 1));
    assert_eq!(conversation.metadata["parcel"], 88);
    assert_mentions(output, &message.id);
}

#[tokio::test]
async fn a_missing_key_names_its_variable() {
    let server = Server::start([]).await;
    assert_mentions(run(&server.url, IDS, &[]).await.unwrap_err(), "set NOVU_SECRET_KEY");
    assert_eq!(server.connections(), 0);
}

/// The key takes this path in place of the URL, whose fallback would be Novu's cloud.
#[cfg(unix)]
#[tokio::test]
async fn a_variable_that_is_not_unicode_is_refused_and_not_taken_for_unset() {
    let server = Server::start([]).await;
    let key = std::os::unix::ffi::OsStrExt::from_bytes(b"key\xff");
    assert_mentions(run(&server.url, IDS, &[("NOVU_SECRET_KEY", key)]).await.unwrap_err(), "Copy it again");
}

#[tokio::test]
async fn a_proxy_variable_is_obeyed() {
    let (server, proxy) = (Server::start([]).await, Server::start([]).await);
    run(&server.url, IDS, &[("NOVU_SECRET_KEY", KEY.as_ref()), ("HTTP_PROXY", proxy.url.as_ref())])
        .await
        .unwrap();
    assert_eq!(proxy.requests()[0].line, format!("POST {}/v1/agents/a/reply", server.url));
    assert_eq!(server.connections(), 0);
}

#[tokio::test]
async fn a_star_exempts_an_ip_address_from_the_proxy() {
    for name in ["NO_PROXY", "no_proxy"] {
        let (server, proxy) = (Server::start([]).await, Server::start([]).await);
        let variables =
            [("NOVU_SECRET_KEY", KEY.as_ref()), ("HTTP_PROXY", proxy.url.as_ref()), (name, "*".as_ref())];
        run(&server.url, IDS, &variables).await.unwrap();
        assert_eq!((server.requests().len(), proxy.connections()), (2, 0));
    }
}

#[tokio::test]
async fn a_socks_proxy_is_used() {
    let (server, proxy) = (Server::start([]).await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let proxy_url = format!("socks5://{}", proxy.local_addr().unwrap());
    let address = server.url.trim_start_matches("http://").to_owned();
    let relay = tokio::spawn(async move {
        let (mut client, (mut greeting, mut request)) = (proxy.accept().await.unwrap().0, ([0; 3], [0; 10]));
        client.read_exact(&mut greeting).await.unwrap();
        client.write_all(&[5, 0]).await.unwrap();
        client.read_exact(&mut request).await.unwrap();
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await.unwrap();
        let _ = copy_bidirectional(&mut client, &mut TcpStream::connect(address).await.unwrap()).await;
        request
    });
    let variables = [("NOVU_SECRET_KEY", KEY.as_ref()), ("ALL_PROXY", proxy_url.as_ref())];
    run(&server.url, IDS, &variables).await.unwrap();
    assert_eq!(relay.await.unwrap()[..8], [5, 1, 0, 1, 127, 0, 0, 1]);
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test]
async fn the_quotes_that_an_env_file_leaves_are_not_part_of_a_value() {
    for quote in ['"', '\''] {
        let novu = Emulator::start().await.unwrap();
        let ids = [novu.agent_id(), novu.integration_identifier(), novu.conversation_id()];
        let [url, key] = [novu.url(), novu.secret_key()].map(|value| format!("{quote}{value}{quote}"));
        run(&url, ids, &[("NOVU_SECRET_KEY", key.as_ref())]).await.unwrap();
        assert_eq!(novu.request_count(), 2);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn ssl_cert_file_is_trusted() {
    let authority = crate::support::tls::Authority::generate();
    let server = Server::start_tls(authority.acceptor("127.0.0.1")).await;
    let variables = [("NOVU_SECRET_KEY", KEY.as_ref()), ("SSL_CERT_FILE", authority.file.path().as_os_str())];
    assert_mentions(run(&server.url, IDS, &variables[..1]).await.unwrap_err(), "Cannot trust");
    run(&server.url, IDS, &variables).await.unwrap();
    assert_eq!(server.requests().len(), 2);
}
