//! Draft ids that come out the same when a turn runs again, so that Novu posts nothing twice.

use uuid::Uuid;

/// Changing this, or how the parts are joined, would make a job that is retried across an upgrade post twice.
const NAMESPACE: Uuid = Uuid::from_u128(0x5d1c_7a0e_93b4_4f62_8c1d_2e6f_a7b9_0c34);

pub(super) struct MessageIds {
    series: Uuid,
    next_position: u64,
    requests: u64,
}

fn derive(parent: &Uuid, label: &str, part: &str) -> Uuid {
    Uuid::new_v5(parent, format!("{label}:{part}").as_bytes())
}

/// The id of a message that a long text fills, when `earlier` messages hold its start.
pub(super) fn page_id(first_id: &str, earlier: usize) -> String {
    if earlier == 0 { first_id.into() } else { format!("{first_id}_{}", earlier + 1) }
}

impl MessageIds {
    pub fn new(conversation_id: &str, turn_key: &str) -> Self {
        let conversation = derive(&NAMESPACE, "conversation", &conversation_id.to_ascii_lowercase());
        Self { series: derive(&conversation, "turn", turn_key), next_position: 0, requests: 0 }
    }

    /// An error's handler must not take the place of a message that a later run will post.
    pub fn start_error_series(&mut self) {
        *self = Self { series: derive(&self.series, "series", "error"), next_position: 0, requests: 0 };
    }

    pub fn next_request(&mut self) -> Uuid {
        self.requests += 1;
        derive(&self.series, "request", &self.requests.to_string())
    }

    /// A message with a key of its own takes no position.
    pub fn next(&mut self, own_key: Option<&str>) -> String {
        let id = match own_key {
            Some(key) => derive(&self.series, "key", key),
            None => {
                self.next_position += 1;
                derive(&self.series, "position", &self.next_position.to_string())
            }
        };
        format!("msg_{id}")
    }
}
