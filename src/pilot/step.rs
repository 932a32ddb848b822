//! Taking one decided action, and putting it on record.

use super::{Event, Intent, Pilot, Step, progress};
use crate::control::{Action, ActionStatus, Gesture, Reason, Report, Result, Sent, Stop};
use crate::decide::{Decision, Deed};
use crate::screen::words::quoted;
use crate::screen::{Role, Snapshot, States};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Fields wait for a pause in the typing before they look for suggestions.
const TIME_TO_SUGGEST: Duration = Duration::from_millis(700);

/// Whether text went into a field that offers suggestions, and none have come yet.
fn awaits_suggestions(report: &Report, action: &Action) -> bool {
    let suggests =
        report.after.get(action.target).is_some_and(|field| field.role.is_field() && field.is(States::EXPANDABLE));
    suggests && matches!(action.gesture, Gesture::Write(_)) && report.effect.as_ref().is_ok_and(|proof| proof.contained)
}

impl Pilot<'_> {
    /// Sends one action. An error ends the instruction; an action without effect does not yet.
    pub(super) async fn step(&mut self, decision: &Decision, seen: &Arc<Snapshot>) -> Result<Report> {
        let action = &decision.action;
        if self.history.len() >= self.request.max_steps as usize {
            return Err(Stop::new(
                Reason::OutOfSteps,
                format!("The limit of {} steps is reached. Raise it with --max-steps.", self.request.max_steps),
            ));
        }
        // An error that came while the decider was thinking belongs to the action before.
        if self.actions > 0 && self.stage.as_ref().is_some_and(|stage| stage.target.may_have_changed()) {
            self.wait_for(Duration::ZERO, |_| true).await?;
        }
        if let Some(instruction) = self.plan.current() {
            progress::check(instruction, &self.deeds().collect::<Vec<_>>(), action, seen)?;
        }
        let into_terminal = seen.elements().any(|element| element.role == Role::Terminal)
            && (action.text.is_some() || matches!(action.gesture, Gesture::Press(_)));
        if into_terminal && !self.stage.as_ref().is_some_and(|stage| stage.named) {
            return Err(Stop::new(
                Reason::DeniedApp,
                format!("{} is a terminal that the goal does not name. Name it with --app.", quoted(&seen.app.name)),
            ));
        }
        if let Some(risk) = self.permit.unpermitted(seen, action)
            && self.deadline.wait("an answer", self.host.confirm(&risk)).await?
        {
            self.permit.grant(&risk);
        }
        let (position, intent) = (self.plan.position, Intent::new(decision, seen));
        self.emit(Event::Sending { position, intent: &intent, decision, snapshot: seen }).await?;
        let began = Instant::now();
        let stage = self.stage.as_mut().expect("a snapshot came from a stage");
        stage.target.foreseen = self.recall.effect.take();
        let result = self.control.act(&mut stage.target, seen, action, &mut self.permit, self.deadline).await;
        if let (Gesture::OpenApp(_), Ok(_)) = (&action.gesture, &result) {
            stage.named = true;
        }
        self.record(decision, intent, seen, result.as_ref(), began).await?;
        let report = result?;
        if report.after.app.pid != seen.app.pid || matches!(action.gesture, Gesture::SwitchWindow(_)) {
            self.remember(seen);
        }
        match &report.effect {
            Err(stop) if stop.reason != Reason::NoEffect => {
                return Err(self.last_failure.clone().unwrap_or_else(|| stop.clone()));
            }
            Ok(_) if awaits_suggestions(&report, action) => {
                self.wait_for(TIME_TO_SUGGEST, |now| !report.after.diff(now).is_empty()).await?;
                self.settle().await?;
            }
            // A tab reads as selected before its page has slid in.
            Ok(proof) if !proof.exact || seen.get(action.target).is_some_and(|target| target.role == Role::Tab) => {
                self.settle().await?
            }
            _ => {}
        }
        Ok(report)
    }

    pub(super) async fn record_held(&mut self, decision: &Decision, snapshot: &Arc<Snapshot>) -> Result<()> {
        let (position, intent) = (self.plan.position, Intent::new(decision, snapshot));
        self.emit(Event::Sending { position, intent: &intent, decision, snapshot }).await?;
        self.record(decision, intent, snapshot, Ok(&Report::held(snapshot)), Instant::now()).await
    }

    async fn record(
        &mut self,
        decision: &Decision,
        intent: Intent,
        seen: &Snapshot,
        result: Result<&Report, &Stop>,
        began: Instant,
    ) -> Result<()> {
        let problem = result.map_or_else(Some, |report| report.effect.as_ref().err());
        let report = result.ok();
        let step = Step {
            number: self.history.len() as u32 + 1,
            instruction: self.announced.instructions.get(self.plan.position).cloned().unwrap_or_default(),
            status: problem.map_or(ActionStatus::Done, |stop| stop.reason.into()),
            reason: problem.map(|stop| stop.reason),
            sent: report.map_or(Sent::No, |report| report.sent),
            route: report.and_then(|report| report.route).map(str::to_owned),
            changes: report.map(|report| report.changes(8)).unwrap_or_default(),
            ms: began.elapsed().as_millis() as u64,
            replayed: self.recall.replayed,
            intent,
        };
        if let Some(report) = report {
            self.actions += u32::from(report.sent != Sent::No);
            self.seen = Some(report.after.clone());
            self.last_failure =
                problem.map(|stop| Stop { message: format!("{}: {}", step.intent, stop.message), ..stop.clone() });
            let effect = match &report.effect {
                Ok(proof) if proof.exact => "done, and it read back exactly".to_owned(),
                Ok(_) => format!("done; {}", report.changes(3).join("; ")),
                Err(_) => "no effect".to_owned(),
            };
            let (position, description) = (self.plan.position, step.intent.to_string());
            self.history.push(Deed {
                position,
                action: decision.action.clone(),
                description,
                status: step.status,
                effect,
                screen: seen.digest(),
            });
        }
        self.emit(Event::Stepped { position: self.plan.position, step: &step, decision, report }).await?;
        match report.and_then(|report| report.notice.as_ref()) {
            Some(notice) => self.emit(Event::Note(notice)).await,
            None => Ok(()),
        }
    }
}
