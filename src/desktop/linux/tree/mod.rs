//! Reads a window's tree, one level at a time with every call of a level in flight at once.

mod cache;
mod children;
mod describe;
mod drift;
mod shape;
mod translate;
mod visit;

use std::collections::HashSet;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::time::Instant;

use self::cache::Cache;
use self::visit::{Context, Found, Outcome, Visit};
use super::bus::{Toolkit, lock};
use super::element::{Element, Target};
use super::windows::{Space, View};
use crate::deadline::{Deadline, Expired};
use crate::desktop::{Detail, Error, Result};
use crate::screen::{MAX_DEPTH, MAX_NODES, Node, Rect, Role, States, Tree};

const IN_FLIGHT: usize = 96;
/// What is scrolled out of view is read only while it stays cheap: this many subtrees, and nodes in all.
const OFFSCREEN_SUBTREES: usize = 80;
const OFFSCREEN_NODES: usize = 800;
/// One node that is walked costs about as much as this many items of the bulk cache.
const CACHE_ITEMS_PER_NODE: usize = 6;
const DIALOG_GUARD: Duration = Duration::from_millis(550);
const WAKE_LIMIT: Duration = Duration::from_secs(4);

/// What stays the same throughout one read.
struct Reader<'a> {
    detail: Detail,
    cache: Cache,
    space: Space,
    window: Option<Rect>,
    /// Where the app's menus and lists lie over its windows.
    overlays: &'a [Rect],
}

pub async fn read(view: &View, detail: Detail, deadline: &Deadline) -> Result<Tree> {
    let mut tree = match &view.top {
        Some(top) if top.toolkit() == Toolkit::Chromium => read_awake(top, view, detail, deadline).await?,
        Some(top) => read_once(top, view, detail, deadline).await?,
        None => Tree::default(),
    };
    let root = &mut tree.root;
    // While a page's alert or prompt is up, Chromium shows nothing else of the window.
    if let [dialog] = &mut root.children[..]
        && dialog.role == Role::Dialog
    {
        dialog.states |= States::MODAL;
        guard_buttons(dialog);
    }
    if root.role != Role::Alert {
        root.role = if view.window.dialog { Role::Dialog } else { Role::Window };
    }
    root.name.clone_from(&view.window.title);
    root.bounds = view.window.bounds;
    root.key = view.window.id;
    root.states -= States::MODAL;
    Ok(tree)
}

/// Chromium ignores presses in a dialog that has just opened, so they are held back from when it was first seen.
fn guard_buttons(node: &Node) {
    if let Some(Target { element, .. }) = node.handle.get().filter(|_| node.role == Role::Button) {
        lock(&element.peer.deaf_until).entry(element.path.to_string()).or_insert_with(|| Instant::now() + DIALOG_GUARD);
    }
    node.children.iter().for_each(guard_buttons);
}

/// Chromium builds its tree only once a client has asked what a screen reader would ask.
async fn read_awake(top: &Element, view: &View, detail: Detail, deadline: &Deadline) -> Result<Tree> {
    fn has_content(node: &Node) -> bool {
        node.role.is_control() || node.role.is_text() || node.children.iter().any(has_content)
    }
    fn lacks_page(node: &Node) -> bool {
        (node.role == Role::Document && node.children.is_empty() && node.name.is_empty())
            || node.children.iter().any(lacks_page)
    }
    if top.peer.woken.swap(true, Ordering::Relaxed) {
        return read_once(top, view, detail, deadline).await;
    }
    deadline.wait("the window's tree", async { tokio::join!(top.attributes(), top.labels()) }).await?;
    let patience = deadline.within(WAKE_LIMIT.min(deadline.remaining() / 2));
    loop {
        let tree = read_once(top, view, detail, deadline).await?;
        if (has_content(&tree.root) && !lacks_page(&tree.root)) || super::pause(&patience).await.is_err() {
            return Ok(tree);
        }
    }
}

async fn read_once(top: &Element, view: &View, detail: Detail, deadline: &Deadline) -> Result<Tree> {
    let peer = &top.peer;
    // Chromium's cache grows with the page, GTK 4's holds only what was visited, and Qt's is empty.
    let bulk =
        peer.toolkit == Toolkit::Gtk3 && (detail == Detail::Reachable || peer.cache_pays.load(Ordering::Relaxed));
    let cache = if bulk { deadline.wait("the window's tree", Cache::fetch(top)).await? } else { Cache::default() };
    let reader = Reader { detail, cache, space: view.space, window: view.window.bounds, overlays: &view.overlays };

    let mut walk = Walk::default();
    let tops = std::iter::once(top).chain(&view.popups).enumerate();
    let first = tops.map(|(index, element)| Visit::top(element.clone(), (index > 0).then_some(0))).collect();
    // A call that fails reads as a node that has gone, so the window must still be there afterwards.
    let whole = async {
        walk.run(&reader, first).await;
        top.states().await
    };
    match deadline.wait("the window's tree", whole).await {
        Ok(Some(_)) => {}
        Ok(None) => return Err(Error::WindowGone),
        Err(Expired::TimedOut(_)) if !walk.found.is_empty() => walk.truncated = true,
        Err(expired) => return Err(expired.into()),
    }
    if bulk && detail == Detail::Showing {
        let served = walk.found.iter().filter(|found| reader.cache.item(&found.target.element).is_some()).count();
        peer.cache_pays.store(reader.cache.len() <= served * CACHE_ITEMS_PER_NODE, Ordering::Relaxed);
    }
    let root = shape::assemble(walk.found).ok_or(Error::WindowGone)?;
    Ok(Tree { root, truncated: walk.truncated })
}

/// The nodes so far, each after its parent. Levels keep the limits repeatable from one read to the next.
#[derive(Default)]
struct Walk {
    found: Vec<Found>,
    seen: HashSet<u64>,
    offscreen_subtrees: usize,
    offscreen_nodes: usize,
    truncated: bool,
}

impl Walk {
    async fn run(&mut self, reader: &Reader<'_>, mut level: Vec<Visit>) {
        self.seen.extend(level.iter().map(|visit| visit.element.key()));
        for _ in 0..MAX_DEPTH {
            let mut next = Vec::new();
            let mut outcomes = stream::iter(level).map(|visit| reader.visit(visit)).buffered(IN_FLIGHT);
            while let Some(outcome) = outcomes.next().await {
                self.take(outcome, reader.detail, &mut next);
                if self.found.len() >= MAX_NODES {
                    self.truncated = true;
                    return;
                }
            }
            if next.is_empty() {
                return;
            }
            level = next;
        }
        self.truncated = true;
    }

    fn take(&mut self, outcome: Outcome, detail: Detail, next: &mut Vec<Visit>) {
        match outcome {
            Outcome::Hidden => {}
            Outcome::OutOfView(mut visit) => {
                self.mark_scrollable(&visit.context);
                // The cells of a table were already rationed, and a row must not lose some of them.
                self.offscreen_subtrees += usize::from(visit.seat.is_none());
                if detail == Detail::Reachable
                    && (visit.seat.is_some() || self.offscreen_subtrees <= OFFSCREEN_SUBTREES)
                {
                    visit.context.inherited |= States::OFFSCREEN;
                    next.push(visit);
                }
            }
            Outcome::Found(found, mut below) => {
                let index = self.found.len();
                // The window itself has gone, and its pop-ups have nothing to hang from.
                if found.parent.is_some_and(|parent| parent >= index) {
                    return;
                }
                self.found.push(*found);
                self.truncated |= below.children.truncated;
                if below.scrolls {
                    below.context.scroller = Some(index);
                }
                if below.children.more_out_of_view {
                    self.mark_scrollable(&below.context);
                }
                if below.context.inherited.contains(States::OFFSCREEN) {
                    self.offscreen_nodes += below.children.list.len();
                    if self.offscreen_nodes > OFFSCREEN_NODES {
                        return;
                    }
                }
                for (order, (element, seat)) in below.children.list.into_iter().enumerate() {
                    if next.len() >= MAX_NODES {
                        self.truncated = true;
                    } else if self.seen.insert(element.key()) {
                        next.push(Visit { element, seat, parent: Some(index), order, context: below.context });
                    }
                }
            }
        }
    }

    fn mark_scrollable(&mut self, context: &Context) {
        if let Some(scroller) = context.scroller.and_then(|index| self.found.get_mut(index)) {
            scroller.node.states |= States::SCROLLABLE;
        }
    }
}
