//! Operations that need keys, the pointer or the window manager.

use std::time::Duration;

use atspi::State;

use super::{Act, Sending, declined, target, unsupported};
use crate::deadline::Deadline;
use crate::desktop::linux::bus::Toolkit;
use crate::desktop::linux::element::{COMPONENT, Element};
use crate::desktop::linux::windows::View;
use crate::desktop::linux::x11::{Display, Halt, Hands, Mode};
use crate::desktop::linux::{PATIENCE, pause};
use crate::desktop::{AppOperation, Button, Delivery, Reach, Refusal, Spot, WindowOperation};
use crate::screen::{Chord, Key, Modifiers, Node, Point, Role, States};

const FOCUSING: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub enum Need {
    Keys,
    /// Keys for a menu or list that is open.
    MenuKeys,
    Pointer,
}

/// A window, and the way that keys get to it.
pub struct Channel<'a> {
    display: &'a Display,
    client: u32,
    pub mode: Mode,
    pub view: View,
}

impl Act<'_> {
    fn display(&self) -> Result<&Display, Halt> {
        let reason =
            "Wayland lets no program send keys, move the pointer or arrange windows; use --sandbox or an X11 session";
        self.linux.x11().ok_or_else(|| unsupported(reason))
    }

    fn foreground(&self) -> Result<(), Halt> {
        if self.reach == Reach::Foreground { Ok(()) } else { Err(Refusal::NeedsForeground.into()) }
    }

    /// Keys are posted to toolkits that heed that, unless the foreground is allowed anyway.
    pub(super) async fn channel(&self, need: Need) -> Result<Channel<'_>, Halt> {
        let display = self.display()?;
        let view = self.linux.view(self.window, self.deadline).await?;
        let heeds = view.top.as_ref().is_some_and(|top| matches!(top.toolkit(), Toolkit::Qt | Toolkit::Chromium));
        let mode = match (self.reach, need) {
            (Reach::Foreground, _) => Mode::Real,
            (Reach::Background, Need::Keys | Need::MenuKeys) if heeds => Mode::Posted,
            (Reach::Background, Need::MenuKeys) => Mode::InMenu,
            (Reach::Background, _) => return Err(Refusal::NeedsForeground.into()),
        };
        if let Some(top) = &view.top {
            self.await_buttons(top, false).await?;
        }
        Ok(Channel {
            display,
            client: view.client.ok_or_else(|| unsupported("the window is not on the display"))?,
            mode,
            view,
        })
    }

    pub(super) async fn with_hands(
        &self,
        channel: &Channel<'_>,
        work: impl FnOnce(&mut Hands) -> Result<(), Halt> + Send + 'static,
    ) -> Sending {
        let (client, pid, mode, deadline) = (channel.client, self.window.pid, channel.mode, self.deadline.clone());
        let route = if mode == Mode::Posted { "posted keys" } else { "real input" };
        let run = move |x| {
            let mut hands = Hands::new(x, client, pid, mode, deadline)?;
            Ok((work(&mut hands), hands.sent))
        };
        // The hands watch the deadline themselves, and are waited for past it so that they can let go.
        let grace = Deadline::after(self.deadline.remaining() + PATIENCE);
        let outcome = channel.display.run_alone(&grace, run).await;
        // Qt answers a ping before it hands on the keys that came first. They are done by its next turn.
        if let Some(top) = channel.view.top.as_ref().filter(|top| top.toolkit() == Toolkit::Qt) {
            _ = self.ask(top.role()).await;
        }
        match outcome {
            Ok((Ok(()), _)) => Ok(Delivery::Sent(route)),
            Ok((Err(halt), false)) => Err(halt),
            Ok((Err(_), true)) | Err(crate::desktop::Error::Expired(_)) => Ok(Delivery::Unknown(route)),
            Err(error) => Err(error.into()),
        }
    }

    /// Runs `keys` while the window has the keyboard, or believes that it has.
    pub(super) async fn with_keyboard(&self, channel: &Channel<'_>, keys: impl Future<Output = Sending>) -> Sending {
        if channel.mode == Mode::Real {
            self.with_hands(channel, Hands::take_front).await?;
            return keys.await;
        }
        self.with_hands(channel, |hands| hands.pretend_focus(true)).await?;
        let sending = keys.await;
        // Losing the focus would close a list that the keys have just opened.
        if self.linux.scene(Some(self.window.pid), self.deadline).await.is_ok_and(|scene| scene.overlays.is_empty()) {
            _ = self.with_hands(channel, |hands| hands.pretend_focus(false)).await;
        }
        sending
    }

    /// Gives a control its window's focus. No key is sent until it says that it has it.
    pub(super) async fn focus(&self, channel: &Channel<'_>, node: &Node, element: &Element) -> Result<(), Halt> {
        if self.states(element).await?.contains(State::Focused) {
            return Ok(());
        }
        let takes_text = node.role.is_field() || node.is(States::EDITABLE);
        match element.toolkit() {
            Toolkit::Qt => self.do_action(element, &["SetFocus"]).await?,
            // Asking Chromium outright would raise its window.
            Toolkit::Chromium if takes_text => self.do_action(element, &["activate", "open", "doDefault"]).await?,
            Toolkit::Gtk4 if takes_text => self.plain_click(node).await?,
            _ if channel.mode == Mode::Posted => return Err(Refusal::NeedsForeground.into()),
            _ => self.send(element, "focus", COMPONENT, "GrabFocus", &()).await?,
        };
        if self.comes_true(|| element.is(State::Focused)).await {
            Ok(())
        } else {
            Err(unsupported("it does not take the keyboard focus"))
        }
    }

    /// Waits a little for the app to catch up with a step that it carries out later.
    pub(super) async fn comes_true<F: Future<Output = bool>>(&self, condition: impl Fn() -> F) -> bool {
        let limit = self.deadline.within(FOCUSING);
        while limit.wait("the app", condition()).await != Ok(true) {
            if pause(&limit).await.is_err() {
                return false;
            }
        }
        true
    }

    pub(super) async fn key(&self, chord: Chord, focus: Option<&Node>) -> Sending {
        let focus = match focus {
            Some(node) => Some((node, self.usable(node).await?)),
            None => None,
        };
        // Return in a GTK entry is the entry's own action, which needs no keyboard.
        if let Some((node, target)) = focus
            && chord == Key::Return.into()
            && node.role.is_field()
            && node.role != Role::TextArea
            && matches!(target.element.toolkit(), Toolkit::Gtk3 | Toolkit::Gtk4)
        {
            let sending = self.do_action(&target.element, &["activate"]).await;
            if !declined(&sending) {
                return sending;
            }
        }
        let channel = self.channel(Need::Keys).await?;
        let keys = async {
            if let Some((node, target)) = focus {
                self.focus(&channel, node, target.editor.as_ref().unwrap_or(&target.element)).await?;
            }
            self.with_hands(&channel, move |hands| hands.chord(chord)).await
        };
        self.with_keyboard(&channel, keys).await
    }

    pub(super) async fn keystrokes(&self, text: &str) -> Sending {
        let (channel, text) = (self.channel(Need::Keys).await?, text.to_owned());
        self.with_keyboard(&channel, self.with_hands(&channel, move |hands| hands.text(&text))).await
    }

    /// Where a spot is now: the middle of as much of a control as lies in the window or in one of its menus.
    async fn point(&self, view: &View, spot: Spot<'_>) -> Result<Point, Halt> {
        let node = match spot {
            Spot::Point(point) => return Ok(point),
            Spot::Node(node) if node.is(States::FOLDED | States::OFFSCREEN) => {
                return Err(unsupported("it is not in view"));
            }
            Spot::Node(node) => node,
        };
        let bounds = match target(node) {
            // The handle of a row that we made up is that of its first cell.
            Ok(target) if target.seat.is_none() || node.role != Role::Row => {
                self.ask(target.element.extents()).await?.map(|rect| view.space.to_screen(rect, target.drift))
            }
            _ => node.bounds,
        };
        let bounds = bounds.ok_or(Refusal::Gone)?;
        let mut areas =
            view.overlays.iter().filter(|overlay| overlay.contains(bounds.centre())).chain(&view.window.bounds);
        let area = areas.find(|area| area.overlaps(bounds)).ok_or_else(|| unsupported("it is not in view"))?;
        Ok(Point {
            x: bounds.x.max(area.x).midpoint(bounds.right().min(area.right())),
            y: bounds.y.max(area.y).midpoint(bounds.bottom().min(area.bottom())),
        })
    }

    pub(super) async fn with_pointer<const N: usize>(
        &self,
        spots: [Spot<'_>; N],
        work: impl FnOnce(&mut Hands, [Point; N]) -> Result<(), Halt> + Send + 'static,
    ) -> Sending {
        let channel = self.channel(Need::Pointer).await?;
        let mut points = [Point::default(); N];
        for (point, spot) in points.iter_mut().zip(spots) {
            *point = self.point(&channel.view, spot).await?;
        }
        self.with_hands(&channel, move |hands| hands.take_front().and_then(|()| work(hands, points))).await
    }

    pub(super) async fn click(&self, at: Spot<'_>, button: Button, count: u8, modifiers: Modifiers) -> Sending {
        let button = match button {
            Button::Left => 1,
            Button::Middle => 2,
            Button::Right => 3,
        };
        self.with_pointer([at], move |hands, [at]| hands.click(at, button, count, modifiers)).await
    }

    pub(super) async fn plain_click(&self, node: &Node) -> Sending {
        self.click(Spot::Node(node), Button::Left, 1, Modifiers::empty()).await
    }

    pub(super) async fn hover(&self, at: Spot<'_>) -> Sending {
        self.with_pointer([at], |hands, [at]| hands.hover(at)).await
    }

    pub(super) async fn drag(&self, from: Spot<'_>, to: Spot<'_>, modifiers: Modifiers) -> Sending {
        self.with_pointer([from, to], move |hands, [from, to]| hands.drag(from, to, modifiers)).await
    }

    pub(super) async fn manage_window(&self, operation: WindowOperation) -> Sending {
        self.display()?;
        self.manage(vec![self.linux.view(self.window, self.deadline).await?], operation).await
    }

    pub(super) async fn manage_app(&self, operation: AppOperation) -> Sending {
        self.display()?;
        let operation = match operation {
            AppOperation::Activate => return self.manage_window(WindowOperation::Raise).await,
            AppOperation::Hide => WindowOperation::Minimize,
            AppOperation::Quit => WindowOperation::Close,
        };
        let mut views = self.linux.views(self.window.pid, "The app", self.deadline).await?;
        views.retain(|view| view.window.parent.is_none());
        self.manage(views, operation).await
    }

    async fn manage(&self, views: Vec<View>, operation: WindowOperation) -> Sending {
        let unhides = operation == WindowOperation::Restore && views.iter().any(|view| view.window.minimized);
        if unhides || matches!(operation, WindowOperation::Raise | WindowOperation::Fullscreen) {
            self.foreground()?;
        }
        let clients: Vec<u32> = views.iter().filter_map(|view| view.client).collect();
        let request = move |x: &crate::desktop::linux::x11::X| {
            clients.iter().try_fold(false, |any, client| Ok(x.manage(*client, operation)? || any))
        };
        match self.display()?.run(self.deadline, request).await {
            Ok(true) => Ok(Delivery::Sent("window manager")),
            Ok(false) => Err(unsupported("neither the window nor a window manager takes that request")),
            Err(_) => Ok(Delivery::Unknown("window manager")),
        }
    }
}
