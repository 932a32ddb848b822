//! The commands that put a question to the decider and send nothing: `observe`, `extract` and `guard`.

use std::collections::HashMap;

use super::aim::is_clickable;
use super::intent::{Extract, Guard, Observe};
use super::reply::Spending;
use super::views::{BRIEF, CandidateView, Extracted, FieldView};
use super::{Body, Job, Reply};
use crate::control::{Candidate, Gesture, Permit, Reason, Result, Stop, Verb, candidates, readout};
use crate::decide::inquiry::{Proposal, columns, is_table};
use crate::decide::literal::{label_in, resemblance};
use crate::decide::{Gate, Instruction, Scored, Situation};
use crate::desktop::Detail;
use crate::pilot::LONGEST_GOAL;
use crate::screen::words::{one_line, quoted, shorten};
use crate::screen::{Element, Role, Snapshot, States};

const LISTED: usize = 80;
const LISTED_WHEN_RANKED: usize = 10;
const MOST_TEXTS: usize = 20;
const MOST_FIELDS: usize = 12;
const MOST_ROWS: usize = 300;
const LONGEST_VALUE: usize = 100_000;

/// What the app itself says, from the top.
pub fn screen_text(snapshot: &Snapshot) -> Vec<String> {
    snapshot.surface().statements().take(MOST_TEXTS).map(|text| shorten(&one_line(text), 100)).collect()
}

/// The candidates that would change something, with what is showing first.
pub fn on_offer<'a>(snapshot: &'a Snapshot, instruction: &Instruction) -> Vec<Candidate<'a>> {
    let mut all = candidates(snapshot, &instruction.hints());
    all.retain(|one| {
        let holds = matches!(one.gesture, Gesture::Check(on) if one.element.checked().unwrap_or(one.element.is(States::SELECTED)) == on);
        (one.element.enabled() || one.element.order() == 0) && !holds
    });
    all.sort_by_key(|one| one.verb() == Verb::Menu && !one.element.showing());
    all
}

impl Job<'_> {
    /// A caller's words, which may no more carry a secret to a model than a goal's.
    fn instruction(&self, text: &str) -> Result<Instruction> {
        if text.trim().is_empty() || text.len() > LONGEST_GOAL {
            return Err(Stop::invalid(format!("The instruction must have from 1 to {LONGEST_GOAL} bytes.")));
        }
        Ok(Instruction::new(&self.control.rules().redactor.redact_prose(text)))
    }

    pub(super) async fn observe(&self, observe: &Observe) -> Result<Reply> {
        let instruction = observe.instruction.as_deref().map(|text| self.instruction(text)).transpose()?;
        let snapshot = self.view(Detail::Reachable).await?.snapshot;
        let offered = on_offer(&snapshot, instruction.as_ref().unwrap_or(&Instruction::new("")));
        let mut ranked: Vec<(Option<f64>, &Candidate)> = offered.iter().map(|one| (None, one)).collect();
        let (mut p_none, mut jev) = (None, None);
        if let Some(instruction) = &instruction {
            let decider = self.toolbox.decider()?;
            let spending = Spending::from_now(decider);
            let situation = Situation {
                goal: &instruction.text,
                remarks: &[],
                snapshot: &snapshot,
                instruction,
                position: 0,
                ahead: &[],
                unconfirmed: &[],
                history: &[],
                values: &self.toolbox.setup.base.values,
                remembered: &[],
                apps: &[],
                permit: &Permit::default(),
                first: false,
            };
            let judgement = decider.judge(&situation, self.deadline).await?.current;
            let mut odds = HashMap::new();
            for (verb, pick) in
                judgement.verbs.0.iter().filter_map(|verb| Some((verb, judgement.picks.get(&verb.item?)?)))
            {
                let chosen = pick.targets.0.iter().filter_map(|target| Some((&target.item.as_ref()?.action, target.p)));
                odds.extend(chosen.map(|(action, p)| {
                    ((action.target, format!("{:?}", action.gesture)), verb.p * p * f64::from(pick.fits > 0.3))
                }));
            }
            let resembles = resemblance(instruction);
            let by_name =
                |one: &Candidate| if one.element == snapshot.surface() { 0.0 } else { resembles(one.element) };
            // Where the decider abstains, names alone give the order.
            let p = |one: &Candidate| match judgement.abstention {
                Some(_) => by_name(one),
                None => odds.get(&(one.element.id(), format!("{:?}", one.gesture))).copied().unwrap_or(0.0),
            };
            let mut scored: Vec<_> = offered.iter().map(|one| ((p(one), by_name(one)), one)).collect();
            scored.sort_by(|a, b| b.0.0.total_cmp(&a.0.0).then(b.0.1.total_cmp(&a.0.1)));
            let sure = if odds.is_empty() { scored.first().map_or(0.0, |best| best.0.0) } else { odds.values().sum() };
            ranked = scored.into_iter().map(|((p, _), one)| (Some(rounded(p)), one)).collect();
            (p_none, jev) = (Some(rounded((1.0 - sure).max(0.0))), spending.so_far());
        }
        let limit = observe.limit.unwrap_or(if instruction.is_some() { LISTED_WHEN_RANKED } else { LISTED });
        let field = |field: Element| FieldView {
            role: field.role,
            label: field.label().to_owned(),
            value: field.reading().map(|value| shorten(&value, BRIEF)),
        };
        let fields = snapshot
            .elements()
            .filter(|one| one.showing() && (one.role.is_input() || matches!(one.role, Role::CheckBox | Role::Switch)));
        let body = Body::Observed {
            screen_text: screen_text(&snapshot),
            fields: fields.take(MOST_FIELDS).map(field).collect(),
            total: ranked.len(),
            p_none,
        };
        let candidates = ranked.into_iter().take(limit).map(|(p, one)| CandidateView { p, ..one.into() }).collect();
        Ok(Reply { candidates, jev, ..Reply::of(body).about(&snapshot) })
    }

    pub(super) async fn extract(&self, extract: &Extract) -> Result<Reply> {
        let (wanted, decider) = (self.instruction(&extract.instruction)?, self.toolbox.decider()?);
        let spending = Spending::from_now(decider);
        let (view, ()) = tokio::join!(self.view(Detail::Reachable), decider.prepare());
        let snapshot = view?.snapshot;
        let located = decider.locate(&wanted, &snapshot, self.deadline).await?;
        let captioned = readout::labelled(&snapshot, label_in(&wanted));
        let read = |scored: &Scored<_>| {
            let element = snapshot.get(scored.item?)?;
            let part = captioned.iter().find(|(holder, _)| *holder == element).map(|(_, value)| value.clone());
            Some(extracted(element, part, scored.p))
        };
        let gate = Gate::default();
        let there = gate.is_yes(located.fits) && located.ranking.leader().is_some();
        let reply = match gate.sure(&located.ranking).filter(|_| there).and_then(read) {
            Some(element) => {
                let note = if element.truncated {
                    "This may be only a part. Scroll, and extract again for the rest."
                } else {
                    ""
                };
                Reply::done(note).with(Body::Extracted { element })
            }
            None => {
                let (reason, what) = if there {
                    (Reason::Ambiguous, "Not sure what is meant by")
                } else {
                    (Reason::NotFound, "Found nothing for")
                };
                let brief = |one: Extracted| Extracted {
                    value: one.value.map(|value| shorten(&value, BRIEF)),
                    rows: None,
                    ..one
                };
                let elements = located.ranking.0.iter().filter_map(read).take(5).map(brief).collect();
                let message = format!("{what} {} in {}.", quoted(&wanted.text), snapshot.title());
                Reply::from(Stop::new(reason, message)).with(Body::Unsure { elements })
            }
        };
        Ok(Reply { jev: spending.so_far(), ..reply.about(&snapshot) })
    }

    pub(super) async fn guard(&self, guard: &Guard) -> Result<Reply> {
        let (goal, decider) = (self.instruction(&guard.goal)?, self.toolbox.decider()?);
        let spending = Spending::from_now(decider);
        let (view, id) = self.locate(&guard.aim, is_clickable).await?;
        let control = view.snapshot.get(id).ok_or_else(|| guard.aim.miss(&view.snapshot))?;
        let checks = decider.guard(Proposal { goal: &goal, control }, self.deadline).await?;
        let gate = Gate::default();
        let worst = checks.iter().filter(|doubt| !gate.is_no(doubt.p)).max_by(|a, b| a.p.total_cmp(&b.p));
        let decision = match worst.map(|doubt| (doubt.id.as_str(), gate.is_yes(doubt.p))) {
            None => "proceed",
            Some(("wrong_target", true)) => "switch_target",
            Some(("wrong_input", true)) => "retype_input",
            Some(_) => "ask_user",
        };
        let reply = match worst {
            None => Reply::done(format!("Nothing speaks against {}.", control.describe())),
            Some(doubt) => {
                Stop::new(Reason::LowConfidence, format!("Hold back {}: {}.", control.describe(), doubt.objection))
                    .into()
            }
        };
        Ok(Reply { jev: spending.so_far(), ..reply.about(&view.snapshot).with(Body::Guarded { decision, checks }) })
    }
}

fn rounded(p: f64) -> f64 {
    (p * 100.0).round() / 100.0
}

/// What a cell says, or what the controls and texts in it do.
fn cell_text(cell: Element<'_>) -> String {
    let input = cell.subtree().find(|inner| inner.role.is_input() || inner.checked().is_some());
    input.and_then(Element::reading).or_else(|| cell.value.clone()).unwrap_or_else(|| {
        Some(cell.text()).filter(|text| !text.is_empty()).map(str::to_owned).unwrap_or_else(|| {
            let texts = cell.subtree().filter(|inner| inner.children().next().is_none()).map(Element::text);
            texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
        })
    })
}

fn rows(table: Element<'_>) -> impl Iterator<Item = Vec<String>> {
    let is_row = |row: &Element| {
        matches!(row.role, Role::Row | Role::Option) && row.children().all(|cell| cell.role != Role::ColumnHeader)
    };
    table.subtree().filter(is_row).map(|row| {
        let cells: Vec<String> = row.children().filter(|cell| cell.role == Role::Cell).map(cell_text).collect();
        if cells.is_empty() { vec![row.label().to_owned()] } else { cells }
    })
}

/// Without the empty rows and unnamed empty columns that a sheet ends in.
fn trimmed(mut rows: Vec<Vec<String>>, named: usize) -> Vec<Vec<String>> {
    let used = |row: &Vec<String>| row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
    while rows.pop_if(|row| used(row) == 0).is_some() {}
    let width = rows.iter().map(used).fold(named, usize::max);
    rows.iter_mut().for_each(|row| row.truncate(width));
    rows
}

/// `part` is the value, where the element's text is a caption and a value in one.
fn extracted(element: Element<'_>, part: Option<String>, p: f64) -> Extracted {
    let mut found = Extracted {
        role: element.role,
        p: rounded(p),
        label: element.label().to_owned(),
        identifier: element.identifier.clone(),
        ..Extracted::default()
    };
    if is_table(element) {
        let mut all = rows(element);
        found.columns = columns(element).into_iter().map(str::to_owned).collect();
        found.rows = Some(trimmed(all.by_ref().take(MOST_ROWS).collect(), found.columns.len()));
        // Backends read only the part of a long table that is in or near view.
        let scrolls = [element].into_iter().chain(element.ancestors().take(2)).any(|area| area.is(States::SCROLLABLE));
        let cut_off = element.subtree().any(|inner| inner.is(States::OFFSCREEN | States::SCROLLABLE));
        found.truncated = all.next().is_some() || element.snapshot.truncated || scrolls || cut_off;
    } else if let Some(value) = part.or_else(|| element.reading()) {
        found.truncated = element.is(States::CLIPPED) || value.chars().nth(LONGEST_VALUE).is_some();
        found.value = Some(value.chars().take(LONGEST_VALUE).collect());
        found.text = element.is_statement().then(|| shorten(element.text(), BRIEF));
    }
    Extracted { exact: !found.truncated && !element.is(States::PICTURED), ..found }
}
