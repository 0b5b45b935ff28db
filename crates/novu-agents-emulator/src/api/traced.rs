//! Notes for the playground what a request is about, whose turn it is of, and what Novu dropped of it.

use crate::state::State;
use crate::trace::{Subject, Trace};
use crate::world::TurnRef;

pub(super) fn begin<'a>(trace: &'a Trace, state: &mut State, body: &[u8]) -> &'a Subject {
    let subject = trace.subject.get_or_init(|| Subject::of(body));
    let turn = TurnRef { conversation_id: subject.conversation_id.clone(), turn_id: subject.turn_id.clone() };
    if let Some(id) = state.dispatcher.log.note_call(&turn) {
        let _ = trace.turn.set(id);
    }
    subject
}

pub(super) fn apply<T>(trace: Option<&Trace>, state: &mut State, apply: impl FnOnce(&mut State) -> T) -> T {
    let Some((trace, subject)) = trace.and_then(|trace| Some((trace, trace.subject.get()?))) else {
        return apply(state);
    };
    let before = dropped(state, subject).len();
    let result = apply(state);
    if let Some(new @ [_, ..]) = dropped(state, subject).get(before..) {
        let _ = trace.dropped.set(new.to_vec());
    }
    result
}

fn dropped<'a>(state: &'a State, subject: &Subject) -> &'a [String] {
    state.world.threads.get(&subject.conversation_id).map_or(&[], |thread| &thread.conversation.dropped)
}
