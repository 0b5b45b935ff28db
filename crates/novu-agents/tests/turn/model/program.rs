//! A turn's code, as data.

use fastrand::Rng;

pub const VERBS: usize = 24;
pub const ENDINGS: [Ending; 4] = [Ending::Return, Ending::Fail, Ending::FailWithReply, Ending::Cancel];

/// A number names the reply that the verb is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Reply,
    /// A reply that Novu refuses for good. If it is awaited, the code handles that.
    RefusedReply,
    Stream {
        pause_ms: u64,
    },
    Edit(usize),
    Delete(usize),
    Typing,
    StopTyping,
    RequestToolApproval,
    ToolStarted,
    ToolResult,
    Emit,
    Flush,
    SetMetadata(&'static str),
    DeleteMetadata(&'static str),
    ClearMetadata,
    Trigger,
    Resolve,
    AddReaction(usize),
    RemoveReaction(usize),
    DeleteMessage(usize),
    Ask,
    AskApproval,
    AskChoice,
    Tell,
}

impl Verb {
    /// Whether it waits for a later request to take it along.
    pub fn is_queued(self) -> bool {
        use Verb::*;
        self.is_human_request()
            || matches!(self, SetMetadata(_) | DeleteMetadata(_) | ClearMetadata | Trigger | Resolve)
            || matches!(self, AddReaction(_) | RemoveReaction(_) | DeleteMessage(_))
    }

    pub fn is_human_request(self) -> bool {
        matches!(self, Self::Ask | Self::AskApproval | Self::AskChoice | Self::Tell)
    }

    /// Whether a turn without a key that fails, and then runs again, does it twice.
    pub fn would_double(self) -> bool {
        use Verb::*;
        self.is_human_request()
            || matches!(self, Reply | Stream { .. } | RequestToolApproval | ToolResult | Trigger)
    }
}

#[derive(Debug)]
pub struct Call {
    pub number: usize,
    pub verb: Verb,
    pub is_awaited: bool,
}

impl Call {
    /// Its text, id or value, by which it can be found in the conversation.
    pub fn name(&self) -> String {
        format!("call{}", self.number)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    Return,
    /// With an error of the code's own.
    Fail,
    /// With the error of a reply that Novu refuses.
    FailWithReply,
    /// The turn is dropped while Novu holds the tail's first request, which it never applies.
    Cancel,
}

#[derive(Debug)]
pub struct Program {
    /// Unless the code returns, it waits until all of this is sent.
    pub body: Vec<Call>,
    /// Calls right before a failure or a cancellation, none of which is awaited.
    pub tail: Vec<Call>,
    pub ending: Ending,
}

impl Program {
    pub fn random(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let ending = ENDINGS[seed as usize % ENDINGS.len()];
        let body = random.usize(1..30);
        let tail = if matches!(ending, Ending::Fail | Ending::Cancel) { random.usize(..6) } else { 0 };
        let (mut calls, mut replies) = (Vec::new(), Vec::new());
        while calls.len() < body + tail {
            let (number, verb) = (calls.len(), random_verb(&mut random, &replies));
            let is_awaited = number < body && random.bool();
            match verb {
                Verb::RefusedReply if number >= body => continue,
                // How far it gets before a failure depends on timing.
                Verb::Stream { .. } if number >= body && ending == Ending::Fail => continue,
                Verb::Reply if is_awaited => replies.push(number),
                Verb::Delete(target) | Verb::DeleteMessage(target) => {
                    replies.retain(|reply| *reply != target)
                }
                _ => {}
            }
            calls.push(Call { number, verb, is_awaited });
        }
        Self { tail: calls.split_off(body), body: calls, ending }
    }
}

fn random_verb(random: &mut Rng, replies: &[usize]) -> Verb {
    use Verb::*;
    let (key, pause_ms) = (["a", "b"][random.usize(..2)], random.u64(1..800));
    let mut verbs = vec![Reply; 6];
    verbs.extend([Stream { pause_ms }, Stream { pause_ms }, RefusedReply, Typing, StopTyping, Emit, Flush]);
    verbs.extend([RequestToolApproval, ToolStarted, ToolResult, Ask, AskApproval, AskChoice, Tell]);
    verbs.extend([SetMetadata(key), SetMetadata(key), DeleteMetadata(key), ClearMetadata, Trigger, Resolve]);
    if let Some(&reply) = random.choice(replies) {
        verbs.extend([
            Edit(reply),
            Edit(reply),
            AddReaction(reply),
            AddReaction(reply),
            RemoveReaction(reply),
        ]);
        verbs.extend([Delete(reply), DeleteMessage(reply)]);
    }
    random.choice(verbs).unwrap()
}
