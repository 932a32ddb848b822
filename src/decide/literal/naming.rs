//! How well some words name an element. The score is absolute: being the only control helps nothing.

use crate::decide::wording::{Kind, Token};
use crate::decide::{Instruction, Values};
use crate::screen::words::{identifier_words, same_label, symbol, words};
use crate::screen::{Element, Role};

pub const EXACT: f64 = 1.0;
/// The whole label, and words about where it is.
const PLACED: f64 = 0.95;
/// Part of the label, or only the kind of control.
pub const PARTIAL: f64 = 0.85;
/// Part of a label whose other words make it something else. Never enough to act on, but enough to cast doubt.
pub const NEAR: f64 = 0.4;

const FILLER: &str = "the a an my its this that labelled labeled called named titled marked control option setting item value contents content \
    text current existing whole entire all once";
const PREPOSITIONS: &str = "in on of for from under at inside within next to beside by near with";
const CONTAINERS: &str =
    "row line section group panel tab dialog window form menu list table toolbar sidebar page app bar";
/// Words that make a label a different command from the one without them.
const MODIFIERS: &str =
    "dont not no never without as all and copy other others everything off un only new previous next last";
const ORDINALS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

fn among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// What people call each kind of control.
fn nouns(role: Role) -> &'static str {
    match role {
        Role::Button | Role::MenuButton => "button key icon menu",
        Role::ToggleButton => "button key toggle switch",
        Role::Link => "link",
        Role::CheckBox | Role::Switch => "checkbox check tick box tickbox switch toggle",
        Role::Radio => "radio button",
        Role::Tab => "tab page",
        Role::TextField => "field box textbox textfield input entry",
        Role::SearchField => "field box textbox input entry search bar",
        Role::PasswordField => "field box input entry password",
        Role::TextArea => "field box textbox area textarea document editor file body buffer text everything all",
        Role::PopUp | Role::List => {
            "dropdown drop down popup pop up menu list combo box combobox selector picker field"
        }
        Role::Slider => "slider",
        Role::Stepper => "spinner spin spinbox stepper field box button",
        Role::MenuItem => "menu command entry",
        Role::Row | Role::Option => "row entry file folder",
        Role::ColumnHeader => "column header heading",
        _ => "",
    }
}

/// Words from an instruction that should name a control.
#[derive(Debug, Clone)]
pub struct Name {
    raw: String,
    words: Vec<String>,
    /// Texts that must match as a whole.
    quoted: Vec<String>,
}

impl Name {
    pub fn new(instruction: &Instruction, tokens: &[Token], values: &Values) -> Self {
        let shown = |token: &Token| values.show(&token.text);
        let quoted: Vec<String> = tokens.iter().filter(|token| token.kind == Kind::Literal).map(shown).collect();
        let raw = if let [only] = &quoted[..]
            && tokens.len() == 1
        {
            only.clone()
        } else {
            values.show(instruction.source(tokens))
        };
        // A symbol has no letters to compare, so it goes by its spoken name.
        let spoken = |token: &Token| {
            let text = shown(token);
            let text = if token.kind == Kind::Word { text.trim_end_matches("'s") } else { &text };
            let own = words(text);
            if own.is_empty() && token.kind != Kind::Mark { words(symbol(text).unwrap_or(text)) } else { own }
        };
        Self { raw, words: tokens.iter().flat_map(spoken).collect(), quoted }
    }

    /// For "the second Edit button": its place among the controls that fit, from 0, or from the end if negative.
    pub fn without_ordinal(&self) -> Option<(isize, Self)> {
        let (at, place) = self.words.iter().enumerate().take(2).find_map(|(at, word)| {
            let numbered = ["st", "nd", "rd", "th"]
                .iter()
                .find_map(|ending| word.strip_suffix(ending)?.parse::<usize>().ok()?.checked_sub(1));
            let place = ORDINALS.iter().position(|ordinal| ordinal == word).or(numbered).map(|place| place as isize);
            Some((at, place.or((word == "last").then_some(-1))?))
        })?;
        let mut rest = self.clone();
        rest.words.remove(at);
        Some((place, rest))
    }

    /// The levels of `File > Save`.
    pub fn path(&self) -> Option<Vec<String>> {
        let path = self.raw.replace("->", ">").replace(['→', '›', '»', '▸'], ">");
        let path = path.trim_start_matches("the ").trim_start_matches("menu item ").trim_start_matches("menu ");
        let path = [" from the menu bar", " from the menu", " in the menu", " menu item"]
            .iter()
            .fold(path, |path, tail| path.trim_end_matches(tail));
        let levels: Vec<String> =
            path.split('>').map(|level| level.trim().trim_matches(['"', '“', '”']).to_owned()).collect();
        (levels.len() > 1 && levels.iter().all(|level| !level.is_empty())).then_some(levels)
    }

    pub fn score(&self, element: Element<'_>) -> f64 {
        if let Some(path) = self.path().filter(|_| element.role == Role::MenuItem) {
            let own = element.path();
            let ends_so = own.len() >= path.len()
                && own.iter().rev().zip(path.iter().rev()).all(|(own, said)| same_label(own, said));
            return if ends_so { EXACT } else { 0.0 };
        }
        let by_names = element.names().enumerate().map(|(at, name)| {
            let score = self.against(name, element);
            // A tooltip often mentions other things, so only all of it counts, and for less than a label.
            if at == 0 {
                score
            } else if score >= PLACED || name != element.help {
                score - 0.02
            } else {
                0.0
            }
        });
        let by_identifier = self.against(&identifier_words(&element.identifier).join(" "), element);
        let by_identifier = if by_identifier >= PLACED && self.quoted.is_empty() { PARTIAL } else { 0.0 };
        let is_noun = |word: &String| among(word, nouns(element.role));
        let by_kind = self.quoted.is_empty() && self.words.iter().any(is_noun) && self.core(element).is_empty();
        let special = self.words.iter().any(|word| among(word, "search password"));
        let by_kind = if !by_kind {
            0.0
        } else if special {
            PARTIAL
        } else {
            PARTIAL - 0.03
        };
        by_names.fold(by_identifier.max(by_kind), f64::max)
    }

    /// Its words without those that only say "a control of this kind".
    fn core(&self, element: Element<'_>) -> Vec<&str> {
        let says_nothing =
            |word: &&str| among(word, FILLER) && *word != "all" || among(word, nouns(element.role)) || *word == "of";
        self.words.iter().map(String::as_str).filter(|word| !says_nothing(word)).collect()
    }

    fn against(&self, label: &str, element: Element<'_>) -> f64 {
        if same_label(label, &self.raw) {
            // Case decides between controls that differ in nothing else.
            return if crate::screen::words::tidy(label) == self.raw { EXACT } else { EXACT - 0.001 };
        }
        let core = self.core(element);
        if symbol(label).is_some() && symbol(label) == symbol(&core.join(" ")) {
            return PLACED;
        }
        let own = words(label);
        let in_place = |quoted: &String| {
            same_label(quoted, label)
                || crate::screen::words::has_phrase(&surroundings(element), &words(quoted).join(" "))
        };
        if own.is_empty() || !self.quoted.iter().all(in_place) {
            return 0.0;
        }
        let runs = (0..self.words.len())
            .flat_map(|start| (start + 1..=self.words.len().min(start + own.len() + 1)).map(move |end| start..end));
        let placed = runs.filter(|run| {
            self.words[run.clone()].concat() == own.concat()
                && (run.len() == own.len() || !own.concat().contains(char::is_numeric))
        });
        let whole =
            placed.map(|run| account(&self.words[..run.start], &self.words[run.end..], element)).fold(0.0, f64::max);
        let singular = |word: &str| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned();
        let is_part = !core.is_empty()
            && own
                .windows(core.len())
                .any(|run| run.iter().zip(&core).all(|(own, said)| singular(own) == singular(said)));
        let mut extra = own.iter().filter(|word| !self.words.contains(word));
        let differs =
            extra.any(|word| among(word, MODIFIERS) || (word.contains(char::is_numeric) && element.role != Role::Row));
        // "Name" may mean "Full name", but a command is its first word: "note" is not "Delete note".
        let commands = matches!(element.role, Role::Button | Role::MenuItem | Role::Link)
            && core.first().is_none_or(|first| *first != own[0]);
        let part = if differs { NEAR } else { PARTIAL };
        if is_part && !commands && self.quoted.is_empty() { whole.max(part) } else { whole }
    }

    /// Whether it names the list, pop-up or group that holds `item`.
    pub fn score_as_owner(&self, item: Element<'_>) -> f64 {
        let owners = item.ancestors().filter(|above| above.order() != 0 && above.role != Role::Document).take(4);
        let by_owner = owners.map(|owner| self.score(owner)).fold(0.0, f64::max);
        let before =
            item.snapshot.all().take(item.order()).filter(|text| text.role.is_text() && text.is_statement()).last();
        by_owner
            .max(before.filter(|_| item.role == Role::Radio).map_or(0.0, |caption| self.score(caption).min(PARTIAL)))
    }

    /// How alike it and a label look, for listing near misses. Always too low to act on.
    pub fn likeness(&self, label: &str) -> f64 {
        let said: Vec<&str> = self.words.iter().map(String::as_str).filter(|word| !among(word, FILLER)).collect();
        if said.is_empty() {
            return 0.0;
        }
        (0.3 * strsim::sorensen_dice(&said.join(" "), &words(label).join(" ")) * 100.0).round() / 100.0
    }
}

fn surroundings(element: Element<'_>) -> Vec<String> {
    let tabs = element.ancestors().filter(|above| above.role == Role::Tab).map(Element::label);
    let window = [element.snapshot.window.title.as_str(), &element.snapshot.app.name];
    element.place().into_iter().chain(tabs).chain([element.context()]).chain(window).flat_map(words).collect()
}

/// Scores a whole label by the words before and after it, all of which must be accounted for.
fn account(before: &[String], after: &[String], element: Element<'_>) -> f64 {
    // In "the Team plan", the pop-up's label says what kind of thing the option is.
    let kind = element.within(Role::PopUp).map(|popup| words(popup.label())).unwrap_or_default();
    let idle = |word: &&String| {
        (among(word, FILLER) && *word != "all") || among(word, nouns(element.role)) || kind.contains(word)
    };
    // "Save as" is not Save: what follows a label must begin by saying where, and must not end there.
    let dangles = after.last().is_some_and(|last| among(last, PREPOSITIONS));
    let (before, after): (Vec<_>, Vec<_>) =
        (before.iter().filter(|word| !idle(word)).collect(), after.iter().filter(|word| !idle(word)).collect());
    let around = surroundings(element);
    let known = |word: &&String| among(word, PREPOSITIONS) || among(word, CONTAINERS) || around.contains(word);
    match before.iter().chain(&after) {
        _ if dangles || after.first().is_some_and(|first| !among(first, PREPOSITIONS)) => 0.0,
        others if others.clone().all(|word| among(word, PREPOSITIONS)) => EXACT - 0.002,
        mut others => {
            if others.all(known) {
                PLACED
            } else {
                0.0
            }
        }
    }
}
