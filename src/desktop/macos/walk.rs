//! Reads a window's tree, at one call a node and none for rows out of view.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;

use super::facts::Facts;
use super::link::{Answer, Fault, Link, unless_gone};
use super::system::Element;
use super::translate::{self, Context, NODE};
use crate::desktop::Detail;
use crate::screen::{MAX_DEPTH, MAX_NODES, Node, Rect, Role, States, Tree};

/// Controls that are scrolled out of view are a convenience, so only this many are read.
const MAX_OFFSCREEN: usize = 400;
/// Learning whether a picture or group can be pressed takes a call of its own.
const MAX_PROBES: usize = 16;
const AT_ONCE: Duration = Duration::from_millis(500);

/// Asking an app for its role is also what wakes the accessibility of some browsers.
const APP: &[&str] = &[
    "AXRole",
    "AXChildren",
    "AXWindows",
    "AXMenuBar",
    "AXExtrasMenuBar",
    "AXMainWindow",
    "AXFocusedWindow",
    "AXFocusedUIElement",
];

#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub(super) context: Context,
    pub(super) depth: usize,
    /// The part of the screen that the enclosing window and scroll areas show.
    view: Option<Rect>,
    offscreen: bool,
    /// The parent is a pop-up that says that it is closed.
    pub(super) collapsed: bool,
}

pub(super) struct Walk<'a> {
    link: &'a Link,
    pub(super) detail: Detail,
    /// Labels are read ahead of their turn, and still only once.
    known: HashMap<Element, Arc<Facts>>,
    /// Apps list some elements under several parents, or under themselves.
    seen: HashSet<Element>,
    marked: HashMap<Element, Mark>,
    offscreen: usize,
    probes: usize,
    pub(super) truncated: bool,
    /// What ended the walk early.
    fault: Option<Fault>,
}

/// What one element says about another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Default,
    Header,
}

pub(super) async fn read(link: &Link, pid: u32, window: &Element, detail: Detail) -> Answer<Tree> {
    let app = link.facts(&link.system.application(pid), APP).await?;
    let facts = link.facts(window, NODE).await?;
    // A dead element can also answer with a batch in which everything is missing.
    if facts.role().is_empty() {
        return Err(Fault::Gone);
    }
    let mut walk = Walk::new(link, detail);
    walk.known.insert(window.clone(), Arc::new(facts));
    let mut root = walk.visit(window, Position::default()).await.ok_or(Fault::Gone)?;
    let inside = Position { depth: 1, ..Position::default() };
    if ["AXFocusedWindow", "AXMainWindow"].iter().any(|name| app.element(name) == Some(window)) {
        root.children.extend(walk.floating(&app, inside).await);
    }
    if let Some(bar) = app.element("AXMenuBar") {
        root.children.extend(walk.menu_bar(bar).await);
    }
    if let Some(focused) = app.element("AXFocusedUIElement") {
        mark_focus(&mut root, focused.key());
    }
    match walk.fault {
        Some(fault @ Fault::NoPermission) => Err(fault),
        Some(Fault::Expired(expired)) if link.deadline.interrupted() => Err(expired.into()),
        fault => Ok(Tree { root, truncated: walk.truncated || fault.is_some() }),
    }
}

/// `AXFocused` is false throughout an app that is not in front, but the app still knows where its focus is.
fn mark_focus(node: &mut Node, key: u64) {
    if node.key == key {
        node.states |= States::FOCUSED;
    }
    node.children.iter_mut().for_each(|child| mark_focus(child, key));
}

impl<'a> Walk<'a> {
    pub(super) fn new(link: &'a Link, detail: Detail) -> Self {
        let (known, seen, marked) = Default::default();
        Self { link, detail, known, seen, marked, offscreen: 0, probes: 0, truncated: false, fault: None }
    }

    /// Awaits one call. After a hang or the deadline it makes no more, and the walk unwinds with what it has.
    async fn attempt<T>(&mut self, call: impl Future<Output = Answer<T>>) -> Option<T> {
        if self.fault.is_some() {
            return None;
        }
        let asked = Instant::now();
        match unless_gone(call.await) {
            Ok(answer) => return answer,
            // A view that another process draws fails like this, but at once, when that process is gone.
            Err(Fault::Hung) if asked.elapsed() < AT_ONCE => self.truncated = true,
            Err(fault) => self.fault = Some(fault),
        }
        None
    }

    pub(super) async fn facts(&mut self, element: &Element, names: &'static [&'static str]) -> Option<Arc<Facts>> {
        if let Some(facts) = self.known.get(element) {
            return Some(Arc::clone(facts));
        }
        let facts = Arc::new(self.attempt(self.link.facts(element, names)).await?);
        self.known.insert(element.clone(), Arc::clone(&facts));
        Some(facts)
    }

    /// Whether `element` is new, and within the limits.
    pub(super) fn admit(&mut self, element: &Element, depth: usize) -> bool {
        let room = self.seen.len() < MAX_NODES && depth < MAX_DEPTH;
        self.truncated |= !room;
        room && self.seen.insert(element.clone())
    }

    /// Context menus and some popovers hang from the app, not from the window that they cover.
    async fn floating(&mut self, app: &Facts, at: Position) -> Vec<Node> {
        let listed =
            |child| ["AXWindows", "AXMenuBar", "AXExtrasMenuBar"].iter().any(|name| app.elements(name).contains(child));
        let mut nodes = Vec::new();
        for child in app.elements("AXChildren") {
            if !listed(child)
                && self
                    .facts(child, NODE)
                    .await
                    .is_some_and(|facts| facts.is_open_menu() || facts.role() == "AXPopover")
            {
                nodes.extend(self.visit(child, at).await);
            }
        }
        nodes
    }

    fn visit<'s>(&'s mut self, element: &'s Element, at: Position) -> BoxFuture<'s, Option<Node>> {
        Box::pin(async move {
            // Boxed, so that each level of a deep tree takes little stack.
            let (mut node, children, inside) = Box::pin(self.open(element, at)).await?;
            for child in &children {
                if inside.offscreen && self.offscreen >= MAX_OFFSCREEN {
                    break;
                }
                node.children.extend(self.visit(child, inside).await);
            }
            if node.role == Role::ScrollArea && overflows(&node) {
                node.states |= States::SCROLLABLE;
            }
            Some(*node)
        })
    }

    /// One node, the children that remain to be visited, and their position.
    async fn open(&mut self, element: &Element, at: Position) -> Option<(Box<Node>, Vec<Element>, Position)> {
        if !self.admit(element, at.depth) {
            return None;
        }
        // Tables live in scroll areas, and a table that is asked for its children makes one for every row.
        let wary = at.context.parent == Role::ScrollArea && !self.known.contains_key(element);
        let facts = self.facts(element, if wary { &NODE[..NODE.len() - 1] } else { NODE }).await?;
        let mut role = translate::role(&facts, at.context)?;
        if role == Role::Menu && (at.context.in_popup || !at.context.web) {
            return Some((Box::new(self.menu(&facts, at).await?), Vec::new(), at));
        }
        if self.marked.get(element) == Some(&Mark::Header) {
            role = Role::ColumnHeader;
        }
        let mut node = Box::new(translate::node(&facts, role, at.context));
        let inside = self.enter(&facts, &mut node, at)?;
        self.complete(&facts, &mut node, at).await;
        Some((node, self.children(&facts, role, at, wary).await, inside))
    }

    /// The position of the node's children, or nothing if it is out of view and not wanted.
    fn enter(&mut self, facts: &Facts, node: &mut Node, at: Position) -> Option<Position> {
        // These draw outside their parents.
        let floats = matches!(node.role, Role::Window | Role::Dialog | Role::Popover);
        let offscreen = !floats && (at.offscreen || out_of_view(facts, at));
        if offscreen {
            if self.detail == Detail::Showing || self.offscreen >= MAX_OFFSCREEN {
                return None;
            }
            self.offscreen += 1;
            node.states |= States::OFFSCREEN;
        }
        let frame = node.bounds.filter(|frame| !frame.is_empty());
        let view = match (node.role, frame, at.view) {
            _ if floats && !at.context.web => frame,
            (Role::ScrollArea, Some(frame), view) => Some(view.map_or(frame, |view| intersection(frame, view))),
            (_, _, view) => view,
        };
        let context = Context {
            parent: node.role,
            web: at.context.web || node.role == Role::Document,
            in_popup: at.context.in_popup || node.role == Role::PopUp,
        };
        let collapsed = context.web && node.role == Role::PopUp && !facts.is("AXExpanded");
        Some(Position { context, depth: at.depth + 1, view, offscreen, collapsed })
    }

    /// Adds what the node's own batch could not say.
    async fn complete(&mut self, facts: &Facts, node: &mut Node, at: Position) {
        self.marked.extend(facts.element("AXDefaultButton").map(|button| (button.clone(), Mark::Default)));
        if node.role == Role::Table && at.context.web {
            self.marked
                .extend(facts.elements("AXColumnHeaderUIElements").iter().map(|cell| (cell.clone(), Mark::Header)));
        }
        if self.marked.get(&facts.of) == Some(&Mark::Default) {
            node.states |= States::DEFAULT;
        }
        if let Some(label) = facts.element("AXTitleUIElement").filter(|_| at.depth > 0)
            && let Some(label) = self.facts(label, NODE).await
        {
            node.labelled_by = translate::caption(&label);
        }
        // A read-only line of text has a role of its own. A read-only text area has not, nor has a custom editor.
        let custom = node.role == Role::Group && facts.is("AXFocused") && facts.get("AXValue").text().is_some();
        if node.role == Role::TextArea || custom {
            let editable = self.attempt(self.link.settable(&facts.of, "AXValue")).await == Some(true);
            node.states.set(States::EDITABLE, editable);
            if custom && editable {
                node.role = Role::TextArea;
                node.set_value(facts.text("AXValue").to_owned());
            }
        }
        let unclear =
            matches!(node.role, Role::Image | Role::Group) && !node.is(States::SELECTABLE | States::OFFSCREEN);
        if unclear && !node.name.is_empty() && at.context.parent != Role::Cell && self.probes < MAX_PROBES {
            self.probes += 1;
            let actions = self.attempt(self.link.actions(&facts.of)).await.unwrap_or_default();
            node.states.set(States::CLICKABLE, actions.iter().any(|action| action == "AXPress"));
        }
    }

    async fn children(&mut self, facts: &Facts, role: Role, at: Position, wary: bool) -> Vec<Element> {
        let all = |names: &[&str]| names.iter().flat_map(|name| facts.elements(name)).cloned().collect();
        match role {
            // The parts of these say nothing that the whole does not, and a password field's could give it away.
            Role::PasswordField | Role::ScrollBar | Role::Slider | Role::Progress => Vec::new(),
            Role::Text if at.context.web => Vec::new(),
            Role::Button if matches!(facts.subrole(), "AXFullScreenButton" | "AXZoomButton") => Vec::new(),
            // A web table's header repeats the cells of its first row.
            Role::Table if facts.has("AXVisibleRows") && at.context.web => all(&["AXVisibleRows"]),
            Role::Table if facts.has("AXVisibleRows") => all(&["AXHeader", "AXVisibleRows", "AXShownMenuUIElement"]),
            _ if wary => {
                let visible = if role == Role::List { self.list(facts, "AXVisibleChildren").await } else { Vec::new() };
                if visible.is_empty() { self.list(facts, "AXChildren").await } else { visible }
            }
            _ => all(&["AXChildren"]),
        }
    }

    async fn list(&mut self, facts: &Facts, name: &'static str) -> Vec<Element> {
        self.attempt(self.link.get(&facts.of, name)).await.unwrap_or_default().elements().to_vec()
    }
}

fn out_of_view(facts: &Facts, at: Position) -> bool {
    let (Some(frame), Some(view)) = (facts.frame(), at.view) else { return false };
    if !frame.is_empty() {
        return !frame.overlaps(view);
    }
    // Chromium squashes what is out of view against the edge. An empty box can still hold things that show.
    at.context.web
        && (facts.elements("AXChildren").is_empty() || matches!(facts.role(), "AXStaticText" | "AXButton" | "AXLink"))
}

pub(super) fn intersection(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    Rect::new(x, y, a.right().min(b.right()).saturating_sub(x), a.bottom().min(b.bottom()).saturating_sub(y))
}

fn overflows(area: &Node) -> bool {
    let Some(frame) = area.bounds else { return false };
    area.children.iter().any(|child| match child.role {
        Role::ScrollBar => !child.is(States::DISABLED),
        _ => child.bounds.is_some_and(|content| content.height > frame.height || content.width > frame.width),
    })
}
