//! Corrects the places that toolkits are known to report wrongly for a whole subtree.

use atspi::Role as Native;

use super::Reader;
use crate::desktop::linux::bus::Toolkit;
use crate::desktop::linux::element::Element;
use crate::screen::{Point, Rect, Role};

impl Reader<'_> {
    /// How far from its reported place an element really is, in pixels, given that of its parent.
    pub(super) async fn drift(
        &self,
        element: &Element,
        native: Native,
        role: Role,
        extents: Option<Rect>,
        inherited: Point,
    ) -> Point {
        let corrected = match (element.toolkit(), native) {
            (Toolkit::Gtk4, _) if matches!(role, Role::Menu | Role::Popover) => self.to_overlay(extents),
            (Toolkit::Gtk3, Native::RootPane) => self.to_bottom(element.extents().await),
            // The GTK widgets that LibreOffice embeds among its own know where they are.
            (Toolkit::Gtk3, Native::Panel) if inherited != Point::default() => {
                element.attributes().await.contains_key("toolkit").then(Point::default)
            }
            _ => None,
        };
        corrected.unwrap_or(inherited)
    }

    /// A GTK 4 popover does not know where it was put, but the display does.
    fn to_overlay(&self, extents: Option<Rect>) -> Option<Point> {
        let reported = self.space.to_screen(extents?, Point::default());
        let unlike = |overlay: &&Rect| {
            overlay.width.abs_diff(reported.width).saturating_add(overlay.height.abs_diff(reported.height))
        };
        let (from, to) = (reported.centre(), self.overlays.iter().min_by_key(unlike)?.centre());
        Some(Point { x: to.x.saturating_sub(from.x), y: to.y.saturating_sub(from.y) })
    }

    /// LibreOffice's own widgets forget the menu bar above them, but their pane ends where the window does.
    fn to_bottom(&self, pane: Option<Rect>) -> Option<Point> {
        let (pane, window) = (self.space.to_screen(pane?, Point::default()), self.window?);
        (pane.width == window.width).then(|| Point { x: 0, y: window.bottom().saturating_sub(pane.bottom()) })
    }
}
