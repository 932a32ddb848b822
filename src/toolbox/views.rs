//! Apps, windows, elements and changes, as results show them.

use serde::Serialize;

use super::notation::Frame;
use crate::control::{Action, Candidate, Gesture, Rival, Verb, risk};
use crate::screen::words::shorten;
use crate::screen::{App, Chord, Difference, Element, Id, Rect, Role, Snapshot, States, Window};

/// A value in a list is cut to this many characters. `extract` gives it whole.
pub const BRIEF: usize = 200;
/// Each list of a change is cut to this many entries.
const MOST_CHANGES: usize = 8;

pub(super) fn is_false(flag: &bool) -> bool {
    !flag
}

#[derive(Clone, Serialize)]
pub struct AppView {
    pub name: String,
    pub pid: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// It is neither read nor operated.
    #[serde(skip_serializing_if = "is_false")]
    pub refused: bool,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WindowView {
    pub app: String,
    pub pid: u32,
    pub window_id: u64,
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<Frame>,
    #[serde(skip_serializing_if = "is_false")]
    pub modal: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub minimized: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub closed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_windows: Vec<OtherWindow>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OtherWindow {
    pub window_id: u64,
    pub title: String,
}

impl WindowView {
    pub fn new(app: &App, window: &Window) -> Self {
        Self {
            app: app.name.clone(),
            pid: app.pid,
            window_id: window.id,
            title: shorten(&window.title, BRIEF),
            frame: window.bounds.map(Frame),
            modal: window.modal,
            minimized: window.minimized,
            closed: false,
            other_windows: Vec::new(),
        }
    }

    pub fn of(snapshot: &Snapshot) -> Self {
        let other = |window: &Window| OtherWindow { window_id: window.id, title: shorten(&window.title, 80) };
        Self {
            modal: snapshot.window.modal || snapshot.surface().order() != 0,
            closed: snapshot.closed,
            other_windows: snapshot.others.iter().take(MOST_CHANGES).map(other).collect(),
            ..Self::new(&snapshot.app, &snapshot.window)
        }
    }
}

#[derive(Clone, Serialize)]
pub struct ElementView {
    pub id: Id,
    pub role: Role,
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The text of its row, or whatever else tells it from its look-alikes.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub within: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<&'static str>,
    /// From the window's top left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Rect>,
}

impl From<Element<'_>> for ElementView {
    fn from(element: Element<'_>) -> Self {
        Self {
            id: element.id(),
            role: element.role,
            label: element.caption(),
            value: element.reading().map(|value| shorten(&value, BRIEF)),
            within: element.context().to_owned(),
            states: states(element).collect(),
            bounds: in_window(element),
        }
    }
}

pub fn in_window(element: Element<'_>) -> Option<Rect> {
    let (own, window) = element.bounds.filter(|_| element.showing()).zip(element.snapshot.window.bounds)?;
    Some(own.relative_to(window))
}

/// The states that a caller may act on, in words.
pub fn states(element: Element<'_>) -> impl Iterator<Item = &'static str> {
    const WORDS: [(States, &str); 11] = [
        (States::DISABLED, "disabled"),
        (States::FOCUSED, "focused"),
        (States::SELECTED, "selected"),
        (States::EXPANDED, "expanded"),
        (States::MODAL, "modal"),
        (States::DEFAULT, "default"),
        (States::INVALID, "invalid"),
        (States::BUSY, "busy"),
        (States::PICTURED, "ocr"),
        (States::SCROLLABLE, "scrolls"),
        (States::FOLDED.union(States::OFFSCREEN), "hidden"),
    ];
    WORDS.into_iter().filter(move |(state, _)| element.is(*state)).map(|(_, word)| word)
}

#[derive(Clone, Serialize)]
pub struct FieldView {
    pub role: Role,
    pub label: String,
    pub value: Option<String>,
}

/// A value, or a table's rows.
#[derive(Clone, Default, Serialize)]
pub struct Extracted {
    pub role: Role,
    pub p: f64,
    pub label: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub identifier: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The whole text that the value stands in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Vec<Vec<String>>>,
    /// It is whole, and comes from the app and not from a picture.
    pub exact: bool,
    pub truncated: bool,
}

#[derive(Clone, Serialize)]
pub struct Mark {
    pub number: usize,
    /// Its line of a snapshot.
    pub element: String,
}

#[derive(Clone, Serialize)]
pub struct TextView {
    pub text: String,
    /// Its centre, as a click at a point takes it.
    pub at: String,
}

#[derive(Clone, Serialize)]
pub struct MenuItemView {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortcut: Option<Chord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<bool>,
    #[serde(skip_serializing_if = "is_false")]
    pub disabled: bool,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CandidateView {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Id>,
    pub kind: String,
    pub does: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "is_false")]
    pub needs_text: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub destructive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortcut: Option<Chord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<&'static str>,
}

/// The names that beans-picker's callers know.
fn kind(verb: Verb) -> String {
    match verb {
        Verb::Check | Verb::Uncheck => "toggle".to_owned(),
        Verb::Choose => "choose_option".to_owned(),
        Verb::Fill | Verb::Set => "set_value".to_owned(),
        Verb::Type => "type_into".to_owned(),
        Verb::Press => "key".to_owned(),
        other => other.to_string(),
    }
}

impl CandidateView {
    pub fn of_action(action: &Action, snapshot: &Snapshot) -> Self {
        let element = snapshot.get(action.target);
        let gesture = match action.gesture {
            Gesture::Drag { .. } => Gesture::Drag { to: None, modifiers: Default::default() },
            ref other => other.clone(),
        };
        Self {
            id: element.map(|element| Candidate { gesture, element }.id()),
            destructive: risk(snapshot, action).is_some(),
            shortcut: element.and_then(|element| element.shortcut),
            ..Self::named(action.verb(), &action.object(snapshot))
        }
    }

    pub fn named(verb: Verb, object: &str) -> Self {
        Self { kind: kind(verb), does: format!("{verb} {object}"), ..Self::default() }
    }
}

impl From<&Candidate<'_>> for CandidateView {
    fn from(candidate: &Candidate<'_>) -> Self {
        let value = candidate.element.reading().filter(|value| !value.is_empty() && !candidate.element.is_statement());
        Self {
            value: value.map(|value| shorten(&value, 40)),
            needs_text: candidate.takes_text(),
            ..Self::of_action(&candidate.action(), candidate.element.snapshot)
        }
    }
}

impl From<Rival> for CandidateView {
    fn from(rival: Rival) -> Self {
        // A near match is a snapshot's line, which starts with its id.
        let listed = rival.label.split_once(' ').and_then(|(id, rest)| Some((id.parse().ok()?, rest.to_owned())));
        let (id, does) = listed.map_or((None, rival.label), |(id, rest)| (Some(id), rest));
        Self { id, kind: rival.verb, does, p: Some(rival.p).filter(|p| *p > 0.0), ..Self::default() }
    }
}

/// What an action changed, a sentence each.
#[derive(Clone, Default, Serialize)]
pub struct Change {
    pub appeared: Vec<String>,
    pub disappeared: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields_changed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub texts_changed: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window_title: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub menu_items_retitled: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub menu_items_enabled: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub menu_items_disabled: Vec<String>,
    /// How many changes are not listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<usize>,
}

impl Change {
    pub fn between(before: &Snapshot, after: &Snapshot) -> Self {
        let mut change = Self::default();
        let mut differences = before.diff(after);
        differences.sort_by_key(|one| one.element().is_some_and(|element| !element.showing()));
        for difference in differences {
            let (list, entry) = match difference {
                Difference::Title { after, .. } => {
                    change.window_title = Some(shorten(after, BRIEF));
                    continue;
                }
                Difference::Appeared(element) => (&mut change.appeared, element.describe()),
                Difference::Disappeared(element) => (&mut change.disappeared, element.describe()),
                Difference::WindowOpened(_) => (&mut change.appeared, difference.to_string()),
                Difference::WindowClosed(_) => (&mut change.disappeared, difference.to_string()),
                Difference::Changed { before, after } if after.role == Role::MenuItem => {
                    match (before.enabled(), after.enabled()) {
                        (false, true) => (&mut change.menu_items_enabled, after.caption()),
                        (true, false) => (&mut change.menu_items_disabled, after.caption()),
                        _ if before.label() != after.label() => {
                            (&mut change.menu_items_retitled, difference.to_string())
                        }
                        _ => (&mut change.fields_changed, difference.to_string()),
                    }
                }
                Difference::Changed { after, .. } if after.role.is_control() => {
                    (&mut change.fields_changed, difference.to_string())
                }
                Difference::Changed { .. } | Difference::Reordered => {
                    (&mut change.texts_changed, difference.to_string())
                }
            };
            if list.len() < MOST_CHANGES { list.push(entry) } else { *change.more.get_or_insert(0) += 1 }
        }
        change
    }

    /// Every entry, for people.
    pub fn lines(&self) -> Vec<String> {
        let marked =
            |mark: &str, list: &[String]| list.iter().map(|entry| format!("{mark} {entry}")).collect::<Vec<_>>();
        [
            marked("+", &self.appeared),
            marked("-", &self.disappeared),
            marked("~", &self.fields_changed),
            marked("~", &self.texts_changed),
            marked("~ title:", self.window_title.as_slice()),
        ]
        .concat()
    }
}
