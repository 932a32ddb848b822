//! What code can tell from an instruction's words alone.

mod spans;
mod tokens;
mod values;

pub use spans::spans;
pub use tokens::{Kind, Token, tokenize};
pub use values::Values;

use crate::control::{Hints, Verb, mentions};
use crate::screen::{Chord, Key, Modifiers};

/// Verbs that ask for something to be done now, however the screen already looks.
const COMMANDS: &str = "click|press|tap|hit|push|double-click|right-click|type|append|add|insert|write|paste|save|submit|send|compute|\
    calculate|evaluate|work|multiply|divide|subtract|delete|remove|create|scroll|drag|hover|toggle|undo|redo|refresh|reload|apply|print|\
    calc|export|import|run|confirm|cancel|reply|forward|upload|download|duplicate|increase|decrease|negate|compose|draft|buy|book|order|double|right";

/// Verbs that ask for a state, which may hold already.
const REQUESTS: &str = "set|fill|enter|put|input|change|update|replace|overwrite|correct|fix|make|clear|empty|erase|choose|select|pick|check|\
    uncheck|tick|untick|mark|unmark|deselect|unselect|enable|disable|activate|deactivate|turn|switch|open|close|launch|start|go|navigate|\
    show|hide|expand|collapse|move|slide|adjust|find|search|look|sort|filter|rename|copy|cut|use|focus|quit|exit|dismiss|accept|log|sign|\
    login|subscribe|unsubscribe|ensure|zoom|discard|reset|read|take";

/// Courtesies and noises, which ask for nothing wherever they stand.
pub const CHATTER: &str = "please|pls|plz|kindly|thanks|thank|thx|ty|cheers|dear|hey|hi|hello|morning|afternoon|evening|um|uh|er|oh|oops|ugh|\
    hmm|okay|alright|yeah|yo|lol|lmao|haha|bro|dude|mate|buddy|now|just|simply|already|quick|quickly|asap|real|really";
/// Words of which a run may lead up to an instruction's verb: "then I would like you to".
const LEAD_INS: &str = "first|next|then|finally|lastly|also|and|afterwards|so|ok|right|well|good|i|i'd|we|you|u|let's|lets|can|could|would|will|\
    should|want|wanna|need|like|be|kind|as|to|mind|try|gonna|,|.|!|
";

const PLACES: &str = "in|on|using|with|inside|within|under|for|from|at";
pub const CONDITIONS: &str = "if|unless|otherwise|else|whenever|provided|except|until|whether|maybe|perhaps|or";
pub const NEGATIONS: &str = "don't|dont|not|never|without|avoid|no|nothing|neither|nor|instead";

pub fn is_verb(token: &Token) -> bool {
    token.is(COMMANDS) || token.is(REQUESTS)
}

/// How many tokens spell `phrase` at the start of `tokens`.
pub fn starts_with(tokens: &[Token], phrase: &str) -> Option<usize> {
    let length = phrase.split(' ').count();
    (tokens.len() >= length && tokens.iter().zip(phrase.split(' ')).all(|(token, word)| token.is(word)))
        .then_some(length)
}

pub fn without_lead_in(mut tokens: &[Token]) -> &[Token] {
    let phrase = |tokens: &[Token]| ["after that", "go ahead"].iter().find_map(|phrase| starts_with(tokens, phrase));
    let mut rest = tokens;
    while let Some(length) =
        phrase(rest).or(rest.first().filter(|first| first.is(CHATTER) || first.is(LEAD_INS)).map(|_| 1))
    {
        // Noise always goes. Other words go only if a verb or a place follows: in "first name: Ada" they are content.
        let is_noise =
            tokens.len() == rest.len() && (rest[0].is(CHATTER) || rest[0].kind == Kind::Mark || rest[0].is("then|and"));
        // "right click" and "OK" are no lead-ins.
        if starts_with(rest, "right click").is_some() || rest.len() == length && !is_noise {
            break;
        }
        rest = &rest[length..];
        let leads_somewhere = rest.first().is_some_and(|next| {
            is_verb(next) || next.is(PLACES) || next.is("clicking|pressing|hitting") || next.is(NEGATIONS)
        });
        if is_noise || (leads_somewhere && !rest[0].is(LEAD_INS)) {
            tokens = rest;
        }
    }
    tokens
}

/// Splits `in Notes, type x` into where and what.
pub fn setting(tokens: &[Token]) -> Option<(&[Token], &[Token])> {
    let (_, rest) = tokens.split_first().filter(|(first, _)| first.is(PLACES))?;
    let comma = rest.iter().take(8).position(|token| token.is(",|:|\n"));
    let end = comma.or_else(|| Some(rest.iter().take(6).skip(1).position(is_verb)? + 1)).filter(|&end| end > 0)?;
    Some((&rest[..end], without_lead_in(&rest[end + usize::from(comma.is_some())..])))
}

/// The tokens from an instruction's verb on.
pub fn from_verb(tokens: &[Token]) -> &[Token] {
    let mut tokens = without_lead_in(tokens);
    while let Some((_, rest)) = setting(tokens) {
        tokens = rest;
    }
    tokens
}

/// One step of a goal, in the user's words, with `{NAME}` still in place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Instruction {
    pub text: String,
    pub tokens: Vec<Token>,
}

impl Instruction {
    pub fn new(text: &str) -> Self {
        let text = text.trim().to_owned();
        Self { tokens: tokenize(&text), text }
    }

    /// The text that a run of its tokens came from.
    pub fn source(&self, tokens: &[Token]) -> &str {
        tokens.first().zip(tokens.last()).map_or("", |(first, last)| &self.text[first.span.start..last.span.end])
    }

    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().filter(|token| token.kind == Kind::Literal).map(|token| token.text.as_str())
    }

    /// Its words outside quotes.
    pub fn unquoted(&self) -> String {
        let words: Vec<&str> = without_lead_in(&self.tokens)
            .iter()
            .filter(|token| token.kind == Kind::Word)
            .map(|token| token.text.as_str())
            .collect();
        words.join(" ")
    }

    /// The words in which it may name a control: all but the literals that are plainly text to enter.
    pub fn naming_words(&self, values: &Values) -> String {
        let tokens = from_verb(&self.tokens);
        let names = |&(at, token): &(usize, &Token)| {
            let is_value = at > 0 && tokens[at - 1].is("type|append|write|insert|enter|put|add|with|as");
            token.kind == Kind::Word
                || (token.kind == Kind::Literal
                    && !is_value
                    && values.names_in(&token.text).is_empty()
                    && !(at > 0 && tokens[at - 1].is("to")))
        };
        let setting = &self.tokens[..self.tokens.len() - tokens.len()];
        let words = tokens.iter().enumerate().filter(names).map(|(_, token)| token).chain(setting);
        words.map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Whether its words outside quotes hold one of the comma-separated phrases.
    pub fn says(&self, phrases: &str) -> bool {
        mentions(&self.unquoted(), phrases)
    }

    /// Whether it is never satisfied by what is already on screen.
    pub fn is_command(&self) -> bool {
        let conditional = self.tokens.iter().any(|token| token.is("if|unless"));
        let mut clauses =
            (0..self.tokens.len()).filter(|&at| at == 0 || self.tokens[at - 1].is("and|then|,|;|.|to|\n"));
        let negated = |at: usize| self.tokens[..at].iter().any(|token| token.is("don't|dont|not|never"));
        !conditional
            && clauses
                .any(|at| !negated(at) && from_verb(&self.tokens[at..]).first().is_some_and(|verb| verb.is(COMMANDS)))
    }

    /// Whether it asks for text to be made up.
    pub fn asks_for_writing(&self) -> bool {
        let describes =
            |pair: &[Token]| pair[0].is("type|append|add|insert|enter|put|with") && pair[1].is("a|an|some|two|three");
        self.says("write,compose,draft,reply,make up,invent,generate") || self.tokens.windows(2).any(describes)
    }

    pub fn hints(&self) -> Hints {
        const MENTIONS: [(Verb, &str); 6] = [
            (Verb::Click, "click,focus,tap"),
            (Verb::DoubleClick, "double click,doubleclick"),
            (Verb::ContextMenu, "right click,context menu,contextual menu,secondary click"),
            (Verb::Hover, "hover,mouse over,point at,tooltip"),
            (Verb::Drag, "drag,drop,reorder,rearrange,move"),
            (Verb::Scroll, "scroll"),
        ];
        let verbs = MENTIONS.iter().filter(|(_, phrases)| self.says(phrases)).map(|(verb, _)| *verb).collect();
        let mut chords = Vec::new();
        for start in 0..self.tokens.len() {
            let runs = (1..=5).rev().filter_map(|length| self.tokens.get(start..start + length));
            let pressed = self.tokens[..start].iter().rev().take(2).any(|token| token.is("press|hit|tap|key"));
            let chord = runs.filter_map(|run| self.chord(run)).next();
            let named = |chord: &Chord| {
                chord.modifiers != Modifiers::empty() || matches!(chord.key, Key::Function(_)) || pressed
            };
            chords.extend(chord.filter(named).filter(|chord| !chords.contains(chord)));
        }
        Hints { verbs, chords, apps: Vec::new() }
    }

    /// The chord that a run of tokens spells, if it does.
    pub fn chord(&self, tokens: &[Token]) -> Option<Chord> {
        match tokens {
            [only] => only.text.parse().ok().filter(|_| only.kind != Kind::Mark),
            [first, ..] if Modifiers::named(&first.text).is_some() && !self.source(tokens).contains(['+', '-']) => {
                self.source(tokens).replace(' ', "+").parse().ok()
            }
            _ => self.source(tokens).parse().ok(),
        }
    }
}
