//! The table of verb phrases, and matching an instruction against it.

use crate::decide::wording::{Kind, Token};

/// What a phrase asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ask {
    Click,
    /// A bare command such as "save", which is its own label.
    Command,
    Choose,
    /// Give a control a value, by whatever verb suits the control.
    Assign,
    /// Like `Assign`, but it adds to a document instead of replacing it.
    Enter,
    Type,
    Append,
    Clear,
    Turn(bool),
    Toggle,
    Compute,
    /// Arithmetic with no verb, which must have an operator to be that.
    Sum,
    /// A value given as a fact. "My city is wrong" gives none, so it must look like a name or be quoted.
    Fact,
    Key,
    Scroll,
    DoubleClick,
    ContextMenu,
    Hover,
    Drag,
    SwitchWindow,
}

/// `a|b` is either word, `[a]` is optional, and `<control>` and `<value>` take one token or more.
/// When two rows fit equally well, the earlier one wins.
const PHRASES: &[(Ask, &str)] = &[
    (
        Ask::Assign,
        "set|change|update|switch|correct|fix|adjust|move|slide|drag|turn <control> to|=|as [be|read|say] <value>",
    ),
    (Ask::Assign, "bump|raise|lower|increase|decrease|reduce <control> [up|down] to <value>"),
    (Ask::Assign, "fill|populate [in|out] <control> with|as|: <value>"),
    (Ask::Assign, "replace|overwrite <control> with|by <value>"),
    (Ask::Assign, "make <control> [be|read|say] <value>"),
    (Ask::Assign, "<control> should|must be|say|read <value>"),
    (Ask::Assign, "<control> =|-> <value>"),
    (Ask::Fact, "<control> is|: <value>"),
    (Ask::Enter, "<value> goes in|into <control>"),
    (Ask::Enter, "enter|put|input|write|fill|use [in] <value> in|into|as|for|under <control>"),
    (Ask::Type, "type|insert [in] <value> in|into|as|for|under <control>"),
    (Ask::Append, "append|add|type|put|write|insert <value> to|at the end|bottom of <control>"),
    (Ask::Append, "append|add <value> to|onto <control>"),
    (Ask::Append, "append <value> in|into <control>"),
    (Ask::Append, "append|add|type|put|write|insert <value> to|at the end|bottom"),
    (Ask::Append, "append <value>"),
    (Ask::Type, "type|insert [in] <value>"),
    (Ask::Enter, "enter|input|write <value>"),
    (Ask::Clear, "clear|empty|erase|blank [out] <control>"),
    (Ask::Choose, "choose|select|pick|click|check|tick [on] <value> in|from|for|as|under|on <control>"),
    (Ask::Turn(true), "turn|switch|toggle|flip on <control>"),
    (Ask::Turn(true), "turn|switch|toggle|flip <control> on"),
    (Ask::Turn(true), "check|tick|enable|mark <control>"),
    (Ask::Turn(true), "make|ensure [sure] [that] <control> is [turned|switched] on|checked|ticked|enabled|selected"),
    (Ask::Turn(false), "turn|switch|toggle|flip off <control>"),
    (Ask::Turn(false), "turn|switch|toggle|flip <control> off"),
    (Ask::Turn(false), "uncheck|untick|disable|unmark|deselect|unselect|deactivate|clear <control>"),
    (Ask::Turn(false), "make|ensure [sure] [that] <control> is [turned|switched] off|unchecked|unticked|disabled"),
    (Ask::Turn(true), "<control> on"),
    (Ask::Turn(false), "<control> off"),
    (Ask::Toggle, "toggle|flip <control>"),
    (Ask::Compute, "compute|calculate|calc|evaluate|eval|solve <value>"),
    (Ask::Compute, "compute|calculate|calc|evaluate|eval|solve <value> on|using|with the keypad|calculator"),
    (Ask::Compute, "work|figure out <value>"),
    (Ask::Compute, "what is <value>"),
    (Ask::Sum, "[do|run|enter|type|punch|key|input] [in] <value>"),
    (Ask::Sum, "how much is <value>"),
    (Ask::Compute, "what's <value>"),
    (Ask::DoubleClick, "double-click|doubleclick [on] <control>"),
    (Ask::DoubleClick, "double click [on] <control>"),
    (Ask::ContextMenu, "right-click|rightclick [on] <control>"),
    (Ask::ContextMenu, "right click [on] <control>"),
    (Ask::ContextMenu, "open|show the context menu of|for|on <control>"),
    (Ask::Hover, "hover [over|on] <control>"),
    (Ask::Drag, "drag <control> to|onto|into <value>"),
    (Ask::Scroll, "scroll <value>"),
    (Ask::Scroll, "scroll <control> <value>"),
    (Ask::Scroll, "scroll <value> in|on <control>"),
    (Ask::Choose, "choose|select|pick <value>"),
    (Ask::Choose, "go with <value>"),
    (Ask::Choose, "go with <value> in|on|for|as <control>"),
    (Ask::Choose, "[i|i'd] [would|should] [want|need|like] <value> for|as <control>"),
    (Ask::Turn(true), "select|activate <control>"),
    (
        Ask::Click,
        "click|press|tap|hit|push|choose|select|pick|open|activate|use|run|follow|smash|clicking|pressing|hitting [on] <control>",
    ),
    (Ask::Click, "bring|pull|open up <control>"),
    (Ask::Click, "show me <control>"),
    (Ask::Click, "go|switch|navigate [back] [to] <control>"),
    (Ask::Key, "press|hit|tap|push|use|send [the] [keyboard] [shortcut|key] <value> [key|keys|shortcut]"),
    (Ask::Key, "press|hit|tap|push [the] <value> [key] in|on <control>"),
    (Ask::Key, "<value>"),
    (Ask::SwitchWindow, "go|switch to [the] [window] <value> [window]"),
    (Ask::Command, "<control>"),
];

/// One way to read an instruction. A slot that its phrase lacks is empty.
#[derive(Debug, Clone, Copy)]
pub struct Reading<'a> {
    pub ask: Ask,
    /// Its phrase's row in the table.
    pub row: usize,
    pub control: &'a [Token],
    pub value: &'a [Token],
}

pub fn readings(tokens: &[Token]) -> Vec<Reading<'_>> {
    let mut found = Vec::new();
    for (row, &(ask, phrase)) in PHRASES.iter().enumerate() {
        let parts: Vec<&str> = phrase.split(' ').collect();
        fit(&parts, tokens, Reading { ask, row, control: &[], value: &[] }, &mut found);
    }
    found
}

fn fit<'a>(parts: &[&str], tokens: &'a [Token], so_far: Reading<'a>, found: &mut Vec<Reading<'a>>) {
    let Some((&part, later)) = parts.split_first() else {
        return found.extend(tokens.is_empty().then_some(so_far));
    };
    if part.starts_with('<') {
        for length in 1..=tokens.len() {
            let (slot, rest) = tokens.split_at(length);
            let reading =
                if part == "<value>" { Reading { value: slot, ..so_far } } else { Reading { control: slot, ..so_far } };
            // Two slots in a row can only be told apart by a quote or a one-word value.
            let adjacent = later.iter().find(|next| !next.starts_with('[')) == Some(&"<value>");
            if !adjacent || rest.len() == 1 || rest.last().is_some_and(|last| last.kind == Kind::Literal) {
                fit(later, rest, reading, found);
            }
        }
        return;
    }
    let optional = part.strip_prefix('[').and_then(|words| words.strip_suffix(']'));
    match tokens.split_first() {
        Some((first, rest)) if first.is(optional.unwrap_or(part)) => fit(later, rest, so_far, found),
        _ if optional.is_some() => fit(later, tokens, so_far, found),
        _ => {}
    }
}
