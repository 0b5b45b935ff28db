//! What a delivery's turn has done, so that running it again does none of it twice.
//!
//! A step is named by what it is and by its count among its like, since a second run may word it differently.
//! A database keeps those names, so how they are made must not change.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use novu_agents_protocol::effect::Effect;
use novu_agents_protocol::replay::Repeat;
use novu_agents_protocol::text::excerpt;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::store::{JournalRows, Lease, Steps};
use crate::sync::lock;
use crate::{ErrorKind, NovuError, Outcome, Result, Signal};

#[derive(Default)]
pub(crate) struct Journal {
    /// What earlier attempts did, or a turn that this one interrupted.
    earlier: Steps,
    rows: Option<JournalRows>,
    may_be_interrupted: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    counts: HashMap<String, u32>,
    /// Each `once` so far, and each trigger by its whole content.
    carried: Steps,
}

/// An effect's place in the journal.
#[derive(Clone, Default)]
pub(crate) struct Step {
    name: Option<String>,
    /// The name under which a turn that interrupts this one would meet it.
    carried_name: Option<String>,
    pub earlier: Option<Earlier>,
}

/// What an earlier attempt made of a step.
#[derive(Clone)]
pub(crate) enum Earlier {
    Began,
    Finished(Value),
}

fn name(kind: &str, subject: &str) -> String {
    format!("{kind}:{}", Uuid::new_v5(&Uuid::NAMESPACE_OID, subject.as_bytes()))
}

fn read(result: &Option<String>) -> Earlier {
    result
        .as_deref()
        .and_then(|json| serde_json::from_str(json).ok())
        .map_or(Earlier::Began, Earlier::Finished)
}

impl Journal {
    pub fn new(
        mut earlier: Steps,
        carried: Steps,
        rows: Option<JournalRows>,
        may_be_interrupted: bool,
    ) -> Self {
        earlier.extend(carried.clone());
        Self { earlier, rows, may_be_interrupted, state: State { carried, ..State::default() }.into() }
    }

    /// Whether a database keeps it.
    pub fn is_kept(&self) -> bool {
        self.rows.is_some()
    }

    pub fn lease(&self) -> Option<&Arc<Lease>> {
        self.rows.as_ref()?.lease.as_ref()
    }

    pub fn take_carried(&self) -> Steps {
        std::mem::take(&mut lock(&self.state).carried)
    }

    /// Call it once for each effect, in the order of the turn's calls.
    pub fn step(&self, effect: &Effect) -> Step {
        let counted = |kind: &str, subject: &str| {
            let (name, counts) = (name(kind, subject), &mut lock(&self.state).counts);
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            format!("{name}:{count}")
        };
        let carried_name = match effect {
            Effect::Signal(Signal::Trigger(trigger))
                if self.may_be_interrupted || !self.earlier.is_empty() =>
            {
                Some(counted("carried", &json!(trigger).to_string()))
            }
            _ => None,
        };
        let own_name = match effect {
            _ if !self.is_kept() => None,
            Effect::Post { id, .. } => Some(name("post", id)),
            Effect::Delete { id } => Some(name("delete", id)),
            // An edit is sent again, to finish a stream, unless its message is gone.
            Effect::Edit { id, .. } => {
                let earlier = self.earlier.get(&name("delete", id)).map(read);
                return Step { earlier, ..Step::default() };
            }
            Effect::Resolve(_) => Some("resolve".into()),
            Effect::RunError => Some("notice".into()),
            Effect::AddReaction(reaction) | Effect::RemoveReaction(reaction) => {
                Some(counted("reaction", &json!([reaction.message_id, reaction.emoji_name]).to_string()))
            }
            Effect::Signal(Signal::Trigger(trigger)) => {
                Some(counted("trigger", &json!([trigger.workflow_id, trigger.to]).to_string()))
            }
            // A model gives a tool call another id in each run.
            Effect::ApprovalRequest { .. } => Some(counted("approval", "")),
            Effect::Signal(Signal::Human(request)) => Some(counted("human", request.kind.as_str())),
            Effect::Custom { name, .. } => Some(counted("emit", name)),
            _ if effect.repeat() == Repeat::Doubles => Some(counted(effect.label(), effect.subject())),
            _ => None,
        };
        let earlier = own_name.iter().chain(&carried_name).find_map(|name| self.earlier.get(name)).map(read);
        Step { name: own_name, carried_name, earlier }
    }

    /// Call it before a request with these steps leaves. It must not leave if this fails.
    pub async fn begin(&self, steps: &[Step]) -> Result<()> {
        if let Some((rows, names)) = self.rows_of(steps) {
            rows.begin(&names).await?;
        }
        let carried = steps.iter().filter_map(|step| step.carried_name.clone());
        lock(&self.state).carried.extend(carried.map(|name| (name, None)));
        Ok(())
    }

    /// These steps began, and are known to have had no effect.
    pub async fn withdraw(&self, steps: &[Step]) {
        for name in steps.iter().filter_map(|step| step.carried_name.as_ref()) {
            lock(&self.state).carried.remove(name);
        }
        if let Some((rows, names)) = self.rows_of(steps) {
            warn_unless_written(rows.withdraw(&names).await);
        }
    }

    /// These steps have taken effect, each with what a later attempt needs of it.
    pub async fn finish(&self, steps: Vec<(Step, Value)>) {
        let mut results = Steps::new();
        for (Step { name, carried_name, .. }, result) in steps {
            let result = Some(result.to_string());
            lock(&self.state).carried.extend(carried_name.map(|name| (name, result.clone())));
            results.extend(name.map(|name| (name, result)));
        }
        if let Some(rows) = self.rows.as_ref().filter(|_| !results.is_empty()) {
            warn_unless_written(rows.finish(results).await);
        }
    }

    fn rows_of(&self, steps: &[Step]) -> Option<(&JournalRows, Vec<String>)> {
        let names = Vec::from_iter(steps.iter().filter_map(|step| step.name.clone()));
        self.rows.as_ref().filter(|_| !names.is_empty()).map(|rows| (rows, names))
    }

    /// The result that is remembered for `key`. With none, the caller must run its function.
    pub async fn begin_once(&self, key: &str) -> Result<Option<Value>> {
        let step = once(key);
        let earlier = {
            let (name, carried) = (name("once", key), &mut lock(&self.state).carried);
            let earlier = carried.get(&name).or(self.earlier.get(&name)).map(read);
            if earlier.is_none() {
                carried.insert(name, None);
            }
            earlier
        };
        match earlier {
            Some(Earlier::Finished(result)) => Ok(Some(result)),
            Some(Earlier::Began) => {
                let message = format!(
                    "The function of `once` with the key `{}` has begun for this delivery and not finished, so \
                     it does not run again. Find out what it did.",
                    excerpt(key, 100)
                );
                Err(NovuError::new(ErrorKind::Conflict, message).with_outcome(Outcome::Unknown))
            }
            None => {
                let began = self.begin(std::slice::from_ref(&step)).await;
                if began.is_err() {
                    lock(&self.state).carried.remove(&name("once", key));
                }
                began.map(|()| None)
            }
        }
    }

    /// What an earlier attempt kept under this name. If that is nothing, `value` is kept for a later one.
    pub async fn remember(&self, name: String, value: impl FnOnce() -> Value) -> Option<Value> {
        if let Some(Earlier::Finished(earlier)) = self.earlier.get(&name).map(read) {
            return Some(earlier);
        }
        if self.is_kept() {
            self.finish(vec![(Step { name: Some(name), ..Step::default() }, value())]).await;
        }
        None
    }

    /// The function for `key` was not called after all.
    pub async fn withdraw_once(&self, key: &str) {
        self.withdraw(&[once(key)]).await;
    }

    pub async fn finish_once(&self, key: &str, result: Value) {
        self.finish(vec![(once(key), result)]).await;
    }
}

fn once(key: &str) -> Step {
    let name = Some(name("once", key));
    Step { carried_name: name.clone(), name, earlier: None }
}

/// The effect itself has succeeded or failed by now, so its turn goes on.
fn warn_unless_written(result: Result<()>) {
    if let Err(error) = result {
        tracing::warn!(
            "the journal lacks the end of a step, which another attempt would report as unknown. {error}"
        );
    }
}
