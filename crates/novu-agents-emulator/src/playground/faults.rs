//! The faults that the page switches on.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;

use super::handler::{ControlResult, Playground, done};
use crate::error::ControlError;
use crate::fault::{Fault, Faults, PlaygroundFaults, RandomFaults};
use crate::state;

pub(super) async fn queue(State(playground): State<Playground>, Json(fault): Json<Fault>) -> ControlResult {
    let state::State { faults, playground_faults, log, .. } = &mut *playground.shared.lock();
    faults.queue(fault).map_err(ControlError::invalid)?;
    playground_faults.queued.retain(|(number, _)| *number >= log.count());
    playground_faults.queued.push((log.count() + playground_faults.queued.len(), fault));
    done()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FaultRate {
    rate: f64,
}

pub(super) async fn randomise(
    State(playground): State<Playground>,
    Json(FaultRate { rate }): Json<FaultRate>,
) -> ControlResult {
    let state = &mut playground.shared.lock();
    state.faults.randomise(RandomFaults::new(rate, fastrand::u64(..))).map_err(ControlError::invalid)?;
    state.playground_faults.rate = rate;
    done()
}

pub(super) async fn release(State(playground): State<Playground>) -> ControlResult {
    playground.shared.release();
    done()
}

pub(super) async fn clear(State(playground): State<Playground>) -> ControlResult {
    let state = &mut playground.shared.lock();
    (state.faults, state.playground_faults) = (Faults::default(), PlaygroundFaults::default());
    done()
}
