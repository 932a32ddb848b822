//! Ids that mean the same control in the next process, and fingerprints that do so on another day.

use std::collections::HashMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::labels::inner_text;
use super::words::{is_sentence, one_line, shorten};
use super::{Element, Role, Snapshot};

/// A fingerprint tied to one process and window. It never depends on a value or a title.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Id(u64);

const ID_DIGITS: usize = 12;

impl Id {
    pub fn of(parts: impl Hash) -> Self {
        Self(digest(parts) >> (64 - 4 * ID_DIGITS))
    }
}

/// The same in every process of one build. Not for anything that is stored.
pub fn digest(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "e{:0ID_DIGITS$x}", self.0)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("\"{0}\" is not an id. Ids come from a snapshot and look like e0123456789ab")]
pub struct NotAnId(String);

impl FromStr for Id {
    type Err = NotAnId;

    fn from_str(text: &str) -> Result<Self, NotAnId> {
        let digits = text.strip_prefix('e').filter(|digits| digits.len() == ID_DIGITS);
        digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()).map(Self).ok_or_else(|| NotAnId(text.to_owned()))
    }
}

impl TryFrom<String> for Id {
    type Error = NotAnId;

    fn try_from(text: String) -> Result<Self, NotAnId> {
        text.parse()
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

/// Which of several elements it is, when nothing else tells them apart. Counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Twin {
    pub rank: usize,
    pub of: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    pub role: Role,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub identifier: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// Its named ancestors, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub place: Vec<String>,
    /// Its row's text, or the text that tells it from look-alikes.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub context: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub twin: Option<Twin>,
}

impl Element<'_> {
    pub fn fingerprint(self) -> Fingerprint {
        Fingerprint {
            role: self.role,
            identifier: self.identifier.clone(),
            // The root's name is the window's title.
            label: if self.order() == 0 || self.role == Role::Document {
                String::new()
            } else {
                self.label().to_owned()
            },
            place: self.place().into_iter().map(str::to_owned).collect(),
            context: self.context().to_owned(),
            twin: self.entry().twin,
        }
    }
}

impl Snapshot {
    pub fn find(&self, wanted: &Fingerprint) -> Option<Element<'_>> {
        self.all().find(|element| element.role == wanted.role && element.fingerprint() == *wanted)
    }
}

pub(super) fn assign(snapshot: &mut Snapshot) {
    let rows: Vec<(usize, String)> =
        snapshot.all().filter(|row| row.role == Role::Row).map(|row| (row.order(), row_text(row))).collect();
    for (row, text) in rows {
        for index in row..snapshot.entries[row].end {
            snapshot.entries[index].context.clone_from(&text);
        }
    }
    let mut prints: Vec<u64> = snapshot.all().map(|element| digest(element.fingerprint())).collect();
    for group in look_alikes(snapshot, &prints) {
        if !snapshot.at(group[0]).role.is_control() && !snapshot.at(group[0]).is(super::States::CLICKABLE) {
            continue;
        }
        for (position, &index) in group.iter().enumerate() {
            let rivals = [position.checked_sub(1), Some(position + 1)].map(|rival| group.get(rival?).copied());
            if snapshot.entries[index].context.is_empty() && !snapshot.entries[index].label.is_empty() {
                snapshot.entries[index].context = surroundings(snapshot.at(index), rivals);
                prints[index] = digest(snapshot.at(index).fingerprint());
            }
        }
    }
    for group in look_alikes(snapshot, &prints) {
        for (position, &index) in group.iter().enumerate() {
            let twin = Twin { rank: position + 1, of: group.len() };
            snapshot.entries[index].twin = Some(twin);
            // With the live key, twins that trade places lose their ids instead of swapping them.
            prints[index] = digest((prints[index], twin, snapshot.entries[index].node.key));
        }
    }
    for (entry, print) in snapshot.entries.iter_mut().zip(prints) {
        entry.id = Id::of((snapshot.window.pid, snapshot.window.id, print));
    }
}

fn row_text(row: Element<'_>) -> String {
    if row.label().is_empty() { inner_text(row) } else { row.label().to_owned() }
}

/// Groups of indexes with one fingerprint. What is folded away never makes a twin of what is not, since some
/// toolkits list it only at times. What is scrolled away does, or scrolling would change ids.
fn look_alikes(snapshot: &Snapshot, prints: &[u64]) -> Vec<Vec<usize>> {
    let mut groups: HashMap<u64, Vec<usize>> = HashMap::new();
    for (index, &print) in prints.iter().enumerate() {
        groups.entry(print).or_default().push(index);
    }
    let split = groups.into_values().filter(|group| group.len() > 1).flat_map(|group| {
        let (showing, hidden): (Vec<_>, Vec<_>) =
            group.iter().partition(|&&index| !snapshot.at(index).is(super::States::FOLDED));
        [(showing.len() > 1).then_some(showing), (!hidden.is_empty()).then_some(hidden)]
    });
    split.flatten().collect()
}

/// The text of the largest container that holds `element` and neither rival; failing that, the text on
/// its line or just before it.
fn surroundings(element: Element<'_>, rivals: [Option<usize>; 2]) -> String {
    let snapshot = element.snapshot;
    let alone = |above: &Element| !rivals.iter().flatten().any(|&rival| above.holds(snapshot.at(rival)));
    let own = element.ancestors().take_while(alone).last();
    let said = |inner: &Element| inner.is_statement() && !inner.is(super::States::FOLDED) && *inner != element;
    let mut texts: Vec<&str> =
        own.into_iter().flat_map(Element::subtree).filter(said).map(Element::text).take(4).collect();
    if texts.is_empty() {
        let between = rivals[0].map_or(0, |rival| rival + 1)..rivals[1].unwrap_or(snapshot.entries.len());
        let near = between.map(|index| snapshot.at(index)).filter(said);
        let on_its_line = |text: &Element| {
            let lines = text.bounds.zip(element.bounds);
            lines.is_some_and(|(text, own)| (own.y..own.bottom()).contains(&text.centre().y))
        };
        texts = near.clone().filter(on_its_line).map(Element::text).take(4).collect();
        if texts.is_empty() {
            texts.extend(
                near.rev()
                    .find(|text| text.order() < element.order())
                    .map(Element::text)
                    .filter(|text| !is_sentence(text)),
            );
        }
    }
    shorten(&one_line(&texts.join(" ")), 200)
}
