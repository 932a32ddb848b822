//! One choice question's options, and reading the answer back into the things that they stand for.

use indexmap::IndexMap;

use super::wire::{Description, Question, Questions, Reply};
use crate::control::Result;
use crate::decide::{Ranking, Scored};

const NONE: &str = "none_of_these";

/// Options past one question's limit go into further questions of the same request.
pub struct Offer<T> {
    id: String,
    parts: Vec<IndexMap<String, Entry<T>>>,
}

struct Entry<T> {
    item: Option<T>,
    description: Description,
    label: String,
}

impl<T: Clone> Offer<T> {
    pub fn new(id: String) -> Self {
        Self { id, parts: vec![IndexMap::new()] }
    }

    /// `label` is what a message calls it. A name that is taken gets a number.
    pub fn add(&mut self, name: &str, item: Option<T>, description: Description, label: String) {
        let part = self.parts.last_mut().expect("there is always a part");
        let names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}_{number}")));
        let name =
            names.filter(|name| !name.is_empty()).find(|name| !part.contains_key(name)).expect("some number is free");
        part.insert(name, Entry { item, description, label });
    }

    pub fn add_none(&mut self, description: &str) {
        self.add(NONE, None, Description::Words(description.to_owned()), "none of these".to_owned());
    }

    /// Later options go into a question of their own.
    pub fn begin_part(&mut self) {
        self.parts.push(IndexMap::new());
    }

    fn part_id(&self, at: usize) -> String {
        if at == 0 { self.id.clone() } else { format!("{}_part{}", self.id, at + 1) }
    }

    pub fn ask(&self, instructions: &str, questions: &mut Questions) {
        for (at, part) in self.parts.iter().enumerate() {
            let criteria = part.iter().map(|(name, entry)| (name.clone(), entry.description.clone())).collect();
            questions.insert(self.part_id(at), Question::Choice { instructions: instructions.to_owned(), criteria });
        }
    }

    pub fn read(&self, reply: &Reply) -> Result<Ranking<T>> {
        let mut all: Vec<(bool, Scored<T>)> = Vec::new();
        for (at, part) in self.parts.iter().enumerate() {
            let (chosen, probabilities) = reply.choice(&self.part_id(at), part.keys())?;
            let scored = part.values().zip(probabilities).map(|(entry, p)| Scored {
                p,
                item: entry.item.clone(),
                label: entry.label.clone(),
            });
            all.extend(scored.enumerate().map(|(at, scored)| (at == chosen, scored)));
        }
        if self.parts.len() > 1 {
            // Each part has its own "none". If several are sure of an option, they share the certainty.
            all.retain(|(_, scored)| scored.item.is_some());
            let total = all.iter().map(|(_, scored)| scored.p).sum::<f64>().max(1.0);
            all.iter_mut().for_each(|(_, scored)| scored.p /= total);
        }
        all.sort_by(|a, b| b.1.p.total_cmp(&a.1.p));
        if let Some(chosen) = all.iter().position(|(chosen, _)| *chosen) {
            all[..=chosen].rotate_right(1);
        }
        Ok(Ranking(all.into_iter().map(|(_, scored)| scored).collect()))
    }
}
