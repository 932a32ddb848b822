//! Where one run stands in what was learned, and what it adds.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::draft::Draft;
use super::learned::{Learned, LearnedStep, Lesson, Motion};
use super::signs::{self, Awaited, Setting, Sign};
use crate::control::{Action, ActionStatus, Foreseen, Gesture, Reason, Report, Stop};
use crate::decide::literal::plain_meaning;
use crate::decide::{Choice, Gate, Instruction, Judgement, Ranking, Recall, Situation, Values, Verdict};
use crate::pilot::{Plan, Request};
use crate::screen::Snapshot;

/// For one instruction: one for each set of values that a decider had to interpret.
const MOST_LESSONS: usize = 64;
/// How often a missing control is waited for while the screen keeps changing.
const MOST_WAITS: usize = 3;

/// What the action that was last offered stands for.
#[derive(Default)]
enum Offer {
    /// The next learned step, as it is.
    Learned,
    /// The next learned step, on another control.
    Replacement,
    #[default]
    New,
}

pub struct Memory {
    pub learned: Learned,
    /// For the latest judgement.
    pub recalled: Recall,
    values: Values,
    remarks: Vec<Instruction>,
    gate: Gate,
    dry_run: bool,
    drafts: BTreeMap<usize, Draft>,
    offer: Offer,
    /// The screens on which the next step's control has been waited for.
    waited: Vec<u64>,
    /// Each window as it was when last acted in.
    windows: Vec<Arc<Snapshot>>,
    /// The latest step's screen, while its effect is still to be learned from the settled one.
    unsettled: Option<(Arc<Snapshot>, Setting)>,
}

impl Memory {
    pub fn new(learned: Learned, request: &Request) -> Self {
        Self {
            learned,
            recalled: Recall::default(),
            values: request.values.clone(),
            remarks: Plan::new(&request.goals).remarks,
            gate: request.gate(),
            dry_run: request.dry_run,
            drafts: BTreeMap::new(),
            offer: Offer::New,
            waited: Vec::new(),
            windows: Vec::new(),
            unsettled: None,
        }
    }

    pub fn is_blank(&self) -> bool {
        self.learned.lessons.is_empty()
    }

    pub fn begin(&mut self, position: usize, instruction: &str) {
        self.drafts.insert(position, Draft::new(instruction, &self.remarks, &self.values));
        self.waited.clear();
        self.offer = Offer::New;
    }

    /// The judgement, if no decider is needed for it.
    pub fn recall(&mut self, situation: &Situation<'_>) -> Option<Judgement> {
        let (snapshot, values) = (situation.snapshot, situation.values);
        let draft = self.drafts.get_mut(&situation.position)?;
        if let (Some((before, setting)), Some(Some(step))) = (self.unsettled.take(), draft.taken.last_mut()) {
            step.effect = signs::learn(&before, snapshot, &setting, &values.vars);
        }
        let failed = situation.deeds().last().is_some_and(|deed| deed.status != ActionStatus::Done);
        if failed && !matches!(self.offer, Offer::New) {
            return Some(Judgement::abstain(Stop::new(
                Reason::NotConfirmed,
                "A step that was sent is not decided again",
            )));
        }
        let stands = |lesson: &Lesson| {
            let out_of_view = !lesson.steps.is_empty();
            lesson.given.iter().all(|given| given.holds(snapshot, values).unwrap_or(out_of_view))
        };
        if draft.taken.is_empty() && !draft.decided {
            let for_these = |lesson: &&Lesson| {
                lesson.instruction == situation.position
                    && lesson.only_for.iter().all(|(name, value)| values.vars.get(name) == Some(value))
            };
            let mut lessons = self.learned.lessons.iter().filter(for_these).filter(|lesson| stands(lesson));
            let first = lessons.clone().next();
            draft.follow(
                lessons
                    .find(|lesson| lesson.steps.first().is_none_or(|step| step.action(situation).is_some()))
                    .or(first),
            );
        }
        if !draft.to_come.is_empty() && !draft.followed.as_ref().is_some_and(stands) {
            draft.follow(None);
        }
        draft.followed.as_ref()?;
        // Scrolling only served to reach the step after it.
        let after_scrolling = draft.to_come.iter().position(|step| !matches!(step.motion, Motion::Scroll { .. }));
        if let Some(at) = after_scrolling.filter(|&at| at > 0 && draft.to_come[at].action(situation).is_some()) {
            draft.taken.extend(draft.to_come.drain(..at).map(Some));
        }
        let Some(step) = draft.to_come.front() else { return (!draft.decided).then(Judgement::satisfied) };
        let Some(action) = step.action(situation) else { return self.wait(situation) };
        let effect = awaited(&step.effect, &action, situation, &self.windows);
        self.offer = Offer::Learned;
        let (verb, label) = (action.verb(), action.object(snapshot));
        let choice = Choice { action, needs_text: false, outcome: 0, risky: false };
        self.recalled = Recall { replayed: true, effect, awaits_control: false };
        Some(Judgement::of(verb, 1.0, Ranking::certain(Some(choice), label)))
    }

    /// A control that is only late must not cost a question.
    fn wait(&mut self, situation: &Situation<'_>) -> Option<Judgement> {
        if self.dry_run {
            return (situation.position > 0)
                .then(|| Judgement::abstain(Stop::new(Reason::NotFound, "Its control is not there yet")));
        }
        let screen = situation.snapshot.digest();
        if self.waited.contains(&screen) || self.waited.len() >= MOST_WAITS {
            return None;
        }
        self.waited.push(screen);
        self.recalled.awaits_control = true;
        Some(Judgement::default())
    }

    /// Fits the decider's answer into the lesson. One that stands in for a learned step owes that step's effect.
    pub fn decided(&mut self, situation: &Situation<'_>, judgement: &Judgement) {
        let (snapshot, values) = (situation.snapshot, situation.values);
        self.offer = Offer::New;
        let Some(draft) = self.drafts.get_mut(&situation.position) else { return };
        draft.decided = true;
        let plain = plain_meaning(situation.instruction, values, snapshot);
        let decision =
            if let Verdict::Act(decision) = self.gate.weigh(judgement, true) { Some(decision) } else { None };
        if (plain.is_none() || decision.is_none()) && (decision.is_some() || draft.taken.is_empty()) {
            draft.notice(snapshot, values);
        }
        let Some(decision) = decision else { return };
        let new = LearnedStep::new(&decision.action, snapshot, &draft.instruction, &draft.vars);
        let replaced = draft.to_come.front().zip(new).filter(|(old, new)| {
            let is_command =
                |step: &LearnedStep| matches!(step.motion, Motion::Click | Motion::Menu | Motion::Press { .. });
            (old.motion == new.motion || (is_command(old) && is_command(new)))
                && old.text == new.text
                && old.dialog.is_some() == new.dialog.is_some()
        });
        match replaced {
            Some((old, _)) => {
                // Another row may rightly have another effect.
                let same_subject = old.target.as_ref().is_none_or(|mark| mark.among.is_none());
                self.recalled.effect =
                    awaited(&old.effect, &decision.action, situation, &self.windows).filter(|_| same_subject);
                self.offer = Offer::Replacement;
            }
            // A dialog that was not there before is dealt with, and then the lesson goes on.
            None if snapshot.is_dialog() && draft.to_come.front().is_some_and(|step| step.dialog.is_none()) => {}
            // The decider takes another way, on which a learned step could do the same thing twice.
            None => draft.follow(None),
        }
    }

    pub fn stepped(&mut self, position: usize, action: &Action, report: &Report) {
        self.waited.clear();
        let before = &report.before;
        let setting = setting(action, before, &self.windows);
        self.windows.retain(|old| old.window.id != before.window.id);
        self.windows.push(before.clone());
        let Some(draft) = self.drafts.get_mut(&position) else { return };
        let owner = before.get(action.target).into_iter().flat_map(|target| target.ancestors().chain([target]));
        draft.touched.extend(owner.map(|element| element.id()));
        let learned = if matches!(self.offer, Offer::New) { None } else { draft.to_come.pop_front() };
        let Ok(proof) = report.effect else { return };
        if matches!(self.offer, Offer::Learned) {
            draft.taken.push(learned);
            return;
        }
        draft.decided = true;
        draft.taken.push(LearnedStep::new(action, before, &draft.instruction, &draft.vars));
        let has_own_check = matches!(
            action.gesture,
            Gesture::Keypad | Gesture::Scroll(_) | Gesture::Hover | Gesture::SwitchWindow(_) | Gesture::OpenApp(_)
        );
        self.unsettled = (!proof.exact && !has_own_check).then(|| (before.clone(), setting));
    }

    pub fn finish(mut self) -> Learned {
        for (position, draft) in self.drafts.into_iter().filter(|(_, draft)| draft.decided) {
            let lessons = &mut self.learned.lessons;
            lessons.retain(|old| Some(old) != draft.followed.as_ref());
            let Some(new) = draft.into_lesson(position) else { continue };
            let mut kept = 0;
            lessons.retain(|old| {
                kept += usize::from(old.instruction == position);
                old.instruction != position
                    || (kept < MOST_LESSONS && (old.only_for != new.only_for || old.given != new.given))
            });
            lessons.insert(0, new);
        }
        self.learned.lessons.sort_by_key(|lesson| lesson.instruction);
        self.learned
    }
}

fn setting(action: &Action, snapshot: &Snapshot, windows: &[Arc<Snapshot>]) -> Setting {
    let target = snapshot.get(action.target);
    Setting {
        cause: target.map_or("", |target| target.label()).to_owned(),
        row: target.map_or("", |target| target.context()).to_owned(),
        earlier: windows.to_vec(),
    }
}

fn awaited(
    signs: &[Sign],
    action: &Action,
    situation: &Situation<'_>,
    windows: &[Arc<Snapshot>],
) -> Option<Arc<dyn Foreseen>> {
    let awaited = Awaited::new(signs, setting(action, situation.snapshot, windows), situation.values);
    (!signs.is_empty()).then(|| Arc::new(awaited) as Arc<dyn Foreseen>)
}
