//! Showing a run as it goes: a live step list for people, JSON lines for programs.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use async_trait::async_trait;
use indicatif::ProgressBar;
use serde::Serialize;

use super::output::{harmless, print, print_json, tell};
use crate::control::{ActionStatus, Result, Risk, Sent};
use crate::pilot::{Event, Host, Outcome, PlanSummary, Prospect, Rehearsal, Step};
use crate::screen::words::{one_line, shorten};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line<'a> {
    Plan(&'a PlanSummary),
    Step(&'a Step),
    #[serde(rename = "step")]
    Rehearsal(&'a Rehearsal),
    Result(&'a Outcome),
}

pub struct Console {
    json: bool,
    may_ask: bool,
    /// Draws nothing unless stderr is a terminal.
    spinner: ProgressBar,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self { json, may_ask: !json, spinner: ProgressBar::new_spinner() }
    }

    /// Unattended, it asks nothing, even at a terminal.
    pub fn attended(self, attended: bool) -> Self {
        Self { may_ask: self.may_ask && attended, ..self }
    }

    fn say(&self, text: &str) {
        self.spinner.suspend(|| tell(text));
    }

    /// A line for programs if they asked for JSON, else one for people.
    fn show(&self, line: &Line, for_people: impl FnOnce() -> String) {
        if self.json { self.spinner.suspend(|| print_json(line)) } else { self.say(&for_people()) }
    }

    /// Shows how the run ended, and gives its exit code.
    pub fn finish(self, outcome: &Outcome) -> u8 {
        self.spinner.finish_and_clear();
        self.show(&Line::Result(outcome), || {
            let rivals =
                outcome.candidates.iter().map(|rival| format!("\n  {:.2}  {}  {}", rival.p, rival.verb, rival.label));
            format!("{}{}", outcome.message, rivals.collect::<String>())
        });
        outcome.outputs.iter().filter(|_| !self.json).for_each(|(name, value)| print(&format!("{name}={value}")));
        outcome.status.exit_code()
    }
}

pub fn describe_plan(plan: &PlanSummary) -> String {
    let steps = plan
        .instructions
        .iter()
        .enumerate()
        .map(|(at, text)| format!("\n  {}. {}", at + 1, shorten(&one_line(text), 200)));
    format!("Plan ({} decider):{}", plan.decider, steps.collect::<String>())
}

pub fn describe_step(step: &Step) -> String {
    let (mark, remark) = match (step.status, step.sent) {
        (ActionStatus::Done, Sent::No) if step.changes.is_empty() => ('✓', "it held already".to_owned()),
        (ActionStatus::Done, _) => ('✓', step.changes.iter().take(2).cloned().collect::<Vec<_>>().join("; ")),
        (status, _) => ('✗', status.to_string().replace('_', " ")),
    };
    let remark = if remark.is_empty() { remark } else { format!("\n    {remark}") };
    let basis = if step.replayed { "replayed".to_owned() } else { format!("p {:.2}", step.intent.p) };
    format!("{mark} {}  ({basis}, {} ms){remark}", step.intent, step.ms)
}

fn describe_rehearsal(rehearsal: &Rehearsal) -> String {
    let found = match (&rehearsal.intent, rehearsal.status) {
        (_, Prospect::DependsOnEarlierSteps) => "cannot be resolved now; it depends on earlier steps".to_owned(),
        (Some(intent), Prospect::Holds) => format!("{intent}  (p {:.2}), which holds already", intent.p),
        (Some(intent), _) => {
            format!("{intent}  (p {:.2})\n    policy: {}", intent.p, rehearsal.policy.as_deref().unwrap_or_default())
        }
        (None, Prospect::Holds) => "holds already".to_owned(),
        (None, _) => "would stop the run".to_owned(),
    };
    format!("{}: {found}", rehearsal.number)
}

#[async_trait]
impl Host for Console {
    async fn event(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Planned(plan) => self.show(&Line::Plan(plan), || describe_plan(plan)),
            Event::Began { instruction, .. } if !self.spinner.is_hidden() => {
                self.spinner.set_message(harmless(&shorten(&one_line(instruction), 70)));
                self.spinner.enable_steady_tick(Duration::from_millis(100));
            }
            Event::Stepped { step, .. } => self.show(&Line::Step(step), || describe_step(step)),
            Event::Rehearsed(rehearsal) => self.show(&Line::Rehearsal(rehearsal), || describe_rehearsal(rehearsal)),
            Event::Note(note) => self.say(note),
            Event::Began { .. } | Event::Sending { .. } => {}
        }
        Ok(())
    }

    async fn confirm(&mut self, risk: &Risk) -> bool {
        if !self.may_ask || !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
            return false;
        }
        std::mem::replace(&mut self.spinner, ProgressBar::hidden()).finish_and_clear();
        write!(std::io::stderr(), "{}. Go ahead? [y/N] ", harmless(&risk.explain())).ok();
        // A plain thread, since a blocked read must not hold up the exit after Ctrl-C.
        let (reply, answer) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || reply.send(std::io::stdin().lines().next()));
        let answer = answer.await.ok().flatten().and_then(|line| line.ok());
        self.spinner = ProgressBar::new_spinner();
        answer.is_some_and(|answer| matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }
}
