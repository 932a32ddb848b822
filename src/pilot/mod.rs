//! A run: from a goal to a verified result.

mod asking;
mod dry_run;
mod events;
pub mod files;
pub mod journal;
mod llm;
mod looking;
mod naming;
mod outcome;
mod plan;
mod progress;
mod pursue;
mod request;
mod satisfaction;
mod secrets;
mod sitting;
mod split;
mod stage;
mod step;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use tokio_util::sync::CancellationToken;

pub use events::{Event, Host, Intent, PlanSummary, Prospect, Rehearsal, Step};
pub use llm::Splitter;
pub use outcome::{Outcome, Status};
pub use plan::Plan;
pub use request::{DEFAULT_STEPS, DEFAULT_TIMEOUT, LONGEST_GOAL, Request, parse_duration};
pub use secrets::{find_secret, find_stored_secret, secrets_file};
pub use sitting::{Sitting, run_on};

use self::stage::Stage;
use crate::control::{Control, PATIENCE, Permit, Result, Stop, readout};
use crate::deadline::Deadline;
use crate::decide::{Decider, DeciderKind, Deed, Gate, Instruction, Judgement, Recall, Sighting};
use crate::screen::Snapshot;
use crate::screen::words::quoted;

/// Runs a request from start to end, with a journal: opens its desktop, holds it for writing, pursues the goal, and closes it.
pub async fn run(request: &Request, host: &mut dyn Host, cancel: CancellationToken) -> Outcome {
    let mut sitting = Sitting::default();
    let outcome = sitting.run(request, None, host, &cancel).await;
    sitting.close().await;
    outcome
}

/// A dry run on a desktop that would first have to be started.
async fn plan_only(request: &Request, decider: DeciderKind, host: &mut dyn Host) -> Result<Outcome> {
    let plan = Plan::new(&request.goals);
    host.event(Event::Planned(&summary(&plan, decider))).await?;
    let message =
        "Nothing could be resolved: a dry run launches nothing, so the sandbox or browser was not started.".to_owned();
    Ok(Outcome { status: Status::Planned, message, resolved: Some(0), ..Outcome::default() })
}

fn summary(plan: &Plan, decider: DeciderKind) -> PlanSummary {
    PlanSummary {
        goal: plan.goal.clone(),
        instructions: plan.instructions.iter().map(|one| one.text.clone()).collect(),
        decider,
    }
}

/// One run on a desktop that is already open.
pub struct Pilot<'a> {
    request: &'a Request,
    control: &'a Control,
    decider: &'a dyn Decider,
    /// Taken when it is used, since a run asks it once.
    splitter: Option<&'a Splitter>,
    host: &'a mut dyn Host,
    deadline: &'a Deadline,
    gate: Gate,
    permit: Permit,

    plan: Plan,
    /// The plan in the words that the host is told.
    announced: PlanSummary,
    told: bool,
    stage: Option<Stage>,
    /// Apps that were left, for an instruction that returns to one.
    parked: Vec<Stage>,
    /// The latest snapshot of the stage.
    seen: Option<Arc<Snapshot>>,
    remembered: Vec<Sighting>,
    /// The apps that the goal speaks of, once looked up.
    spoken_apps: Option<Vec<String>>,

    history: Vec<Deed>,
    last_failure: Option<Stop>,
    /// Answers about the instructions after the current one, while they are valid.
    ahead: VecDeque<Judgement>,
    /// By position: how likely an instruction is more than one action. That outlives the screen it was asked on.
    one_action: HashMap<usize, f64>,
    unconfirmed: Vec<Instruction>,
    /// What came with the latest judgement from an earlier run.
    recall: Recall,
    asked: bool,
    actions: u32,
    llm_calls: u32,
}

impl<'a> Pilot<'a> {
    pub fn new(
        request: &'a Request,
        control: &'a Control,
        decider: &'a dyn Decider,
        splitter: Option<&'a Splitter>,
        host: &'a mut dyn Host,
        deadline: &'a Deadline,
    ) -> Self {
        // A secret typed into the goal itself becomes its placeholder, so that it goes no further either.
        let redactor = &control.rules().redactor;
        let mut plan = Plan::new(&request.goals.iter().map(|goal| redactor.redact_prose(goal)).collect::<Vec<_>>());
        if !request.split.is_empty() {
            plan.instructions = request.split.iter().map(|text| Instruction::new(text)).collect();
        }
        Self {
            request,
            control,
            decider,
            splitter,
            host,
            deadline,
            gate: request.gate(),
            permit: Permit::new(request.allowance.clone()),
            announced: summary(&plan, decider.kind()),
            told: false,
            plan,
            stage: None,
            parked: Vec::new(),
            seen: None,
            remembered: Vec::new(),
            spoken_apps: None,
            history: Vec::new(),
            last_failure: None,
            ahead: VecDeque::new(),
            one_action: HashMap::new(),
            unconfirmed: Vec::new(),
            recall: Recall::default(),
            asked: false,
            actions: 0,
            llm_calls: 0,
        }
    }

    pub async fn run(mut self) -> Outcome {
        let (began, used) = (Instant::now(), self.decider.usage());
        let result = if self.request.dry_run { self.rehearse().await } else { self.complete().await };
        self.announce().await.ok();
        let mut outcome = result.unwrap_or_else(Outcome::from);
        match self.actions {
            _ if outcome.status == Status::Done => {}
            0 => outcome.message += " Nothing was changed.",
            1 => outcome.message += " One action was sent in this run.",
            sent => outcome.message += &format!(" {sent} actions were sent in this run."),
        }
        outcome.message = self.control.rules().redactor.redact_prose(&outcome.message);
        let usage = self.decider.usage();
        Outcome {
            actions: self.actions,
            jev_calls: usage.calls - used.calls,
            llm_calls: self.llm_calls,
            input_tokens: usage.input_tokens - used.input_tokens,
            ms: began.elapsed().as_millis() as u64,
            ..outcome
        }
    }

    async fn complete(&mut self) -> Result<Outcome> {
        self.pursue().await?;
        let values = &self.request.values;
        let expected: Vec<String> = self.request.expect.iter().map(|text| values.show(text)).collect();
        let labels: Vec<(&String, String)> =
            self.request.read.iter().map(|(name, label)| (name, values.show(label))).collect();
        let conclude = |snapshot: &Snapshot| {
            expected.iter().try_for_each(|text| readout::expect(snapshot, text))?;
            labels
                .iter()
                .map(|(name, label)| Ok(((*name).clone(), readout::read(snapshot, label)?)))
                .collect::<Result<_>>()
        };
        let mut last = self.snapshot().await?;
        let moved_on = self.stage.as_ref().is_some_and(|stage| stage.target.may_have_changed());
        if moved_on || conclude(&last).is_err() {
            last = self.wait_for(PATIENCE, |now| now.closed || conclude(now).is_ok()).await?.0;
        }
        self.stage.iter().try_for_each(|stage| self.control.verify_entries(&stage.target, &last))?;
        let outputs = conclude(&last)?;
        let message = match self.actions {
            0 if self.history.is_empty() => "Done: there was nothing to send.".to_owned(),
            0 => "Done: it held already, so nothing was sent.".to_owned(),
            1 => "Done: one action, with its effect confirmed.".to_owned(),
            sent => format!("Done: {sent} actions, each with its effect confirmed."),
        };

        Ok(Outcome { status: Status::Done, message, outputs, ..Outcome::default() })
    }

    /// Starts on the current instruction. False if getting into its app was all there was to it.
    async fn begin(&mut self) -> Result<bool> {
        let position = self.plan.position;
        let instruction = self.announced.instructions.get(position).cloned().unwrap_or_default();
        self.host.event(Event::Began { position, instruction: &instruction }).await?;
        let (decider, first) = (self.decider, self.stage.is_none());
        let arrive = async {
            let has_work = self.enter().await?;
            self.snapshot().await?;
            Ok::<_, Stop>(has_work)
        };
        let prepare = async {
            if first {
                decider.prepare().await;
            }
            Ok(())
        };
        let (has_work, ()) = tokio::try_join!(arrive, prepare)?;
        self.permit
            .begin(&self.plan.current().map(|current| current.naming_words(&self.request.values)).unwrap_or_default());
        Ok(has_work)
    }

    fn deeds(&self) -> impl Iterator<Item = &Deed> {
        self.history.iter().filter(|deed| deed.position == self.plan.position)
    }

    /// Completes one of the gate's messages with what it is about.
    fn in_context(&self, stop: Stop, snapshot: &Snapshot) -> Stop {
        if stop.message.ends_with('.') {
            return stop;
        }
        let instruction = self.plan.current().map_or("", |current| &current.text);
        let partly = if snapshot.truncated { " The window could not be read to its end." } else { "" };
        Stop {
            message: format!("{} for {} in {}.{partly}", stop.message, quoted(instruction), snapshot.title()),
            ..stop
        }
    }

    async fn announce(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.told, true) {
            self.host.event(Event::Planned(&self.announced)).await?;
        }
        Ok(())
    }

    async fn emit(&mut self, event: Event<'_>) -> Result<()> {
        self.announce().await?;
        self.host.event(event).await
    }
}
