//! `Idempotency-Key`. A key's scope is the whole organisation, and errors are stored too.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::api_error::{ApiError, ApiResult};

const IN_PROGRESS_LASTS: Duration = Duration::from_secs(5 * 60);
const OUTCOME_LASTS: Duration = Duration::from_secs(24 * 3600);

pub(crate) enum Claim {
    New,
    InProgress,
    DifferentBody,
    Replay(ApiResult),
}

struct Record {
    body_hash: u64,
    outcome: Option<ApiResult>,
    expires: Instant,
}

#[derive(Default)]
pub(crate) struct IdempotencyKeys(HashMap<String, Record>);

impl IdempotencyKeys {
    pub(crate) fn claim(&mut self, key: &str, body: &Value) -> Claim {
        // Hashing the text makes member order count and whitespace not, as at Novu.
        let mut hasher = DefaultHasher::new();
        body.to_string().hash(&mut hasher);
        let (body_hash, now) = (hasher.finish(), Instant::now());
        match self.0.get(key).filter(|record| record.expires > now) {
            Some(Record { outcome: None, .. }) => Claim::InProgress,
            Some(record) if record.body_hash != body_hash => Claim::DifferentBody,
            Some(Record { outcome: Some(outcome), .. }) => Claim::Replay(outcome.clone()),
            None => {
                self.0.insert(
                    key.to_owned(),
                    Record { body_hash, outcome: None, expires: now + IN_PROGRESS_LASTS },
                );
                Claim::New
            }
        }
    }

    pub(crate) fn store(&mut self, key: &str, outcome: &ApiResult) {
        if let Some(record) = self.0.get_mut(key) {
            record.expires = Instant::now() + OUTCOME_LASTS;
            record.outcome = Some(match outcome {
                Err(error) if error.status >= 500 => Err(ApiError::internal()),
                _ => outcome.clone(),
            });
        }
    }
}
