//! One request: every question about the current instruction, and the same for those that follow.

use std::collections::{BTreeMap, HashMap};

use super::describe::Describer;
use super::offer::Offer;
use super::options::{Builder, Limits};
use super::prompts::PROMPTS;
use super::state::State;
use super::wire::{Description, Question, Questions, Reply, estimate_tokens};
use crate::control::{Candidate, Destination, Result, Text, Verb};
use crate::decide::{Answers, Choice, Instruction, Judgement, Pick, Situation};
use crate::screen::words::shorten;

/// Token budgets at full size. Jev takes 32k for the state with any one question, and 64k in all.
const STATE_TOKENS: usize = 14_000;
const TARGET_TOKENS: usize = 40_000;
/// Look-ahead stops here: past it, a longer request costs more than the round trip that it may save.
const LOOK_AHEAD_TOKENS: usize = 48_000;

/// The verbs for which a look-ahead answer can still be valid after other actions.
const LOOK_AHEAD_VERBS: [Verb; 10] = [
    Verb::Fill,
    Verb::Type,
    Verb::Append,
    Verb::Check,
    Verb::Uncheck,
    Verb::Choose,
    Verb::Set,
    Verb::Keypad,
    Verb::Click,
    Verb::Menu,
];

pub struct Batch {
    pub state: State,
    pub questions: Questions,
    /// The current instruction first.
    sections: Vec<Section>,
    confirmations: Vec<String>,
    left_out: usize,
}

/// The questions about one instruction.
struct Section {
    prefix: String,
    verbs: Offer<Verb>,
    targets: BTreeMap<Verb, Offer<Choice>>,
    text: Option<Offer<Text>>,
    destination: Option<Offer<Destination>>,
    compound: bool,
    guarded: bool,
}

impl Batch {
    pub fn new(situation: &Situation, limits: Limits) -> Self {
        let all = || std::iter::once(situation.instruction).chain(situation.ahead);
        let wanted =
            situation.values.show(&all().map(|instruction| instruction.text.as_str()).collect::<Vec<_>>().join("\n"));
        let describer = Describer::new(situation.snapshot, &wanted);
        let mut builder = Builder {
            situation,
            describer,
            limits,
            other_routes: HashMap::new(),
            irreversible: Vec::new(),
            left_out: 0,
        };
        let mut state = State::new(
            situation,
            &wanted,
            &builder.candidates(situation.instruction),
            &builder.describer,
            STATE_TOKENS / limits.shrink,
        );
        let mut questions = Questions::new();
        let mut sections = vec![builder.section(situation.instruction, 0, &mut questions)];
        let left_out = builder.left_out.max(state.left_out);
        let mut size = estimate_tokens(&state) + estimate_tokens(&questions);
        let room = LOOK_AHEAD_TOKENS / limits.shrink;
        for (at, instruction) in situation.ahead.iter().enumerate().filter(|_| left_out == 0) {
            let mut more = Questions::new();
            let section = builder.section(instruction, at + 1, &mut more);
            size += estimate_tokens(&more);
            if size > room {
                break;
            }
            questions.extend(more);
            sections.push(section);
        }
        let confirm = |(at, instruction): (usize, &Instruction)| {
            let id = format!("next{}.goal_satisfied", sections.len() + at);
            let opening = PROMPTS.current.replace("{instruction}", &shorten(&instruction.text, 1000));
            questions.insert(id.clone(), Question::Noul { instructions: opening + &PROMPTS.goal_satisfied });
            id
        };
        let confirmations = situation.unconfirmed.iter().enumerate().map(confirm).collect();
        state.irreversible = builder.irreversible;
        Self { state, questions, sections, confirmations, left_out }
    }

    pub fn read(&self, reply: &Reply) -> Result<Answers> {
        Ok(Answers {
            current: self.sections[0].read(reply)?,
            // Look-ahead is only a shortcut, so an answer missing there costs a round trip and no more.
            ahead: self.sections[1..].iter().map_while(|section| section.read(reply).ok()).collect(),
            confirmed: self.confirmations.iter().map(|id| reply.noul(id)).collect::<Result<_>>()?,
            left_out: (self.left_out > 0).then(|| {
                format!("The window is large: {} less relevant items were left out of the question.", self.left_out)
            }),
        })
    }
}

impl Builder<'_> {
    /// `ahead` is 0 for the current instruction.
    fn section(&mut self, instruction: &Instruction, ahead: usize, questions: &mut Questions) -> Section {
        let situation = self.situation;
        let prefix = if ahead == 0 { String::new() } else { format!("next{ahead}.") };
        let opening = match ahead {
            0 if instruction.text.len() > 400 => &PROMPTS.current_by_reference,
            0 => &PROMPTS.current,
            _ => &PROMPTS.later,
        };
        let opening = opening.replace("{instruction}", &instruction.text);
        let id = |name: &str| format!("{prefix}{name}");
        let noul = |wording: &str| Question::Noul { instructions: format!("{opening}{wording}") };

        let mut by_verb: BTreeMap<Verb, Vec<Candidate>> = BTreeMap::new();
        self.candidates(instruction).into_iter().for_each(|one| by_verb.entry(one.verb()).or_default().push(one));
        let mut verbs = Offer::new(id("action"));
        for verb in by_verb.keys().map(|verb| Some(*verb)).chain([None]) {
            let name = verb.map_or("done".to_owned(), |verb| verb.to_string());
            verbs.add(&name, verb, Description::Words(PROMPTS.verbs[&name].clone()), name.clone());
        }
        if by_verb.is_empty() {
            verbs.add_none(&PROMPTS.none_target);
        }
        verbs.ask(&format!("{opening}{}", PROMPTS.action), questions);

        by_verb.retain(|verb, _| ahead == 0 || LOOK_AHEAD_VERBS.contains(verb));
        let crowded = by_verb.values().filter(|group| group.len() > 60).count().max(1);
        let room = TARGET_TOKENS / self.limits.shrink / crowded;
        let (mut targets, mut guarded) = (BTreeMap::new(), false);
        for (&verb, group) in &by_verb {
            let offer = self.targets(
                id(&format!("target_{verb}")),
                instruction,
                group,
                (ahead == 0).then_some(room),
                &mut guarded,
            );
            let list = match verb {
                Verb::Menu | Verb::Check | Verb::Uncheck if group.iter().any(|one| !one.element.showing()) => {
                    "menus` or `screen"
                }
                Verb::Press | Verb::SwitchWindow | Verb::OpenApp => "other_targets",
                _ => "screen",
            };
            let fill = |wording: &str| wording.replace("{verb}", &verb.to_string()).replace("{list}", list);
            offer.ask(&format!("{opening}{}", fill(&PROMPTS.target)), questions);
            questions.insert(id(&format!("fits_{verb}")), noul(&fill(&PROMPTS.fits)));
            targets.insert(verb, offer);
        }
        let writes = by_verb.values().flatten().any(Candidate::takes_text);
        let text = writes.then(|| self.texts(id("text"), instruction, ahead == 0)).flatten();
        text.iter().for_each(|offer| offer.ask(&format!("{opening}{}", PROMPTS.text), questions));
        let destination = by_verb.contains_key(&Verb::Drag).then(|| self.destinations(id("drop"), instruction));
        destination.iter().for_each(|offer| offer.ask(&format!("{opening}{}", PROMPTS.destination), questions));

        questions.insert(id("goal_satisfied"), noul(&PROMPTS.goal_satisfied));
        questions.insert(id("needs_text"), noul(&PROMPTS.needs_text));
        let compound = ahead > 0 || situation.first;
        if compound {
            let alone = ahead == 0 && situation.ahead.is_empty();
            questions.insert(id("compound"), noul(if alone { &PROMPTS.compound_goal } else { &PROMPTS.compound_step }));
        }
        for guard in PROMPTS.guards.iter().filter(|_| guarded) {
            questions.insert(id(&guard.id), noul(&guard.question));
        }
        Section { prefix, verbs, targets, text, destination, compound, guarded }
    }
}

impl Section {
    fn read(&self, reply: &Reply) -> Result<Judgement> {
        let noul = |name: &str| reply.noul(&format!("{}{name}", self.prefix));
        let verbs = self.verbs.read(reply)?;
        let mut picks = BTreeMap::new();
        for (&verb, offer) in &self.targets {
            // Only the chosen verb's answers are needed.
            match offer.read(reply).and_then(|targets| Ok(Pick { fits: noul(&format!("fits_{verb}"))?, targets })) {
                Ok(pick) => _ = picks.insert(verb, pick),
                Err(stop) if verbs.leader() == Some(&verb) => return Err(stop),
                Err(_) => {}
            }
        }
        let chosen = verbs.leader().and_then(|verb| picks.get(verb)?.targets.leader());
        let (writes, risky) = chosen.map_or((false, false), |choice| (choice.needs_text, choice.risky));
        let guards = PROMPTS.guards.iter().filter(|_| self.guarded && risky);
        Ok(Judgement {
            satisfied: noul("goal_satisfied")?,
            needs_text: needed(writes, noul("needs_text"))?,
            compound: self.compound.then(|| noul("compound").ok()).flatten(),
            text: needed(writes, self.text.as_ref().map(|offer| offer.read(reply)).transpose())?.unwrap_or_default(),
            destination: needed(
                verbs.leader() == Some(&Verb::Drag),
                self.destination.as_ref().map(|offer| offer.read(reply)).transpose(),
            )?
            .unwrap_or_default(),
            objections: guards.map(|guard| Ok((noul(&guard.id)?, guard.objection.clone()))).collect::<Result<_>>()?,
            abstention: None,
            verbs,
            picks,
        })
    }
}

/// A faulty answer fails the step only if the step depends on it.
fn needed<T: Default>(is_needed: bool, answer: Result<T>) -> Result<T> {
    if is_needed { answer } else { Ok(answer.unwrap_or_default()) }
}
