use crate::support::{finish, novu_agents};

#[tokio::test]
async fn bad_usage_exits_with_2_and_help_with_0() {
    for args in [
        &[][..],
        &["nonsense"],
        &["validate"],
        &["emulate", "--port", "70000"],
        &["reply", "a", "-", "--timeout", "0"],
    ] {
        let run = finish(&mut novu_agents(args), "").await;
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{args:?}");
    }
    let help = finish(&mut novu_agents(&["--help"]), "").await;
    assert!(help.code == 0 && help.stdout.contains("Usage: novu-agents"), "{}", help.stdout);
}

#[tokio::test]
async fn a_closed_pipe_changes_no_exit_code() {
    for (args, code) in [(&["demo"][..], 0), (&["--help"], 0), (&["validate", "-"], 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = finish(novu_agents(args).stdout(writer), "{}").await;
        assert_eq!((run.code, run.stderr.as_str()), (code, ""), "{args:?}");
    }
}
