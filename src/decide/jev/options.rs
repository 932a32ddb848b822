//! What each choice of a request offers: targets, landing places and texts, cut to Jev's limits.

use super::derived;
use super::describe::{Describer, Relevance, option_name, slug};
use super::offer::Offer;
use super::prompts::PROMPTS;
use super::wire::{Description, estimate_tokens};
use crate::control::{Candidate, Destination, Gesture, Text, Verb, candidates, destinations, risk};
use crate::decide::wording::spans;
use crate::decide::{Choice, Instruction, Sighting, Situation};
use crate::screen::words::{quoted, shorten, words};
use crate::screen::{Element, Id};
use std::collections::HashMap;

const QUESTION_TOKENS: usize = 11_000;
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

#[derive(Clone, Copy)]
pub struct Limits {
    pub options: usize,
    /// Divides the token budgets, after Jev found a request too large.
    pub shrink: usize,
}

pub struct Builder<'a> {
    pub situation: &'a Situation<'a>,
    pub describer: Describer<'a>,
    pub limits: Limits,
    /// For a command with two routes, the one that is not on offer.
    pub other_routes: HashMap<Id, String>,
    pub irreversible: Vec<String>,
    pub left_out: usize,
}

impl<'a> Builder<'a> {
    /// The enabled candidates, with one route to each command.
    pub(super) fn candidates(&mut self, instruction: &Instruction) -> Vec<Candidate<'a>> {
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
    pub(super) fn targets(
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

    pub(super) fn destinations(&mut self, id: String, instruction: &Instruction) -> Offer<Destination> {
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
    pub(super) fn texts(&self, id: String, instruction: &Instruction, from_screen: bool) -> Option<Offer<Text>> {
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
