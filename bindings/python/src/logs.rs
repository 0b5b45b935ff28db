//! The core's log lines wait here until a Python thread comes by and hands them to `logging`.
//!
//! Python waits for the end of every call, turn and delivery, so no line is left behind.

use std::cell::RefCell;
use std::sync::{Mutex, MutexGuard};

use pyo3::prelude::*;

use crate::lock;

const MOST_WAITING: usize = 10_000;

type Lines = Vec<(&'static str, String)>;

static WAITING: Mutex<Lines> = Mutex::new(Vec::new());

thread_local! {
    static HELD_FOR_FORK: RefCell<Option<MutexGuard<'static, Lines>>> = const { RefCell::new(None) };
}

pub fn keep(level: &'static str, line: &str) {
    let mut waiting = lock(&WAITING);
    if waiting.len() < MOST_WAITING {
        waiting.push((if level == "warn" { "warning" } else { level }, line.into()));
    }
}

pub fn hand_over(py: Python<'_>) -> PyResult<()> {
    let lines = std::mem::take(&mut *lock(&WAITING));
    for (method, line) in lines {
        py.import("logging")?.call_method1("getLogger", ("novu_agents",))?.call_method1(method, (line,))?;
    }
    Ok(())
}

/// A lock that another thread held at a fork would stay locked in the child.
#[pyfunction]
pub fn before_fork() {
    HELD_FOR_FORK.set(Some(lock(&WAITING)));
}

#[pyfunction]
pub fn after_fork(is_child: bool) {
    if let Some(mut parents_lines) = HELD_FOR_FORK.take().filter(|_| is_child) {
        parents_lines.clear();
    }
}
