use novu_agents::{BoxError, Trigger, TurnOptions};

use crate::rig::Rig;
use crate::support::emulator_client;

#[test]
fn the_blocking_client_runs_a_turn() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let rig = runtime.block_on(Rig::on("slack"));
    let client = emulator_client(&rig.novu).build_blocking().unwrap();
    for fails in [true, false] {
        let result = client.turn_with(rig.conversation.clone(), TurnOptions::new().key("job"), |turn| {
            turn.typing(None).wait()?;
            turn.reply("Hello").wait()?.edit("Hello again").wait()?;
            let writer = turn.stream_writer()?;
            ["One ", "two"].into_iter().try_for_each(|chunk| writer.push(chunk))?;
            writer.finish().wait()?;
            turn.trigger(Trigger::new("w"))?;
            if fails { Err(BoxError::from("crashed")) } else { Ok(()) }
        });
        assert_eq!(result.is_err(), fails);
    }
    assert_eq!(rig.texts(), ["Hello again", "One two"]);
    assert_eq!((rig.seen().triggers.len(), rig.seen().typing), (1, None));
}
