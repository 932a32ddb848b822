//! A node in its snapshot: its relatives, what it says, and what to call it.

use std::ops::Deref;

use super::identity::{Id, Twin};
use super::snapshot::Entry;
use super::words::{one_line, quoted, shorten};
use super::{Node, Role, Snapshot, States};

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub snapshot: &'a Snapshot,
    pub(super) index: usize,
}

impl Deref for Element<'_> {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.node()
    }
}

impl PartialEq for Element<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.snapshot, other.snapshot) && self.index == other.index
    }
}

impl<'a> Element<'a> {
    pub(super) fn entry(self) -> &'a Entry {
        &self.snapshot.entries[self.index]
    }

    pub fn node(self) -> &'a Node {
        &self.entry().node
    }

    pub fn id(self) -> Id {
        self.entry().id
    }

    /// Its position in document order.
    pub fn order(self) -> usize {
        self.index
    }

    pub fn label(self) -> &'a str {
        &self.entry().label
    }

    /// Everything that a person might call it, the label first.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        let (entry, node) = (self.entry(), self.node());
        let names = [&entry.label, &node.labelled_by, &entry.beside, &node.placeholder, &node.help];
        names.into_iter().map(String::as_str).filter(|name| !name.trim().is_empty())
    }

    /// The text of its row, or whatever else tells it from its look-alikes.
    pub fn context(self) -> &'a str {
        &self.entry().context
    }

    pub fn parent(self) -> Option<Self> {
        self.entry().parent.map(|index| self.snapshot.at(index))
    }

    /// Nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |element| element.parent())
    }

    /// Itself, then its descendants in document order.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (self.index..self.entry().end).map(move |index| self.snapshot.at(index))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let inside = move |index: usize| (index < self.entry().end).then(|| self.snapshot.at(index));
        std::iter::successors(inside(self.index + 1), move |child| inside(child.entry().end))
    }

    /// Whether `other` is this element or inside it.
    pub fn holds(self, other: Self) -> bool {
        (self.index..self.entry().end).contains(&other.index)
    }

    pub fn within(self, role: Role) -> Option<Self> {
        self.ancestors().find(|above| above.role == role)
    }

    pub fn showing(self) -> bool {
        !self.is(States::FOLDED | States::OFFSCREEN)
    }

    pub fn enabled(self) -> bool {
        !self.is(States::DISABLED)
    }

    pub fn is_open_menu(self) -> bool {
        self.role == Role::Menu && self.is(States::MODAL)
    }

    /// Takes text now.
    pub fn is_editable(self) -> bool {
        self.is(States::EDITABLE) && !self.role.is_pressable()
    }

    /// On or off, for whatever can be either.
    pub fn checked(self) -> Option<bool> {
        let by_role = matches!(self.role, Role::CheckBox | Role::Switch | Role::Radio | Role::ToggleButton);
        (by_role || self.is(States::CHECKABLE | States::CHECKED)).then(|| self.is(States::CHECKED))
    }

    /// Text that the app shows for its own sake: not a control's label, not a tooltip.
    pub fn is_statement(self) -> bool {
        let speaks = self.role.is_text() || matches!(self.role, Role::Cell | Role::StatusBar | Role::Alert);
        speaks && !self.entry().is_label && !self.text().trim().is_empty()
    }

    /// Its own text: the value where it has one, else the name.
    pub fn text(self) -> &'a str {
        self.node().value.as_deref().unwrap_or(&self.node().name)
    }

    /// The statements in it, in order.
    pub fn statements(self) -> impl Iterator<Item = &'a str> {
        self.subtree().filter(|inner| inner.showing() && inner.is_statement()).map(Self::text)
    }

    /// What it holds or says, as text. `None` for what holds nothing, and for a password.
    pub fn reading(self) -> Option<String> {
        if let Some(on) = self.checked() {
            return Some(
                if self.is(States::MIXED) {
                    "mixed"
                } else if on {
                    "on"
                } else {
                    "off"
                }
                .to_owned(),
            );
        }
        let chosen = || {
            let picked = self.subtree().filter(|inner| inner.role == Role::Option && inner.is(States::SELECTED));
            let labels: Vec<&str> = picked.map(Self::label).collect();
            (!labels.is_empty()).then(|| labels.join(", "))
        };
        match (self.role, &self.value, self.range) {
            (Role::PasswordField, ..) => None,
            (_, Some(value), _) => Some(value.clone()),
            (_, None, Some(range)) => Some(range.value.to_string()),
            (Role::PopUp | Role::List, ..) => chosen(),
            (role, ..) if role.is_field() => Some(String::new()),
            _ => self.is_statement().then(|| self.name.clone()),
        }
    }

    /// The labels of the named things around it, outermost first. Titles are left out, since they change.
    pub fn place(self) -> Vec<&'a str> {
        let counts = |above: &Self| {
            let titled = matches!(above.role, Role::Window | Role::Document | Role::Tab | Role::Row | Role::Cell);
            let label = above.label();
            !titled && above.index != 0 && !label.is_empty() && label != self.snapshot.window.title
        };
        let mut place: Vec<&str> = self.ancestors().filter(counts).map(Self::label).collect();
        place.dedup();
        place.reverse();
        place
    }

    /// For a menu item, the menus that lead to it and then its own label.
    pub fn path(self) -> Vec<&'a str> {
        let menus = self.ancestors().filter(|above| matches!(above.role, Role::Menu | Role::MenuItem));
        let mut path: Vec<&str> = menus.map(Self::label).filter(|label| !label.is_empty()).collect();
        path.dedup();
        path.reverse();
        path.push(self.label());
        path
    }

    /// What `--allow` and messages call it: its label, or for a menu item its path.
    pub fn caption(self) -> String {
        if self.role == Role::MenuItem { self.path().join(" > ") } else { one_line(self.label()) }
    }

    /// Role and label, with what it takes to tell it from the others: `button "Edit" in row "Ada"`.
    pub fn describe(self) -> String {
        let mut text = self.role.noun().to_owned();
        if !self.label().is_empty() {
            text += &format!(" {}", quoted(&self.caption()));
        }
        if let Some(list) = self.within(Role::PopUp).filter(|list| !list.label().is_empty()) {
            text += &format!(" of {}", quoted(list.label()));
        }
        if !self.context().is_empty() && self.context() != self.label() {
            let relation = if self.within(Role::Row).is_some() { "in row" } else { "by" };
            text += &format!(" {relation} {}", quoted(&shorten(self.context(), 80)));
        }
        if let Some(Twin { rank, of }) = self.entry().twin {
            text += &format!(" ({rank} of {of})");
        }
        text
    }
}
