//! The open sockets. Each ends when its place here is gone, so none outlives a reset.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use serde_json::Value;
use tokio::sync::{mpsc, oneshot, watch};

use super::Viewer;

#[derive(Default)]
pub(super) struct Places {
    /// By viewer, which is none for a refused token, and then by a number of the socket's own.
    by_viewer: HashMap<Option<Viewer>, HashMap<u64, Place>>,
    last_number: u64,
}

struct Place {
    /// None once it has been silenced.
    envelopes: Option<mpsc::UnboundedSender<Arc<str>>>,
    /// Whether its handshake is over.
    is_ready: bool,
    /// Dropping it cuts the socket.
    _cut: oneshot::Sender<()>,
}

impl Places {
    /// A silenced socket is as good as gone, so that a test can wait for its replacement.
    pub fn open(&self) -> usize {
        let places = self.by_viewer.values().flat_map(HashMap::values);
        places.filter(|place| place.is_ready && place.envelopes.is_some()).count()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Sockets(Arc<watch::Sender<Places>>);

/// A socket's side of its place.
pub(super) struct Line {
    /// As JSON. It closes when the socket is silenced.
    pub envelopes: mpsc::UnboundedReceiver<Arc<str>>,
    places: Weak<watch::Sender<Places>>,
    viewer: Option<Viewer>,
    number: u64,
}

impl Sockets {
    /// Returns the line, and what resolves when it is cut. A socket with no viewer hears nothing.
    pub(super) fn add(&self, viewer: Option<Viewer>) -> (Line, oneshot::Receiver<()>) {
        let ((sender, envelopes), (cut, is_cut)) = (mpsc::unbounded_channel(), oneshot::channel());
        let mut number = 0;
        self.0.send_modify(|places| {
            places.last_number += 1;
            number = places.last_number;
            let place = Place { envelopes: Some(sender), is_ready: false, _cut: cut };
            places.by_viewer.entry(viewer.clone()).or_default().insert(number, place);
        });
        (Line { envelopes, places: Arc::downgrade(&self.0), viewer, number }, is_cut)
    }

    pub(super) fn count_of(&self, viewer: &Viewer) -> usize {
        self.0.borrow().by_viewer.get(&Some(viewer.clone())).map_or(0, HashMap::len)
    }

    pub(super) fn send(&self, viewer: &Viewer, envelope: impl FnOnce() -> Value) {
        let places = self.0.borrow();
        let Some(own) = places.by_viewer.get(&Some(viewer.clone())) else { return };
        let envelope: Arc<str> = envelope().to_string().into();
        for sender in own.values().filter_map(|place| place.envelopes.as_ref()) {
            // A socket that has just ended misses it, as it would at Novu.
            let _ = sender.send(envelope.clone());
        }
    }

    /// Returns how many were open.
    pub fn cut(&self) -> usize {
        self.change_all(|places| places.by_viewer.clear())
    }

    /// Returns how many were open.
    pub(super) fn silence(&self) -> usize {
        self.change_all(|places| {
            places
                .by_viewer
                .values_mut()
                .flat_map(HashMap::values_mut)
                .for_each(|place| place.envelopes = None);
        })
    }

    fn change_all(&self, change: impl FnOnce(&mut Places)) -> usize {
        let mut open = 0;
        self.0.send_modify(|places| {
            open = places.open();
            change(places);
        });
        open
    }

    pub(super) fn watch(&self) -> watch::Receiver<Places> {
        self.0.subscribe()
    }
}

impl Line {
    pub fn has_viewer(&self) -> bool {
        self.viewer.is_some()
    }

    pub fn mark_ready(&self) {
        self.change(|own| own.get_mut(&self.number).into_iter().for_each(|place| place.is_ready = true));
    }

    fn change(&self, change: impl FnOnce(&mut HashMap<u64, Place>)) {
        if let Some(places) = self.places.upgrade() {
            places.send_modify(|places| places.by_viewer.get_mut(&self.viewer).map_or((), change));
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.change(|own| drop(own.remove(&self.number)));
    }
}
