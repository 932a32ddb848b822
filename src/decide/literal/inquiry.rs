//! Finding a value and checking a step by words alone.

use super::TIE;
use super::naming::{EXACT, Name, PARTIAL};
use crate::control::{Result, is_working, keypad, mentions, readout};
use crate::decide::inquiry::{Doubt, Located, Proposal, columns, is_table, readable};
use crate::decide::wording::{Kind, Token, from_verb, is_verb, starts_with};
use crate::decide::{Instruction, Ranking, Scored, Values, jev};
use crate::screen::words::{has_phrase, one_line, words};
use crate::screen::{Element, Role, Snapshot, States};

const ASKING: [&str; 6] = [
    "read|get|extract|show|return|list|give|tell|find|what's|me",
    "what is|are",
    "the|all",
    "current",
    "value|text|content|contents|rows|state of|in|from",
    "the",
];
const TABLES: &str = "table|list|rows|grid";
/// A question that words alone cannot settle.
const UNKNOWN: f64 = 0.5;

/// The words that name the thing, without those that ask for it.
fn subject(wanted: &Instruction) -> &[Token] {
    let tokens = from_verb(&wanted.tokens);
    let tokens = &tokens[..tokens.iter().rposition(|token| token.kind != Kind::Mark).map_or(0, |last| last + 1)];
    ASKING.iter().fold(tokens, |mut tokens, phrase| {
        while let Some(length) = starts_with(tokens, phrase).filter(|&length| length < tokens.len()) {
            tokens = &tokens[length..];
        }
        tokens
    })
}

/// The label that a request to read gives.
pub fn label_in(wanted: &Instruction) -> &str {
    match subject(wanted) {
        [only] if only.kind == Kind::Literal => &only.text,
        tokens => wanted.source(tokens),
    }
}

/// How well a description, with or without a verb, names an element. For ranking.
pub fn resemblance(wanted: &Instruction) -> impl Fn(Element<'_>) -> f64 {
    let tokens = subject(wanted);
    let bare = &tokens[usize::from(tokens.len() > 1 && is_verb(&tokens[0]))..];
    let names = [tokens, bare].map(|tokens| Name::new(wanted, tokens, &Values::default()));
    move |element| names.iter().map(|name| name.score(element).max(name.likeness(element.label()))).fold(0.0, f64::max)
}

/// A table goes by its label, its columns or the heading above it, and "the table" is any.
fn names_table(said: &[Token], table: Element<'_>) -> bool {
    let heading =
        table.snapshot.all().take(table.order()).filter(|text| text.role.is_text() && text.is_statement()).last();
    let own = table.names().chain(columns(table)).chain(table.place()).chain(heading.map(Element::text));
    let own: Vec<String> = own.flat_map(words).collect();
    let mut telling =
        said.iter().filter(|token| !token.is(TABLES) && !token.is("the|of|with|and|as|whole|entire|column|columns|,"));
    said.iter().any(|token| token.is(TABLES))
        && telling.all(|token| words(&token.text).iter().all(|word| own.contains(word)))
}

pub fn locate(wanted: &Instruction, snapshot: &Snapshot) -> Located {
    let (said, label) = (subject(wanted), label_in(wanted));
    let name = Name::new(wanted, said, &Values::default());
    let labelled = readout::labelled(snapshot, label);
    let asks_display = mentions(label, "=display,=result,=answer,=calculator display") && keypad::is_present(snapshot);
    let displays = keypad::displays(snapshot).filter(|_| asks_display);
    let display = displays
        .clone()
        .rfind(|one| one.is_editable())
        .or_else(|| displays.clone().rfind(|one| one.text().contains(char::is_numeric)));
    let score = |element: Element| match () {
        _ if labelled.iter().any(|(holder, _)| *holder == element) => EXACT,
        _ if display == Some(element) => EXACT - 0.01,
        _ if is_table(element) && names_table(said, element) => {
            let other_kind = if element.role == Role::Table { "list" } else { "table|grid" };
            if !said.iter().any(|token| token.is(other_kind)) { PARTIAL + 0.05 } else { PARTIAL }
        }
        // A text that has only words is a caption, not the value that it stands for.
        _ if element.is_statement() && element.label() == one_line(element.text()) => {
            let has_value = words(element.text())
                .iter()
                .any(|word| word.contains(char::is_numeric) && !words(label).contains(word));
            name.score(element).min(PARTIAL - 0.05) * f64::from(has_value)
        }
        _ => name.score(element).min(EXACT - 0.01),
    };
    let mut scored: Vec<(f64, Element)> =
        readable(snapshot).into_iter().map(|element| (score(element), element)).collect();
    let fits = scored.iter().map(|(score, _)| *score).fold(0.0, f64::max);
    if fits > 0.0 {
        scored.retain(|(score, _)| *score >= fits - TIE);
        let share = fits / scored.len() as f64;
        scored.iter_mut().for_each(|(score, _)| *score = share);
    } else {
        scored.iter_mut().for_each(|(score, element)| *score = name.likeness(element.label()));
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    }
    let ranked =
        scored.into_iter().map(|(p, element)| Scored { p, item: Some(element.id()), label: element.describe() });
    Located { fits, ranking: Ranking(ranked.collect()) }
}

/// Clears a step only on what the goal spells out: the control, its row, and each quoted value.
pub fn guard(Proposal { goal, control }: Proposal<'_>) -> Result<Vec<Doubt>> {
    let snapshot = control.snapshot;
    let said = words(&goal.text);
    let shown = || snapshot.elements().filter(|element| element.showing());
    let rivals =
        || shown().filter(|other| *other != control && other.role == control.role && other.label() == control.label());
    let mentioned = |one: Element| words(one.context()).iter().filter(|word| said.contains(word)).count();
    let wrong_target = match rivals().map(mentioned).max() {
        Some(most) if most > mentioned(control) => 1.0,
        Some(most) if most == mentioned(control) => UNKNOWN,
        _ if words(control.label()).first().is_some_and(|verb| said.contains(verb)) => 0.0,
        _ => UNKNOWN,
    };
    let entered =
        || shown().filter(|field| field.is_editable()).filter_map(Element::reading).filter(|value| !value.is_empty());
    let is_shown = |literal: &str| {
        let phrase = words(literal).join(" ");
        shown().any(|one| one.reading().as_deref() == Some(literal) || one.label() == literal)
            || has_phrase(&words(control.context()), &phrase)
    };
    let wrong_input = match goal.literals().next() {
        Some(_) => f64::from(!goal.literals().all(is_shown)),
        None if entered().all(|value| goal.text.contains(&value)) => 0.0,
        None => UNKNOWN,
    };
    let blocked = shown().any(|one| one.is(States::ERROR | States::INVALID) || is_working(one));
    jev::doubts(|id| {
        Ok(match id {
            "wrong_target" => wrong_target,
            "wrong_input" => wrong_input,
            _ => f64::from(blocked),
        })
    })
}
