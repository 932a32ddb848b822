//! A dry run: plan, look and resolve. Nothing is launched and nothing is written.

use std::collections::VecDeque;

use super::{Event, Intent, Outcome, Pilot, Prospect, Rehearsal, Status};
use crate::control::{Reason, Result, Stop, risk};
use crate::decide::{DeciderKind, Judgement, Verdict, jev};
use crate::desktop;
use crate::screen::words::quoted;

impl Pilot<'_> {
    pub(super) async fn rehearse(&mut self) -> Result<Outcome> {
        let (mut resolved, mut commands, mut obstacle, mut closed) = (0, 0, None, None);
        let mut ahead = VecDeque::new();
        while let Some(instruction) = self.plan.current() {
            let mut rehearsal = Rehearsal {
                number: self.plan.position + 1,
                instruction: instruction.text.clone(),
                status: Prospect::DependsOnEarlierSteps,
                intent: None,
                policy: None,
            };
            let found = if closed.is_some() { Ok(()) } else { self.resolve(&mut rehearsal, &mut ahead).await };
            match found {
                Err(stop) if stop.reason == Reason::AppGone => closed = Some(self.check_installed(stop).await?),
                Err(stop) if Status::from(stop.reason) == Status::Unsure && self.plan.position > 0 => {
                    rehearsal.status = Prospect::DependsOnEarlierSteps
                }
                Err(stop)
                    if matches!(Status::from(stop.reason), Status::Failed | Status::Stuck | Status::Interrupted) =>
                {
                    return Err(stop);
                }
                Err(stop) => {
                    rehearsal.status = Prospect::Refused;
                    obstacle = obstacle.or(Some(stop));
                }
                Ok(()) => {}
            }
            resolved += usize::from(matches!(rehearsal.status, Prospect::Planned | Prospect::Holds));
            commands += usize::from(
                rehearsal.intent.as_ref().is_none_or(|intent| intent.text.is_none())
                    && rehearsal.status != Prospect::Holds,
            );
            self.emit(Event::Rehearsed(&rehearsal)).await?;
            self.plan.position += 1;
        }
        let usage = self.decider.usage();
        // A real run asks once to begin, and again after each step that look-ahead cannot carry.
        let calls = 1 + commands.max(1) as u64;
        let tokens = usage.input_tokens.checked_div(usage.calls.into()).unwrap_or(TYPICAL_TOKENS).saturating_mul(calls);
        let uses_jev = self.decider.kind() == DeciderKind::Jev;
        let cost = if uses_jev { jev::cost_usd(tokens) } else { 0.0 };
        let estimate = if uses_jev {
            format!("about {calls} Jev requests, {tokens} tokens and ${cost:.5}")
        } else {
            "no Jev request, $0".to_owned()
        };
        let total = self.plan.instructions.len();
        let why = closed.map(|stop| format!(" {} A dry run launches nothing.", stop.message)).unwrap_or_default();
        let how_many = if resolved == 0 {
            "Nothing could be resolved.".to_owned()
        } else {
            format!("Resolved {resolved} of {total}.")
        };
        let summary = format!("{how_many}{why} Estimated cost of the run: {estimate}.");
        let outcome = match obstacle {
            Some(stop) => Stop { message: format!("{} {summary}", stop.message), ..stop }.into(),
            None => Outcome { status: Status::Planned, message: summary, ..Outcome::default() },
        };
        Ok(Outcome { resolved: Some(resolved), estimated_cost_usd: Some(cost), ..outcome })
    }

    async fn resolve(&mut self, rehearsal: &mut Rehearsal, ahead: &mut VecDeque<Judgement>) -> Result<()> {
        let waiting = ahead.pop_front();
        if !self.begin().await? {
            rehearsal.status = Prospect::Holds;
            return Ok(());
        }
        let snapshot = self.snapshot().await?;
        if let Some(path) =
            self.request.selector.open.as_ref().filter(|_| !self.request.selector.is_open_in(&snapshot.window))
        {
            return Err(Stop::new(Reason::AppGone, format!("{} is not open.", quoted(&path.to_string_lossy()))));
        }
        let judgement = match waiting {
            Some(judgement) => judgement,
            None => {
                let answers = self.ask().await?;
                *ahead = answers.ahead.into();
                answers.current
            }
        };
        rehearsal.instruction.clone_from(&self.announced.instructions[self.plan.position]);
        let snapshot = self.snapshot().await?;
        let decision = match self.weigh(&judgement, &snapshot) {
            Verdict::Stop(stop) => return Err(self.in_context(stop, &snapshot)),
            Verdict::Satisfied => {
                rehearsal.status = Prospect::Holds;
                return Ok(());
            }
            Verdict::Act(decision) => decision,
        };
        rehearsal.intent = Some(Intent::new(&decision, &snapshot));
        let verdict = self.control.rehearse(&snapshot, &decision.action, &self.permit);
        rehearsal.policy = Some(match (&verdict, risk(&snapshot, &decision.action)) {
            (Err(stop), _) => stop.message.clone(),
            (Ok(_), Some(risk)) => format!("permitted, although {}", risk.explain()),
            (Ok(_), None) => "safe".to_owned(),
        });
        rehearsal.status = if verdict? { Prospect::Holds } else { Prospect::Planned };
        Ok(())
    }

    /// A closed app is no obstacle, but one that could not be launched is.
    async fn check_installed(&self, closed: Stop) -> Result<Stop> {
        let installed = self.control.desktop().installed().await;
        match self
            .request
            .selector
            .app
            .as_ref()
            .filter(|name| self.stage.is_none() && !installed.iter().any(|app| app.answers_to(name)))
        {
            Some(name) => Err(desktop::Error::NotInstalled(name.clone()).into()),
            None => Ok(closed),
        }
    }
}

/// One request about an ordinary window, for when there was none to measure.
const TYPICAL_TOKENS: u64 = 3000;
