//! What is on the display, and what the user is doing there.

use std::time::{Duration, SystemTime};

use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::screensaver::ConnectionExt as _;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, MapState, PropMode};
use x11rb::wrapper::ConnectionExt as _;

use super::{Reply, X};
use crate::desktop::Front;
use crate::screen::Rect;

/// The server's clock and ours may place one event this far apart.
const SKEW_MS: u64 = 40;

/// A window that the window manager looks after.
#[derive(Debug, Clone, Default)]
pub struct Client {
    pub id: u32,
    pub pid: u32,
    pub title: String,
    /// The names in `WM_CLASS`.
    pub class: Vec<String>,
    /// Without the window manager's frame.
    pub bounds: Rect,
    /// Left, right, top and bottom of the shadow that it draws around itself.
    shadow: [i32; 4],
    /// The window that it is a dialog of.
    pub owner: Option<u32>,
    pub dialog: bool,
    pub modal: bool,
    pub minimized: bool,
    pub active: bool,
}

impl Client {
    pub fn without_shadow(&self) -> Rect {
        let ([left, right, top, bottom], all) = (self.shadow, self.bounds);
        Rect::new(all.x + left, all.y + top, all.width - left - right, all.height - top - bottom)
    }
}

#[derive(Debug, Default)]
pub struct Scene {
    /// Bottom first.
    pub clients: Vec<Client>,
    /// The menus, lists and tooltips of the process that was asked about.
    pub overlays: Vec<Rect>,
}

impl X {
    pub fn scene(&self, pid: Option<u32>) -> Reply<Scene> {
        let (listed, active) = (self.ask(self.root, self.atoms._NET_CLIENT_LIST_STACKING)?, self.active()?);
        let (overlays, unmanaged) = self.top_levels()?;
        let listed = Some(listed.numbers()).filter(|listed| !listed.is_empty());
        let ids = match listed {
            Some(listed) => listed,
            None if self.is_managed()? => Vec::new(),
            None => unmanaged,
        };
        let mut scene = Scene::default();
        for (id, owner) in ids.iter().zip(self.pids(&ids)?) {
            if pid.is_none_or(|pid| pid == owner) {
                scene.clients.extend(self.client(*id)?.map(|client| Client {
                    pid: owner,
                    active: active == Some(*id),
                    ..client
                }));
            }
        }
        for (id, owner) in overlays.iter().zip(self.pids(&overlays)?) {
            if pid == Some(owner) {
                scene.overlays.extend(self.bounds(*id)?.filter(|rect| rect.width > 1));
            }
        }
        Ok(scene)
    }

    pub(super) fn is_managed(&self) -> Reply<bool> {
        Ok(self.ask(self.root, self.atoms._NET_SUPPORTING_WM_CHECK)?.first().is_some())
    }

    /// The root's visible children, bottom first: those that bypass the window manager, and the rest.
    pub(super) fn top_levels(&self) -> Reply<(Vec<u32>, Vec<u32>)> {
        let children = self.connection.query_tree(self.root)?.reply()?.children;
        let asked: Result<Vec<_>, _> =
            children.iter().map(|child| self.connection.get_window_attributes(*child)).collect();
        let (mut overlays, mut rest) = (Vec::new(), Vec::new());
        for (child, attributes) in children.into_iter().zip(asked?) {
            match attributes.reply() {
                Ok(attributes) if attributes.map_state != MapState::VIEWABLE => {}
                Ok(attributes) if attributes.override_redirect => overlays.push(child),
                Ok(_) => rest.push(child),
                Err(_) => {}
            }
        }
        Ok((overlays, rest))
    }

    /// The server's word comes first: a window's own may be missing, or from another pid namespace.
    pub(super) fn pids(&self, windows: &[u32]) -> Reply<Vec<u32>> {
        let mut asked = Vec::new();
        for window in windows {
            let spec = ClientIdSpec { client: *window, mask: ClientIdMask::LOCAL_CLIENT_PID };
            asked
                .push((self.connection.res_query_client_ids(&[spec]).ok(), self.ask(*window, self.atoms._NET_WM_PID)?));
        }
        let pids = asked.into_iter().map(|(known, claimed)| {
            let known = known.and_then(|known| known.reply().ok()?.ids.first()?.value.first().copied());
            known.filter(|pid| *pid != 0).or(claimed.first()).unwrap_or(0)
        });
        Ok(pids.collect())
    }

    pub(super) fn bounds(&self, window: u32) -> Reply<Option<Rect>> {
        let (size, place) =
            (self.connection.get_geometry(window)?, self.connection.translate_coordinates(window, self.root, 0, 0)?);
        let both = size.reply().ok().zip(place.reply().ok());
        Ok(both.map(|(size, place)| {
            Rect::new(place.dst_x.into(), place.dst_y.into(), size.width.into(), size.height.into())
        }))
    }

    pub(super) fn is_viewable(&self, window: u32) -> Reply<bool> {
        Ok(self
            .connection
            .get_window_attributes(window)?
            .reply()
            .is_ok_and(|reply| reply.map_state == MapState::VIEWABLE))
    }

    /// `None` for a splash screen, and for a window that has just closed.
    fn client(&self, id: u32) -> Reply<Option<Client>> {
        let atoms = &self.atoms;
        let (title, old_title) = (self.ask(id, atoms._NET_WM_NAME)?, self.ask(id, AtomEnum::WM_NAME)?);
        let (class, owner) = (self.ask(id, AtomEnum::WM_CLASS)?, self.ask(id, AtomEnum::WM_TRANSIENT_FOR)?);
        let (state, kind) = (self.ask(id, atoms._NET_WM_STATE)?, self.ask(id, atoms._NET_WM_WINDOW_TYPE)?);
        let shadow = self.ask(id, atoms._GTK_FRAME_EXTENTS)?;
        let bounds = self.bounds(id)?;
        let (state, kind, owner) = (state.numbers(), kind.numbers(), owner.first());
        let shadow: [u32; 4] = shadow.numbers().try_into().unwrap_or_default();
        Ok(bounds.filter(|_| !kind.contains(&atoms._NET_WM_WINDOW_TYPE_SPLASH)).map(|bounds| Client {
            id,
            title: Some(title.text()).filter(|title| !title.is_empty()).unwrap_or_else(|| old_title.text()),
            class: class.text().split_terminator('\0').map(str::to_owned).collect(),
            bounds,
            shadow: shadow.map(|width| width.min(500) as i32),
            owner,
            dialog: owner.is_some() || kind.contains(&atoms._NET_WM_WINDOW_TYPE_DIALOG),
            modal: state.contains(&atoms._NET_WM_STATE_MODAL),
            minimized: state.contains(&atoms._NET_WM_STATE_HIDDEN),
            ..Client::default()
        }))
    }

    pub(super) fn active(&self) -> Reply<Option<u32>> {
        match self.ask(self.root, self.atoms._NET_ACTIVE_WINDOW)?.first() {
            None if !self.is_managed()? => self.top_level_of(self.connection.get_input_focus()?.reply()?.focus),
            active => Ok(active),
        }
    }

    /// The child of the root that a window is in.
    pub(super) fn top_level_of(&self, mut window: u32) -> Reply<Option<u32>> {
        while let Ok(tree) = self.connection.query_tree(window)?.reply() {
            if tree.parent == self.root {
                return Ok(Some(window));
            }
            window = tree.parent;
        }
        Ok(None)
    }

    pub fn front(&self) -> Reply<Option<Front>> {
        let Some(window) = self.active()? else { return Ok(None) };
        Ok(self.pids(&[window])?.first().map(|pid| Front { pid: *pid, window: window.into() }))
    }

    /// When the user last gave input, in milliseconds of the wall clock.
    ///
    /// The server counts our input as the user's. So each time we give some, we note on the root window when that
    /// was and when the user's last was, where other jev-pilot processes find it too.
    pub(super) fn last_user_input(&self) -> Reply<Option<u64>> {
        let note = self.ask(self.root, self.atoms._JEV_PILOT_INPUT)?;
        // Read first, so that a slow reply cannot date our own input after its note.
        let asked_at = now();
        let info = self.connection.screensaver_query_info(self.root).ok().and_then(|info| info.reply().ok());
        let Some(last) = info.map(|info| asked_at.saturating_sub(info.ms_since_user_input.into())) else {
            return Ok(None);
        };
        let times: Vec<u64> = note.text().split(' ').filter_map(|time| time.parse().ok()).collect();
        Ok(Some(match times[..] {
            [ours, users] if last <= ours.saturating_add(SKEW_MS) => users,
            _ => last,
        }))
    }

    pub(super) fn note_own_input(&self, last_user_input: u64) -> Reply<()> {
        self.sync()?;
        let note = format!("{} {last_user_input}", now());
        let property = self.atoms._JEV_PILOT_INPUT;
        Ok(self
            .connection
            .change_property8(PropMode::REPLACE, self.root, property, AtomEnum::STRING, note.as_bytes())?
            .check()?)
    }

    pub fn user_idle(&self) -> Reply<Option<Duration>> {
        Ok(self.last_user_input()?.map(|last| Duration::from_millis(now().saturating_sub(last))))
    }
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
