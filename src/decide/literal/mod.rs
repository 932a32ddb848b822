//! The decider that needs no model: it carries out instructions that name their control and value, and
//! abstains on any word that it cannot account for.

mod inquiry;
mod naming;
mod phrases;
mod resolve;
pub mod reword;

use async_trait::async_trait;

pub use self::inquiry::{guard, label_in, locate, resemblance};
use self::phrases::{Ask, Reading, readings};
use self::resolve::{Match, Resolver};
use super::wording::{CONDITIONS, NEGATIONS, setting, without_lead_in};
use super::{Answers, Choice, Decider, DeciderKind, Instruction, Judgement, Ranking, Scored, Situation, Values};
use crate::control::{Action, ActionStatus, Reason, Result, Rival, Stop, Verb, candidates};
use crate::deadline::Deadline;
use crate::screen::words::{quoted, words};
use crate::screen::{Element, Snapshot};

/// Scores this close are a tie.
const TIE: f64 = 0.0005;
/// Reading is quadratic in this, and no explicit instruction is longer.
const MOST_TOKENS: usize = 200;

pub struct Literal;

#[async_trait]
impl Decider for Literal {
    fn kind(&self) -> DeciderKind {
        DeciderKind::Literal
    }

    async fn judge(&self, situation: &Situation<'_>, _: &Deadline) -> Result<Answers> {
        let judge = |instruction| judge(instruction, situation.remarks, situation.values, situation.snapshot);
        // Each instruction is one action, so its own read-back is all there is to ask.
        let current = match situation.deeds().last() {
            Some(deed) if deed.status == ActionStatus::Done => Judgement::satisfied(),
            Some(_) => Judgement::abstain(Stop::new(Reason::NotConfirmed, "There is no other way to try")),
            None => judge(situation.instruction),
        };
        Ok(Answers { current, confirmed: vec![1.0; situation.unconfirmed.len()], ..Answers::default() })
    }
}

/// The one action that an instruction plainly names, if there is one.
pub fn plain_meaning(instruction: &Instruction, values: &Values, snapshot: &Snapshot) -> Option<Action> {
    let judgement = judge(instruction, &[], values, snapshot);
    let leader = judgement.picks.values().next()?.targets.0.first().filter(|leader| leader.p > naming::PARTIAL)?;
    Some(leader.item.as_ref()?.action.clone())
}

/// Puts "in Name, type x" in the usual order, and drops politeness and the final stop.
fn straighten(instruction: &Instruction) -> Instruction {
    let tokens = without_lead_in(&instruction.tokens);
    let end = tokens.iter().rposition(|token| !token.is(".|!|?|,|;|please|thanks|\n")).map_or(0, |last| last + 1);
    let tokens = &tokens[..end];
    let tokens = [" for me", " exactly once"].iter().fold(tokens, |tokens, tail| {
        let ends_so = instruction.source(tokens).to_lowercase().ends_with(tail);
        &tokens[..tokens.len() - if ends_so { 2 } else { 0 }]
    });
    match setting(tokens) {
        Some((place, what)) => {
            Instruction::new(&format!("{} in {}", instruction.source(what), instruction.source(place)))
        }
        None => Instruction::new(instruction.source(tokens)),
    }
}

fn judge(instruction: &Instruction, remarks: &[Instruction], values: &Values, snapshot: &Snapshot) -> Judgement {
    let instruction = &straighten(instruction);
    let mut hints = instruction.hints();
    hints.verbs.push(Verb::Click);
    let candidates = candidates(snapshot, &hints);
    let resolver = Resolver { instruction, values, snapshot, candidates: &candidates };
    let readings = if instruction.tokens.len() <= MOST_TOKENS { readings(&instruction.tokens) } else { Vec::new() };

    let mut found: Vec<(usize, Match)> = Vec::new();
    for reading in &readings {
        found.extend(resolver.resolve(reading).into_iter().filter(|one| one.score > 0.0).map(|one| (reading.row, one)));
    }
    let best = found.iter().map(|(_, one)| one.score).fold(0.0, f64::max);
    found.retain(|(_, one)| one.score >= best - TIE);
    let first_row = found.iter().map(|(row, _)| *row).min();
    let mut tied: Vec<Match> = Vec::new();
    for (_, one) in found.into_iter().filter(|(row, _)| Some(*row) == first_row) {
        let repeats = |other: &Match| {
            other.action == one.action
                || (other.element != one.element
                    && other.element.holds(one.element)
                    && other.element.label() == one.element.label())
        };
        if !tied.iter().any(repeats) {
            tied.push(one);
        }
    }
    if tied.iter().any(|one| one.element.enabled()) {
        tied.retain(|one| one.element.enabled() || one.element.role != crate::screen::Role::MenuItem);
    }
    let Some(leader) = tied.first() else { return miss(&resolver, &readings) };
    if let Some(remark) = remarks.iter().find(|remark| may_forbid(remark, leader.element)) {
        return Judgement::abstain(Stop::new(
            Reason::NotUnderstood,
            format!("Cannot tell what {} allows", quoted(&remark.text)),
        ));
    }
    let p = (best / tied.len() as f64 * 100.0).round() / 100.0;
    let scored = |one: &Match| Scored {
        p,
        label: one.action.object(snapshot),
        item: Some(Choice { action: one.action.clone(), needs_text: false, outcome: 0, risky: false }),
    };
    Judgement::of(leader.action.verb(), best, Ranking(tied.iter().map(scored).collect()))
}

/// A restriction is set aside only if it is plainly about some other control.
fn may_forbid(remark: &Instruction, target: Element<'_>) -> bool {
    let said = words(&remark.text);
    let is_about = |control: Element| {
        words(control.label()).iter().any(|word| word.len() > 2 && word != "the" && said.contains(word))
    };
    let is_target = is_about(target) || target.ancestors().any(|owner| owner.role.is_input() && is_about(owner));
    is_target || !target.snapshot.elements().any(|other| other.role.is_control() && is_about(other))
}

fn miss(resolver: &Resolver, readings: &[Reading]) -> Judgement {
    let instruction = resolver.instruction;
    let hedged = instruction.tokens.iter().any(|token| token.is(CONDITIONS) || token.is(NEGATIONS));
    let explicit = readings.iter().find(|reading| reading.ask != Ask::Command);
    if !hedged
        && instruction.literals().next().is_none()
        && let Some(field) = field_without_text(resolver)
    {
        let choice = Choice { action: field.action, needs_text: true, outcome: 0, risky: false };
        return Judgement {
            needs_text: 1.0,
            ..Judgement::of(Verb::Fill, 1.0, Ranking::certain(Some(choice), field.element.describe()))
        };
    }
    let Some(reading) = explicit.filter(|_| !hedged) else {
        let message = "The literal decider takes only instructions that name their control and value (click Save; set Name to \"Ada\"), \
            and Jev needs TYPESAFE_API_KEY. It cannot read this one";
        return Judgement::abstain(Stop::new(Reason::NotUnderstood, message));
    };
    let names = [reading.control, reading.value].map(|slot| resolver.name(slot));
    let mut near: Vec<Rival> = Vec::new();
    for candidate in resolver.candidates.iter().filter(|one| one.element != resolver.snapshot.surface()) {
        let p = names.iter().map(|name| name.likeness(candidate.element.label())).fold(0.0, f64::max);
        let label = candidate.element.describe();
        if p > 0.0 && near.last().is_none_or(|last| last.label != label) {
            near.push(Rival { p, verb: candidate.verb().to_string(), label });
        }
    }
    near.sort_by(|a, b| b.p.total_cmp(&a.p));
    near.truncate(5);
    Judgement::abstain(Stop::new(Reason::NotFound, "Found no control that fits").among(near))
}

/// The field of "fill in Email", or of "type a greeting in Note".
fn field_without_text<'a>(resolver: &Resolver<'a>) -> Option<Match<'a>> {
    let tokens = &resolver.instruction.tokens;
    let (_, rest) =
        tokens.split_first().filter(|(verb, _)| verb.is("fill|enter|type|set|write|change|update|append|compose"))?;
    let described = resolver.instruction.asks_for_writing() || rest.first()?.is("my|your|something");
    let start = match rest.iter().rposition(|token| token.is("in|into|to|out")) {
        Some(at) if at == 0 || described => at + 1,
        _ => 0,
    };
    let mut fields = resolver.resolve(&Reading { ask: Ask::Clear, row: 0, control: &rest[start..], value: &[] });
    if fields.is_empty() && described && start == 0 {
        fields = resolver.default_fields(Verb::Type);
    }
    fields.into_iter().max_by(|a, b| a.score.total_cmp(&b.score))
}
