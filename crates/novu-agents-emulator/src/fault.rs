//! The failures that a test can ask for.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// A way for one request to go wrong.
///
/// The platform's faults and the plan's limit strike the request's first post. A request that never
/// gets to where a fault strikes uses it up and succeeds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Fault {
    /// The connection closes, and nothing is applied.
    DropRequest,
    /// The request is applied, and the connection closes with no response.
    DropResponse,
    /// Nothing is applied, and no response ever comes.
    Hang,
    /// The request is applied, and no response ever comes.
    HangAfterApplying,
    /// The request stays in progress, holding its idempotency key, until
    /// [`release`](crate::Emulator::release). Then it is applied, even if the caller has left.
    Stall,
    /// Novu's own 429. Nothing is applied.
    RateLimit {
        /// The `Retry-After` header, in seconds.
        #[serde(default)]
        retry_after: u64,
    },
    /// A 5xx. A 500 is Novu's own, so an idempotency key stores it. Any other status comes from a
    /// gateway in front of Novu, which knows nothing of keys.
    ServerError {
        /// From 500 to 599.
        status: u16,
        /// Whether the request is applied first.
        #[serde(default)]
        applied: bool,
    },
    /// The chat platform refuses a post or edit: `delivery_failed`, with its 4xx or else 502.
    PlatformFailure {
        /// The platform's status, from 400 to 599.
        status: u16,
    },
    /// The platform shows the post or edit, but Novu hears of a failure: 502 `delivery_failed`.
    PostedThenFailed,
    /// The organisation is at its plan's limit: 402 for a message, a human request, a new agent or
    /// a link to Novu's email.
    PlanLimit,
    /// A managed agent's AI provider fails a management request, which passes its error on.
    ProviderFailure {
        /// 400, 401, 403, 409, 429, 502 or 503.
        status: u16,
    },
    /// The platform is slow: the request is applied up to its first post or edit, and waits there,
    /// half applied, until [`release`](crate::Emulator::release). It holds its idempotency key, and
    /// on ingest that message's id.
    StallMidway {
        /// Whether the connection closes at once, so that the caller may resend meanwhile.
        #[serde(default)]
        disconnects: bool,
        /// Whether the platform then refuses the post, which ends the request with 502.
        #[serde(default)]
        fails: bool,
    },
}

impl Fault {
    pub(crate) fn check(self) -> Result<(), String> {
        match self {
            Self::ServerError { status, .. } if !(500..600).contains(&status) => {
                Err(format!("a server error needs a status from 500 to 599, not {status}"))
            }
            Self::PlatformFailure { status } if !(400..600).contains(&status) => {
                Err(format!("a platform failure needs a status from 400 to 599, not {status}"))
            }
            Self::ProviderFailure { status }
                if !matches!(status, 400 | 401 | 403 | 409 | 429 | 502 | 503) =>
            {
                Err(format!(
                    "a provider failure needs a status of 400, 401, 403, 409, 429, 502 or 503, not {status}"
                ))
            }
            _ => Ok(()),
        }
    }
}

/// Faults for a share of all requests. One seed always gives the same series.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RandomFaults {
    rate: f64,
    seed: u64,
    #[serde(default = "network_faults")]
    faults: Vec<Fault>,
}

impl RandomFaults {
    /// Fails `rate` (0 to 1) of requests. A quarter each are dropped before applying, dropped
    /// after, answered 429 with `Retry-After: 0`, and answered 5xx before or after applying.
    pub fn new(rate: f64, seed: u64) -> Self {
        Self { rate, seed, faults: network_faults() }
    }

    /// Draws evenly from `faults` instead.
    #[must_use]
    pub fn among(mut self, faults: impl IntoIterator<Item = Fault>) -> Self {
        self.faults = faults.into_iter().collect();
        self
    }

    fn check(&self) -> Result<(), String> {
        if !(0.0..=1.0).contains(&self.rate) {
            return Err(format!("the rate of faults must be from 0 to 1, not {}", self.rate));
        }
        if self.faults.is_empty() {
            return Err("name at least one fault to draw from".into());
        }
        self.faults.iter().try_for_each(|fault| fault.check())
    }
}

fn network_faults() -> Vec<Fault> {
    let statuses = [500, 502, 503, 504].into_iter();
    let errors =
        statuses.flat_map(|status| [false, true].map(|applied| Fault::ServerError { status, applied }));
    let others = [Fault::DropRequest, Fault::DropResponse, Fault::RateLimit { retry_after: 0 }];
    errors.flat_map(|error| others.into_iter().chain([error])).collect()
}

/// The faults still to come. Queued ones go before random ones.
#[derive(Default)]
pub(crate) struct Faults {
    /// Each with whether it waits for a request that it can strike.
    queued: VecDeque<(Fault, bool)>,
    random: Option<(RandomFaults, fastrand::Rng)>,
}

impl Faults {
    pub fn queue(&mut self, fault: Fault) -> Result<(), String> {
        fault.check().map(|()| self.queued.push_back((fault, false)))
    }

    /// For the playground, whose user cannot know which request is the post.
    pub fn queue_until_struck(&mut self, fault: Fault) -> Result<(), String> {
        fault.check().map(|()| self.queued.push_back((fault, true)))
    }

    pub fn randomise(&mut self, mix: RandomFaults) -> Result<(), String> {
        mix.check()?;
        let generator = fastrand::Rng::with_seed(mix.seed);
        self.random = Some((mix, generator));
        Ok(())
    }

    pub fn draw(&mut self, can_strike: impl Fn(Fault) -> bool) -> Option<Fault> {
        let queued = self.queued.pop_front_if(|(fault, waits)| !*waits || can_strike(*fault));
        queued.map(|(fault, _)| fault).or_else(|| {
            let (mix, generator) = self.random.as_mut()?;
            if generator.f64() < mix.rate { generator.choice(&mix.faults).copied() } else { None }
        })
    }

    pub fn queued(&self) -> impl Iterator<Item = Fault> {
        self.queued.iter().map(|(fault, _)| *fault)
    }

    pub fn rate(&self) -> f64 {
        self.random.as_ref().map_or(0.0, |(mix, _)| mix.rate)
    }
}
