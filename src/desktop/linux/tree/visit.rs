//! Decides whether one element belongs in the tree, and whether to look inside it.

use atspi::{Role as Native, State, StateSet};

use super::children::Children;
use super::describe::Described;
use super::{Reader, translate};
use crate::desktop::Detail;
use crate::desktop::linux::bus::Toolkit;
use crate::desktop::linux::element::{Element, Seat, Target, enabled};
use crate::screen::{Node, Point, Rect, Role, States};

/// What an element takes from its ancestors.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub inherited: States,
    pub parent_role: Role,
    /// The nearest ancestor that scrolls, and its viewport in the toolkit's units.
    pub scroller: Option<usize>,
    pub viewport: Option<Rect>,
    pub drift: Point,
    pub in_popup: bool,
    pub in_page: bool,
    pub in_sheet: bool,
}

pub struct Visit {
    pub element: Element,
    pub seat: Option<Seat>,
    pub parent: Option<usize>,
    /// Its place among its siblings.
    pub order: usize,
    pub context: Context,
}

impl Visit {
    /// A window, or a pop-up that goes after the window's own children.
    pub fn top(element: Element, parent: Option<usize>) -> Self {
        Self { element, seat: None, parent, order: Found::POPUP, context: Context::default() }
    }
}

pub struct Found {
    pub node: Node,
    pub native: Native,
    pub target: Target,
    pub parent: Option<usize>,
    pub order: usize,
    pub in_page: bool,
}

impl Found {
    pub const POPUP: usize = usize::MAX;
}

pub struct Below {
    pub children: Children,
    pub context: Context,
    pub scrolls: bool,
}

pub enum Outcome {
    Hidden,
    OutOfView(Visit),
    Found(Box<Found>, Below),
}

impl Reader<'_> {
    pub(super) async fn visit(&self, mut visit: Visit) -> Outcome {
        if visit.context.in_sheet && visit.seat.is_some() {
            return self.sheet_cell(visit).await;
        }
        let (element, context) = (&visit.element, visit.context);
        let toolkit = element.toolkit();
        let cached = self.cache.item(element);
        let states = match cached {
            Some(item) => Some(item.states),
            None => element.states().await,
        };
        let Some(states) = states else { return Outcome::Hidden };

        let mut inherited = context.inherited;
        let showing = states.contains(if toolkit == Toolkit::Gtk4 { State::Visible } else { State::Showing });
        if !showing && visit.order != Found::POPUP {
            if matches!(context.parent_role, Role::Menu | Role::MenuItem | Role::PopUp) {
                // An item that the app has withdrawn from a GTK menu still fires, so it must not be offered.
                let withdrawn =
                    toolkit == Toolkit::Gtk3 && context.parent_role == Role::Menu && !states.contains(State::Visible);
                if withdrawn || self.detail == Detail::Showing {
                    return Outcome::Hidden;
                }
                inherited |= States::FOLDED;
            } else if !inherited.contains(States::FOLDED) {
                if !self.scrolled_away(&visit, states).await {
                    return Outcome::Hidden;
                } else if !inherited.contains(States::OFFSCREEN) {
                    return Outcome::OutOfView(visit);
                }
            }
        }

        let identity = async {
            match cached {
                Some(item) => (Some(item.role), item.name.clone()),
                None => tokio::join!(element.role(), element.name()),
            }
        };
        let folded = inherited.contains(States::FOLDED);
        let place = async |wanted: bool| if wanted && !folded { element.extents().await } else { None };
        let always_placed = context.viewport.is_some() || toolkit == Toolkit::Gtk4;
        let ((native, name), extents) = tokio::join!(identity, place(always_placed));
        let Some(native) = native else { return Outcome::Hidden };
        let Some(role) = translate::role(native, states, &name, toolkit) else { return Outcome::Hidden };
        let scrolls = matches!(role, Role::ScrollArea | Role::Document) || states.contains(State::ManagesDescendants);
        // A plain group takes its bounds from its children, which saves a call.
        let extents = if always_placed { extents } else { place(role != Role::Group || scrolls).await };

        let away = inherited.intersects(States::FOLDED | States::OFFSCREEN);
        let floats = matches!(role, Role::Menu | Role::Popover);
        if toolkit == Toolkit::Qt && context.parent_role == Role::PopUp && role == Role::List {
            // Qt says that the list is showing even while it is closed.
            let list = extents.map(|rect| self.space.to_screen(rect, context.drift));
            if !list.is_some_and(|list| self.overlays.iter().any(|overlay| overlay.contains(list.centre()))) {
                inherited |= States::FOLDED;
            }
        } else if visit.seat.is_some() && extents.is_none() && !away {
            // GTK 3 says that every cell is showing.
            return Outcome::OutOfView(visit);
        } else if matches!(toolkit, Toolkit::Gtk4 | Toolkit::Qt) && !floats && !away {
            match (extents, context.viewport) {
                (Some(rect), Some(viewport)) if !rect.overlaps(viewport) => return Outcome::OutOfView(visit),
                // GTK 4 leaves pages that are not on top visible, but gives them no room.
                (None, _) if toolkit == Toolkit::Gtk4 && visit.parent.is_some() => return Outcome::Hidden,
                _ => {}
            }
        }
        if inherited.contains(States::FOLDED) && self.detail == Detail::Showing {
            return Outcome::Hidden;
        }

        let mut node = Node::new(role, translate::name(&name, role, toolkit));
        node.states = translate::states(states, native, role, toolkit) | inherited;
        let drift = self.drift(element, native, role, extents, context.drift).await;
        node.bounds = extents.map(|rect| self.space.to_screen(rect, drift));
        node.key = element.key();
        // Only prose has a say in what lies below it. Anything else is described while its children are listed.
        let prose = translate::holds_prose(native);
        let described =
            if prose { self.describe(&mut node, element, native, context).await } else { Described::default() };

        let scrolls = scrolls || described.scrolls;
        let mut below = Context { inherited, parent_role: node.role, drift, ..context };
        below.in_popup |= role == Role::PopUp;
        // Browsers show the chosen option of a closed pop-up.
        if role == Role::PopUp && below.in_page && node.is(States::EXPANDABLE) && !node.is(States::EXPANDED) {
            below.inherited |= States::FOLDED;
        }
        below.in_page |= native == Native::DocumentWeb;
        below.in_sheet = native == Native::DocumentSpreadsheet || (context.in_sheet && role == Role::Table);
        if toolkit == Toolkit::Gtk4 && !enabled(states) {
            below.inherited |= States::DISABLED;
        }
        if floats || scrolls {
            below.viewport = extents.filter(|_| scrolls);
        }
        let is_leaf = described.is_leaf || self.is_leaf(&node, states, toolkit, context);
        let named = !node.name.is_empty();
        let children = async {
            if is_leaf { Children::default() } else { self.children(element, role, named, states, &below).await }
        };
        let description = async {
            if !prose {
                self.describe(&mut node, element, native, context).await;
            }
        };
        let (children, ()) = tokio::join!(children, description);
        // Qt's menus are items until one looks inside them.
        if toolkit == Toolkit::Qt && role == Role::MenuItem && !children.list.is_empty() {
            (node.role, node.shortcut) = (Role::Menu, None);
        }
        visit.context.drift = drift;
        Outcome::Found(visit.found(node, native), Below { children, context: below, scrolls })
    }

    /// Tells what is scrolled out of view from what is hidden: neither is `Showing`, but only the first has a place.
    async fn scrolled_away(&self, visit: &Visit, states: StateSet) -> bool {
        let element = &visit.element;
        visit.context.viewport.is_some()
            && (visit.seat.is_some() || states.contains(State::Visible))
            && (visit.seat.is_some() || element.toolkit() == Toolkit::Chromium || element.extents().await.is_some())
    }

    fn is_leaf(&self, node: &Node, states: StateSet, toolkit: Toolkit, context: Context) -> bool {
        match node.role {
            Role::Menu => {
                let closed = toolkit == Toolkit::Gtk3
                    && context.parent_role == Role::MenuBar
                    && !states.contains(State::Selected);
                closed && self.detail == Detail::Showing
            }
            Role::Slider | Role::Stepper | Role::Progress | Role::Image | Role::PasswordField | Role::Terminal => true,
            Role::TextField | Role::TextArea | Role::SearchField => toolkit == Toolkit::Chromium,
            Role::Text | Role::ScrollBar => matches!(toolkit, Toolkit::Qt | Toolkit::Chromium),
            Role::Button | Role::CheckBox | Role::Radio => toolkit == Toolkit::Chromium && !node.name.is_empty(),
            _ => false,
        }
    }

    /// Hundreds of a sheet's cells show at once, so each is asked as little as will do.
    async fn sheet_cell(&self, visit: Visit) -> Outcome {
        let (element, Some(seat)) = (&visit.element, &visit.seat) else { return Outcome::Hidden };
        let (text, extents, states) = tokio::join!(element.text(), element.extents(), element.states());
        let (Some(text), Some(extents), Some(states)) = (text, extents, states) else { return Outcome::Hidden };
        let mut node = Node::new(Role::Cell, text.clone());
        if !text.is_empty()
            && let Some(formula) = element.attributes().await.remove("Formula").filter(|formula| !formula.is_empty())
        {
            node.help = format!("={}", formula.trim_start_matches('='));
        }
        node.set_value(text);
        node.identifier = translate::cell_address(seat.row, seat.column);
        node.labelled_by.clone_from(&node.identifier);
        node.states |= translate::states(states, Native::TableCell, Role::Cell, element.toolkit());
        node.states.set(States::EDITABLE, states.contains(State::Editable));
        node.bounds = Some(self.space.to_screen(extents, visit.context.drift));
        node.key = seat.table.key_of((seat.row, seat.column));
        let below = Below { children: Children::default(), context: visit.context, scrolls: false };
        Outcome::Found(visit.found(node, Native::TableCell), below)
    }
}

impl Visit {
    fn found(self, node: Node, native: Native) -> Box<Found> {
        let target = Target { element: self.element, seat: self.seat, drift: self.context.drift, editor: None };
        Box::new(Found { node, native, target, parent: self.parent, order: self.order, in_page: self.context.in_page })
    }
}
