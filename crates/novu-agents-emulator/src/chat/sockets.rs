//! The open sockets. Each ends when its entry here is gone, so none outlives a reset.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use serde_json::Value;
use tokio::sync::{mpsc, oneshot, watch};

use super::Viewer;

#[derive(Default)]
pub(crate) struct Registry {
    /// By viewer, which is none for a refused token, and then by a number of the socket's own.
    by_viewer: HashMap<Option<Viewer>, HashMap<u64, Entry>>,
    last_number: u64,
}

struct Entry {
    /// None once it has been silenced.
    envelopes: Option<mpsc::UnboundedSender<Arc<str>>>,
    /// Whether its handshake is over.
    is_ready: bool,
    /// Dropping it cuts the socket.
    _cut: oneshot::Sender<()>,
}

impl Registry {
    /// A silenced socket is as good as gone, so that a test can wait for its replacement.
    pub fn open(&self) -> usize {
        let entries = self.by_viewer.values().flat_map(HashMap::values);
        entries.filter(|entry| entry.is_ready && entry.envelopes.is_some()).count()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Sockets(Arc<watch::Sender<Registry>>);

/// A socket's side of its entry.
pub(crate) struct Subscription {
    /// As JSON. It closes when the socket is silenced.
    pub envelopes: mpsc::UnboundedReceiver<Arc<str>>,
    registry: Weak<watch::Sender<Registry>>,
    viewer: Option<Viewer>,
    number: u64,
}

impl Sockets {
    /// Returns the subscription, and what resolves when it is cut. A socket with no viewer hears nothing.
    pub fn add(&self, viewer: Option<Viewer>) -> (Subscription, oneshot::Receiver<()>) {
        let ((sender, envelopes), (cut, is_cut)) = (mpsc::unbounded_channel(), oneshot::channel());
        let mut number = 0;
        self.0.send_modify(|registry| {
            registry.last_number += 1;
            number = registry.last_number;
            let entry = Entry { envelopes: Some(sender), is_ready: false, _cut: cut };
            registry.by_viewer.entry(viewer.clone()).or_default().insert(number, entry);
        });
        (Subscription { envelopes, registry: Arc::downgrade(&self.0), viewer, number }, is_cut)
    }

    pub fn count_of(&self, viewer: &Viewer) -> usize {
        self.0.borrow().by_viewer.get(&Some(viewer.clone())).map_or(0, HashMap::len)
    }

    pub fn send(&self, viewer: &Viewer, envelope: impl FnOnce() -> Value) {
        let registry = self.0.borrow();
        let Some(own) = registry.by_viewer.get(&Some(viewer.clone())) else { return };
        let envelope: Arc<str> = envelope().to_string().into();
        for sender in own.values().filter_map(|entry| entry.envelopes.as_ref()) {
            // A socket that has just ended misses it, as it would at Novu.
            let _ = sender.send(envelope.clone());
        }
    }

    /// Returns how many were open.
    pub fn cut(&self) -> usize {
        self.change_all(|registry| registry.by_viewer.clear())
    }

    /// Returns how many were open.
    pub fn silence(&self) -> usize {
        self.change_all(|registry| {
            registry
                .by_viewer
                .values_mut()
                .flat_map(HashMap::values_mut)
                .for_each(|entry| entry.envelopes = None);
        })
    }

    fn change_all(&self, change: impl FnOnce(&mut Registry)) -> usize {
        let mut open = 0;
        self.0.send_modify(|registry| {
            open = registry.open();
            change(registry);
        });
        open
    }

    pub fn watch(&self) -> watch::Receiver<Registry> {
        self.0.subscribe()
    }
}

impl Subscription {
    pub fn has_viewer(&self) -> bool {
        self.viewer.is_some()
    }

    pub fn mark_ready(&self) {
        self.change(|own| own.get_mut(&self.number).into_iter().for_each(|entry| entry.is_ready = true));
    }

    fn change(&self, change: impl FnOnce(&mut HashMap<u64, Entry>)) {
        if let Some(registry) = self.registry.upgrade() {
            registry.send_modify(|registry| registry.by_viewer.get_mut(&self.viewer).map_or((), change));
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.change(|own| drop(own.remove(&self.number)));
    }
}
