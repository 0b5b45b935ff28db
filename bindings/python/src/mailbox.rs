//! How an event loop learns that a Rust future has finished: a ticket in a list, and a byte on a socket.

use std::io::Write;
use std::net::TcpStream;
use std::sync::{Arc, Mutex};

use novu_agents::host::{process_id, runtime};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use tokio::sync::oneshot;
use tokio::task::AbortHandle;

use crate::call::{Call, Output};
use crate::lock;

/// The Rust half of one event loop's wake-up socket.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct Mailbox(Arc<Shared>);

struct Shared {
    finished: Mutex<Vec<u64>>,
    /// Any stream socket. This type is the one that sends on every platform.
    bell: TcpStream,
}

impl Shared {
    fn post(&self, ticket: u64) {
        let mut finished = lock(&self.finished);
        finished.push(ticket);
        // The bell has rung for the tickets that still wait.
        if finished.len() == 1 {
            drop(finished);
            // A full socket wakes its loop anyway, and a closed one has no loop left to wake.
            _ = (&self.bell).write(&[0]);
        }
    }
}

#[pymethods]
impl Mailbox {
    /// Takes over `bell`, a `socket.socket` that does not block.
    #[new]
    fn new(bell: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(Arc::new(Shared { finished: Mutex::default(), bell: adopt(bell)? })))
    }

    /// Starts `call` on the runtime. When it has finished, `collect` returns `ticket`.
    fn spawn(&self, call: Py<Call>, ticket: u64) -> PyResult<Task> {
        let (future, shared) = (call.get().take()?, self.0.clone());
        let (sender, receiver) = oneshot::channel();
        let task = runtime().spawn(async move {
            _ = sender.send(future.await);
            shared.post(ticket);
        });
        Ok(Task { handle: task.abort_handle(), output: receiver.into(), call })
    }

    /// The tickets of the calls that have finished since the last time. Read the socket first.
    fn collect(&self) -> Vec<u64> {
        std::mem::take(&mut lock(&self.0.finished))
    }
}

/// A call that has started.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct Task {
    handle: AbortHandle,
    output: Mutex<oneshot::Receiver<Output>>,
    call: Py<Call>,
}

#[pymethods]
impl Task {
    /// Returns or raises what the call did, once its ticket has been collected.
    fn result(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        self.call.get().logs.hand_over(py)?;
        let output = lock(&self.output).try_recv();
        output.map_err(|_| PyRuntimeError::new_err("this call has no result"))?(py)
    }

    /// Drops the future, unless it has finished.
    fn cancel(&self, py: Python<'_>) -> PyResult<()> {
        // A forked child must leave its parent's runtime alone.
        if self.call.get().process == process_id() {
            self.handle.abort();
        }
        self.call.get().logs.hand_over(py)
    }
}

#[expect(unsafe_code, reason = "Python hands over a socket only as a number")]
fn adopt(socket: &Bound<'_, PyAny>) -> PyResult<TcpStream> {
    // The unbound method refuses anything but a real socket, and a closed one gives -1, which is no `u32`.
    let detach = socket.py().import("socket")?.getattr("SocketType")?.getattr("detach")?;
    let descriptor: u32 = detach.call1((socket,))?.extract()?;
    // SAFETY: the descriptor is open, and `detach` has given up Python's ownership of it.
    #[cfg(unix)]
    return Ok(unsafe { std::os::fd::FromRawFd::from_raw_fd(descriptor.cast_signed()) });
    // SAFETY: as above.
    #[cfg(windows)]
    return Ok(unsafe { std::os::windows::io::FromRawSocket::from_raw_socket(descriptor.into()) });
}
