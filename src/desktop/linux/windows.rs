//! An app's windows: what accessibility says of each, joined with what the window manager knows.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use atspi::{Role as Native, State, StateSet};
use futures_util::future::join_all;

use super::bus::{Peer, Toolkit, lock};
use super::element::Element;
use super::x11::{Client, Scene};
use super::{Linux, PATIENCE, process};
use crate::deadline::{Deadline, Expired};
use crate::desktop::{Error, Result};
use crate::screen::{Handle, Point, Rect, Window};

/// No longer than passes between two calls of one read.
const JUST_NOW: Duration = Duration::from_millis(5);

/// Turns a toolkit's units into the screen's pixels.
#[derive(Debug, Clone, Copy)]
pub struct Space {
    origin: Point,
    pub scale: i32,
}

impl Default for Space {
    fn default() -> Self {
        Self { origin: Point::default(), scale: 1 }
    }
}

impl Space {
    fn between(top: &Top, client: &Client) -> Self {
        let Some(extents) = top.extents else { return Self::default() };
        let inner = client.without_shadow();
        let scale = ((f64::from(inner.width) / f64::from(extents.width)).round() as i32).clamp(1, 4);
        if top.element.toolkit() != Toolkit::Gtk4 {
            return Self { scale, ..Self::default() };
        }
        // Whatever the window has beyond its content is an even border.
        let border = |outer: i32, content: i32| outer.saturating_sub(content.saturating_mul(scale)).max(0) / 2;
        let origin = Point {
            x: inner.x + border(inner.width, extents.width),
            y: inner.y + border(inner.height, extents.height),
        };
        Self { origin, scale }
    }

    pub fn to_screen(self, rect: Rect, drift: Point) -> Rect {
        let scaled = |n: i32| n.saturating_mul(self.scale);
        let (x, y) = (scaled(rect.x).saturating_add(self.origin.x), scaled(rect.y).saturating_add(self.origin.y));
        Rect::new(x.saturating_add(drift.x), y.saturating_add(drift.y), scaled(rect.width), scaled(rect.height))
    }
}

/// One window as it is now.
pub struct View {
    pub window: Window,
    /// `None` for a window that has no accessibility tree.
    pub top: Option<Element>,
    /// `None` for a window that is not on an X display.
    pub client: Option<u32>,
    pub space: Space,
    /// Menus and lists that are top-level windows of their own, and open over this one.
    pub popups: Vec<Element>,
    pub overlays: Vec<Rect>,
}

/// What a listed window's handle holds, for the read that directly follows the listing.
struct Listed(Mutex<Option<(Instant, View)>>);

impl View {
    pub fn into_listed(self) -> Window {
        let window = self.window.clone();
        Window { handle: Handle::new(Listed(Mutex::new(Some((Instant::now(), self))))), ..window }
    }

    /// It serves once, so a second read of the same window asks again.
    pub fn just_listed(window: &Window) -> Option<Self> {
        let (when, view) = lock(&window.handle.get::<Listed>()?.0).take()?;
        (when.elapsed() < JUST_NOW).then_some(view)
    }
}

/// A child of an app's accessible root.
struct Top {
    element: Element,
    role: Native,
    states: StateSet,
    name: String,
    extents: Option<Rect>,
}

impl Top {
    async fn read(element: Element) -> Option<Self> {
        let (role, states, name, extents) =
            tokio::join!(element.role(), element.states(), element.name(), element.extents());
        let states = states.filter(|states| states.intersects(State::Showing | State::Visible | State::Iconified))?;
        Some(Self { role: role?, states, name, extents, element })
    }

    fn is_dialog(&self) -> bool {
        matches!(
            self.role,
            Native::Dialog | Native::Alert | Native::FileChooser | Native::ColorChooser | Native::FontChooser
        )
    }

    fn is_popup(&self) -> bool {
        matches!(self.role, Native::Menu | Native::PopupMenu | Native::ToolTip)
    }

    /// How unlike an X window it is; `None` if it cannot be that window.
    fn distance(&self, client: &Client) -> Option<u64> {
        let titled = self.name == client.title || (!client.title.is_empty() && self.name.starts_with(&client.title));
        let apart = self.extents.map_or(u64::from(u32::MAX), |extents| {
            let (ours, theirs) =
                (Space::between(self, client).to_screen(extents, Point::default()), client.without_shadow());
            let gaps =
                [(ours.x, theirs.x), (ours.y, theirs.y), (ours.width, theirs.width), (ours.height, theirs.height)];
            gaps.iter().map(|(a, b)| u64::from(a.abs_diff(*b))).sum()
        });
        // A title bar and borders account for this much.
        let near = apart < 160;
        let focus_differs = self.states.contains(State::Active) != client.active;
        (!self.is_popup() && (near || (titled && !self.name.is_empty())))
            .then_some(apart + if titled { 0 } else { 200 } + u64::from(focus_differs))
    }
}

impl Linux {
    /// Topmost first.
    pub(super) async fn views(&self, pid: u32, name: &str, deadline: &Deadline) -> Result<Vec<View>> {
        // The display comes first: a window that it shows is by then in the tree, if it ever will be.
        let (scene, peers) =
            tokio::try_join!(self.scene(Some(pid), deadline), answered(name, deadline, self.bus.peers(pid)))?;
        let tops = async {
            let mut tops = Vec::new();
            let mut peers = peers?;
            // It may have joined the bus while the display was asked.
            if peers.is_empty() {
                peers = self.bus.peers(pid).await?;
            }
            for peer in peers {
                let children = Element::root(&peer).children().await;
                tops.extend(join_all(children.into_iter().map(Top::read)).await.into_iter().flatten());
                if !scene.overlays.is_empty() {
                    tops.extend(unlisted_menus(&peer).await);
                }
                lock(&peer.matched).retain(|id| scene.clients.iter().any(|client| client.id == *id));
            }
            Ok::<_, Error>(tops)
        };
        let tops = answered(name, deadline, tops).await??;
        if tops.is_empty() && !process::is_alive(pid) {
            return Err(Error::AppGone(name.to_owned()));
        }
        Ok(join(pid, &tops, &scene))
    }

    pub(super) async fn view(&self, window: &Window, deadline: &Deadline) -> Result<View> {
        let views = self.views(window.pid, &process::name(window.pid), deadline).await?;
        // A window that was listed before its tree appeared goes by the display's number for it.
        let same = |view: &View| view.window.id == window.id || view.client.map(u64::from) == Some(window.id);
        views.into_iter().find(same).ok_or(Error::WindowGone)
    }
}

/// Qt leaves context menus out of its tree. They are known only from having been announced.
async fn unlisted_menus(peer: &Arc<Peer>) -> Vec<Top> {
    let announced: Vec<Element> =
        lock(&peer.announced).iter().filter_map(|path| Element::root(peer).at("", path)).collect();
    let read = announced.into_iter().map(|element| async move {
        let top = Top::read(element).await.filter(Top::is_popup)?;
        // A submenu is reached through its item.
        (top.element.parent().await?.role().await? != Native::MenuItem).then_some(top)
    });
    join_all(read).await.into_iter().flatten().collect()
}

/// Waits for an app's answer, but not for all the time there is.
pub async fn answered<T>(app: &str, deadline: &Deadline, work: impl Future<Output = T>) -> Result<T> {
    match deadline.within(PATIENCE).wait(app, work).await {
        Err(Expired::TimedOut(_)) if !deadline.remaining().is_zero() => Err(Error::NotResponding(app.to_owned())),
        other => Ok(other?),
    }
}

/// For each top, the index of its X window. The likeliest pairs are settled first.
fn pair(tops: &[Top], clients: &[Client]) -> Vec<Option<usize>> {
    let mut pairs = Vec::new();
    for (t, top) in tops.iter().enumerate() {
        // Among twins, both lists are in the order of creation.
        pairs.extend(
            clients.iter().enumerate().filter_map(|(c, client)| Some((top.distance(client)?, t, client.id, c))),
        );
    }
    pairs.sort_unstable();
    let mut paired = vec![None; tops.len()];
    for (_, t, _, c) in pairs {
        if paired[t].is_none() && !paired.contains(&Some(c)) {
            paired[t] = Some(c);
        }
    }
    paired
}

fn join(pid: u32, tops: &[Top], scene: &Scene) -> Vec<View> {
    let paired = pair(tops, &scene.clients);
    let id_of = |c: usize| match paired.iter().position(|pair| *pair == Some(c)) {
        Some(t) => tops[t].element.key(),
        None => u64::from(scene.clients[c].id),
    };
    let mut ranked = Vec::new();
    let mut popups = Vec::new();
    for (top, c) in tops.iter().zip(&paired) {
        let over = |rect: Rect| {
            scene.overlays.iter().any(|overlay| overlay.overlaps(rect) && overlay.width.abs_diff(rect.width) < 80)
        };
        let floating = top.extents.is_some_and(over)
            || (scene.clients.is_empty() && (top.is_popup() || top.role == Native::Window));
        let real = !top.is_popup() && top.role != Native::Window && (top.is_dialog() || !top.name.is_empty());
        let showing = top.states.contains(State::Showing);
        match c {
            Some(c) => {
                lock(&top.element.peer.matched).insert(scene.clients[*c].id);
                ranked.push((*c, view(pid, Some(top), Some(&scene.clients[*c]))));
            }
            None if showing && floating && !top.is_dialog() => popups.push(top.element.clone()),
            // Not on the display, or so new that the window manager has yet to list it.
            None if showing && real => {
                ranked
                    .push((usize::MAX - usize::from(!top.states.contains(State::Active)), view(pid, Some(top), None)));
            }
            None => {}
        }
    }
    for (c, client) in scene.clients.iter().enumerate() {
        if !tops.iter().any(|top| lock(&top.element.peer.matched).contains(&client.id)) {
            ranked.push((c, view(pid, None, Some(client))));
        }
    }
    for (c, view) in &mut ranked {
        let owner = scene.clients.get(*c).and_then(|client| client.owner);
        view.window.parent = scene.clients.iter().position(|client| Some(client.id) == owner).map(id_of);
        view.overlays.clone_from(&scene.overlays);
    }
    ranked.sort_by_key(|(rank, view)| Reverse((!view.window.minimized, *rank)));
    let mut views: Vec<View> = ranked.into_iter().map(|(_, view)| view).collect();
    let active = views.iter().position(|view| view.window.active).unwrap_or(0);
    for (index, view) in views.iter_mut().enumerate() {
        view.window.active = index == active;
    }
    if let Some(view) = views.get_mut(active) {
        view.popups = popups;
    }
    views
}

fn view(pid: u32, top: Option<&Top>, client: Option<&Client>) -> View {
    let has = |state| top.is_some_and(|top| top.states.contains(state));
    let title =
        client.map(|client| &client.title).filter(|title| !title.trim().is_empty()).or(top.map(|top| &top.name));

    let window = Window {
        id: top.map(|top| top.element.key()).or(client.map(|client| client.id.into())).unwrap_or_default(),
        pid,
        title: title.cloned().unwrap_or_default(),
        bounds: client.map(|client| client.bounds).or(top.and_then(|top| top.extents)),
        dialog: top.is_some_and(Top::is_dialog) || client.is_some_and(|client| client.dialog),
        modal: has(State::Modal) || client.is_some_and(|client| client.modal),
        parent: None,
        active: client.map_or(has(State::Active), |client| client.active),
        minimized: client.map_or(has(State::Iconified), |client| client.minimized),
        handle: Handle::default(),
    };
    View {
        window,
        top: top.map(|top| top.element.clone()),
        client: client.map(|client| client.id),
        space: top.zip(client).map(|(top, client)| Space::between(top, client)).unwrap_or_default(),
        popups: Vec::new(),
        overlays: Vec::new(),
    }
}
