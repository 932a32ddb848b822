//! One request: every question about the current instruction, and the same for those that follow.

use std::collections::{BTreeMap, HashMap};

use super::derived;
use super::describe::{Describer, Relevance, option_name, slug};
use super::offer::Offer;
use super::prompts::PROMPTS;
use super::state::State;
use super::wire::{Description, Question, Questions, Reply, estimate_tokens};
use crate::control::{Candidate, Destination, Gesture, Result, Text, Verb, candidates, destinations, risk};
use crate::decide::wording::spans;
use crate::decide::{Answers, Choice, Instruction, Judgement, Pick, Sighting, Situation};
use crate::screen::words::{quoted, shorten, words};
use crate::screen::{Element, Id};

/// Token budgets at full size. Jev takes 32k for the state with any one question, and 64k in all.
const STATE_TOKENS: usize = 14_000;
const QUESTION_TOKENS: usize = 11_000;
const TARGET_TOKENS: usize = 40_000;
/// Look-ahead stops here: past it, a longer request costs more than the round trip that it may save.
const LOOK_AHEAD_TOKENS: usize = 48_000;
const SHORTLIST: usize = 16;
const MOST_PARTS: usize = 4;
const MOST_SIGHTINGS: usize = 40;
const MOST_TEXTS: usize = 200;
/// Where a drag without a landing place may go, in points, and the words that put each way on offer.
const WAYS: [(&str, &str, i32, i32); 4] = [
    ("left", "left,narrower,width,resize", -20, 0),
    ("right", "right,wider,width,resize", 20, 0),
    ("up", "up,upward,upwards,shorter,height,resize", 0, -20),
    ("down", "down,downward,downwards,taller,height,resize", 0, 20),
];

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

#[derive(Clone, Copy)]
pub struct Limits {
    pub options: usize,
    /// Divides the token budgets, after Jev found a request too large.
    pub shrink: usize,
}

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

struct Builder<'a> {
    situation: &'a Situation<'a>,
    describer: Describer<'a>,
    limits: Limits,
    /// For a command with two routes, the one that is not on offer.
    other_routes: HashMap<Id, String>,
    irreversible: Vec<String>,
    left_out: usize,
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

impl<'a> Builder<'a> {
    /// The enabled candidates, with one route to each command.
    fn candidates(&mut self, instruction: &Instruction) -> Vec<Candidate<'a>> {
        let mut hints = instruction.hints();
        hints.apps = self.situation.apps.to_vec();
        let mut all = candidates(self.situation.snapshot, &hints);
        // A menu's tick that is already as asked matters only if the instruction speaks of it.
        let said = words(&instruction.text);
        let idle = |one: &Candidate| {
            let holds = one.element.checked().is_some_and(|on| one.gesture == Gesture::Check(on));
            holds && !one.element.showing() && !words(one.element.label()).iter().any(|word| said.contains(word))
        };
        all.retain(|one| (one.element.enabled() || one.element.order() == 0) && !idle(one));
        let by_menu = instruction.says("menu") || instruction.text.contains('>');
        let mut merged = Vec::new();
        for item in all.iter().filter(|one| one.verb() == Verb::Menu) {
            if let Some(button) = item.other_route(&all) {
                let (kept, dropped) = if by_menu { (item, button) } else { (button, item) };
                self.other_routes.insert(kept.id(), dropped.element.describe());
                merged.push(dropped.id());
            }
        }
        all.retain(|one| merged.is_empty() || !merged.contains(&one.id()));
        all
    }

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

    /// The items that fit in a request, in parts of one question each, with the most relevant in the first.
    fn fit<'e>(&mut self, items: &[Element<'e>], instruction: &Instruction, mut room: usize) -> Vec<Vec<usize>> {
        let cost = |at: usize| estimate_tokens(&self.describer.element(items[at])) + 10;
        let per_question = QUESTION_TOKENS / self.limits.shrink;
        if items.len() < self.limits.options
            && (items.len() < 20 || (0..items.len()).map(cost).sum::<usize>() <= per_question.min(room))
        {
            return vec![(0..items.len()).collect()];
        }
        let relevance = Relevance::new(self.situation.snapshot, &self.situation.values.show(&instruction.text));
        let order = relevance.order(items.iter().copied());
        // When the instruction's words single something out, more options would only cost accuracy.
        let most_parts = if relevance.overlap(items[order[0]]) >= 2.0 { 1 } else { MOST_PARTS };
        let (mut parts, mut size) = (vec![Vec::new()], 0);
        for (taken, &at) in order.iter().enumerate() {
            let full = parts.last().is_some_and(|part: &Vec<usize>| part.len() + 1 >= self.limits.options)
                || size + cost(at) > per_question;
            if cost(at) > room || (full && parts.len() == most_parts) {
                self.left_out = self.left_out.max(order.len() - taken);
                break;
            }
            if full {
                parts.push(Vec::new());
                size = 0;
            }
            (size, room) = (size + cost(at), room - cost(at));
            parts.last_mut().expect("there is always a part").push(at);
        }
        parts.iter_mut().for_each(|part| part.sort_unstable());
        parts
    }

    /// For look-ahead, where "none of these" costs only the round trip that it would have saved.
    fn shortlist(&self, items: &[Element], instruction: &Instruction) -> Vec<usize> {
        let most = SHORTLIST.min(self.limits.options - 1);
        if items.len() <= most {
            return (0..items.len()).collect();
        }
        let relevance = Relevance::new(self.situation.snapshot, &self.situation.values.show(&instruction.text));
        let mut best = relevance.order(items.iter().copied());
        best.truncate(most);
        best.sort_unstable();
        best
    }

    /// Without `room` of its own, a long list is cut to a shortlist.
    fn targets(
        &mut self,
        id: String,
        instruction: &Instruction,
        group: &[Candidate],
        room: Option<usize>,
        guarded: &mut bool,
    ) -> Offer<Choice> {
        let Situation { snapshot, permit, .. } = *self.situation;
        let elements: Vec<Element> = group.iter().map(|one| one.element).collect();
        let parts = match room {
            Some(room) => self.fit(&elements, instruction, room),
            None => vec![self.shortlist(&elements, instruction)],
        };
        let complete = parts.len() == 1 && parts[0].len() == group.len();
        let mut offer = Offer::new(id);
        for (number, mut part) in parts.into_iter().enumerate() {
            if number > 0 {
                offer.begin_part();
            }
            // Jev favours the first option, so that is never a destructive one.
            let harmless = part.iter().position(|&at| risk(snapshot, &group[at].action()).is_none());
            let none_first = harmless.is_none();
            part[..harmless.map_or(0, |at| at + 1)].rotate_right(harmless.map_or(0, |_| 1));
            if none_first {
                offer.add_none(&PROMPTS.none_target);
            }
            for candidate in part.iter().map(|&at| &group[at]) {
                let mut choice = Choice::from(candidate);
                let label = choice.action.object(snapshot);
                choice.risky = !choice.needs_text && permit.permits_harm(snapshot, &choice.action);
                let step = format!("{} {label}", candidate.verb());
                if choice.risky && !self.irreversible.contains(&step) && self.irreversible.len() < 20 {
                    self.irreversible.push(step);
                }
                *guarded |= choice.risky;
                let also = self.other_routes.get(&candidate.id()).map(|other| format!(", same as {other}"));
                let description = self.describer.candidate(candidate) + &also.unwrap_or_default();
                offer.add(&option_name(candidate), Some(choice), Description::Words(description), label);
            }
            if !none_first && (!complete || part.len() < 2) {
                offer.add_none(&PROMPTS.none_target);
            }
        }
        offer
    }

    fn destinations(&mut self, id: String, instruction: &Instruction) -> Offer<Destination> {
        let all: Vec<Element> = destinations(self.situation.snapshot).collect();
        let mut offer = Offer::new(id);
        for element in self.fit(&all, instruction, QUESTION_TOKENS / 2)[0]
            .iter()
            .take(self.limits.options.saturating_sub(WAYS.len() + 1))
            .map(|&at| all[at])
        {
            let name = format!("{}_{}", slug(element.label()), slug(element.role.noun()));
            offer.add(
                &name,
                Some(Destination::Element(element.id())),
                Description::Words(self.describer.element(element)),
                element.describe(),
            );
        }
        for (way, _, dx, dy) in WAYS.into_iter().filter(|(_, words, ..)| instruction.says(words)) {
            let label = PROMPTS.nudge.replace("{way}", way);
            offer.add(way, Some(Destination::By { dx, dy }), Description::Words(label.clone()), label);
        }
        offer.add_none(&PROMPTS.none_target);
        offer
    }

    /// Spans of the goal, variables and, for the current instruction, values on screen.
    fn texts(&self, id: String, instruction: &Instruction, from_screen: bool) -> Option<Offer<Text>> {
        let Situation { values, remarks, remembered, snapshot, .. } = *self.situation;
        let mut texts: Vec<(Text, String)> = Vec::new();
        for (source, from) in
            std::iter::once((instruction, "instruction")).chain(remarks.iter().map(|remark| (remark, "goal")))
        {
            texts.extend(spans(source).iter().map(|span| (values.text(span), from.to_owned())));
        }
        // A secret that the goal never names may still be the one for a password field.
        let unnamed =
            values.secrets.keys().filter(|name| !values.names_in(self.situation.goal).contains(&name.as_str()));
        texts.extend(unnamed.map(|name| (values.text(&format!("{{{name}}}")), "a secret".to_owned())));
        if from_screen
            && (instruction.literals().next().is_none()
                || instruction.says("copy,from,shown,same,result,value,below,above"))
        {
            let mut seen = Sighting::all(snapshot);
            seen.splice(0..0, remembered.iter().cloned());
            texts.extend(seen.into_iter().take(MOST_SIGHTINGS).map(|seen| (seen.text, seen.place)));
        }
        if from_screen {
            // First, so that a word of the screen keeps its position even if the instruction has the same word.
            texts.splice(0..0, derived::words_on_screen(instruction, snapshot));
            texts.extend(derived::worked_out(instruction, values, snapshot));
        }
        let mut offer = Offer::new(id);
        let mut listed: Vec<&str> = Vec::new();
        for (text, from) in &texts {
            if !listed.contains(&text.shown()) && listed.len() + 1 < self.limits.options.min(MOST_TEXTS) {
                listed.push(text.shown());
                let name = if text.shown().is_empty() { "empty".to_owned() } else { slug(text.shown()) };
                let description = Description::Text { text: shorten(text.shown(), 240), from: from.clone() };
                offer.add(&format!("{name}_text"), Some(text.clone()), description, quoted(text.shown()));
            }
        }
        offer.add_none(&PROMPTS.none_text);
        (!listed.is_empty()).then_some(offer)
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
