//! A window at one moment: its tree flattened, labelled and given ids.

use std::collections::HashMap;

use super::identity::{self, Id, Twin};
use super::words::quoted;
use super::{App, Element, MAX_DEPTH, Node, Point, Role, States, Tree, Window, labels};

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
