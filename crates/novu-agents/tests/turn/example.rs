use novu_agents_emulator::Status;

use crate::rig::Rig;
use crate::support::example;

#[tokio::test]
async fn the_example_posts_once_when_it_runs_twice() {
    let rig = Rig::on("slack").await;
    for _ in 0..2 {
        let mut command = example("turn");
        command.env("NOVU_API_URL", rig.novu.url()).env("NOVU_SECRET_KEY", rig.novu.secret_key());
        command.args([rig.novu.agent_id(), rig.novu.conversation_id(), "job-1"]);
        let output = tokio::task::spawn_blocking(move || command.output()).await.unwrap();
        let output = output.expect("`cargo test` builds the example unless it is given `--test`");
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(rig.texts(), ["Parcel 88 was **delivered** on Friday.", "Here is the report."]);
    let seen = rig.seen();
    assert_eq!(
        (&*seen.messages[1].files[0].filename, seen.status, seen.typing),
        ("report.csv", Status::Resolved, None)
    );
}
