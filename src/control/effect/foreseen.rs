//! An effect that is known beforehand, because the same action had it on an earlier run.

use std::fmt::Debug;

use super::alarm::{complaint, is_working};
use super::ambient::{Ambient, Worth};
use super::{PATIENCE, PATIENCE_WHEN_BUSY, Proof};
use crate::control::attempt::Attempt;
use crate::control::{Reason, Result, Stop};
use crate::screen::{Difference, Snapshot};

pub trait Foreseen: Debug + Send + Sync {
    fn compare(&self, before: &Snapshot, after: &Snapshot) -> Likeness;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Likeness {
    /// All of it has just happened again, which needs no further proof.
    Same,
    /// All of it shows, but some did before, so the usual check must pass too.
    Consistent,
    /// Says what does not show.
    Lacks(String),
}

/// Whether it is a clock, tooltip or spinner. `cause` is the label of what was pressed.
pub fn is_noise(difference: Difference<'_>, cause: &str) -> bool {
    Ambient::default().worth(difference, cause) == Worth::Nothing
}

impl Attempt<'_> {
    pub(in crate::control) fn is_as_foreseen(&self, before: &Snapshot, after: &Snapshot) -> bool {
        self.target.foreseen.as_ref().is_some_and(|foreseen| foreseen.compare(before, after) == Likeness::Same)
    }

    /// Lets `effect` stand only if the foreseen one shows too. That may come after the first change.
    pub(in crate::control) async fn as_foreseen(&mut self, before: &Snapshot, effect: Result<Proof>) -> Result<Proof> {
        let (foreseen, proof) = (self.target.foreseen.take(), effect?);
        let Some(foreseen) = foreseen.filter(|_| !proof.exact) else { return Ok(proof) };
        let began = tokio::time::Instant::now();
        let mut after = self.target.latest.as_ref().map(|(_, after)| after.clone());
        loop {
            let now = match after.take() {
                Some(now) => now,
                None => self.control.look(self.target, self.deadline).await?,
            };
            let Likeness::Lacks(what) = foreseen.compare(before, &now) else { return Ok(proof) };
            let entered: Vec<&str> = before.all().filter_map(|field| field.node().value.as_deref()).collect();
            if let Some(said) = complaint(before, &now, &before.diff(&now), &entered, None) {
                return Err(Stop::new(Reason::Mismatch, said));
            }
            let until = began + if now.all().any(is_working) { PATIENCE_WHEN_BUSY } else { PATIENCE };
            if tokio::time::Instant::now() >= until {
                return Err(Stop::new(Reason::Mismatch, what));
            }
            self.target.next_cue(until, self.deadline).await?;
        }
    }
}
