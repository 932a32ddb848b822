//! Instructions whose text or destination came apart from them, put into words that the table of phrases knows.

use super::judge;
use crate::control::Gesture;
use crate::decide::wording::{from_verb, is_verb};
use crate::decide::{Instruction, Values};
use crate::screen::Snapshot;

/// The way of working `placeholder` into the instruction that best names something on screen.
pub fn with_text(instruction: &Instruction, placeholder: &str, values: &Values, snapshot: &Snapshot) -> Instruction {
    let (whole, tokens) = (&instruction.text, from_verb(&instruction.tokens));
    let mut wordings = vec![format!("{whole} to {placeholder}"), format!("{whole} with {placeholder}")];
    match tokens.split_first().filter(|(first, _)| is_verb(first)) {
        Some((verb, rest)) => {
            let verb = &verb.text;
            // What stands between the verb and the place only describes the text.
            let places = (0..rest.len()).filter(|&at| rest[at].is("in|into|to|onto|at|from|for|as|under"));
            wordings.extend(places.map(|at| format!("{verb} {placeholder} {}", instruction.source(&rest[at..]))));
            wordings.push(format!("{verb} {placeholder} in {}", instruction.source(rest)));
            wordings.extend(rest.is_empty().then(|| format!("{verb} {placeholder}")));
        }
        None => wordings.push(format!("set {whole} to {placeholder}")),
    }
    if instruction.says("compute,calculate,evaluate,keypad,expression,calculation") {
        wordings.push(format!("compute {placeholder}"));
    }
    wordings.push(whole.clone());
    let fit = |wording: &Instruction| {
        let judgement = judge(wording, &[], values, snapshot);
        let pick = judgement.picks.values().next().filter(|_| judgement.needs_text == 0.0)?;
        let action = &pick.targets.leader()?.action;
        (action.text.is_some() || action.gesture == Gesture::Choose).then_some(pick.fits)
    };
    let wordings: Vec<Instruction> = wordings.iter().map(|wording| Instruction::new(wording)).collect();
    let best = wordings.iter().rev().filter_map(|one| Some((fit(one)?, one))).max_by(|a, b| a.0.total_cmp(&b.0));
    // Asked without its text, "append to Note" only names a field, and must not become a replacement of it.
    let lacks_text = judge(instruction, &[], values, snapshot).needs_text > 0.0;
    let usual =
        wordings.first().filter(|_| lacks_text || tokens.first().is_some_and(|verb| verb.is("set|change|update")));
    best.map(|(_, wording)| wording).or(usual).unwrap_or(instruction).clone()
}

/// An instruction that names only what is dragged.
pub fn without_destination(instruction: &Instruction) -> Instruction {
    let tokens = from_verb(&instruction.tokens);
    let named = &tokens[usize::from(tokens.first().is_some_and(is_verb))..];
    let end = named.iter().position(|token| token.is("to|onto|into|by")).unwrap_or(named.len());
    Instruction::new(&format!("hover over {}", instruction.source(&named[..end])))
}
