//! Bodies that are still arriving. Anybody can send one, so together they get a fixed amount of memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use http::Request;
use novu_agents_protocol::signature;

use super::Bridge;
use super::intake::{Action, signature_of};
use super::response::Rejection;
use crate::clock::now_millis;
use crate::sync::lock;

const LEAST_BUDGET: usize = 32 * 1024 * 1024;

pub(super) struct Uploads {
    limit: usize,
    budget: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    bodies: HashMap<u64, Vec<u8>>,
    /// Their capacity together.
    held: usize,
    last_id: u64,
}

/// A request whose body its host is reading.
pub(crate) struct Upload {
    head: Request<()>,
    /// `None` if the answer does not depend on the body.
    body: Result<Option<Slot>, Rejection>,
}

struct Slot {
    uploads: Arc<Uploads>,
    id: u64,
}

impl Uploads {
    pub fn new(limit: usize) -> Arc<Self> {
        let budget = limit.saturating_add(limit / 4).max(LEAST_BUDGET);
        Arc::new(Self { limit, budget, state: Mutex::default() })
    }
}

impl State {
    fn take(&mut self, id: u64) -> Option<Vec<u8>> {
        self.bodies.remove(&id).inspect(|body| self.held -= body.capacity())
    }
}

fn crowded_out() -> Rejection {
    Rejection::unavailable("Too many large bodies are arriving at once, and this was the largest.")
}

impl Bridge {
    /// Refuses all that the head of a request is enough to refuse.
    pub(crate) fn upload(&self, head: Request<()>, stated_length: u64) -> Upload {
        let uploads = &self.0.uploads;
        let body = Action::of(&head).and_then(|action| {
            if action != Action::Event {
                return Ok(None);
            }
            if stated_length > uploads.limit as u64 {
                return Err(Rejection::too_large(uploads.limit));
            }
            signature::check_header(signature_of(&head), now_millis())?;
            let mut state = lock(&uploads.state);
            state.last_id += 1;
            let id = state.last_id;
            state.bodies.insert(id, Vec::new());
            Ok(Some(Slot { uploads: uploads.clone(), id }))
        });
        Upload { head, body }
    }
}

impl Upload {
    /// Once this is false, the host reads no further.
    pub fn wants_more(&self) -> bool {
        matches!(self.body, Ok(Some(_)))
    }

    pub fn push(&mut self, chunk: &[u8]) {
        if let Ok(Some(slot)) = &self.body
            && let Err(rejection) = slot.push(chunk)
        {
            self.body = Err(rejection);
        }
    }

    pub fn finish(self) -> Result<Request<Vec<u8>>, Rejection> {
        let body = match self.body? {
            Some(slot) => lock(&slot.uploads.state).take(slot.id).ok_or_else(crowded_out)?,
            None => Vec::new(),
        };
        Ok(self.head.map(|()| body))
    }
}

impl Slot {
    /// The largest body makes room. So a flood pays for itself, and a sender who stalls holds nobody up.
    fn push(&self, chunk: &[u8]) -> Result<(), Rejection> {
        let Uploads { limit, budget, state } = &*self.uploads;
        let mut state = lock(state);
        let mut body = state.take(self.id).ok_or_else(crowded_out)?;
        let length = body.len() + chunk.len();
        if length > *limit {
            return Err(Rejection::too_large(*limit));
        }
        let capacity = if length > body.capacity() {
            (2 * body.capacity()).clamp(length, *limit)
        } else {
            body.capacity()
        };
        while state.held + capacity > *budget {
            let others = state.bodies.iter().map(|(id, other)| (other.capacity(), *id));
            let (_, largest) = others.max().filter(|(other, _)| *other >= length).ok_or_else(crowded_out)?;
            state.take(largest);
        }
        body.reserve_exact(capacity - body.len());
        body.extend_from_slice(chunk);
        state.held += body.capacity();
        state.bodies.insert(self.id, body);
        Ok(())
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.uploads.state).take(self.id);
    }
}
