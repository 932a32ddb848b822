//! Learning a run's steps, and taking them again without a model.
//!
//! There is no second loop. [`Replay`] is a decider that answers from what was learned and passes on only what
//! it cannot answer, and [`Learner`] is a host that notes what was done.

mod draft;
mod learned;
mod mark;
mod memory;
mod signs;
mod wording;

use std::sync::{Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;

pub use learned::Learned;

use self::memory::Memory;
use super::Store;
use crate::control::{Result, Risk};
use crate::deadline::Deadline;
use crate::decide::{Answers, Decider, DeciderKind, Ranking, Recall, Situation, Usage};
use crate::pilot::{Event, Host, Request};
use crate::screen::same_app_name;

impl Learned {
    /// What was learned for this very goal, if anything.
    pub fn load(store: &Store, request: &Request) -> Result<Self> {
        let nothing = Self::nothing(request);
        let stored: Option<Self> = match store.read(learned::FILE) {
            // A damaged file costs one run with the decider. One from a newer release is not overwritten.
            Err(stop) if stop.reason == crate::control::Reason::Storage => None,
            stored => stored?,
        };
        Ok(stored.filter(|stored| stored.goal == nothing.goal).unwrap_or(nothing))
    }

    pub fn save(&self, store: &Store, request: &Request) -> Result<()> {
        store.write(learned::FILE.0, self, &request.redactor())
    }
}

/// The decider for one run of an automation.
pub struct Replay<'a> {
    /// A decider that could not be set up is missed only when a step needs it.
    decider: &'a Result<Box<dyn Decider>>,
    request: &'a Request,
    memory: Mutex<Memory>,
}

impl<'a> Replay<'a> {
    pub fn new(learned: Learned, decider: &'a Result<Box<dyn Decider>>, request: &'a Request) -> Self {
        Self { decider, request, memory: Mutex::new(Memory::new(learned, request)) }
    }

    /// The host to run with.
    pub fn learner<'h>(&'h self, host: &'h mut dyn Host) -> Learner<'h> {
        Learner { memory: &self.memory, host }
    }

    /// What is known now. Only a run that succeeded may keep it.
    pub fn finish(self) -> Learned {
        self.memory.into_inner().unwrap_or_else(PoisonError::into_inner).finish()
    }

    fn inner(&self) -> Result<&dyn Decider> {
        self.decider.as_deref().map_err(Clone::clone)
    }
}

fn locked(memory: &Mutex<Memory>) -> MutexGuard<'_, Memory> {
    memory.lock().unwrap_or_else(PoisonError::into_inner)
}

#[async_trait]
impl Decider for Replay<'_> {
    fn kind(&self) -> DeciderKind {
        self.inner().map_or(self.request.decider, Decider::kind)
    }

    async fn prepare(&self) {
        let is_blank = locked(&self.memory).is_blank();
        if let (true, Ok(decider)) = (is_blank, self.inner()) {
            decider.prepare().await;
        }
    }

    async fn judge(&self, situation: &Situation<'_>, deadline: &Deadline) -> Result<Answers> {
        let (recalled, is_blank) = {
            let mut memory = locked(&self.memory);
            (memory.recall(situation), memory.is_blank())
        };
        if let Some(current) = recalled {
            return Ok(Answers { current, ..Answers::default() });
        }
        // The later instructions have their own lessons.
        let situation = if is_blank { *situation } else { Situation { ahead: &[], first: false, ..*situation } };
        let answers = self.inner()?.judge(&situation, deadline).await?;
        locked(&self.memory).decided(&situation, &answers.current);
        Ok(answers)
    }

    async fn pick_app(&self, goal: &str, apps: &[String], deadline: &Deadline) -> Result<Ranking<String>> {
        let by_variable =
            self.request.values.vars.values().any(|value| apps.iter().any(|app| same_app_name(app, value)));
        if let Some(app) = locked(&self.memory).learned.app.clone().filter(|_| !by_variable) {
            return Ok(Ranking::certain(Some(app.clone()), app));
        }
        let ranking = self.inner()?.pick_app(goal, apps, deadline).await?;
        locked(&self.memory).learned.app = ranking.leader().cloned();
        Ok(ranking)
    }

    fn recall(&self) -> Recall {
        std::mem::take(&mut locked(&self.memory).recalled)
    }

    fn usage(&self) -> Usage {
        self.inner().map(Decider::usage).unwrap_or_default()
    }
}

/// Notes each step for its [`Replay`], and passes every event on.
pub struct Learner<'a> {
    memory: &'a Mutex<Memory>,
    host: &'a mut dyn Host,
}

#[async_trait]
impl Host for Learner<'_> {
    async fn event(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Planned(plan) => locked(self.memory).learned.instructions.clone_from(&plan.instructions),
            Event::Began { position, instruction } => locked(self.memory).begin(position, instruction),
            Event::Stepped { position, decision, report: Some(report), .. } => {
                locked(self.memory).stepped(position, &decision.action, report)
            }
            _ => {}
        }
        self.host.event(event).await
    }

    async fn confirm(&mut self, risk: &Risk) -> bool {
        self.host.confirm(risk).await
    }
}
