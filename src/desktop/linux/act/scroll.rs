//! Scrolling: by an action, by moving the scroll bar, or else by the wheel.

use atspi::{Role as Native, State};

use super::{Act, Sending, declined, target, unsupported};
use crate::desktop::linux::bus::Toolkit;
use crate::desktop::linux::element::{COMPONENT, Element, TABLE};
use crate::desktop::{Direction, Spot};
use crate::screen::{MAX_DEPTH, Modifiers, Node, Range, Rect};

/// A little of the old page stays in view.
const PAGE: f64 = 0.85;
/// About how far one notch of the wheel goes.
const NOTCH: i32 = 70;
const SCROLL_ANYWHERE: u32 = 6;

/// A GTK scroll bar, whose value is in the same units as the pane that it moves.
struct Bar {
    element: Element,
    range: Range,
    pane: Rect,
}

impl Bar {
    /// The bar of the nearest pane that can move `inner` in that direction.
    async fn of(inner: &Element, vertical: bool) -> Option<Self> {
        matches!(inner.toolkit(), Toolkit::Gtk3 | Toolkit::Gtk4).then_some(())?;
        let mut pane = inner.clone();
        for _ in 0..MAX_DEPTH {
            if pane.role().await? == Native::ScrollPane {
                for bar in pane.children().await {
                    if let Some((element, range)) = Self::moving(bar, vertical).await {
                        return Some(Self { element, range, pane: pane.extents().await? });
                    }
                }
            }
            pane = pane.parent().await?;
        }
        None
    }

    async fn moving(bar: Element, vertical: bool) -> Option<(Element, Range)> {
        (bar.role().await? == Native::ScrollBar).then_some(())?;
        let upright = bar.is(State::Vertical).await || bar.extents().await.is_some_and(|rect| rect.height > rect.width);
        let (element, range) = match bar.range().await {
            Some(range) => (bar, range),
            // GTK 4 keeps the value in a child.
            None => {
                let child = bar.child(0).await?;
                (child.clone(), child.range().await?)
            }
        };
        (upright == vertical && range.max > range.min).then_some((element, range))
    }

    fn clamp(&self, value: f64) -> f64 {
        value.min(self.range.max.unwrap_or(value)).max(self.range.min.unwrap_or(0.0))
    }
}

impl Act<'_> {
    pub(super) async fn scroll(&self, area: &Node, direction: Direction) -> Sending {
        let (action, wheel, vertical, sign) = match direction {
            Direction::Up => ("scrollUp", 4, true, -1.0),
            Direction::Down => ("scrollDown", 5, true, 1.0),
            Direction::Left => ("scrollLeft", 6, false, -1.0),
            Direction::Right => ("scrollRight", 7, false, 1.0),
        };
        let extent = |rect: Rect| if vertical { rect.height } else { rect.width };
        if let Ok(target) = target(area) {
            self.states(&target.element).await?;
            if target.element.toolkit() == Toolkit::Chromium {
                let sending = self.do_action(&target.element, &[action]).await;
                if !declined(&sending) {
                    return sending;
                }
            } else if let Some(bar) = self.ask(Bar::of(&target.element, vertical)).await? {
                // LibreOffice's bars count rows, not pixels, and page by an action.
                let sending =
                    self.do_action(&bar.element, &[if sign > 0.0 { "incrementBlock" } else { "decrementBlock" }]).await;
                if !declined(&sending) {
                    return sending;
                }
                return self
                    .set_number(&bar.element, bar.clamp(bar.range.value + sign * PAGE * f64::from(extent(bar.pane))))
                    .await;
            }
        }
        let notches = area.bounds.map_or(3, |rect| (extent(rect) / NOTCH).clamp(1, 20)) as u8;
        self.with_pointer([Spot::Node(area)], move |hands, [at]| hands.click(at, wheel, notches, Modifiers::empty()))
            .await
    }

    pub(super) async fn reveal(&self, node: &Node) -> Sending {
        let target = target(node)?;
        let element = &target.element;
        self.states(element).await?;
        if !matches!(element.toolkit(), Toolkit::Gtk3 | Toolkit::Gtk4) {
            return self.send(element, "accessibility scroll", COMPONENT, "ScrollTo", &SCROLL_ANYWHERE).await;
        }
        let place = self.ask(element.extents()).await?;
        let inner = target.seat.as_ref().map_or(element, |seat| &seat.table);
        let mut sending = Err(unsupported("nothing around it scrolls"));
        for vertical in [true, false] {
            let Some(bar) = self.ask(Bar::of(inner, vertical)).await? else { continue };
            let value = match (place, &target.seat) {
                (Some(place), _) => {
                    let (own, middle) = (place.centre(), bar.pane.centre());
                    bar.range.value
                        + if vertical {
                            f64::from(own.y) - f64::from(middle.y)
                        } else {
                            f64::from(own.x) - f64::from(middle.x)
                        }
                }
                // A GTK 3 row that is out of view has no place, so it is found by its share of the table.
                (None, Some(seat)) if vertical => {
                    let rows = self.ask(seat.table.number(TABLE, "NRows")).await?.unwrap_or(1);
                    bar.range.max.unwrap_or(0.0) * f64::from(seat.row) / f64::from((rows - 1).max(1))
                }
                _ => continue,
            };
            sending = self.set_number(&bar.element, bar.clamp(value)).await.or(sending);
        }
        sending
    }
}
