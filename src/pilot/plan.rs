//! A run's instructions, and how far it has come.

use super::split::{Split, split};
use crate::decide::Instruction;

#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// As the user gave it.
    pub goal: String,
    pub instructions: Vec<Instruction>,
    pub remarks: Vec<Instruction>,
    pub position: usize,
}

impl Plan {
    pub fn new(goals: &[String]) -> Self {
        let Split { instructions, remarks } = match goals {
            [goal] => split(goal),
            // Each is already a step, but may still be a sentence with two verbs.
            _ => goals.iter().map(|goal| split(goal)).fold(Split::default(), |mut all, one| {
                all.instructions.extend(one.instructions);
                all.remarks.extend(one.remarks);
                all
            }),
        };
        Self { goal: goals.join("\n"), instructions, remarks, position: 0 }
    }

    pub fn current(&self) -> Option<&Instruction> {
        self.instructions.get(self.position)
    }

    pub fn later(&self) -> &[Instruction] {
        self.instructions.get(self.position + 1..).unwrap_or_default()
    }

    /// Puts `parts` in the current instruction's place.
    pub fn refine(&mut self, parts: Vec<Instruction>) {
        self.instructions.splice(self.position..=self.position, parts);
    }
}
