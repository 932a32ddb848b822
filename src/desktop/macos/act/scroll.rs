//! Scrolling.

use super::{Act, Step, target, unsupported};
use crate::desktop::macos::system::{Element, Event, Value};
use crate::desktop::{Direction, Spot};
use crate::screen::{Node, Rect};

/// A page keeps a little of the last one in view.
const PAGE: f64 = 0.9;

/// One axis of a scroll area whose bar can be set.
struct Bar {
    element: Element,
    /// From 0 to 1.
    position: f64,
    view: Rect,
    /// How many points lie between the two ends.
    travel: f64,
}

impl Act<'_> {
    async fn bar(&self, inside: &Element, vertical: bool) -> Step<Option<Bar>> {
        let Some(area) = self.link.climb(inside, |facts| facts.role() == "AXScrollArea").await? else {
            return Ok(None);
        };
        let names = &["AXPosition", "AXSize", "AXContents", "AXVerticalScrollBar", "AXHorizontalScrollBar"];
        let area = self.link.facts(&area, names).await?;
        let bar = area.element(if vertical { "AXVerticalScrollBar" } else { "AXHorizontalScrollBar" });
        let (Some(bar), Some(view)) = (bar, area.frame()) else { return Ok(None) };
        // AppKit lists one document view, and SwiftUI every item.
        let (Some(first), Some(last)) = (area.elements("AXContents").first(), area.elements("AXContents").last())
        else {
            return Ok(None);
        };
        let (Some(first), Some(last)) = (self.link.frame(first).await?, self.link.frame(last).await?) else {
            return Ok(None);
        };
        let (start, end, shown) =
            if vertical { (first.y, last.bottom(), view.height) } else { (first.x, last.right(), view.width) };
        let travel = f64::from(end) - f64::from(start) - f64::from(shown);
        let position = self.link.get(bar, "AXValue").await?.number().filter(|_| travel > 0.0);
        let position = if self.link.settable(bar, "AXValue").await? { position } else { None };
        Ok(position.map(|position| Bar { element: bar.clone(), position, view, travel }))
    }

    async fn slide(&self, bar: &Bar, points: f64) -> Step {
        let position = (bar.position + points / bar.travel).clamp(0.0, 1.0);
        self.send_value(&bar.element, "AXValue", Value::Number(position)).await
    }

    pub(super) async fn scroll(&self, area: &Node, direction: Direction) -> Step {
        let facts = self.live(&target(area)?.element).await?;
        let vertical = matches!(direction, Direction::Up | Direction::Down);
        let sign = if matches!(direction, Direction::Down | Direction::Right) { 1.0 } else { -1.0 };
        let page = |view: Rect| sign * PAGE * f64::from(if vertical { view.height } else { view.width });
        // The bar around a web page does not move a box inside that page.
        if !target(area)?.web
            && let Some(bar) = self.bar(&facts.of, vertical).await?
        {
            return self.slide(&bar, page(bar.view)).await;
        }
        self.bring_forward().await?;
        let at = self.locate(Spot::Node(area)).await?;
        let frames = [facts.frame(), self.link.frame(self.window).await?];
        let points =
            frames.into_iter().flatten().map(|view| page(view) as i32).min_by_key(|points| points.unsigned_abs());
        let back = points.unwrap_or_default().saturating_neg();
        let (up, left) = if vertical { (back, 0) } else { (0, back) };
        self.pointer(at).await?.send(&Event::Wheel { at, up, left })
    }

    pub(super) async fn reveal(&self, node: &Node) -> Step {
        let facts = self.live(&target(node)?.element).await?;
        if let Some(action) = self.offered(&facts.of, &["AXScrollToVisible"]).await? {
            return self.send_action(&facts.of, action).await;
        }
        let stuck = || unsupported("it cannot be scrolled into view");
        let middle = facts.frame().ok_or_else(stuck)?.centre();
        for vertical in [true, false] {
            if let Some(bar) = self.bar(&facts.of, vertical).await? {
                let centre = bar.view.centre();
                let (from, to) = if vertical { (centre.y, middle.y) } else { (centre.x, middle.x) };
                self.slide(&bar, f64::from(to) - f64::from(from)).await?;
            }
        }
        self.route.get().map(drop).ok_or_else(stuck)
    }
}
