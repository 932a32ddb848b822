//! Finding the app that an instruction names.

use crate::decide::Instruction;
use crate::decide::wording::{Kind, Token, setting, starts_with, without_lead_in};
use crate::screen::App;
use crate::screen::words::{has_phrase, words};

const OPENING: [&str; 4] = ["open|launch|start|run up", "open|launch|start", "switch|go to", "bring up"];

/// Words that may be an app's name, and the instruction without them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    pub name: String,
    /// `None` if the instruction only opens the app.
    pub rest: Option<Instruction>,
    /// "In X, ..." can hardly be anything but a place.
    pub leading: bool,
    /// "The X" is more often a part of a window than an app.
    pub with_article: bool,
}

/// The places where an instruction may name an app, likeliest first.
pub fn mentions(instruction: &Instruction) -> Vec<Mention> {
    let all = without_lead_in(&instruction.tokens);
    let tokens = &all[..all.iter().rposition(|token| token.kind != Kind::Mark).map_or(0, |last| last + 1)];
    let mention = |named: &[Token], rest: Option<&[Token]>, leading| {
        let with_article = named.len() > 1 && named[0].is("the|my|a|an|this|that");
        let named = &named[usize::from(with_article)..];
        let named = &named
            [..named.len() - usize::from(named.len() > 1 && named[named.len() - 1].is("app|application|program"))];
        let name = if let [only] = named
            && only.kind == Kind::Literal
        {
            &only.text
        } else {
            instruction.source(named)
        };
        Mention {
            name: name.to_owned(),
            rest: rest.map(|rest| Instruction::new(instruction.source(rest))),
            leading,
            with_article,
        }
    };
    let mut found = Vec::new();
    if let Some((named, rest)) = setting(all).filter(|_| all[0].is("in|on|using|with|inside|within")) {
        found.push(mention(named, Some(rest).filter(|rest| !rest.is_empty()), true));
    }
    if let Some(verb) =
        OPENING.iter().find_map(|phrase| starts_with(tokens, phrase)).filter(|&verb| verb < tokens.len())
    {
        found.push(mention(&tokens[verb..], None, false));
    }
    if let Some(at) =
        tokens.iter().rposition(|token| token.is("in|using|with|on|into")).filter(|&at| at > 0 && at + 1 < tokens.len())
    {
        found.push(mention(&tokens[at + 1..], Some(&tokens[..at]), false));
    }
    found
}

/// Whether the words of a goal, outside quotes, include one of an app's names.
pub fn speaks_of(goal: &Instruction, app: &App) -> bool {
    let said = words(&goal.unquoted());
    app.names().map(|name| words(name).join(" ")).any(|name| name.len() > 2 && has_phrase(&said, &name))
}
