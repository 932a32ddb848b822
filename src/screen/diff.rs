//! What changed between two snapshots.

use std::collections::HashMap;
use std::fmt;

use super::identity::digest;
use super::words::quoted;
use super::{Element, Role, Snapshot, States, Window};

/// States whose change a person would notice. Focus is not among them: any click moves it.
const NOTICED: States = States::DISABLED
    .union(States::CHECKED)
    .union(States::MIXED)
    .union(States::SELECTED)
    .union(States::EXPANDED)
    .union(States::INVALID)
    .union(States::FOLDED);

#[derive(Clone, Copy)]
pub enum Difference<'a> {
    Appeared(Element<'a>),
    Disappeared(Element<'a>),
    Changed {
        before: Element<'a>,
        after: Element<'a>,
    },
    /// The same elements in another order.
    Reordered,
    Title {
        before: &'a str,
        after: &'a str,
    },
    WindowOpened(&'a Window),
    WindowClosed(&'a Window),
}

impl<'a> Difference<'a> {
    /// The element as it is now, or as it last was.
    pub fn element(self) -> Option<Element<'a>> {
        match self {
            Self::Appeared(element) | Self::Disappeared(element) | Self::Changed { after: element, .. } => {
                Some(element)
            }
            _ => None,
        }
    }

    /// The text before and after, if nothing but text changed.
    pub fn texts(self) -> Option<(String, String)> {
        match self {
            Self::Title { before, after } => Some((before.to_owned(), after.to_owned())),
            Self::Changed { before, after } if flags(before) == flags(after) => Some((content(before), content(after))),
            _ => None,
        }
    }
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Appeared(element) => write!(f, "{} appeared", element.describe()),
            Self::Disappeared(element) => write!(f, "{} went away", element.describe()),
            Self::Changed { before, after } if content(before) != content(after) => {
                let subject =
                    if before.label() == after.label() { after.describe() } else { after.role.noun().to_owned() };
                write!(f, "{subject} went from {} to {}", quoted(&content(before)), quoted(&content(after)))
            }
            Self::Changed { before, after } => {
                let changed = (flags(before) ^ flags(after)).iter_names().map(|(name, state)| {
                    format!("{} {}", if after.is(state) { "now" } else { "no longer" }, name.to_lowercase())
                });
                write!(f, "{} is {}", after.describe(), changed.collect::<Vec<_>>().join(" and "))
            }
            Self::Reordered => f.write_str("the order of items changed"),
            Self::Title { after, .. } => write!(f, "the title became {}", quoted(after)),
            Self::WindowOpened(window) => write!(f, "window {} opened", quoted(&window.title)),
            Self::WindowClosed(window) => write!(f, "window {} closed", quoted(&window.title)),
        }
    }
}

fn flags(element: Element<'_>) -> States {
    element.states & NOTICED
}

fn content(element: Element<'_>) -> String {
    match element.secret_length {
        Some(length) => format!("{length} characters"),
        None if element.role.is_input() => element.reading().unwrap_or_default(),
        None if element.is_statement() => element.text().to_owned(),
        None => element.label().to_owned(),
    }
}

/// Whether a person would count it as part of what the window says.
fn matters(element: &Element<'_>) -> bool {
    let structural = matches!(element.role, Role::Dialog | Role::Alert | Role::Popover | Role::Row);
    let named = matches!(element.role, Role::Image | Role::ColumnHeader) && !element.label().is_empty();
    let active = element.role.is_control() || element.is(States::CLICKABLE | States::DRAGGABLE | States::MODAL);
    element.order() != 0 && (structural || named || active || element.is_statement() || element.role == Role::Terminal)
}

impl Snapshot {
    fn windows(&self) -> impl Iterator<Item = &Window> {
        self.others.iter().chain((!self.closed).then_some(&self.window))
    }

    /// How `after` differs from this snapshot. Both must have been read in the same detail.
    pub fn diff<'a>(&'a self, after: &'a Self) -> Vec<Difference<'a>> {
        let missing =
            |from: &'a Self, other: &'a Self| from.windows().filter(|one| other.windows().all(|two| two.id != one.id));
        let mut found: Vec<Difference> = missing(after, self).map(Difference::WindowOpened).collect();
        found.extend(missing(self, after).map(Difference::WindowClosed));
        if self.window.id != after.window.id || after.closed {
            return found;
        }
        if self.window.title != after.window.title {
            found.push(Difference::Title { before: &self.window.title, after: &after.window.title });
        }
        let mut old: Vec<Option<Element>> = self.all().filter(matters).map(Some).collect();
        let new: Vec<Element> = after.all().filter(matters).collect();
        let mut partners: Vec<Option<Element>> = vec![None; new.len()];
        // From the surest sign of being the same element to the weakest.
        let signs: [fn(Element) -> Option<u64>; 4] = [
            |element| Some(digest(element.id())),
            |element| (element.key != 0).then(|| digest((element.role, element.key))),
            |element| Some(digest((element.role, element.label(), element.place()))),
            |element| element.is_statement().then(|| digest((element.role, element.order()))),
        ];
        for sign in signs {
            let mut free: HashMap<u64, Vec<usize>> = HashMap::new();
            for (at, sign) in old.iter().enumerate().rev().filter_map(|(at, element)| Some((at, sign((*element)?)?))) {
                free.entry(sign).or_default().push(at);
            }
            for (element, partner) in new.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
                *partner = sign(*element).and_then(|sign| free.get_mut(&sign)?.pop()).and_then(|at| old[at].take());
            }
        }
        for (&now, partner) in new.iter().zip(&partners) {
            match *partner {
                None => found.push(Difference::Appeared(now)),
                Some(was) if flags(was) != flags(now) || content(was) != content(now) => {
                    found.push(Difference::Changed { before: was, after: now });
                }
                Some(_) => {}
            }
        }
        // A read that was cut short cannot show that something is gone.
        if !after.truncated {
            found.extend(old.into_iter().flatten().map(Difference::Disappeared));
        }
        if self.truncated {
            found.retain(|difference| !matches!(difference, Difference::Appeared(_)));
        }
        if !partners.iter().flatten().map(|was| was.order()).is_sorted() {
            found.push(Difference::Reordered);
        }
        found
    }

    /// Equal for two snapshots that say the same.
    pub fn digest(&self) -> u64 {
        let said: Vec<_> =
            self.all().filter(matters).map(|one| (one.role, content(one), flags(one), one.showing())).collect();
        digest((self.window.id, said))
    }
}
