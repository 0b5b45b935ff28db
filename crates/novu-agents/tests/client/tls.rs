use novu_agents::{ErrorKind, Outcome};

use crate::support::server::Server;
use crate::support::tls::Authority;
use crate::support::{assert_mentions, builder, message, verdict};

#[tokio::test]
async fn a_private_authority_is_refused_by_default_and_accepted_with_ca_file() {
    let authority = Authority::generate();
    let server = Server::start_tls(authority.acceptor("127.0.0.1")).await;
    let error = server.client().send_reply("a", message()).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::Connection, Outcome::NotApplied));
    assert_mentions(error, "SSL_CERT_FILE");
    assert_eq!((server.connections(), server.requests().len()), (1, 0));

    let client = builder(&server.url).ca_file(authority.file.path()).build().unwrap();
    assert_eq!(client.send_reply("a", message()).await.unwrap().unwrap().message_id, "m1");
}

#[tokio::test]
async fn ca_file_vouches_for_no_other_authority_or_host() {
    let (trusted, other) = (Authority::generate(), Authority::generate());
    for acceptor in [other.acceptor("127.0.0.1"), trusted.acceptor("other.invalid")] {
        let server = Server::start_tls(acceptor).await;
        let client = builder(&server.url).ca_file(trusted.file.path()).build().unwrap();
        assert_mentions(client.send_reply("a", message()).await.unwrap_err(), "Cannot trust");
        assert!(server.requests().is_empty());
    }
}

#[test]
fn a_ca_file_that_is_missing_or_holds_no_certificate_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes.pem"), "not a certificate").unwrap();
    std::fs::create_dir(folder.path().join("folder")).unwrap();
    for name in ["missing.pem", "notes.pem", "folder"] {
        let error = builder("https://127.0.0.1").ca_file(folder.path().join(name)).build().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert_mentions(error, name);
    }
}
