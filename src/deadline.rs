//! One small value that carries a time limit and cancellation through every wait.

use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// Why a wait ended early.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Expired {
    #[error("Ran out of time while waiting for {0}")]
    TimedOut(String),
    #[error("Interrupted while waiting for {0}")]
    Interrupted(String),
}

#[derive(Debug, Clone)]
pub struct Deadline {
    at: Instant,
    cancel: CancellationToken,
}

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        Self::new(limit, CancellationToken::new())
    }

    pub fn new(limit: Duration, cancel: CancellationToken) -> Self {
        Self { at: Instant::now() + limit, cancel }
    }

    /// The same deadline, but no later than `limit` from now.
    pub fn within(&self, limit: Duration) -> Self {
        Self { at: self.at.min(Instant::now() + limit), cancel: self.cancel.clone() }
    }

    pub fn remaining(&self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }

    pub fn interrupted(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// Fails once the time is up or the work was cancelled. For loops that do not await.
    pub fn check(&self, waiting_for: &str) -> Result<(), Expired> {
        if self.interrupted() {
            Err(Expired::Interrupted(waiting_for.to_owned()))
        } else if self.remaining().is_zero() {
            Err(Expired::TimedOut(waiting_for.to_owned()))
        } else {
            Ok(())
        }
    }

    /// Awaits `work`, dropping it when the time is up. The error names what was awaited.
    pub async fn wait<T>(&self, waiting_for: &str, work: impl Future<Output = T>) -> Result<T, Expired> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(Expired::Interrupted(waiting_for.to_owned())),
            value = work => Ok(value),
            () = tokio::time::sleep_until(self.at) => Err(Expired::TimedOut(waiting_for.to_owned())),
        }
    }
}
