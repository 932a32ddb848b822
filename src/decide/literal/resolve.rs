//! From one reading of an instruction to the actions that it could mean.

use super::naming::{EXACT, NEAR, Name, PARTIAL};
use super::phrases::{Ask, Reading};
use crate::control::keypad::Expression;
use crate::control::{Action, Candidate, Destination, Gesture, Text, Verb, destinations};
use crate::decide::wording::{CONDITIONS, Kind, NEGATIONS, Token, is_verb, starts_with};
use crate::decide::{Instruction, Values};
use crate::desktop::{Direction, Place};
use crate::screen::words::{same_label, words};
use crate::screen::{Element, Key, Role, Snapshot, States};

/// Unquoted words that describe a value instead of being one.
const DESCRIBING_START: &str = "a|an|the|my|your|his|her|their|our|its|some|any|it|this|that|them|what|whatever|something|anything|everything|\
    current|latest|next|previous|last|new|correct|usual|more|another|today|today's|tomorrow|yesterday|blank|empty|nothing|default|match|uppercase|lowercase|be|all";
const DESCRIBING: &str = "twice|times|again|same|when|while|before|after|but|then|because|only|random|backwards|reversed|uppercase|lowercase|\
    capitals|caps|too|field|box|button|later";
const POINTING: &str = "of|for|from|in|on|at|under|below|above|beside|next|shown|displayed|which|you";
/// What a bare command may be said of.
const OBJECTS: &str = "it|the|this|my|file|document|form|changes|dialog|that";

pub struct Match<'a> {
    pub score: f64,
    pub element: Element<'a>,
    pub action: Action,
}

pub struct Resolver<'a> {
    pub instruction: &'a Instruction,
    pub values: &'a Values,
    pub snapshot: &'a Snapshot,
    pub candidates: &'a [Candidate<'a>],
}

impl<'a> Resolver<'a> {
    pub fn name(&self, tokens: &[Token]) -> Name {
        Name::new(self.instruction, tokens, self.values)
    }

    fn with_verb(&self, verbs: &[Verb]) -> impl Iterator<Item = &'a Candidate<'a>> + Clone {
        let verbs = verbs.to_vec();
        self.candidates.iter().filter(move |candidate| verbs.contains(&candidate.verb()))
    }

    /// The candidates of `verbs` that `tokens` name.
    fn named(&self, tokens: &[Token], verbs: &[Verb]) -> Vec<Match<'a>> {
        let score_all = |name: &Name| {
            let scored = self.with_verb(verbs).map(|one| Match {
                score: name.score(one.element),
                element: one.element,
                action: one.action(),
            });
            let mut found: Vec<Match> = scored.filter(|found| found.score > 0.0).collect();
            found.dedup_by_key(|found| found.element.id());
            found
        };
        let name = self.name(tokens);
        let found = score_all(&name);
        let Some((place, rest)) = name.without_ordinal().filter(|_| found.iter().all(|found| found.score <= NEAR))
        else {
            return found;
        };
        let mut found = score_all(&rest);
        let best = found.iter().map(|found| found.score).fold(0.0, f64::max);
        found.retain(|found| found.score >= best - 0.01 && found.element.showing() && best > NEAR);
        // Tree order is not always the order on screen.
        found.sort_by_key(|found| found.element.bounds.map(|bounds| (bounds.centre().y / 10, bounds.x)));
        let at = if place < 0 { found.len().wrapping_sub(1) } else { place as usize };
        found.into_iter().nth(at).map(|found| Match { score: PARTIAL, ..found }).into_iter().collect()
    }

    /// The text that `tokens` are, unless they only describe it.
    fn text(&self, tokens: &[Token]) -> Option<Text> {
        let introduced =
            ["the word|words|text|value|number|line|string|phrase|name|sentence", "this|exactly :", "exactly|:"];
        if let Some(length) = starts_with(tokens, "this|exactly :")
            .or(starts_with(tokens, "the following :"))
            .filter(|&length| tokens.len() > length + 1)
        {
            return Some(self.values.text(self.instruction.source(&tokens[length..])));
        }
        let whole = tokens.len();
        let tokens = introduced.iter().fold(tokens, |tokens, intro| {
            &tokens[starts_with(tokens, intro).filter(|&length| length < tokens.len()).unwrap_or(0)..]
        });
        if let [only] = tokens
            && only.kind == Kind::Literal
        {
            return Some(self.values.text(&only.text));
        }
        let is_quoted =
            |token: &Token| token.kind == Kind::Literal && !self.instruction.text[token.span.clone()].starts_with('{');
        let is_doubtful = |token: &Token| {
            token.is(DESCRIBING)
                || token.is(CONDITIONS)
                || (token.is(NEGATIONS) && tokens.len() > 1)
                || token.is(";|\n")
                || token.text.contains(['"', '“'])
        };
        let goes_on = tokens
            .iter()
            .position(|token| token.is("and|,|."))
            .is_some_and(|at| tokens[at..].iter().any(|token| is_verb(token) || token.is("to|in|into|with|as")));
        let source = self.instruction.source(tokens);
        // "The Hague" is a name; "the total" is a reference.
        let describes = tokens.first()?.is(DESCRIBING_START) && !source.starts_with(char::is_uppercase);
        // So are "the text below" and "the value of Total".
        let describes = describes || (tokens.len() < whole && tokens[0].is(POINTING));
        (!describes && !goes_on && !tokens.iter().any(|token| is_quoted(token) || is_doubtful(token)))
            .then(|| self.values.text(&source.replace("\\n", "\n")))
    }

    /// The field that text goes to when none is named.
    pub fn default_fields(&self, verb: Verb) -> Vec<Match<'a>> {
        let fields: Vec<&Candidate> =
            self.with_verb(&[verb]).filter(|field| field.element.showing() && field.element.enabled()).collect();
        let documents: Vec<&Candidate> =
            fields.iter().copied().filter(|field| field.element.role == Role::TextArea).collect();
        let elsewhere =
            fields.iter().any(|field| field.element.is(States::FOCUSED) && field.element.role != Role::TextArea);
        let meant = if documents.len() == 1 && (verb == Verb::Append || !elsewhere) { documents } else { fields };
        meant
            .into_iter()
            .map(|field| Match { score: PARTIAL - 0.04, element: field.element, action: field.action() })
            .collect()
    }

    fn write(&self, reading: &Reading, verb: Verb) -> Vec<Match<'a>> {
        let Some(text) = self.text(reading.value) else { return Vec::new() };
        let dictated = reading.value.iter().take(3).any(|token| token.is(":"));
        let names_a_place =
            !dictated && reading.value.iter().any(|token| token.is("in|into|to|onto|at|as|for|under|on"));
        let mut fields = match reading.control {
            // In "type x into Nowhere", the end is a field that is not there, and not part of the text.
            [] if names_a_place => Vec::new(),
            [] => self.default_fields(verb),
            named => self.named(named, &[verb, Verb::Fill]),
        };
        for field in &mut fields {
            let keeps = reading.ask == Ask::Enter && field.element.role == Role::TextArea;
            let place = match verb {
                _ if matches!(field.element.role, Role::PasswordField | Role::Stepper) && verb != Verb::Append => {
                    Place::Replace
                }
                Verb::Append => Place::End,
                Verb::Type => Place::Caret,
                _ if keeps => Place::Caret,
                _ => Place::Replace,
            };
            field.action = Action::new(Gesture::Write(place), field.element.id()).with_text(text.clone());
        }
        fields
    }

    fn choose(&self, reading: &Reading) -> Vec<Match<'a>> {
        let owner = (!reading.control.is_empty()).then(|| self.name(reading.control));
        let mut items = self.named(reading.value, &[Verb::Choose]);
        // "Large" is not "Extra large".
        items.retain(|item| item.score > PARTIAL && item.element.role != Role::PopUp);
        for item in &mut items {
            item.score = item.score.min(owner.as_ref().map_or(EXACT, |owner| owner.score_as_owner(item.element)));
        }
        let unlisted =
            self.named(reading.control, &[Verb::Choose]).into_iter().filter(|popup| popup.element.role == Role::PopUp);
        let text = self.text(reading.value);
        items.extend(
            unlisted.filter_map(|popup| Some(Match { action: popup.action.with_text(text.clone()?), ..popup })),
        );
        items
    }

    fn assign(&self, reading: &Reading) -> Vec<Match<'a>> {
        let mut found = self.choose(reading);
        // A pop-up that takes text needs no such option, so it is filled without being opened.
        found.retain(|one| !(one.element.role == Role::PopUp && one.element.is_editable()));
        if let Some(text) = self.text(reading.value) {
            let set = self.named(reading.control, &[Verb::Set]).into_iter();
            found.extend(set.map(|control| Match { action: control.action.with_text(text.clone()), ..control }));
            let state = match text.shown().to_lowercase().as_str() {
                "on" | "true" | "yes" | "checked" | "enabled" => Some(Verb::Check),
                "off" | "false" | "no" | "unchecked" | "disabled" => Some(Verb::Uncheck),
                _ => None,
            };
            found.extend(state.into_iter().flat_map(|verb| self.named(reading.control, &[verb])));
        }
        let covered = |field: &Match| found.iter().any(|other| other.score > 0.0 && field.element.holds(other.element));
        let fields: Vec<Match> = self.write(reading, Verb::Fill).into_iter().filter(|field| !covered(field)).collect();
        found.extend(fields);
        found
    }

    fn click(&self, tokens: &[Token]) -> Vec<Match<'a>> {
        let mut found = self.named(tokens, &[Verb::Click, Verb::Menu]);
        // A menu that lists nothing while closed is opened level by level.
        if let Some((first, rest)) =
            self.name(tokens).path().as_deref().and_then(<[String]>::split_first).filter(|_| found.is_empty())
        {
            let opens = |one: &Element| {
                (matches!(one.role, Role::MenuButton | Role::ToggleButton | Role::Menu)
                    || words(one.label()).contains(&"menu".to_owned()))
                    && one.subtree().all(|inner| inner.role != Role::MenuItem)
            };
            let openers = self
                .snapshot
                .elements()
                .filter(opens)
                .filter(|opener| opener.names().any(|name| same_label(name, first)));
            let action =
                |opener: Element| Action::new(Gesture::Menu, opener.id()).with_text(Text::plain(rest.join(" > ")));
            found.extend(openers.map(|element| Match { score: EXACT, element, action: action(element) }));
        }
        // A button and the menu item of the same name are one command.
        let buttons: Vec<Element> = found
            .iter()
            .filter(|one| one.element.role != Role::MenuItem && one.element.enabled())
            .map(|one| one.element)
            .collect();
        found.retain(|one| {
            one.element.role != Role::MenuItem
                || !buttons.iter().any(|button| same_label(button.label(), one.element.label()))
        });
        found
    }

    fn on_surface(&self, score: f64, gesture: Gesture) -> Match<'a> {
        let element = self.snapshot.surface();
        Match { score, element, action: Action::new(gesture, element.id()) }
    }

    pub fn resolve(&self, reading: &Reading) -> Vec<Match<'a>> {
        let value = || self.name(reading.value);
        match reading.ask {
            Ask::Click => self.click(reading.control),
            Ask::Command => {
                let end = reading.control.iter().rposition(|token| !token.is(OBJECTS)).map_or(0, |last| last + 1);
                let mut found = Vec::new();
                if self.name(reading.control).path().is_some() {
                    return self.click(reading.control);
                }
                if reading.control.first().is_some_and(is_verb) {
                    let bare: Vec<Token> = reading.control.iter().filter(|token| !token.is("the")).cloned().collect();
                    found.extend(
                        [reading.control, &reading.control[..end], &bare]
                            .into_iter()
                            .flat_map(|label| self.click(label)),
                    );
                }
                found.retain(|found| {
                    found.score > PARTIAL
                        && found.element.role.is_pressable()
                        && found.element.checked().is_none_or(|_| found.element.role == Role::ToggleButton)
                });
                found
            }
            Ask::Choose => self.choose(reading),
            Ask::Assign => self.assign(reading),
            Ask::Fact => {
                let is_plain = |token: &Token| {
                    token.kind == Kind::Word
                        && self.instruction.text[token.span.clone()].chars().all(char::is_lowercase)
                };
                if reading.value.first().is_some_and(is_plain) { Vec::new() } else { self.assign(reading) }
            }
            Ask::Enter if !reading.control.is_empty() => self.assign(reading),
            Ask::Enter => self.write(reading, Verb::Fill),
            Ask::Type => self.write(reading, Verb::Type),
            Ask::Append => self.write(reading, Verb::Append),
            Ask::Clear => {
                let fields = self.named(reading.control, &[Verb::Fill]).into_iter();
                fields.map(|field| Match { action: field.action.with_text(Text::plain("")), ..field }).collect()
            }
            Ask::Turn(true) => {
                let radios = self
                    .named(reading.control, &[Verb::Choose])
                    .into_iter()
                    .filter(|radio| radio.element.role == Role::Radio && radio.score > PARTIAL);
                // Qt shows that a menu item has a tick only while it is on.
                let may_tick = |item: &Match| {
                    item.element.checked().is_none()
                        && item
                            .element
                            .parent()
                            .is_some_and(|menu| menu.children().any(|other| other.is(States::CHECKED)))
                };
                let unticked = self
                    .named(reading.control, &[Verb::Menu])
                    .into_iter()
                    .filter(|item| item.score > PARTIAL && may_tick(item) && !self.instruction.says("^select"));
                radios
                    .chain(unticked)
                    .chain(
                        self.named(reading.control, &[Verb::Check])
                            .into_iter()
                            .filter(|one| one.element.checked().is_some()),
                    )
                    .collect()
            }
            Ask::Turn(false) => self.named(reading.control, &[Verb::Uncheck]),
            Ask::Toggle => {
                let flip = |one: Match<'a>| Match {
                    action: Action::new(Gesture::Check(one.element.checked() != Some(true)), one.element.id()),
                    ..one
                };
                self.named(reading.control, &[Verb::Check]).into_iter().map(flip).collect()
            }
            Ask::Sum if reading.value.len() == 1 && reading.value[0].text.parse::<f64>().is_ok() => Vec::new(),
            Ask::Compute | Ask::Sum => {
                let text = self.values.text(self.instruction.source(reading.value).trim_matches(['"', '“', '”', '\'']));
                let keypad = self.with_verb(&[Verb::Keypad]).filter(|_| Expression::parse(text.shown()).is_ok());
                keypad
                    .map(|keypad| Match {
                        score: EXACT,
                        element: keypad.element,
                        action: keypad.action().with_text(text.clone()),
                    })
                    .collect()
            }
            Ask::Key => {
                // "Press Delete" means a button. If there is none, the key would do something else.
                let says_key = self.instruction.says("key");
                let has_verb = reading.value.len() < self.instruction.tokens.len();
                let is_plain = |key: Key| matches!(key, Key::Char(_) | Key::Delete | Key::Home | Key::End);
                let chord = self
                    .instruction
                    .chord(reading.value)
                    .filter(|chord| !chord.modifiers.is_empty() || (has_verb && (says_key || !is_plain(chord.key))));
                let Some(press) = chord.map(Gesture::Press) else { return Vec::new() };
                if reading.control.is_empty() {
                    let is_keyboard =
                        says_key && !matches!(press, Gesture::Press(chord) if matches!(chord.key, Key::Char(_)));
                    return vec![self.on_surface(if is_keyboard { EXACT } else { PARTIAL + 0.01 }, press)];
                }
                let fields = self.named(reading.control, &[Verb::Fill]).into_iter();
                fields.map(|field| Match { action: Action::new(press.clone(), field.element.id()), ..field }).collect()
            }
            Ask::Scroll => {
                let ways = [
                    ("down", Direction::Down),
                    ("up", Direction::Up),
                    ("left", Direction::Left),
                    ("right", Direction::Right),
                ];
                let way = ways.into_iter().find(|(word, _)| matches!(reading.value, [only] if only.is(word)));
                let areas = self
                    .with_verb(&[Verb::Scroll])
                    .filter(|area| way.is_some_and(|(_, way)| area.gesture == Gesture::Scroll(way)));
                let size =
                    |area: Element| area.bounds.map_or(0, |bounds| i64::from(bounds.width) * i64::from(bounds.height));
                let largest = areas.clone().map(|area| size(area.element)).max();
                let name = self.name(reading.control);
                let score = |area: Element| match reading.control {
                    [] => {
                        if Some(size(area)) == largest {
                            PARTIAL
                        } else {
                            0.0
                        }
                    }
                    _ => area.subtree().take(3).map(|inner| name.score(inner)).fold(0.0, f64::max),
                };
                areas
                    .map(|area| Match { score: score(area.element), element: area.element, action: area.action() })
                    .collect()
            }
            Ask::DoubleClick => self.named(reading.control, &[Verb::DoubleClick]),
            Ask::ContextMenu => self.named(reading.control, &[Verb::ContextMenu]),
            Ask::Hover => self.named(reading.control, &[Verb::Hover]),
            Ask::Drag => {
                let landings = destinations(self.snapshot).filter(|landing| value().score(*landing) > PARTIAL);
                let mut landings: Vec<Element> = landings.collect();
                landings.dedup_by(|inner, outer| outer.holds(*inner));
                let mut found = self.named(reading.control, &[Verb::Drag]);
                let [landing] = landings[..] else { return Vec::new() };
                for one in &mut found {
                    one.action.gesture =
                        Gesture::Drag { to: Some(Destination::Element(landing.id())), modifiers: Default::default() };
                }
                found
            }
            Ask::SwitchWindow => {
                let said = words(&self.values.show(self.instruction.source(reading.value))).join(" ");
                let titled = self
                    .snapshot
                    .others
                    .iter()
                    .filter(|window| crate::screen::words::has_phrase(&words(&window.title), &said));
                titled.map(|window| self.on_surface(PARTIAL, Gesture::SwitchWindow(window.id))).collect()
            }
        }
    }
}
