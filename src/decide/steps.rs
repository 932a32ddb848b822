//! Steps that a caller has planned, one action each. They run through the goal loop like any instructions;
//! this only lets what the caller already knows, such as the text or the very candidate, stand in for an answer.

use async_trait::async_trait;

use super::literal::{Literal, reword};
use super::{
    Answers, Choice, Decider, DeciderKind, Gate, Instruction, Judgement, Ranking, Situation, Usage, Values, jev,
};
use crate::control::{Action, Destination, Gesture, Hints, Reason, Result, Stop, Text, Verb, candidates};
use crate::deadline::Deadline;
use crate::desktop::Button;
use crate::screen::words::{quoted, same_label};
use crate::screen::{Id, Modifiers, Role, Snapshot};

/// What a caller said about one step, beside its instruction.
#[derive(Clone, Default)]
pub struct Given {
    pub text: Option<Text>,
    pub candidate: Option<Id>,
    pub modifiers: Modifiers,
    pub drag_to: Option<Destination>,
}

/// Hints under which every candidate that a caller may have been shown is on offer.
pub fn widest(instruction: &Instruction) -> Hints {
    let verbs = vec![Verb::Click, Verb::DoubleClick, Verb::ContextMenu, Verb::Hover, Verb::Drag, Verb::Scroll];
    Hints { verbs, ..instruction.hints() }
}

/// The element that an id stands for, be it the element's own or that of one of its candidates.
pub fn element_of(id: Id, snapshot: &Snapshot) -> Option<Id> {
    let of_candidate = || candidates(snapshot, &widest(&Instruction::new(""))).into_iter().find(|one| one.id() == id);
    Some(snapshot.get(id).or_else(|| Some(of_candidate()?.element))?.id())
}

pub fn gone(id: Id) -> Stop {
    Stop::new(Reason::Stale, format!("{id} is gone, or its label or row has changed. Look again."))
}

impl Given {
    fn by_id(&self, instruction: &Instruction, snapshot: &Snapshot) -> Option<Judgement> {
        let id = self.candidate?;
        let Some(found) = candidates(snapshot, &widest(instruction)).into_iter().find(|one| one.id() == id) else {
            return Some(Judgement::abstain(gone(id)));
        };
        let targets = Ranking::certain(Some(Choice::from(&found)), found.action().object(snapshot));
        Some(Judgement { compound: Some(0.0), ..Judgement::of(found.verb(), 1.0, targets) })
    }

    fn apply(&self, mut judgement: Judgement, snapshot: &Snapshot) -> Judgement {
        if judgement.compound.is_some_and(|p| Gate::default().is_yes(p)) {
            let message = "That takes more than one action. Give each its own step, or run it as a goal.";
            return Judgement::abstain(Stop::new(Reason::NotUnderstood, message));
        }
        if self.text.is_some() {
            judgement.needs_text = 0.0;
        }
        let leading = judgement.verbs.leader().copied();
        for (verb, pick) in &mut judgement.picks {
            let Some(choice) = pick.targets.0.first_mut().and_then(|leader| leader.item.as_mut()) else { continue };
            match self.complete(choice, snapshot) {
                Ok(()) => {}
                Err(stop) if leading == Some(*verb) => return Judgement::abstain(stop),
                Err(_) => pick.fits = 0.0,
            }
        }
        judgement
    }

    /// Nothing that the caller gave is dropped in silence.
    fn complete(&self, choice: &mut Choice, snapshot: &Snapshot) -> Result<()> {
        let what = choice.action.describe(snapshot);
        let unused = |given: &str| Stop::invalid(format!("Nothing was sent: to {what} takes no {given}."));
        let action = &mut choice.action;
        if let Some(text) = &self.text {
            let option = snapshot.get(action.target).filter(|one| matches!(one.role, Role::Option | Role::Radio));
            match option {
                _ if choice.needs_text || action.text.is_some() => action.text = Some(text.clone()),
                Some(option) if same_label(option.label(), text.shown()) => {}
                Some(option) => {
                    let popup = option.within(Role::PopUp).ok_or_else(|| unused(&quoted(text.shown())))?;
                    *action = Action::new(Gesture::Choose, popup.id()).with_text(text.clone());
                }
                None => return Err(unused("text")),
            }
            choice.needs_text = false;
        }
        match (self.drag_to, &action.gesture) {
            (Some(to), Gesture::Drag { .. } | Gesture::Hover | Gesture::Click) => {
                let to = match to {
                    Destination::Element(id) => Destination::Element(element_of(id, snapshot).ok_or_else(|| gone(id))?),
                    by => by,
                };
                action.gesture = Gesture::Drag { to: Some(to), modifiers: Modifiers::empty() };
            }
            (Some(_), _) => return Err(unused("place to drag to")),
            (None, _) => {}
        }
        match &mut action.gesture {
            _ if self.modifiers.is_empty() => {}
            Gesture::Pointer { modifiers, .. } | Gesture::Drag { modifiers, .. } => *modifiers = self.modifiers,
            Gesture::Press(chord) => chord.modifiers |= self.modifiers,
            click @ (Gesture::Click | Gesture::Choose) if action.text.is_none() => {
                *click = Gesture::Pointer { button: Button::Left, count: 1, modifiers: self.modifiers, at: None };
            }
            _ => return Err(unused("modifiers")),
        }
        Ok(())
    }
}

/// Decides each instruction as one action, by `decider` where the caller left that open.
pub struct Steps<'a> {
    pub decider: &'a dyn Decider,
    /// One for each instruction of the plan.
    pub given: &'a [Given],
}

impl Steps<'_> {
    /// The instruction as the decider gets it, with its text as a variable so that it stays data.
    fn worded(&self, at: usize, instruction: &Instruction, values: &mut Values, snapshot: &Snapshot) -> Instruction {
        let given = &self.given[at];
        let name = format!("text{}", at + 1);
        let placeholder = given.text.as_ref().map(|text| {
            values.vars.insert(name.clone(), text.shown().to_owned());
            format!("{{{name}}}")
        });
        match (self.decider.kind(), placeholder) {
            (DeciderKind::Literal, Some(placeholder)) => reword::with_text(instruction, &placeholder, values, snapshot),
            (DeciderKind::Literal, None) if given.drag_to.is_some() => reword::without_destination(instruction),
            (_, Some(placeholder)) => jev::with_text(instruction, &placeholder),
            (_, None) => instruction.clone(),
        }
    }
}

#[async_trait]
impl Decider for Steps<'_> {
    fn kind(&self) -> DeciderKind {
        self.decider.kind()
    }

    async fn prepare(&self) {
        if self.given.iter().any(|given| given.candidate.is_none()) {
            self.decider.prepare().await;
        }
    }

    async fn judge(&self, situation: &Situation<'_>, deadline: &Deadline) -> Result<Answers> {
        let Situation { snapshot, position, .. } = *situation;
        // As without a model, an action's own read-back is all there is to ask afterwards.
        if situation.deeds().next().is_some() {
            return Literal.judge(situation, deadline).await;
        }
        let given = self.given.get(position..).filter(|given| !given.is_empty());
        let given = given.ok_or_else(|| Stop::invalid("There are more instructions than steps."))?;
        let instructions = || [situation.instruction].into_iter().chain(situation.ahead).take(given.len());
        let mut answers = Answers::default();
        if given[0].candidate.is_none() {
            let mut values = situation.values.clone();
            let worded: Vec<Instruction> =
                instructions().zip(position..).map(|(one, at)| self.worded(at, one, &mut values, snapshot)).collect();
            let goal = worded.iter().map(|one| one.text.as_str()).collect::<Vec<_>>().join("\n");
            let asked = Situation {
                goal: &goal,
                remarks: &[],
                instruction: &worded[0],
                ahead: &worded[1..],
                unconfirmed: &[],
                values: &values,
                first: true,
                ..*situation
            };
            answers = self.decider.judge(&asked, deadline).await?;
        }
        let judged = [std::mem::take(&mut answers.current)].into_iter().chain(std::mem::take(&mut answers.ahead));
        let mut judged = judged.zip(instructions()).zip(given).map(|((judgement, instruction), given)| {
            given.apply(given.by_id(instruction, snapshot).unwrap_or(judgement), snapshot)
        });
        let current = judged.next().unwrap_or_default();
        Ok(Answers { current, ahead: judged.collect(), confirmed: vec![1.0; situation.unconfirmed.len()], ..answers })
    }

    fn usage(&self) -> Usage {
        self.decider.usage()
    }
}
