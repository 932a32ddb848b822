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
use super::wording::{CHATTER, CONDITIONS, Kind, NEGATIONS, Token, is_verb, setting, starts_with, without_lead_in};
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

/// Puts "in Name, type x" in the usual order, and drops chatter and the final stop.
/// Also says whether chatter was cut straight from the words before it, where it may have been part of a text.
fn straighten(instruction: &Instruction) -> (Instruction, bool) {
    const TAILS: [&str; 8] = [
        "thank you",
        "many thanks",
        "very|so much",
        "right|real now|away|quick",
        "for me|us",
        "exactly once",
        "come on",
        CHATTER,
    ];
    let mut tokens = without_lead_in(&instruction.tokens);
    let mut cut_into_words = false;
    let ends_with =
        |tokens: &[Token], tail: &str| starts_with(&tokens[tokens.len().checked_sub(tail.split(' ').count())?..], tail);
    while let Some(length) = TAILS.iter().chain(&[".|!|?|,|;|\n"]).find_map(|tail| ends_with(tokens, tail)) {
        let (kept, cut) = tokens.split_at(tokens.len() - length);
        // A capital in mid-sentence makes it a label or a name: "click Buy Now".
        let is_name = kept.last().is_some_and(|last| last.kind == Kind::Word)
            && instruction.source(cut).starts_with(char::is_uppercase)
            && instruction.text.contains(char::is_lowercase);
        if is_name
            || kept.len() < 2
                && cut[0].kind != Kind::Mark
                && kept.first().is_none_or(is_verb)
                && !cut[0].is("please|pls")
        {
            break;
        }
        cut_into_words = cut[0].kind != Kind::Mark && !cut[0].is("please|pls|plz");
        tokens = kept;
    }
    let text = match setting(tokens) {
        Some((place, what)) => {
            let joint = if tokens[0].is("at") { "at" } else { "in" };
            format!("{} {joint} {}", instruction.source(what), instruction.source(place))
        }
        None => instruction.source(tokens).to_owned(),
    };
    // `city=Oslo`
    let text = match text.split_once('=').filter(|(name, _)| name.chars().all(char::is_alphabetic) && !name.is_empty())
    {
        Some((name, value)) => format!("{name} = {value}"),
        None => text,
    };
    (Instruction::new(&text), cut_into_words)
}

fn judge(instruction: &Instruction, remarks: &[Instruction], values: &Values, snapshot: &Snapshot) -> Judgement {
    let (instruction, cut_into_words) = &straighten(instruction);
    let mut hints = instruction.hints();
    hints.verbs.push(Verb::Click);
    let candidates = candidates(snapshot, &hints);
    let resolver = Resolver { instruction, values, snapshot, candidates: &candidates };
    let readings = if instruction.tokens.len() <= MOST_TOKENS { readings(&instruction.tokens) } else { Vec::new() };

    let mut found: Vec<(usize, Match)> = Vec::new();
    // In "type see you now", nothing says whether "now" is to be typed.
    let is_prose =
        |last: &Token| last.kind == Kind::Word && instruction.text[last.span.clone()].chars().all(char::is_lowercase);
    let open_end = instruction.tokens.last().filter(|last| *cut_into_words && is_prose(last));
    for reading in &readings {
        let is_sound = |one: &Match| {
            one.score > 0.0 && (one.action.text.is_none() || open_end.is_none() || reading.value.last() != open_end)
        };
        found.extend(resolver.resolve(reading).into_iter().filter(is_sound).map(|one| (reading.row, one)));
    }
    let best = found.iter().map(|(_, one)| one.score).fold(0.0, f64::max);
    // "Name" is not plainly "First name" while there is a "Last name".
    let is_rival = |score: f64| best <= naming::PARTIAL && (naming::NEAR - 0.03..=naming::NEAR).contains(&score);
    found.retain(|(_, one)| one.score >= best - TIE || is_rival(one.score));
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
    let explicit = readings.iter().find(|reading| !matches!(reading.ask, Ask::Command | Ask::Sum));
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
