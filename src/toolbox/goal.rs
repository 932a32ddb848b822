//! `run_goal`: a whole run on the desktop that the toolbox keeps open.

use async_trait::async_trait;

use super::intent::Goal;
use super::reply::{Ending, RunView, Spending};
use super::{Body, Job, Reply};
use crate::control::{Reason, Result, Stop};
use crate::decide::Values;
use crate::pilot::{DEFAULT_STEPS, DEFAULT_TIMEOUT, Event, Host, Request, run_on};
use crate::screen::words::shorten;

const MOST_LINES: usize = 20;

/// Hears a line for each step of a run, as it happens.
#[async_trait]
pub trait Progress: Sync {
    async fn step(&self, _number: usize, _line: &str) {}
}

impl Progress for () {}

struct Narrator<'a> {
    progress: &'a dyn Progress,
    lines: Vec<String>,
}

#[async_trait]
impl Host for Narrator<'_> {
    async fn event(&mut self, event: Event<'_>) -> Result<()> {
        let line = match event {
            Event::Stepped { step, .. } => format!("{}: {}", step.intent, step.status),
            Event::Rehearsed(rehearsal) => match &rehearsal.intent {
                Some(intent) => format!("would {intent}"),
                None => format!("no action found now for: {}", rehearsal.instruction),
            },
            Event::Note(note) => note.to_owned(),
            _ => return Ok(()),
        };
        let line = shorten(&line, 160);
        self.progress.step(self.lines.len() + 1, &line).await;
        self.lines.push(line);
        Ok(())
    }
}

impl Job<'_> {
    pub(super) async fn run_goal(&self, goal: &Goal) -> Result<Reply> {
        let base = &self.toolbox.setup.base;
        let request = Request {
            goals: vec![goal.goal.clone()],
            selector: self.call.selector.clone(),
            dry_run: self.call.dry_run,
            expect: goal.expect.clone(),
            read: goal.read.clone(),
            values: Values { vars: goal.vars.clone(), ..base.values.clone() },
            allowance: self.call.allowance.clone(),
            max_steps: goal.max_steps.unwrap_or(DEFAULT_STEPS),
            timeout: goal.timeout.unwrap_or(DEFAULT_TIMEOUT),
            ..base.clone()
        };
        request.validate()?;
        let mut narrator = Narrator { progress: self.progress, lines: Vec::new() };
        let spending = Spending::from_now(self.toolbox.decider()?);
        let deadline = self.deadline.within(request.timeout);
        let mut outcome = run_on(&request, &self.control, self.toolbox.decider()?, &mut narrator, &deadline).await?;
        if outcome.reason == Some(Reason::NoDesktop) && outcome.actions == 0 {
            return Err(Stop::new(Reason::NoDesktop, outcome.message));
        }
        let steps = narrator.lines.split_off(narrator.lines.len().saturating_sub(MOST_LINES));
        let reply = Reply {
            status: Ending::Run(outcome.status),
            code: outcome.reason,
            jev: spending.so_far(),
            candidates: outcome.candidates.drain(..).map(Into::into).collect(),
            ..Reply::done(outcome.message.clone())
        };
        Ok(reply.with(Body::Run(Box::new(RunView::new(outcome, steps)))))
    }
}
