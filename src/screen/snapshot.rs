//! A window at one moment: its tree flattened, labelled and given ids.

use std::collections::HashMap;
use std::ops::Deref;

use super::identity::{self, Id, Twin};
use super::words::{one_line, quoted, shorten};
use super::{App, MAX_DEPTH, Node, Point, Role, States, Tree, Window, labels};

#[derive(Debug)]
pub struct Snapshot {
    pub app: App,
    pub window: Window,
    /// The app's other windows.
    pub others: Vec<Window>,
    pub truncated: bool,
    /// The window is gone, and this stands in for it with nothing in it.
    pub closed: bool,
    /// In document order, so an element's descendants directly follow it.
    pub(super) entries: Vec<Entry>,
    surface: usize,
    by_id: HashMap<Id, usize>,
}

#[derive(Debug, Default)]
pub(super) struct Entry {
    pub node: Node,
    pub parent: Option<usize>,
    /// One past its last descendant.
    pub end: usize,
    pub label: String,
    /// The text next to a control that has no name of its own.
    pub beside: String,
    /// This text is some control's label, and not something that the app reports.
    pub is_label: bool,
    /// The text around it that tells it from controls with the same label.
    pub context: String,
    pub twin: Option<Twin>,
    pub id: Id,
}

impl Snapshot {
    pub fn new(app: App, mut window: Window, others: Vec<Window>, tree: Tree) -> Self {
        // A tab tells its size only when it is read.
        window.bounds = window.bounds.or(tree.root.bounds);
        let mut snapshot = Self {
            app,
            window,
            others,
            truncated: tree.truncated,
            closed: false,
            entries: Vec::new(),
            surface: 0,
            by_id: HashMap::new(),
        };
        snapshot.flatten(tree.root, None, 0);
        let modal = snapshot.all().rfind(|element| element.is(States::MODAL) && element.showing());
        // An open submenu leaves the menu that it came from usable.
        let outer_menu = modal.and_then(|modal| modal.ancestors().filter(|above| above.is_open_menu()).last());
        snapshot.surface = outer_menu.or(modal).map_or(0, |element| element.index);
        labels::assign(&mut snapshot);
        identity::assign(&mut snapshot);
        snapshot.by_id = snapshot.all().map(|element| (element.id(), element.index)).collect();
        snapshot
    }

    pub fn of_closed(app: App, window: Window, others: Vec<Window>) -> Self {
        let tree = Tree { root: Node::new(Role::Window, ""), truncated: false };
        Self { closed: true, ..Self::new(app, window, others, tree) }
    }

    fn flatten(&mut self, mut node: Node, parent: Option<usize>, depth: usize) {
        let index = self.entries.len();
        let mut children = std::mem::take(&mut node.children);
        if let Some(parent) = parent {
            node.states |= self.entries[parent].node.states & (States::FOLDED | States::OFFSCREEN);
        }
        // Backends promise this, but a leaked password is too costly to rest on a promise.
        if node.role == Role::PasswordField {
            node.value = None;
            children.clear();
        }
        // Toolkits report 0 for a bound that was never set.
        if let Some(range) = &mut node.range
            && (range.max <= range.min.or(Some(0.0)) && range.max == Some(0.0)
                || range.max.is_some_and(|max| max < range.value))
        {
            (range.min, range.max) = (range.min.filter(|min| *min != 0.0), None);
        }
        if depth >= MAX_DEPTH && !children.is_empty() {
            self.truncated = true;
            children.clear();
        }
        self.entries.push(Entry { node, parent, ..Entry::default() });
        for child in children {
            self.flatten(child, Some(index), depth + 1);
        }
        self.entries[index].end = self.entries.len();
    }

    pub(super) fn at(&self, index: usize) -> Element<'_> {
        Element { snapshot: self, index }
    }

    pub fn root(&self) -> Element<'_> {
        self.at(0)
    }

    /// What can be operated: the topmost modal, or else the whole window.
    pub fn surface(&self) -> Element<'_> {
        self.at(self.surface)
    }

    /// Every element, also those that a modal shuts out.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Element<'_>> + Clone {
        (0..self.entries.len()).map(|index| self.at(index))
    }

    /// The surface and all that is in it.
    pub fn elements(&self) -> impl DoubleEndedIterator<Item = Element<'_>> + Clone {
        self.surface().subtree()
    }

    pub fn get(&self, id: Id) -> Option<Element<'_>> {
        self.by_id.get(&id).map(|&index| self.at(index))
    }

    /// The element that `earlier` has become, even if it was renamed. For reading back, never for aiming.
    pub fn successor(&self, earlier: Element<'_>) -> Option<Element<'_>> {
        let same_window = self.window.id == earlier.snapshot.window.id;
        let same_key =
            |now: &Element| same_window && now.key != 0 && now.key == earlier.key && now.role == earlier.role;
        self.get(earlier.id()).or_else(|| self.all().find(same_key))
    }

    pub fn focused(&self) -> Option<Element<'_>> {
        self.elements().rfind(|element| element.is(States::FOCUSED) && element.showing())
    }

    /// What a click at `point` would reach: a control if one is there, else the innermost element.
    pub fn under(&self, point: Point) -> Option<Element<'_>> {
        let mut hits =
            self.all().filter(|hit| hit.showing() && hit.bounds.is_some_and(|bounds| bounds.contains(point)));
        hits.clone().rfind(|hit| hit.role.is_control() || hit.is(States::CLICKABLE)).or_else(|| hits.next_back())
    }

    /// Whether the surface is a dialog, be it a window of its own or not.
    pub fn is_dialog(&self) -> bool {
        self.window.dialog || matches!(self.surface().role, Role::Dialog | Role::Alert)
    }

    /// Whether its picture is all that is known of the window, so that nothing says where keys would go.
    pub fn is_only_picture(&self) -> bool {
        let pictured = |element: Element| element.is(States::PICTURED);
        self.all().any(pictured) && !self.all().any(|element| element.is(States::EDITABLE) || element.role.is_input())
    }

    /// The window as a message names it.
    pub fn title(&self) -> String {
        quoted(if self.window.title.is_empty() { &self.app.name } else { &self.window.title })
    }
}

/// A node in its snapshot.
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
