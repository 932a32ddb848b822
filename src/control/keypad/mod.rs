//! Finding a calculator's keys and display.

mod expression;

pub use expression::Expression;

use super::policy::vocabulary::mentions;
use crate::screen::words::{identifier_words, symbol};
use crate::screen::{Element, Role, Snapshot};

/// The most thorough first.
const CLEARING: [&str; 2] = ["=ac,=all clear,=clear all,=allclear", "=c,=clear,=ce,=clear display,=clear entry,=clr"];

fn is_key(element: &Element<'_>) -> bool {
    matches!(element.role, Role::Button | Role::ToggleButton) && element.showing()
}

/// The symbol on a key. Its identifier is tried too, since that is the same in every language.
fn meaning(key: Element<'_>) -> Option<&'static str> {
    symbol(key.label()).or_else(|| symbol(&key.identifier))
}

/// The key for a symbol, by any of its names.
pub fn key<'a>(snapshot: &'a Snapshot, name: &str) -> Option<Element<'a>> {
    let wanted = symbol(name)?;
    snapshot.elements().filter(is_key).find(|key| meaning(*key) == Some(wanted))
}

pub fn is_present(snapshot: &Snapshot) -> bool {
    let found: Vec<&str> = snapshot.elements().filter(is_key).filter_map(meaning).collect();
    ["equals", "plus", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9"].iter().all(|needed| found.contains(needed))
}

fn is_called(key: Element<'_>, phrases: &str) -> bool {
    key.names().chain([identifier_words(&key.identifier).join(" ").as_str()]).any(|name| mentions(name, phrases))
}

pub fn clear_key(snapshot: &Snapshot) -> Option<Element<'_>> {
    CLEARING.iter().find_map(|phrases| snapshot.elements().filter(is_key).find(|key| is_called(*key, phrases)))
}

/// Whether this is a calculator's key for taking back digits, which loses nothing of worth.
pub fn is_clearing_key(key: Element<'_>) -> bool {
    let takes_back =
        CLEARING.into_iter().chain(["=delete,=del,=backspace,=reset"]).any(|phrases| is_called(key, phrases));
    takes_back && is_key(&key) && is_present(key.snapshot)
}

/// Whether this is a calculator's key that looks like a toggle, but comes up again by itself.
pub fn springs_back(key: Element<'_>) -> bool {
    key.role == Role::ToggleButton && (is_clearing_key(key) || (meaning(key).is_some() && is_present(key.snapshot)))
}

/// What may be the display. A history list is left out, since an old result there proves nothing.
pub fn displays(snapshot: &Snapshot) -> impl DoubleEndedIterator<Item = Element<'_>> + Clone {
    let shows = |element: &Element| element.role.is_field() || element.is_statement();
    snapshot
        .elements()
        .filter(move |element| shows(element) && element.showing() && element.within(Role::Row).is_none())
}

/// The lines that the displays read.
pub fn lines(snapshot: &Snapshot) -> Vec<String> {
    let readings = displays(snapshot).filter_map(Element::reading);
    readings.flat_map(|text| text.lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>()).collect()
}
