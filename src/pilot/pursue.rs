//! The goal loop.

use std::collections::VecDeque;

use super::Pilot;
use super::looking::GRACE_AFTER_ACTION;
use crate::control::{Gesture, Reason, Report, Result, Source, Stop};
use crate::decide::{Decision, Judgement, Verdict};
use crate::screen::Snapshot;
use crate::screen::words::quoted;

/// How often one instruction may be decided again because the screen changed.
const MOST_RETRIES: u32 = 3;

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
            // It was judged before its turn, so it cannot say that the instruction is achieved. A state that holds is simply not sent.
            return Ok(Judgement { satisfied: 0.0, ..waiting });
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
}
