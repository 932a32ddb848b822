//! Deciders answer questions about an instruction and a snapshot; the gate turns answers into a decision.

mod gate;
pub mod inquiry;
pub mod jev;
mod judgement;
pub mod literal;
pub mod service;
pub mod steps;
pub mod wording;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

pub use gate::{Decision, Gate, Verdict};
pub use judgement::{Choice, Judgement, Pick, Ranking, Recall, Scored};
pub use wording::{Instruction, Values};

use crate::control::{Action, ActionStatus, Permit, Result, Text};
use crate::deadline::Deadline;
use crate::screen::{Role, Snapshot};

#[async_trait]
pub trait Decider: Send + Sync {
    fn kind(&self) -> DeciderKind;

    /// Gets ready for the first question while the first snapshot is read.
    async fn prepare(&self) {}

    async fn judge(&self, situation: &Situation<'_>, deadline: &Deadline) -> Result<Answers>;

    /// Which of the named apps the goal is about. Empty if the decider cannot tell.
    async fn pick_app(&self, _goal: &str, _apps: &[String], _deadline: &Deadline) -> Result<Ranking<String>> {
        Ok(Ranking::default())
    }

    /// Which element holds the value or table that is asked for.
    async fn locate(&self, wanted: &Instruction, snapshot: &Snapshot, _: &Deadline) -> Result<inquiry::Located> {
        Ok(literal::locate(wanted, snapshot))
    }

    /// What speaks against an irreversible step.
    async fn guard(&self, proposal: inquiry::Proposal<'_>, _: &Deadline) -> Result<Vec<inquiry::Doubt>> {
        literal::guard(proposal)
    }

    /// What its latest judgement owes to an earlier run. Asked once after each.
    fn recall(&self) -> Recall {
        Recall::default()
    }

    /// What it has cost so far.
    fn usage(&self) -> Usage {
        Usage::default()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeciderKind {
    /// Jev when a key or base URL is set, else literal
    #[default]
    Auto,
    /// TypeSafe's Jev model
    Jev,
    /// Built in: for instructions that name their control and value
    Literal,
}

impl std::fmt::Display for DeciderKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl DeciderKind {
    /// The decider that this names, set up from the environment.
    pub fn build(self) -> Result<Box<dyn Decider>> {
        let settings = if self == Self::Literal { None } else { jev::Settings::from_environment()? };
        match (self, settings) {
            (_, Some(settings)) => Ok(Box::new(jev::Jev::new(settings))),
            (Self::Jev, None) => {
                Err(crate::control::Stop::invalid("Jev needs a key. Set TYPESAFE_API_KEY, or use --decider literal."))
            }
            _ => Ok(Box::new(literal::Literal)),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    pub calls: u32,
    pub input_tokens: u64,
    pub ms: u64,
}

/// Everything that a decider may know.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    /// The whole goal, with the sentences that only describe or restrict.
    pub goal: &'a str,
    /// Those sentences by themselves.
    pub remarks: &'a [Instruction],
    pub snapshot: &'a Snapshot,
    /// The current instruction, and its place in the plan.
    pub instruction: &'a Instruction,
    pub position: usize,
    /// The instructions that follow it in the same app, for look-ahead.
    pub ahead: &'a [Instruction],
    /// Instructions that were taken on read-back alone and still need a `goal_satisfied`.
    pub unconfirmed: &'a [Instruction],
    pub history: &'a [Deed],
    pub values: &'a Values,
    /// Values that earlier windows of this run showed.
    pub remembered: &'a [Sighting],
    /// Other apps that the goal mentions.
    pub apps: &'a [String],
    pub permit: &'a Permit,
    /// No batch has been asked yet in this run.
    pub first: bool,
}

impl Situation<'_> {
    /// What has been done for the current instruction.
    pub fn deeds(&self) -> impl Iterator<Item = &Deed> {
        self.history.iter().filter(|deed| deed.position == self.position)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Answers {
    pub current: Judgement,
    /// For as many of [`Situation::ahead`] as were asked about.
    pub ahead: Vec<Judgement>,
    /// `goal_satisfied` for each of [`Situation::unconfirmed`].
    pub confirmed: Vec<f64>,
    /// Says what had to be left out of the question.
    pub left_out: Option<String>,
}

/// An action that was taken.
#[derive(Debug, Clone)]
pub struct Deed {
    /// Of its instruction in the plan.
    pub position: usize,
    pub action: Action,
    pub description: String,
    pub status: ActionStatus,
    /// What came of it, in a few words.
    pub effect: String,
    /// The digest of the snapshot that it was taken on.
    pub screen: u64,
}

/// A value that was on screen.
#[derive(Debug, Clone)]
pub struct Sighting {
    pub text: Text,
    pub place: String,
}

impl Sighting {
    /// The values and short texts that a snapshot shows: fields first.
    pub fn all(snapshot: &Snapshot) -> Vec<Self> {
        let mut holders: Vec<_> = snapshot
            .elements()
            .filter(|element| element.showing() && element.checked().is_none() && element.role != Role::ScrollBar)
            .collect();
        holders.sort_by_key(|element| !element.role.is_input());
        let sightings = holders.into_iter().filter_map(|element| {
            let value = element
                .reading()
                .filter(|value| !value.trim().is_empty() && (element.role.is_input() || value.len() <= 200))?;
            let holder = if element.is_statement() && element.context().is_empty() {
                element.role.noun().to_owned()
            } else {
                element.describe()
            };
            let source =
                crate::control::Source::Screen { app: snapshot.app.name.clone(), element: element.fingerprint() };
            Some(Self { text: Text::new(value, source), place: format!("{holder} in {}", snapshot.app.name) })
        });
        sightings.collect()
    }
}
