//! Finding on another day the control that a step used, and no other.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::wording::{lasting_words, says_the_same, with_placeholders};
use crate::automation::store::checksum;
use crate::decide::{Instruction, Values};
use crate::screen::words::{same_label, words};
use crate::screen::{Element, Fingerprint, Role, Snapshot};

/// Words that pick an item by comparing it with the others.
const RELATIVE: &str = "first,second,third,fourth,fifth,last,top,bottom,next,previous,latest,newest,oldest,earliest,recent,\
    highest,lowest,largest,biggest,smallest,cheapest,longest,shortest,best,most,least,each,every,all,above,below";

/// A fingerprint with placeholders.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    #[serde(flatten)]
    pub print: Fingerprint,
    /// A variable named the row. Then `context` is only this cell, since the others go with the value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<usize>,
    /// It was picked by comparison and not by name, so it holds only among the same others, in the same order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub among: Option<String>,
}

/// Its fingerprint, without a label that only repeats its row's text.
fn print_of(element: Element<'_>) -> Fingerprint {
    let mut print = element.fingerprint();
    if element.role == Role::Row {
        print.label.clear();
    }
    print
}

fn cells(element: Element<'_>) -> Vec<String> {
    let row = element.within(Role::Row).or((element.role == Role::Row).then_some(element));
    let texts = row.into_iter().flat_map(Element::subtree).filter(|inner| inner.children().next().is_none());
    texts.map(|inner| inner.text().trim().to_owned()).collect()
}

/// The elements that stand where it could: its look-alikes, or the same part of the other rows.
fn peers(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let listed = |one: Element| one.role == Role::Row || one.within(Role::Row).is_some();
    element.snapshot.elements().filter(move |other| {
        other.role == element.role
            && (other.label() == element.label() || (listed(element) && listed(*other)))
            && other.place() == element.place()
    })
}

fn company(element: Element<'_>) -> String {
    let text_before = |peer: Element| {
        let before = element.snapshot.all().take(peer.order()).filter(|text| text.role.is_text()).last();
        before.filter(|_| peer.context().is_empty()).map(|text| lasting_words(text.text()).join(" "))
    };
    checksum(&peers(element).map(|peer| (peer.context(), text_before(peer))).collect::<Vec<_>>())
}

impl Mark {
    /// `vars` are those that may have named it.
    pub fn new(element: Element<'_>, instruction: &Instruction, vars: &IndexMap<String, String>) -> Self {
        let mut print = print_of(element);
        let template = |text: &str| with_placeholders(text, vars);
        // "Address 1" does not become "Address {quantity}" because a 1 is entered somewhere.
        if !element.role.is_input() || vars.values().any(|value| same_label(value, &print.label)) {
            print.label = template(&print.label);
        }
        print.place = print.place.iter().map(|label| template(label)).collect();
        print.context = template(&print.context);
        let is_key = |text: &String| vars.values().any(|value| !text.is_empty() && value.trim() == text);
        let row = cells(element);
        let mut keys = row.iter().enumerate().filter(|(_, text)| is_key(text));
        // With two values in the row, one cell would not be enough to go by.
        let alone = |(_, text): &(usize, &String)| {
            vars.keys().filter(|name| print.context.contains(&format!("{{{name}}}"))).count() <= 1
                && peers(element)
                    .filter(|peer| peer.context() != element.context())
                    .all(|peer| !cells(peer).contains(text))
        };
        let key = keys.next().filter(alone);
        if let Some((_, text)) = key {
            print.context = template(text);
        }
        let said = words(&instruction.text);
        let tells_apart = |word: &String| {
            let mut others = peers(element).filter(|peer| peer.context() != element.context());
            said.contains(word)
                && !word.chars().all(char::is_numeric)
                && others.all(|peer| !words(peer.context()).contains(word))
        };
        let named = print.context != element.context() || words(element.context()).iter().any(tells_apart);
        let has_look_alike =
            peers(element).any(|peer| peer != element && peer.showing() && peer.label() == element.label());
        let compared = print.twin.is_some()
            || (element.context().is_empty() && has_look_alike)
            || (!element.context().is_empty() && (!named || instruction.says(RELATIVE)));
        Self { print, cell: key.map(|(at, _)| at), among: compared.then(|| company(element)) }
    }

    /// The one element that fits. What is showing comes before what is folded or scrolled away.
    pub fn find<'a>(&self, snapshot: &'a Snapshot, values: &Values) -> Option<Element<'a>> {
        let fill = |template: &String| values.show(template).trim().to_owned();
        let wanted = Fingerprint {
            label: fill(&self.print.label),
            place: self.print.place.iter().map(fill).collect(),
            context: fill(&self.print.context),
            ..self.print.clone()
        };
        let fits = |element: &Element| match self.cell {
            Some(at) => {
                cells(*element).get(at) == Some(&wanted.context)
                    && Fingerprint { context: wanted.context.clone(), ..print_of(*element) } == wanted
            }
            None => print_of(*element) == wanted,
        };
        let mut found: Vec<Element> = snapshot.elements().filter(|one| one.role == wanted.role).filter(fits).collect();
        // A second row of the same name is a rival wherever it is.
        if self.cell.is_none() && found.iter().any(|element| element.showing()) {
            found.retain(|element| element.showing());
        }
        let [only] = found[..] else { return None };
        // A new look-alike may take the text around them, and leave this one its old fingerprint.
        let is_rival = |other: Element| other != only && other.showing() && other.label() == only.label();
        if only.context().is_empty() && self.among.is_none() && peers(only).any(is_rival) {
            return None;
        }
        self.among.as_ref().is_none_or(|among| *among == company(only)).then_some(only)
    }

    pub fn templates(&self) -> impl Iterator<Item = &String> {
        [&self.print.label, &self.print.context].into_iter().chain(&self.print.place)
    }
}

/// What a dialog is about, since its OK means nothing by itself. `None` outside a dialog.
pub fn question(snapshot: &Snapshot) -> Option<String> {
    let surface = snapshot.surface();
    let is_message = !surface.subtree().any(|inner| inner.is_editable() || inner.role == Role::Row);
    let title = if surface.order() == 0 { &snapshot.window.title } else { surface.label() };
    let said = std::iter::once(title).chain(surface.statements().filter(|_| is_message));
    snapshot.is_dialog().then(|| said.collect::<Vec<_>>().join(" "))
}

pub fn asks_the_same(snapshot: &Snapshot, learned: Option<&str>, values: &Values) -> bool {
    match (question(snapshot), learned) {
        (Some(now), Some(learned)) => says_the_same(&now, &values.show(learned), &[]),
        (now, learned) => now.is_none() && learned.is_none(),
    }
}
