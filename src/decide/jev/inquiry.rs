//! Asking Jev which element holds a value, and whether an irreversible step is in order.

use super::Jev;
use super::describe::{Describer, Relevance, slug};
use super::offer::Offer;
use super::prompts::PROMPTS;
use super::state::State;
use super::wire::{Description, Question, Questions, estimate_tokens};
use crate::control::Result;
use crate::deadline::Deadline;
use crate::decide::Instruction;
use crate::decide::inquiry::{Doubt, Located, Proposal, columns, is_table, readable};
use crate::screen::words::shorten;
use crate::screen::{Element, Snapshot};

/// For the state, and as much again for the options.
const TOKENS: usize = 11_000;

/// An instruction whose text was given apart from it.
pub fn with_text(instruction: &Instruction, placeholder: &str) -> Instruction {
    Instruction::new(&format!("{}{}", instruction.text, PROMPTS.with_text.replace("{text}", placeholder)))
}

/// The guard's questions, each with the answer that `answer` has for its id.
pub fn doubts(answer: impl Fn(&str) -> Result<f64>) -> Result<Vec<Doubt>> {
    let doubt = |guard: &super::prompts::Guard| {
        Ok(Doubt { id: guard.id.clone(), p: answer(&guard.id)?, objection: guard.objection.clone() })
    };
    PROMPTS.guards.iter().map(doubt).collect()
}

fn state(snapshot: &Snapshot, goal: &Instruction, describer: &Describer) -> State {
    let goal = shorten(&goal.text, 6000);
    State { goal: goal.clone(), instruction: goal.clone(), ..State::of_screen(snapshot, &goal, describer, TOKENS) }
}

impl Jev {
    pub(super) async fn ask_where(
        &self,
        wanted: &Instruction,
        snapshot: &Snapshot,
        deadline: &Deadline,
    ) -> Result<Located> {
        let describer = Describer::new(snapshot, &wanted.text);
        let describe = |element: Element| {
            let headers = Some(columns(element)).filter(|headers| is_table(element) && !headers.is_empty());
            describer.element(element)
                + &headers
                    .map(|headers| format!(", columns {:?}", shorten(&headers.join(" | "), 200)))
                    .unwrap_or_default()
        };
        let all = readable(snapshot);
        let mut order = Relevance::new(snapshot, &wanted.text).order(all.iter().copied());
        // A table must not be crowded out by its own cells.
        order.sort_by_key(|&at| !is_table(all[at]));
        let mut room = TOKENS;
        let fits =
            |at: &usize| room.checked_sub(estimate_tokens(&describe(all[*at])) + 10).map(|left| room = left).is_some();
        let mut kept: Vec<usize> =
            order.into_iter().take(self.client.settings.most_options - 1).take_while(fits).collect();
        kept.sort_unstable();
        if kept.is_empty() {
            return Ok(Located::default());
        }
        let mut offer = Offer::new("target_read".to_owned());
        for element in kept.into_iter().map(|at| all[at]) {
            let name = slug(&format!("{} {}", shorten(element.label(), 40), element.role.noun()));
            offer.add(&name, Some(element.id()), Description::Words(describe(element)), element.describe());
        }
        offer.add_none(&PROMPTS.none_target);
        let opening = PROMPTS.current.replace("{instruction}", &shorten(&wanted.text, 1000));
        let mut questions = Questions::new();
        offer.ask(&format!("{opening}{}", PROMPTS.read), &mut questions);
        questions.insert("fits_read".to_owned(), Question::Noul { instructions: opening + &PROMPTS.read_fits });
        let reply = self.client.ask(&state(snapshot, wanted, &describer), &questions, deadline).await?;
        Ok(Located { fits: reply.noul("fits_read")?, ranking: offer.read(&reply)? })
    }

    pub(super) async fn ask_guards(
        &self,
        Proposal { goal, control }: Proposal<'_>,
        deadline: &Deadline,
    ) -> Result<Vec<Doubt>> {
        let describer = Describer::new(control.snapshot, &goal.text);
        let state = State {
            irreversible: vec![format!("click {}", control.describe())],
            ..state(control.snapshot, goal, &describer)
        };
        let opening = PROMPTS.current.replace("{instruction}", &shorten(&goal.text, 1000));
        let ask = |guard: &super::prompts::Guard| {
            (guard.id.clone(), Question::Noul { instructions: format!("{opening}{}", guard.question) })
        };
        let reply = self.client.ask(&state, &PROMPTS.guards.iter().map(ask).collect(), deadline).await?;
        doubts(|id| reply.noul(id))
    }
}
