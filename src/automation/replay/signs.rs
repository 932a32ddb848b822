//! The effect that a command had when it was learned, and whether it shows again.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::wording::{lasting_words, says_the_same, with_placeholders};
use crate::control::{Foreseen, Likeness, is_noise};
use crate::decide::Values;
use crate::screen::words::{quoted, words};
use crate::screen::{Difference, Element, Role, Snapshot};

/// More new texts than this are a new view's content, which may well differ tomorrow, and not a reply.
const LONGEST_REPLY: usize = 4;

/// One part of an effect. Texts hold placeholders.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "sign", rename_all = "snake_case")]
pub enum Sign {
    WindowOpened {
        title: String,
    },
    WindowClosed,
    Says {
        text: String,
    },
    Emptied {
        label: String,
    },
    Appeared {
        role: Role,
        label: String,
    },
    /// A list gained an item, or lost one.
    RowAdded,
    RowRemoved,
    Changed {
        role: Role,
    },
    Retitled,
}

impl fmt::Display for Sign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WindowOpened { title } => write!(f, "window {} opened", quoted(title)),
            Self::WindowClosed => f.write_str("a window closed"),
            Self::Says { text } => write!(f, "the app said {}", quoted(text)),
            Self::Emptied { label } => write!(f, "{} was emptied", quoted(label)),
            Self::Appeared { role, label } => write!(f, "{} {} appeared", role.noun(), quoted(label)),
            Self::RowAdded => f.write_str("a row was added"),
            Self::RowRemoved => f.write_str("a row went away"),
            Self::Changed { role } => write!(f, "a {} changed", role.noun()),
            Self::Retitled => f.write_str("the title changed"),
        }
    }
}

/// What is needed to read an action's effect.
#[derive(Clone, Default)]
pub struct Setting {
    /// The label of what was pressed.
    pub cause: String,
    /// The text of its row, which the app may repeat.
    pub row: String,
    /// Other windows as they last were, for an action that returns to one.
    pub earlier: Vec<Arc<Snapshot>>,
}

impl Setting {
    fn differences<'a>(&'a self, before: &'a Snapshot, after: &'a Snapshot) -> Vec<Difference<'a>> {
        let mut found = before.diff(after);
        let returned_to =
            self.earlier.iter().find(|old| old.window.id == after.window.id && old.window.id != before.window.id);
        found.extend(returned_to.into_iter().flat_map(|old| old.diff(after)).filter(|one| one.element().is_some()));
        found.retain(|one| one.element().is_none_or(Element::showing) && !is_noise(*one, &self.cause));
        found
    }
}

/// The element, if it has just come or changed.
fn fresh(difference: Difference<'_>) -> Option<Element<'_>> {
    difference.element().filter(|_| !matches!(difference, Difference::Disappeared(_)))
}

fn is_reply(element: &Element<'_>) -> bool {
    element.is_statement() && element.role != Role::Cell && element.within(Role::Row).is_none()
}

fn is_empty_field(element: Element<'_>) -> bool {
    element.role.is_field() && element.reading().is_some_and(|text| text.is_empty())
}

fn rows(snapshot: &Snapshot) -> usize {
    snapshot.all().filter(|row| row.role == Role::Row).count()
}

pub fn learn(before: &Snapshot, after: &Snapshot, setting: &Setting, vars: &IndexMap<String, String>) -> Vec<Sign> {
    // Numbers may differ anyway, and a counter that happens to equal a value is not that value.
    let mut vars = vars.clone();
    vars.retain(|_, value| !lasting_words(value).is_empty());
    let of_row = words(&setting.row);
    let template = |text: &str| {
        let template = with_placeholders(text, &vars);
        let own = |piece: &&str| piece.contains('{') || !words(piece).iter().any(|word| of_row.contains(word));
        template.split_whitespace().filter(own).collect::<Vec<_>>().join(" ")
    };
    let differences = setting.differences(before, after);
    let new = || differences.iter().copied().filter_map(fresh);
    let is_reply_to_it = new().filter(is_reply).count() <= LONGEST_REPLY;
    let plain = differences.iter().filter_map(|difference| match *difference {
        Difference::WindowOpened(window) => Some(Sign::WindowOpened { title: template(&window.title) }),
        Difference::WindowClosed(_) => Some(Sign::WindowClosed),
        Difference::Appeared(new) if matches!(new.role, Role::Dialog | Role::Alert | Role::Popover) => {
            Some(Sign::Appeared { role: new.role, label: template(new.label()) })
        }
        Difference::Changed { after, .. } if is_empty_field(after) && difference.texts().is_some() => {
            Some(Sign::Emptied { label: after.label().to_owned() })
        }
        _ => fresh(*difference)
            .filter(|said| is_reply(said) && is_reply_to_it)
            .map(|said| Sign::Says { text: template(said.text()) }),
    });
    let mut signs: Vec<Sign> = plain.collect();
    if signs.is_empty() {
        let landmarks = differences.iter().filter_map(|difference| match *difference {
            Difference::Appeared(new)
                if new.role.is_input() || matches!(new.role, Role::Button | Role::Tab | Role::MenuItem) =>
            {
                let lasts = new.context().is_empty() && !new.label().is_empty();
                lasts.then(|| Sign::Appeared { role: new.role, label: template(new.label()) })
            }
            _ => None,
        });
        signs.extend(landmarks.take(2));
    }
    if signs.is_empty() && before.window.id == after.window.id {
        signs.extend((rows(after) == rows(before) + 1).then_some(Sign::RowAdded));
        signs.extend((rows(after) + 1 == rows(before)).then_some(Sign::RowRemoved));
    }
    if signs.is_empty() {
        // Whether a button is enabled depends on the moment of looking.
        let changed = differences.iter().find_map(|difference| match *difference {
            Difference::Changed { before, after } if before.enabled() == after.enabled() => {
                Some(Sign::Changed { role: after.role })
            }
            Difference::Title { .. } => Some(Sign::Retitled),
            _ => None,
        });
        signs.extend(changed);
    }
    signs.dedup();
    signs
}

/// Learned signs, with this run's values.
pub struct Awaited {
    signs: Vec<Sign>,
    setting: Setting,
    /// Words that a text may have besides the learned ones.
    free: Vec<String>,
}

impl fmt::Debug for Awaited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.signs.fmt(f)
    }
}

impl Awaited {
    pub fn new(signs: &[Sign], setting: Setting, values: &Values) -> Self {
        let mut signs = signs.to_vec();
        for sign in &mut signs {
            if let Sign::WindowOpened { title: text } | Sign::Says { text } | Sign::Appeared { label: text, .. } = sign
            {
                *text = values.show(text);
            }
        }
        let free = values.vars.values().chain([&setting.row]).flat_map(|text| lasting_words(text)).collect();
        Self { signs, setting, free }
    }

    fn is_shown_by(&self, sign: &Sign, element: Element<'_>) -> bool {
        match sign {
            Sign::Says { text } => is_reply(&element) && says_the_same(element.text(), text, &self.free),
            Sign::Emptied { label } => is_empty_field(element) && element.label() == label,
            Sign::Appeared { role, label } => {
                element.role == *role && says_the_same(element.label(), label, &self.free)
            }
            _ => false,
        }
    }

    fn is_made_by(&self, sign: &Sign, difference: Difference<'_>) -> bool {
        let in_row = |element: Element| element.role == Role::Row || element.within(Role::Row).is_some();
        match (sign, difference) {
            (Sign::WindowOpened { title }, Difference::WindowOpened(window)) => {
                says_the_same(&window.title, title, &self.free)
            }
            (Sign::WindowClosed, Difference::WindowClosed(_)) | (Sign::Retitled, Difference::Title { .. }) => true,
            (Sign::Changed { role }, Difference::Changed { after, .. }) => after.role == *role,
            // A list that is full shows a new item by shifting the others.
            (Sign::RowAdded | Sign::RowRemoved, Difference::Changed { after, .. }) => {
                in_row(after) && difference.texts().is_some()
            }
            (Sign::RowAdded, Difference::Appeared(row)) | (Sign::RowRemoved, Difference::Disappeared(row)) => {
                in_row(row)
            }
            _ => fresh(difference).is_some_and(|element| self.is_shown_by(sign, element)),
        }
    }

    /// A field whose label changed has been learned anew by its own step, so only one that is still filled counts against it.
    fn holds(&self, sign: &Sign, after: &Snapshot) -> bool {
        let mut showing = after.all().filter(|element| element.showing());
        match sign {
            Sign::Emptied { label } => {
                !showing.any(|field| field.role.is_field() && field.label() == label && !is_empty_field(field))
            }
            _ => showing.any(|element| self.is_shown_by(sign, element)),
        }
    }
}

impl Foreseen for Awaited {
    fn compare(&self, before: &Snapshot, after: &Snapshot) -> Likeness {
        let differences = self.setting.differences(before, after);
        let (anew, as_before): (Vec<&Sign>, Vec<&Sign>) =
            self.signs.iter().partition(|sign| differences.iter().any(|one| self.is_made_by(sign, *one)));
        let says = |sign: &&Sign| matches!(sign, Sign::Says { .. });
        // Yesterday's "Saved" may still be up while today's answer stands beside it.
        let old_reply = as_before.iter().any(says) && !anew.iter().any(says);
        let unforeseen = differences.iter().copied().filter_map(fresh).find(|element| {
            let alerts = element.role == Role::Alert
                && !anew.iter().any(|sign| says(sign) || matches!(sign, Sign::Appeared { .. }));
            (alerts || is_reply(element)) && self.signs.iter().all(|sign| !self.is_shown_by(sign, *element))
        });
        let lacking =
            as_before.iter().find(|sign| !self.holds(sign, after)).or(as_before.first().filter(|_| anew.is_empty()));
        let surprise = unforeseen.is_some_and(|element| old_reply || element.role == Role::Alert);
        match lacking.copied().or(self.signs.first().filter(|_| surprise)) {
            Some(sign) => {
                let instead = unforeseen.map(|element| element.statements().collect::<Vec<_>>().join(" "));
                let instead =
                    instead.map_or("that did not happen".to_owned(), |text| format!("it says {}", quoted(&text)));
                Likeness::Lacks(format!(
                    "When this step was learned, {sign}. This time {instead}. If that is right, run it with --relearn."
                ))
            }
            None if as_before.iter().all(|sign| matches!(sign, Sign::Emptied { .. })) => Likeness::Same,
            None => Likeness::Consistent,
        }
    }
}
