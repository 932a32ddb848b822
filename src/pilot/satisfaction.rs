//! When an instruction may be called achieved. A decider's word is not enough.

use super::Pilot;
use crate::control::{Action, ActionStatus, Gesture, Result, Stop};
use crate::decide::literal::plain_meaning;
use crate::decide::{Decision, Deed, Judgement, Ranking, Verdict};
use crate::screen::Snapshot;
use crate::screen::words::{has_phrase, words};
use std::sync::Arc;

impl Pilot<'_> {
    /// The gate's verdict, with what code knows to be not yet done ruled out.
    pub(super) fn weigh(&self, judgement: &Judgement, snapshot: &Snapshot) -> Verdict {
        let claims_done = !self.gate.is_no(judgement.satisfied) || judgement.verbs.leader().is_none();
        self.gate.weigh(judgement, !claims_done || self.may_be_done(snapshot))
    }

    fn may_be_done(&self, snapshot: &Snapshot) -> bool {
        let Some(instruction) = self.plan.current() else { return true };
        let values = &self.request.values;
        let plain = plain_meaning(instruction, values, snapshot);
        if plain.is_some_and(|plain| self.contradicts(&plain, snapshot)) {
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

    /// Whether the instruction plainly asks for `plain`, and that neither holds nor was done by any route.
    fn contradicts(&self, plain: &Action, snapshot: &Snapshot) -> bool {
        let text =
            |action: &Action| action.text.as_ref().map(|text| text.shown().trim_end_matches(['.', ',']).to_owned());
        let quoted_it = self.plan.current().is_some_and(|current| current.literals().next().is_some());
        let label = snapshot.get(plain.target).map(|target| words(target.label()).join(" ")).unwrap_or_default();
        let did_it = |deed: &Deed| {
            let same_target =
                deed.action.target == plain.target || label.is_empty() || has_phrase(&words(&deed.description), &label);
            let other_text =
                quoted_it && plain.text.is_some() && deed.action.text.is_some() && text(&deed.action) != text(plain);
            (same_target && !other_text) || matches!(deed.action.gesture, Gesture::Press(_))
        };
        let holds = self.control.holds(snapshot, plain);
        let must_be_sent = holds.is_none() && self.plan.current().is_some_and(|current| current.is_command());
        (holds == Some(false) || must_be_sent) && !self.deeds().any(did_it)
    }

    /// Why the current instruction cannot be called done, if its last action was not seen to work.
    pub(super) fn unproven(&self) -> Option<Stop> {
        self.deeds().last().filter(|deed| deed.status != ActionStatus::Done).and(self.last_failure.clone())
    }

    pub(super) async fn accept(&mut self, judgement: &Judgement, snapshot: &Arc<Snapshot>) -> Result<()> {
        if let Some(stop) = self.unproven() {
            return Err(stop);
        }
        // A state that held already is still a step: on another day it may have to be set.
        if self.deeds().next().is_none() {
            let gate = self.gate;
            let by_verb = judgement
                .picks
                .keys()
                .map(|&verb| Judgement { verbs: Ranking::certain(Some(verb), ""), ..judgement.clone() });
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
}
