//! Texts that stand nowhere as they must be entered. Jev cannot write, so code works them out and offers them.

use indexmap::IndexMap;

use super::prompts::PROMPTS;
use crate::control::keypad::Expression;
use crate::control::{Source, Text};
use crate::decide::{Instruction, Values};
use crate::screen::words::{quoted, shorten, words};
use crate::screen::{Element, Snapshot, colour_code};

/// Of a long text, this many words from each end are offered.
const WORDS_AT_EACH_END: usize = 20;
const MOST_WORDS: usize = 100;
const MOST_CAPTIONS: usize = 20;
const LARGEST_NUMBER: u8 = 99;

/// A text, and where it comes from.
type Offered = (Text, String);

fn derived(text: impl Into<String>, from: String) -> Offered {
    (Text::new(text, Source::Derived), from)
}

/// Single words with their positions, for an instruction that speaks of a word without quoting it.
pub fn words_on_screen(instruction: &Instruction, snapshot: &Snapshot) -> Vec<Offered> {
    let mut places: IndexMap<&str, Vec<String>> = IndexMap::new();
    let speaks = |element: &Element| element.showing() && (element.is_statement() || element.role.is_field());
    for element in snapshot.elements().filter(|_| instruction.says("word")).filter(speaks) {
        let bare = element.text().split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let all: Vec<&str> = bare.filter(|word| !word.is_empty()).collect();
        let place = PROMPTS.derived.word.replace("{of}", &all.len().to_string());
        let holder = format!("{} {}", element.role.noun(), quoted(&shorten(element.text(), 24)));
        for (at, word) in all.iter().enumerate() {
            if at < WORDS_AT_EACH_END || all.len() - at <= WORDS_AT_EACH_END {
                places
                    .entry(word)
                    .or_default()
                    .push(place.replace("{at}", &(at + 1).to_string()).replace("{place}", &holder));
            }
        }
    }
    // What the user quoted stays the user's own text.
    places.retain(|word, _| instruction.literals().all(|literal| literal != *word));
    let offered = places.into_iter().take(MOST_WORDS);
    offered.map(|(word, places)| derived(word, shorten(&places.join("; "), 200))).collect()
}

/// Changes of case, captions, colour codes, results of sums and small numbers: each if the instruction calls for it.
pub fn worked_out(instruction: &Instruction, values: &Values, snapshot: &Snapshot) -> Vec<Offered> {
    let origins = &PROMPTS.derived;
    let mut found = Vec::new();
    for text in instruction.literals().map(|literal| values.text(literal)).filter(|text| !text.is_secret()) {
        if instruction.says("upper case,uppercase,capitals,caps") {
            found.push(derived(text.shown().to_uppercase(), origins.case.replace("{case}", "upper")));
        }
        if instruction.says("lower case,lowercase") {
            found.push(derived(text.shown().to_lowercase(), origins.case.replace("{case}", "lower")));
        }
    }
    // What stands over a nameless field is taken for its label, and so is not among the screen's values.
    if instruction.says("below,above,shown,displayed") {
        let captions = snapshot.elements().filter(|text| text.showing() && text.role.is_text() && !text.is_statement());
        found.extend(captions.take(MOST_CAPTIONS).map(|text| derived(text.text(), origins.caption.clone())));
    }
    let is_code = |text: &&str| {
        text.trim_start_matches('#').len() == 6 && text.contains(char::is_numeric) && colour_code(text).is_some()
    };
    if let Some(model) = snapshot.elements().filter(|field| field.is_editable()).map(Element::text).find(is_code) {
        for name in words(&instruction.text) {
            let Some(code) = colour_code(&name).filter(|_| !name.chars().all(|c| c.is_ascii_hexdigit())) else {
                continue;
            };
            // In the field's own style, or the app would rewrite it and it would not read back.
            let code = if model.contains(char::is_uppercase) { code.to_uppercase() } else { code };
            found.push(derived(
                &code[usize::from(!model.starts_with('#'))..],
                origins.colour.replace("{colour}", &name),
            ));
        }
    }
    if instruction.says("how many,count,total,sum,solve,answer,guess,the number") {
        for sum in snapshot.elements().filter(|text| text.showing() && text.role.is_text()).map(Element::text) {
            let result = Expression::parse(sum).ok().filter(|_| sum.trim_end().ends_with(['=', '?']));
            found.extend(
                result.map(|result| derived(result.value.to_string(), origins.sum.replace("{sum}", &quoted(sum)))),
            );
        }
        let numbers =
            (0..=LARGEST_NUMBER).filter(|_| instruction.literals().all(|literal| !literal.contains(char::is_numeric)));
        found.extend(numbers.map(|number| derived(number.to_string(), origins.number.clone())));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::screen::{App, Node, Role, States, Tree, Window};

    fn offered(instruction: &str) -> Vec<(String, String)> {
        let field =
            Node { value: Some("AB2567".into()), states: States::EDITABLE, ..Node::new(Role::TextField, "Ink") };
        let children = vec![Node::new(Role::Text, "Call me Ishmael."), Node::new(Role::Text, "12 x 11 ="), field];
        let tree = Tree { root: Node { children, ..Node::new(Role::Window, "") }, truncated: false };
        let snapshot = Snapshot::new(App::default(), Window::default(), Vec::new(), tree);
        let instruction = Instruction::new(instruction);
        let all = words_on_screen(&instruction, &snapshot).into_iter().chain(worked_out(
            &instruction,
            &Values::default(),
            &snapshot,
        ));
        all.map(|(text, from)| (text.shown().to_owned(), from)).collect()
    }

    #[test]
    fn each_kind_is_offered_when_called_for_and_only_then() {
        let cases = [
            ("copy the last word", "Ishmael", "word 3 of 3 in text \"Call me Ishmael.\""),
            ("type \"Ada\" in capitals", "ADA", "in upper case"),
            ("make the ink teal", "008080", "the code of teal"),
            ("enter the answer", "132", "the result of \"12 x 11 =\""),
            ("enter how many rows there are", "7", "a number"),
        ];
        for (instruction, text, from) in cases {
            assert!(offered(instruction).contains(&(text.into(), from.into())), "{:?}", offered(instruction));
        }
        assert_eq!(offered("add a face to Ink"), []);
    }
}
