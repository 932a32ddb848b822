//! The goal loop.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Event, Intent, Pilot, Step, progress};
use crate::control::{Action, ActionStatus, Gesture, Reason, Report, Result, Sent, Source, Stop, is_working};
use crate::decide::literal::plain_meaning;
use crate::decide::{Decision, Deed, Judgement, Verdict};
use crate::screen::words::quoted;
use crate::screen::{Difference, Role, Snapshot, States};

/// Before giving up on a screen, how long it gets to change: if it says that it is loading, if it has just
/// been acted on, and otherwise.
const GRACE_WHEN_LOADING: Duration = Duration::from_secs(10);
const GRACE_AFTER_ACTION: Duration = Duration::from_millis(1200);
const GRACE: Duration = Duration::from_millis(300);
/// Fields wait for a pause in the typing before they look for suggestions.
const TIME_TO_SUGGEST: Duration = Duration::from_millis(700);
/// How often one instruction may be decided again because the screen changed.
const MOST_RETRIES: u32 = 3;

/// Whether text went into a field that offers suggestions, and none have come yet.
fn awaits_suggestions(report: &Report, action: &Action) -> bool {
    let suggests =
        report.after.get(action.target).is_some_and(|field| field.role.is_field() && field.is(States::EXPANDABLE));
    suggests && matches!(action.gesture, Gesture::Write(_)) && report.effect.as_ref().is_ok_and(|proof| proof.contained)
}

impl Pilot<'_> {
    pub(super) async fn pursue(&mut self) -> Result<()> {
        while self.plan.current().is_some() {
            if self.begin().await? {
                self.carry_out().await?;
            }
            self.plan.position += 1;
        }
        Ok(())
    }

    /// Works until the current instruction is satisfied. Look-ahead may move the plan on meanwhile.
    async fn carry_out(&mut self) -> Result<()> {
        let mut retries = 0;
        loop {
            let judgement = self.judgement().await?;
            let snapshot = self.snapshot().await?;
            self.recall = self.decider.recall();
            if self.recall.awaits_control {
                self.screen_changes(&Stop::new(Reason::NotFound, ""), &snapshot).await?;
                continue;
            }
            let stop = match self.weigh(&judgement, &snapshot) {
                Verdict::Satisfied => return self.accept(&judgement, &snapshot).await,
                Verdict::Act(decision) => match self.step(&decision, &snapshot).await {
                    Ok(report) => match self.look_ahead(&judgement, &report).await {
                        Ok(()) => continue,
                        Err(stop) => stop,
                    },
                    Err(stop) => stop,
                },
                Verdict::Stop(stop) => self.unproven().unwrap_or_else(|| self.in_context(stop, &snapshot)),
            };
            retries += 1;
            self.ahead.clear();
            if retries > MOST_RETRIES || !self.screen_changes(&stop, &snapshot).await? {
                return Err(stop);
            }
        }
    }

    /// The answers about the current instruction: those that look-ahead left, if they are enough, or else new ones.
    async fn judgement(&mut self) -> Result<Judgement> {
        let snapshot = self.snapshot().await?;
        if let Some(waiting) = self.ahead.pop_front().filter(|waiting| self.reusable(waiting, &snapshot).is_some()) {
            return Ok(waiting);
        }
        if snapshot.closed && self.deeds().next().is_none() && snapshot.others.is_empty() {
            let (_, reopened) = self.wait_for(GRACE_AFTER_ACTION, |now| !now.closed).await?;
            if !reopened {
                return Err(Stop::new(Reason::WindowGone, format!("{} has closed.", snapshot.title())));
            }
        }
        let answers = self.ask().await?;
        let taken = std::mem::take(&mut self.unconfirmed);
        if let Some((doubted, p)) = taken.iter().zip(&answers.confirmed).find(|(_, p)| !self.gate.is_yes(**p)) {
            let message = format!(
                "{} was entered and read back, but Jev does not find it achieved (p = {p:.2}).",
                quoted(&doubted.text)
            );
            return Err(Stop::new(Reason::NotConfirmed, message));
        }
        self.ahead = VecDeque::from(answers.ahead);
        Ok(answers.current)
    }

    /// The gate's verdict, with what code knows to be not yet done ruled out.
    pub(super) fn weigh(&self, judgement: &Judgement, snapshot: &Snapshot) -> Verdict {
        let claims_done = !self.gate.is_no(judgement.satisfied) || judgement.verbs.leader().is_none();
        self.gate.weigh(judgement, !claims_done || self.may_be_done(snapshot))
    }

    fn may_be_done(&self, snapshot: &Snapshot) -> bool {
        let Some(instruction) = self.plan.current() else { return true };
        let values = &self.request.values;
        let plain = plain_meaning(instruction, values, snapshot);
        let lacking = |action| {
            self.control.holds(snapshot, action) == Some(false)
                && !self.deeds().any(|deed| deed.action.target == action.target)
        };
        if plain.as_ref().is_some_and(lacking) {
            return false;
        }
        if self.deeds().any(|deed| {
            !matches!(deed.action.gesture, Gesture::Scroll(_) | Gesture::SwitchWindow(_) | Gesture::OpenApp(_))
        }) {
            return true;
        }
        let is_shown = |literal: &str| {
            let text = values.show(literal);
            let shows = |said: &str| said.to_lowercase().contains(text.trim_end_matches('.').to_lowercase().as_str());
            shows(&snapshot.window.title)
                || snapshot.all().any(|element| shows(element.text()) || shows(element.label()))
        };
        let moved = self.deeds().next().is_some() && instruction.says("^scroll,^switch,^go,^open");
        moved || (!instruction.is_command() && instruction.literals().all(is_shown))
    }

    /// Why the current instruction cannot be called done, if its last action was not seen to work.
    fn unproven(&self) -> Option<Stop> {
        self.deeds().last().filter(|deed| deed.status != ActionStatus::Done).and(self.last_failure.clone())
    }

    async fn accept(&mut self, judgement: &Judgement, snapshot: &Arc<Snapshot>) -> Result<()> {
        if let Some(stop) = self.unproven() {
            return Err(stop);
        }
        // A state that held already is still a step: on another day it may have to be set.
        if self.deeds().next().is_none() {
            let gate = self.gate;
            let by_verb = judgement
                .picks
                .keys()
                .map(|&verb| Judgement { verbs: crate::decide::Ranking::certain(Some(verb), ""), ..judgement.clone() });
            let held = by_verb.filter_map(|one| {
                if let Verdict::Act(decision) = gate.weigh(&one, false) { Some(decision) } else { None }
            });
            let held: Vec<Decision> =
                held.filter(|decision| self.control.holds(snapshot, &decision.action) == Some(true)).collect();
            if let [decision] = &held[..] {
                self.record_held(decision, snapshot).await?;
            }
        }
        Ok(())
    }

    /// Takes later instructions on the answers that came with this one, for as long as each reads back exactly.
    async fn look_ahead(&mut self, judgement: &Judgement, report: &Report) -> Result<()> {
        let mut one_action = judgement
            .compound
            .or(self.one_action.get(&self.plan.position).copied())
            .is_some_and(|p| self.gate.is_no(p));
        let mut report = report.clone();
        while let Some(next) = self.ahead.pop_front() {
            let clean = report.effect.as_ref().is_ok_and(|proof| proof.exact && proof.contained);
            self.plan.position += 1;
            let decision = self.reusable(&next, &report.after).filter(|_| clean && one_action);
            self.plan.position -= 1;
            let Some(decision) = decision else { break };
            self.unconfirmed.extend(self.plan.current().cloned());
            self.plan.position += 1;
            self.begin().await?;
            report = self.step(&decision, &report.after).await?;
            one_action = true;
        }
        self.ahead.clear();
        Ok(())
    }

    /// What a look-ahead answer about the current instruction may still be used for: a verb, a target and the user's own text.
    fn reusable(&self, judgement: &Judgement, snapshot: &Snapshot) -> Option<Decision> {
        let Verdict::Act(decision) = self.gate.weigh(judgement, false) else { return None };
        let action = &decision.action;
        let own_text = action.text.as_ref().is_none_or(|text| matches!(text.source, Source::Supplied { .. }));
        // The guard's questions were asked before the earlier steps, so they do not cover an irreversible one.
        let safe = crate::control::risk(snapshot, action).is_none() || matches!(action.gesture, Gesture::Write(_));
        let one_action = judgement.compound.is_some_and(|p| self.gate.is_no(p));
        let wanted = self.gate.is_no(judgement.satisfied)
            || self.control.holds(snapshot, action).is_some()
            || self.plan.current()?.is_command();
        (own_text && safe && one_action && wanted && snapshot.get(action.target).is_some()).then_some(decision)
    }

    /// Sends one action. An error ends the instruction; an action without effect does not yet.
    async fn step(&mut self, decision: &Decision, seen: &Arc<Snapshot>) -> Result<Report> {
        let action = &decision.action;
        if self.history.len() >= self.request.max_steps as usize {
            return Err(Stop::new(
                Reason::OutOfSteps,
                format!("The limit of {} steps is reached. Raise it with --max-steps.", self.request.max_steps),
            ));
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

    async fn record_held(&mut self, decision: &Decision, snapshot: &Arc<Snapshot>) -> Result<()> {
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

    /// Looks once more before giving up. True if the screen has become one worth deciding on again.
    async fn screen_changes(&mut self, stop: &Stop, decided_on: &Arc<Snapshot>) -> Result<bool> {
        let grace = match stop.reason {
            Reason::Stale => {
                self.wait_for(Duration::ZERO, |_| true).await?;
                return Ok(true);
            }
            Reason::NotFound
            | Reason::Disabled
            | Reason::Covered
            | Reason::LowConfidence
            | Reason::NotConfirmed
            | Reason::Ambiguous => {
                let empty = decided_on.elements().all(|element| !element.role.is_control());
                match () {
                    _ if decided_on.all().any(is_working) => GRACE_WHEN_LOADING,
                    _ if self.actions > 0 || empty => GRACE_AFTER_ACTION,
                    _ => GRACE,
                }
            }
            _ => return Ok(false),
        };
        // An item that was not found only after its list was opened is not looked for twice.
        if self.unproven().is_some() {
            return Ok(false);
        }
        let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
        let is_news =
            |difference: &Difference| difference.texts().is_none_or(|(was, now)| letters(&was) != letters(&now));
        let has_news = |now: &Snapshot| {
            decided_on.diff(now).iter().any(is_news) || (is_working(decided_on.root()) && !is_working(now.root()))
        };
        let (now, _) = self.wait_for(grace, |now| has_news(now) && !now.all().any(is_working)).await?;
        Ok(has_news(&now))
    }
}
