//! A store that cannot be used says why, and what to do.

use novu_agents::{Bridge, ErrorKind, NovuError};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use super::postgres_server::{self, PASSWORD};
use super::site::{Site, deliver, status};
use crate::rig::{Notes, echo, gated, message, read, signed};
use crate::support::{assert_mentions, logs};

on_stores!(sqlite postgres: [a_newer_schema_is_refused_and_left_alone]);

async fn start(site: &Site, url: &str) -> Result<Bridge, NovuError> {
    let bridge = site.builder(echo()).store(url).build()?;
    bridge.start().await.map(|()| bridge)
}

async fn assert_refused(site: &Site, url: &str, kind: ErrorKind, fragment: &str) {
    let error = start(site, url).await.unwrap_err();
    assert_mentions(&error, fragment);
    assert_eq!(error.kind(), kind, "{error}");
    assert!(!format!("{error:?} {}", logs::take()).contains("s3cret"), "{error}");
}

#[tokio::test]
async fn a_bad_url_is_refused_with_its_fix_and_without_its_password() {
    let site = Site::memory().await.unwrap();
    for (url, fragment) in [
        ("agent.db", "Write `sqlite:agent.db`"),
        ("redis://:s3cret@127.0.0.1:1", "Write `sqlite:agent.db`"),
        ("\"sqlite:agent.db\"", "in quotes"),
        ("sqlite:", "names no file"),
        ("sqlite::memory:", "is not a file"),
        ("sqlite:///agent.db", "ambiguous"),
        ("sqlite:agent.db?mode=ro", "no options"),
        ("postgres://agent:s3cret@x@127.0.0.1:1/db", "percent-encode"),
        ("postgres://agent:s3cret@127.0.0.1:port/db", "cannot be read"),
        ("postgres://agent:s3cret@127.0.0.1:1/db?s3cret=1", "cannot be read"),
        ("postgres://agent:s3cret@127.0.0.1:1/db?sslmode=yes", "`sslmode` must be"),
    ] {
        let error = site.builder(echo()).store(url).build().unwrap_err();
        assert_mentions(&error, fragment);
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(!format!("{error:?}").contains("s3cret"));
    }
}

#[tokio::test]
async fn a_file_that_cannot_be_opened_or_is_corrupt_is_named() {
    let site = Site::sqlite().await.unwrap();
    assert_refused(&site, &format!("{}/deeper.db", site.url), ErrorKind::Config, "a folder that exists")
        .await;
    assert_mentions(site.admin().status().await.err().unwrap(), "no such file");

    let (path, text) =
        (site.folder.path().join("agent.db"), "This is a letter, and no database. ".repeat(100));
    std::fs::write(&path, &text).unwrap();
    assert_refused(&site, &site.url, ErrorKind::Config, "agent.db` cannot be used: it is corrupt").await;
    let (status, refusal) = read(site.bridge(echo()).handle(signed(message("hi"))).await).await;
    assert_eq!(status, 503);
    assert_mentions(refusal, "move it away");
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);
}

#[tokio::test]
async fn a_locked_file_gives_503_until_it_is_free() {
    let site = Site::sqlite().await.unwrap();
    let bridge = site.started(echo()).await;
    let other = rusqlite::Connection::open(site.folder.path().join("agent.db")).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(status(&bridge, message("hi")).await, 503);
    assert_mentions(logs::take(), "it is locked. End the program that holds it");
    drop(other);
    deliver(&bridge, message("hi")).await;
    assert_eq!(site.settled(&bridge).await, ["You said hi"]);
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_owner_can_read_the_file() {
    let site = Site::sqlite().await.unwrap();
    let _bridge = site.started(echo()).await;
    for file in std::fs::read_dir(&site.folder).unwrap() {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.unwrap().metadata().unwrap()) & 0o777, 0o600);
    }
}

async fn a_newer_schema_is_refused_and_left_alone(site: Site) {
    site.started(echo()).await.close(None).await;
    site.sql("INSERT INTO novu_agents_schema (version) VALUES (2)").await;
    assert_refused(&site, &site.url, ErrorKind::Config, "to schema 2, and this one knows 1. Upgrade it.")
        .await;
    assert_eq!(status(&site.bridge(echo()), message("hi")).await, 503);
    assert_eq!(site.sql("SELECT id FROM novu_agents_deliveries").await, [""; 0]);
}

#[tokio::test]
async fn postgres_names_a_wrong_password_a_missing_database_and_a_replica() {
    let Some(site) = Site::postgres().await else { return };
    let config = ErrorKind::Config;
    assert_refused(&site, &site.url.replace(PASSWORD, "s3cret-but-wrong"), config, "user and password").await;
    assert_refused(&site, &format!("{}_missing", site.url), config, "Create that database").await;
    let replica = format!("{}?options=-c%20default_transaction_read_only%3Don", site.url);
    assert_refused(&site, &replica, ErrorKind::Unavailable, "name the primary server").await;
}

#[tokio::test]
async fn postgres_is_reached_over_tls_and_verified_on_request() {
    let Some(site) = Site::postgres().await else { return };
    let root = site.folder.path().join("root.pem");
    std::fs::write(&root, &postgres_server::server().unwrap().authority).unwrap();
    let (by_name, root) = (site.url.replace("127.0.0.1", "localhost"), root.display());
    for (name, url, is_encrypted) in [
        ("default", format!("{}?", site.url), "t"),
        ("plain", format!("{}?sslmode=disable&", site.url), "f"),
        ("verified", format!("{by_name}?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert={root}&"), "t"),
    ] {
        let _bridge = start(&site, &format!("{url}application_name={name}")).await.unwrap();
        let select = format!(
            "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = '{name}'"
        );
        assert_eq!(site.sql(&select).await, [is_encrypted]);
    }
    for url in [
        format!("{by_name}?hostaddr=127.0.0.1&sslmode=verify-full"),
        format!("{}?sslmode=verify-full&sslrootcert={root}", site.url),
    ] {
        assert_refused(&site, &url, ErrorKind::Config, "sslrootcert").await;
    }
}

/// A way to `port` that is cut whenever `is_up` is false. Gives its own port.
async fn relay(port: u16, is_up: watch::Receiver<bool>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let own_port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let (mut is_up, mut server) =
                (is_up.clone(), TcpStream::connect(("127.0.0.1", port)).await.unwrap());
            tokio::spawn(async move {
                tokio::select! {
                    biased;
                    _ = is_up.wait_for(|is_up| !is_up) => {}
                    _ = tokio::io::copy_bidirectional(&mut client, &mut server) => {}
                }
            });
        }
    });
    own_port
}

#[tokio::test]
async fn a_database_that_goes_away_gives_503_and_loses_nothing_that_was_acknowledged() {
    let Some(site) = Site::postgres().await else { return };
    let (port, (switch, is_up)) = (postgres_server::server().unwrap().server.port, watch::channel(true));
    let url = site.url.replace(&format!(":{port}/"), &format!(":{}/", relay(port, is_up).await));
    let (started, gate) = (Notes::new(), Notes::new());
    let bridge = site.builder(gated(&started, &gate)).store(url).build().unwrap();
    deliver(&bridge, message("running")).await;
    deliver(&bridge, message("waiting")).await;
    started.reach(1).await;
    switch.send_replace(false);
    assert_eq!(status(&bridge, message("refused")).await, 503);
    gate.add("open");
    site.novu.wait_for_requests(1).await;
    switch.send_replace(true);
    started.reach(2).await;
    deliver(&bridge, message("refused")).await;
    assert_eq!(site.settled(&bridge).await, ["You said running", "You said waiting", "You said refused"]);
    let log = logs::take();
    assert_mentions(&log, "Check that the server is up");
    assert!(!log.contains(PASSWORD));
}
