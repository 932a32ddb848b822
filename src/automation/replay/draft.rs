//! A lesson while its instruction is still being carried out.

use std::collections::VecDeque;

use indexmap::IndexMap;

use super::learned::{Given, LearnedStep, Lesson};
use super::mark::Mark;
use super::wording::with_placeholders;
use crate::decide::{Instruction, Values};
use crate::screen::words::{has_phrase, words};
use crate::screen::{Id, Role, Snapshot};

/// What such an instruction asks for depends on the screen or the day, so it is decided every time.
const VARYING: &str =
    "if,unless,otherwise,whenever,whether,whichever,until,toggle,flip,invert,today,todays,tomorrow,yesterday";

pub struct Draft {
    pub instruction: Instruction,
    /// The variables that it, or a remark of the goal, uses.
    pub vars: IndexMap<String, String>,
    /// The lesson that is being followed, and its steps that are still to come.
    pub followed: Option<Lesson>,
    pub to_come: VecDeque<LearnedStep>,
    /// The decider was asked.
    pub decided: bool,
    /// `None` stands for a step that cannot be learned.
    pub taken: Vec<Option<LearnedStep>>,
    pub touched: Vec<Id>,
    noticed: Vec<(Id, Given)>,
}

impl Draft {
    pub fn new(instruction: &str, remarks: &[Instruction], values: &Values) -> Self {
        let texts = remarks.iter().map(|remark| remark.text.as_str()).chain([instruction]);
        let names = texts.flat_map(|text| values.names_in(text));
        Self {
            instruction: Instruction::new(instruction),
            vars: names.filter_map(|name| Some((name.to_owned(), values.vars.get(name)?.clone()))).collect(),
            followed: None,
            to_come: VecDeque::new(),
            decided: false,
            taken: Vec::new(),
            touched: Vec::new(),
            noticed: Vec::new(),
        }
    }

    pub fn follow(&mut self, lesson: Option<&Lesson>) {
        self.to_come = lesson.iter().flat_map(|lesson| lesson.steps.clone()).collect();
        self.followed = lesson.cloned();
    }

    /// Notes the inputs that the instruction speaks of. A decider passes over those that are right already,
    /// and on another day they may not be.
    pub fn notice(&mut self, snapshot: &Snapshot, values: &Values) {
        let said = words(&values.show(&self.instruction.text));
        let speaks_of = |text: &str| !words(text).is_empty() && has_phrase(&said, &words(text).join(" "));
        for input in snapshot.elements().filter(|one| one.role.is_input() || one.checked().is_some()) {
            let Some(reads) = input.reading() else { continue };
            let has_few_states = input.checked().is_some() || input.role == Role::PopUp;
            let named = words(input.label()).iter().any(|word| word.len() > 3 && said.contains(word));
            let cleared = reads.is_empty() && named && self.instruction.says("clear,empty,erase,blank");
            let meant = (has_few_states && named) || cleared || (input.checked().is_none() && speaks_of(&reads));
            if meant && input.showing() && self.noticed.iter().all(|(id, _)| *id != input.id()) {
                let control = Mark::new(input, &self.instruction, &self.vars);
                let reads = if input.checked().is_some() { reads } else { with_placeholders(&reads, &self.vars) };
                self.noticed.push((input.id(), Given { control, reads }));
            }
        }
    }

    /// `None` if it cannot be replayed.
    pub fn into_lesson(self, position: usize) -> Option<Lesson> {
        let steps: Vec<LearnedStep> = self.taken.into_iter().collect::<Option<_>>()?;
        let untouched = self.noticed.into_iter().filter(|(id, _)| !self.touched.contains(id));
        let mut given: Vec<Given> = self.followed.map(|lesson| lesson.given).unwrap_or_default();
        let new: Vec<Given> = untouched.map(|(_, one)| one).filter(|one| !given.contains(one)).collect();
        given.extend(new);
        let mut only_for = self.vars;
        only_for.retain(|name, _| {
            !steps.iter().any(|step| step.follows(name))
                && !given.iter().any(|one| one.reads.contains(&format!("{{{name}}}")))
        });
        let has_content = !steps.is_empty() || !given.is_empty();
        (has_content && !self.instruction.says(VARYING)).then_some(Lesson {
            instruction: position,
            only_for,
            given,
            steps,
        })
    }
}
