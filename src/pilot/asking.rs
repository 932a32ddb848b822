//! Putting the situation to the decider, and having a compound goal split.

use super::{Event, Pilot, naming};
use crate::control::Result;
use crate::decide::{Answers, DeciderKind, Instruction, Situation};
use crate::screen::same_app_name;

const MOST_AHEAD: usize = 16;

impl Pilot<'_> {
    /// Asks the decider about the current instruction, which may first have to be split or have its text written.
    pub(super) async fn ask(&mut self) -> Result<Answers> {
        loop {
            let answers = self.ask_once().await?;
            let Some(instruction) = self.plan.current().cloned() else { return Ok(answers) };
            let alone = self.plan.instructions.len() == 1;
            let compound = alone && answers.current.compound.is_some_and(|p| self.gate.is_yes(p));
            let unwritten = instruction.asks_for_writing() && !self.gate.is_no(answers.current.needs_text);
            let wanted = (compound || unwritten) && self.deeds().next().is_none();
            let Some(splitter) = self.splitter.take_if(|_| wanted) else {
                self.announce().await?;
                return Ok(answers);
            };
            self.llm_calls += 1;
            match splitter.split(&instruction, &self.request.values, self.deadline).await? {
                Ok(parts) if parts != [instruction] => {
                    let at = self.plan.position;
                    self.announced.instructions.splice(at..=at, parts.iter().map(|part| part.text.clone()));
                    self.plan.refine(parts);
                    self.one_action.clear();
                    (self.told, self.asked) = (false, false);
                    while !self.begin().await? && !self.plan.later().is_empty() {
                        self.plan.position += 1;
                    }
                }
                unsplit => {
                    self.announce().await?;
                    if let Err(why) = unsplit {
                        let note = format!("The LLM's split is not used, since {why}. The goal is pursued whole.");
                        let note = self.control.rules().redactor.redact_prose(&note);
                        self.emit(Event::Note(&note)).await?;
                    }
                    return Ok(answers);
                }
            }
        }
    }

    async fn ask_once(&mut self) -> Result<Answers> {
        let snapshot = self.snapshot().await?;
        if self.spoken_apps.is_none() && self.decider.kind() == DeciderKind::Jev {
            self.spoken_apps = Some(self.apps_on_offer(true).await?);
        }
        let apps: Vec<String> =
            self.spoken_apps.iter().flatten().filter(|name| !snapshot.app.answers_to(name)).cloned().collect();
        let Some(instruction) = self.plan.current() else { return Ok(Answers::default()) };
        let stays_here = |later: &&Instruction| {
            let elsewhere = |mention: &naming::Mention| {
                mention.leading || mention.rest.is_none() || apps.iter().any(|app| same_app_name(app, &mention.name))
            };
            naming::mentions(later).iter().all(|mention| snapshot.app.answers_to(&mention.name) || !elsewhere(mention))
        };
        let later = self.plan.later();
        let situation = Situation {
            goal: &self.plan.goal,
            remarks: &self.plan.remarks,
            snapshot: &snapshot,
            instruction,
            position: self.plan.position,
            ahead: &later[..later.iter().take(MOST_AHEAD).take_while(stays_here).count()],
            unconfirmed: &self.unconfirmed,
            history: &self.history,
            values: &self.request.values,
            remembered: &self.remembered,
            apps: &apps,
            permit: &self.permit,
            first: !self.asked,
        };
        let answers = self.decider.judge(&situation, self.deadline).await?;
        let judged = std::iter::once(&answers.current).chain(&answers.ahead);
        self.one_action.extend(
            (self.plan.position..)
                .zip(judged)
                .filter_map(|(position, judgement)| Some((position, judgement.compound?))),
        );
        if let Some(note) = answers.left_out.as_ref().filter(|_| !self.asked) {
            self.host.event(Event::Note(note)).await?;
        }
        self.asked = true;
        Ok(answers)
    }
}
