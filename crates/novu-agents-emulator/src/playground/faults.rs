//! The faults that the page switches on, and which of them are yet to strike.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Playground;
use super::commands::{Answer, done};
use crate::fault::Faults;
use crate::{ControlError, Fault, RandomFaults, state};

#[derive(Default)]
pub(crate) struct Armed {
    /// Each with the number of the request that will take it.
    queued: Vec<(usize, Fault)>,
    rate: f64,
}

pub(super) fn view(state: &state::State) -> Value {
    let waiting = state.armed.queued.iter().filter(|(number, _)| *number >= state.log.count());
    let queued: Vec<_> = waiting.map(|(_, fault)| fault).collect();
    json!({"queued": queued, "rate": state.armed.rate, "stalled": state.stalled.len()})
}

pub(super) async fn queue(State(playground): State<Playground>, Json(fault): Json<Fault>) -> Answer {
    let state::State { faults, armed, log, .. } = &mut *playground.shared.lock();
    faults.queue(fault).map_err(ControlError::invalid)?;
    armed.queued.retain(|(number, _)| *number >= log.count());
    armed.queued.push((log.count() + armed.queued.len(), fault));
    done()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Share {
    rate: f64,
}

pub(super) async fn randomise(
    State(playground): State<Playground>,
    Json(Share { rate }): Json<Share>,
) -> Answer {
    let state = &mut playground.shared.lock();
    state.faults.randomise(RandomFaults::new(rate, fastrand::u64(..))).map_err(ControlError::invalid)?;
    state.armed.rate = rate;
    done()
}

pub(super) async fn release(State(playground): State<Playground>) -> Answer {
    playground.shared.release();
    done()
}

pub(super) async fn clear(State(playground): State<Playground>) -> Answer {
    let state = &mut playground.shared.lock();
    (state.faults, state.armed) = (Faults::default(), Armed::default());
    done()
}
