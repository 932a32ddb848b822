//! Selections and pop-ups.

use atspi::State;

use super::input::{Channel, Need};
use super::{Act, DEFAULT_ACTIONS, Sending, begun, declined, target, unsupported};
use crate::desktop::linux::bus::Toolkit;
use crate::desktop::linux::element::{Element, SELECTION, TABLE, Target};
use crate::desktop::linux::x11::{Halt, Mode};
use crate::desktop::{Button, Delivery, Refusal, Spot};
use crate::screen::{Key, Modifiers, Node, Role, States};

const ROUTE: &str = "accessibility selection";

impl Act<'_> {
    pub(super) async fn select(&self, node: &Node) -> Sending {
        let target = self.usable(node).await?;
        let (element, toolkit) = (&target.element, target.element.toolkit());
        let by_action = node.role == Role::Radio
            || toolkit == Toolkit::Chromium
            || (toolkit == Toolkit::Qt && node.role == Role::Tab);
        let sending = if by_action {
            self.do_action(element, &DEFAULT_ACTIONS).await
        } else {
            self.select_only(node, target).await
        };
        if declined(&sending) { self.plain_click(node).await } else { sending }
    }

    async fn select_only(&self, node: &Node, target: &Target) -> Sending {
        let (container, _) = self.container(target).await?;
        if target.element.toolkit() == Toolkit::Qt {
            let selected: Vec<i32> = self.ask(container.ask(TABLE, "GetSelectedRows", &())).await?.unwrap_or_default();
            let delivery = self.set_selected(node, target, true).await?;
            for row in selected.into_iter().filter(|row| target.seat.as_ref().is_some_and(|seat| seat.row != *row)) {
                _ = self.send(&container, ROUTE, TABLE, "RemoveRowSelection", &row).await;
            }
            return Ok(delivery);
        }
        // Selecting adds to the selection wherever several can be selected, which not every list admits to.
        let selected = self.ask(container.number(SELECTION, "NSelectedChildren")).await?.unwrap_or(0);
        let delivery = self.set_selected(node, target, true).await?;
        let now = self.ask(container.number(SELECTION, "NSelectedChildren")).await.ok().flatten().unwrap_or(0);
        if selected > 0 && now > 1 && self.send(&container, ROUTE, SELECTION, "ClearSelection", &()).await.is_ok() {
            return begun(self.set_selected(node, target, true).await, ROUTE);
        }
        Ok(delivery)
    }

    /// The list that an item is in, and its index there.
    async fn container(&self, target: &Target) -> Result<(Element, i32), Halt> {
        let (parent, index) = self.ask(async { tokio::join!(target.element.parent(), target.element.index()) }).await?;
        let parent = target.seat.as_ref().map(|seat| seat.table.clone()).or(parent);
        parent.zip(index).ok_or_else(|| unsupported("it is not in a list"))
    }

    async fn set_selected(&self, node: &Node, target: &Target, selected: bool) -> Sending {
        // Only in a sheet is a cell selected without its row.
        if let Some(seat) = target.seat.as_ref().filter(|_| !node.is(States::EDITABLE)) {
            let method = if selected { "AddRowSelection" } else { "RemoveRowSelection" };
            let sending = self.send(&seat.table, ROUTE, TABLE, method, &seat.row).await;
            if !declined(&sending) || target.element.toolkit() != Toolkit::Qt {
                return sending;
            }
            return self.do_action(&target.element, &["Toggle"]).await;
        }
        let (container, index) = self.container(target).await?;
        if !self.ask(container.offers(SELECTION)).await? {
            return Err(unsupported("its list has no selection"));
        }
        self.send(&container, ROUTE, SELECTION, if selected { "SelectChild" } else { "DeselectChild" }, &index).await
    }

    pub(super) async fn include(&self, item: &Node, included: bool) -> Sending {
        let target = self.usable(item).await?;
        if self.states(&target.element).await?.contains(State::Selected) == included {
            return Ok(Delivery::Sent(ROUTE));
        }
        let sending = self.set_selected(item, target, included).await;
        if declined(&sending) { self.click(Spot::Node(item), Button::Left, 1, Modifiers::CTRL).await } else { sending }
    }

    pub(super) async fn choose(&self, popup: &Node, option: &Node) -> Sending {
        self.usable(popup).await?;
        let item = self.usable(option).await?;
        let sending = match item.element.toolkit() {
            Toolkit::Qt => return self.choose_by_keys(popup, option).await,
            _ => self.do_action(&item.element, &DEFAULT_ACTIONS).await,
        };
        if declined(&sending) {
            return self.choose_by_keys(popup, option).await;
        }
        // Chromium takes the option and leaves its list open.
        if item.element.toolkit() == Toolkit::Chromium
            && popup.is(States::EXPANDED)
            && sending.is_ok()
            && self.has_overlay().await
        {
            _ = self.key(Key::Escape.into(), None).await;
        }
        sending
    }

    async fn has_overlay(&self) -> bool {
        self.linux.scene(Some(self.window.pid), self.deadline).await.is_ok_and(|scene| !scene.overlays.is_empty())
    }

    /// An option does nothing when pressed in Qt, and has no action in GTK 4. So its list is walked by keys.
    async fn choose_by_keys(&self, popup: &Node, option: &Node) -> Sending {
        let channel = self.channel(Need::MenuKeys).await?;
        let (list, Target { element: item, seat, .. }) = (&target(popup)?.element, target(option)?);
        let row = seat.as_ref().map(|seat| seat.row).or(self.ask(item.index()).await?).unwrap_or(0);
        let closed = option.is(States::FOLDED);
        if closed {
            self.do_action(list, &["ShowMenu"]).await?;
        }
        let pick = async {
            if !self.comes_true(|| self.has_overlay()).await {
                return Err(unsupported("its list is not open"));
            }
            self.in_menu(&channel, std::iter::once(Key::Home).chain((0..row).map(|_| Key::Down)).collect()).await?;
            let finish = async {
                // The arrow keys pass over separators and disabled options, so they may have gone too far.
                for _ in 0..=row {
                    if self.states(item).await?.intersects(State::Selected | State::Focused) {
                        return self.in_menu(&channel, vec![Key::Return]).await;
                    }
                    self.in_menu(&channel, vec![Key::Up]).await?;
                }
                self.in_menu(&channel, vec![Key::Escape]).await
            };
            begun(finish.await, ROUTE)
        };
        if closed { begun(pick.await, ROUTE) } else { pick.await }
    }

    /// An open list takes the keys whoever has the focus. Told that it had the focus, Qt would claim it for real.
    async fn in_menu(&self, channel: &Channel<'_>, keys: Vec<Key>) -> Sending {
        let real = channel.mode == Mode::Real;
        self.with_hands(channel, move |hands| {
            if real {
                hands.take_front()?;
            }
            keys.into_iter().try_for_each(|key| hands.chord(key.into()))
        })
        .await
    }

    pub(super) async fn dismiss(&self, node: &Node) -> Sending {
        // With nothing open, Escape would reach the window and might close it.
        let element = &target(node)?.element;
        if !self.states(element).await?.intersects(State::Showing | State::Visible) {
            return Err(Refusal::Gone.into());
        }
        if element.toolkit() == Toolkit::Chromium || !self.has_overlay().await {
            return self.key(Key::Escape.into(), None).await;
        }
        self.in_menu(&self.channel(Need::MenuKeys).await?, vec![Key::Escape]).await
    }
}
