//! The faults that the page switches on.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;

use super::handler::{ControlResult, Playground, done};
use crate::error::ControlError;
use crate::fault::{Fault, Faults, RandomFaults};

pub(super) async fn queue(State(playground): State<Playground>, Json(fault): Json<Fault>) -> ControlResult {
    playground.shared.lock().faults.queue_until_struck(fault).map_err(ControlError::invalid)?;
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
    done()
}

pub(super) async fn release(State(playground): State<Playground>) -> ControlResult {
    playground.shared.release();
    done()
}

pub(super) async fn clear(State(playground): State<Playground>) -> ControlResult {
    playground.shared.lock().faults = Faults::default();
    done()
}
