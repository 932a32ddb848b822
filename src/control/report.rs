//! How one action ended.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Proof, Reason, Result};
use crate::screen::Snapshot;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionStatus {
    Done,
    Unverified,
    NoEffect,
    Mismatch,
    Ambiguous,
    NeedsConfirmation,
    NotFound,
    Failed,
}

impl std::fmt::Display for ActionStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl From<Reason> for ActionStatus {
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::Unverified => Self::Unverified,
            Reason::NoEffect => Self::NoEffect,
            Reason::Mismatch => Self::Mismatch,
            Reason::Ambiguous | Reason::LowConfidence => Self::Ambiguous,
            Reason::NeedsConfirmation => Self::NeedsConfirmation,
            Reason::NotFound | Reason::NotUnderstood | Reason::Stale => Self::NotFound,
            _ => Self::Failed,
        }
    }
}

/// Whether anything reached the app. Only after `No` may an action be tried again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sent {
    No,
    Yes,
    Maybe,
}

#[derive(Debug, Clone)]
pub struct Report {
    pub effect: Result<Proof>,
    /// `No` with a confirmed effect means that the state held already.
    pub sent: Sent,
    pub route: Option<&'static str>,
    pub before: Arc<Snapshot>,
    pub after: Arc<Snapshot>,
    /// How many snapshots it took.
    pub looks: u32,
    /// Something that the user should know although the action is not at fault.
    pub notice: Option<String>,
}

impl Report {
    /// For a state that `snapshot` shows already.
    pub fn held(snapshot: &Arc<Snapshot>) -> Self {
        Self {
            effect: Ok(super::attempt::EXACT),
            sent: Sent::No,
            route: None,
            before: snapshot.clone(),
            after: snapshot.clone(),
            looks: 0,
            notice: None,
        }
    }

    pub fn status(&self) -> ActionStatus {
        self.effect.as_ref().map_or_else(|stop| stop.reason.into(), |_| ActionStatus::Done)
    }

    /// What changed, a sentence each: what is showing first, and at most `limit` of them.
    pub fn changes(&self, limit: usize) -> Vec<String> {
        let mut differences = self.before.diff(&self.after);
        differences.sort_by_key(|one| one.element().is_some_and(|element| !element.showing()));
        let more = differences.len().saturating_sub(limit);
        let listed = differences.iter().take(limit).map(ToString::to_string);
        listed.chain((more > 0).then(|| format!("and {more} more"))).collect()
    }
}
