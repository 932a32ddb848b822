//! What a run tells whoever started it, as it goes.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::control::{ActionStatus, Reason, Report, Result, Risk, Rival, Sent, Verb};
use crate::decide::{DeciderKind, Decision};
use crate::screen::Snapshot;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanSummary {
    pub goal: String,
    pub instructions: Vec<String>,
    pub decider: DeciderKind,
}

/// What was decided for an instruction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Intent {
    pub verb: Verb,
    pub target: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub p: f64,
    #[serde(default)]
    pub candidates: Vec<Rival>,
}

impl Intent {
    pub fn new(decision: &Decision, snapshot: &Snapshot) -> Self {
        let action = &decision.action;
        let text = action.text.as_ref().map(|text| text.shown().to_owned());
        Self {
            verb: action.verb(),
            target: action.object(snapshot),
            text,
            p: decision.p,
            candidates: decision.ranking.clone(),
        }
    }
}

impl std::fmt::Display for Intent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.verb, self.target)?;
        self.text.iter().try_for_each(|text| write!(f, " with {}", crate::screen::words::quoted(text)))
    }
}

/// One action and how it ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub number: u32,
    pub instruction: String,
    #[serde(flatten)]
    pub intent: Intent,
    pub status: ActionStatus,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    pub sent: Sent,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    #[serde(default)]
    pub changes: Vec<String>,
    pub ms: u64,
    /// It was learned on an earlier run, and no decider was asked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replayed: bool,
}

/// What a dry run found for one instruction.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Rehearsal {
    pub number: usize,
    pub instruction: String,
    pub status: Prospect,
    #[serde(flatten)]
    pub intent: Option<Intent>,
    /// The policy's verdict on the action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Prospect {
    Planned,
    /// Its state holds already.
    Holds,
    /// The present screen cannot resolve it.
    DependsOnEarlierSteps,
    Refused,
}

#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// Comes first, and again if an instruction is split later.
    Planned(&'a PlanSummary),
    /// Work on the instruction at this position begins.
    Began {
        position: usize,
        instruction: &'a str,
    },
    /// Comes before anything is sent. If the host fails, nothing is.
    Sending {
        position: usize,
        intent: &'a Intent,
        decision: &'a Decision,
        snapshot: &'a Snapshot,
    },
    /// Follows every `Sending`. There is no report if the action was refused.
    Stepped {
        position: usize,
        step: &'a Step,
        decision: &'a Decision,
        report: Option<&'a Report>,
    },
    Rehearsed(&'a Rehearsal),
    Note(&'a str),
}

/// Whoever started a run. An error from it stops the run.
#[async_trait]
pub trait Host: Send {
    async fn event(&mut self, _event: Event<'_>) -> Result<()> {
        Ok(())
    }

    /// Asks a person whether a destructive action may go ahead.
    async fn confirm(&mut self, _risk: &Risk) -> bool {
        false
    }
}

/// Nobody is watching.
impl Host for () {}
