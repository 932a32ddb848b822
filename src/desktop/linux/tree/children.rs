//! Lists an element's children at a cost that follows what is showing, however many there are.

use std::ops::Range;

use atspi::{State, StateSet};
use futures_util::future::join_all;

use super::Reader;
use super::visit::Context;
use crate::desktop::Detail;
use crate::desktop::linux::bus::Toolkit;
use crate::desktop::linux::element::{Element, MAX_LISTED, Seat, TABLE};
use crate::screen::{Point, Rect, Role, States};

/// Above this many children, those in view are searched for.
const WIDE: i32 = 120;
/// Kept at both ends of a long run of children, where pages put what floats above the rest.
const ENDS: i32 = 6;
/// How many cells or children around those in view [`Detail::Reachable`] adds.
const MARGIN: i32 = 400;
/// No row is lower and no column narrower.
const SMALLEST_CELL: i32 = 8;
const MAX_COLUMNS: i32 = 64;

#[derive(Default)]
pub struct Children {
    pub list: Vec<(Element, Option<Seat>)>,
    pub more_out_of_view: bool,
    pub truncated: bool,
}

impl FromIterator<Element> for Children {
    fn from_iter<I: IntoIterator<Item = Element>>(elements: I) -> Self {
        Self { list: elements.into_iter().map(|element| (element, None)).collect(), ..Self::default() }
    }
}

impl Reader<'_> {
    pub(super) async fn children(
        &self,
        element: &Element,
        role: Role,
        named: bool,
        states: StateSet,
        context: &Context,
    ) -> Children {
        let managed = states.contains(State::ManagesDescendants);
        if managed
            && matches!(role, Role::Table | Role::List)
            && let Some(cells) = self.cells(element, context).await
        {
            return cells;
        }
        let count = match self.cache.item(element) {
            Some(item) if item.child_count >= 0 && !managed => item.child_count,
            _ => element.child_count().await,
        };
        // A named GTK 4 button holds only its label, unless a popover is open beside it.
        let only_label = element.toolkit() == Toolkit::Gtk4 && role == Role::Button && count == 1 && named;
        if count <= 0 || only_label {
            return Children::default();
        }
        if count > WIDE
            && !context.inherited.contains(States::FOLDED)
            && let Some(viewport) = context.viewport
            && let Some(shown) = in_view(element, count, viewport).await
        {
            let margin = if self.detail == Detail::Reachable { MARGIN / 12 } else { 2 };
            let middle = widen(shown, margin, ENDS..count - ENDS);
            let children = by_index(element, (0..ENDS).chain(middle).chain(count - ENDS..count)).await;
            return Children { more_out_of_view: true, ..children };
        }
        if count > MAX_LISTED {
            return Children { truncated: true, ..by_index(element, 0..MAX_LISTED / 10).await };
        }
        match self.cache.children(element) {
            Some(children) => children.into_iter().collect(),
            None => element.all_children().await.into_iter().collect(),
        }
    }

    /// The headers and cells of a table that makes its cells on demand.
    async fn cells(&self, table: &Element, context: &Context) -> Option<Children> {
        let (row_count, column_count) = tokio::join!(table.number(TABLE, "NRows"), table.number(TABLE, "NColumns"));
        let (row_count, column_count) = (row_count?.max(0), column_count?.max(0));
        let mut columns = 0..column_count.min(MAX_COLUMNS);
        let mut rows = 0..row_count;
        let mut truncated = false;
        if context.inherited.contains(States::FOLDED) || context.in_popup {
            truncated = row_count > MAX_LISTED;
            rows.end = row_count.min(MAX_LISTED);
        } else if row_count.saturating_mul(column_count) > WIDE {
            let viewport = context.viewport?;
            let (first, last) = corners(table, viewport).await;
            let tallest = viewport.height / SMALLEST_CELL + 1;
            let (top, left) = first.unwrap_or((0, 0));
            let (bottom, right) = last.unwrap_or((top.saturating_add(tallest), left.saturating_add(MAX_COLUMNS)));
            rows = top..bottom.saturating_add(1).min(row_count);
            // Frozen or filtered rows put distant rows side by side.
            truncated = rows.len() > MAX_LISTED as usize / 20;
            rows.end = rows.end.min(top.saturating_add(MAX_LISTED / 20));
            if column_count > MAX_COLUMNS {
                columns = left..right.saturating_add(1).min(column_count).min(left.saturating_add(MAX_COLUMNS));
            }
            if self.detail == Detail::Reachable && !context.in_sheet {
                rows = widen(rows, MARGIN / 2 / column_count.max(1), 0..row_count);
            }
        }
        let more_out_of_view = rows.len() < row_count as usize;
        let headed = if context.in_sheet || context.in_popup { 0..0 } else { columns.clone() };
        let headers =
            headed.map(|column| async move { Some((table.follow(TABLE, "GetColumnHeader", &column).await?, None)) });
        let places = rows.flat_map(|row| columns.clone().map(move |column| (row, column)));
        let cells = places.map(|(row, column)| async move {
            let cell = table.follow(TABLE, "GetAccessibleAt", &(row, column)).await?;
            Some((cell, Some(Seat { table: table.clone(), row, column })))
        });
        let (headers, cells) = (join_all(headers), join_all(cells));
        let (headers, cells) = tokio::join!(headers, cells);
        Some(Children { list: headers.into_iter().chain(cells).flatten().collect(), more_out_of_view, truncated })
    }
}

/// Adds `margin` on both sides. What does not fit on one side goes to the other.
fn widen(range: Range<i32>, margin: i32, within: Range<i32>) -> Range<i32> {
    let length = (range.end - range.start).saturating_add(2 * margin);
    let start = range.start.saturating_sub(margin).min(within.end.saturating_sub(length)).max(within.start);
    start..start.saturating_add(length).min(within.end)
}

async fn by_index(parent: &Element, indices: impl Iterator<Item = i32>) -> Children {
    join_all(indices.map(|index| parent.child(index))).await.into_iter().flatten().collect()
}

/// Finds the children in view by bisection. `None` if they do not run from top to bottom.
async fn in_view(parent: &Element, count: i32, viewport: Rect) -> Option<Range<i32>> {
    let (start, end) = tokio::join!(
        bisect(parent, count, |rect| rect.bottom() > viewport.y),
        bisect(parent, count, |rect| rect.y >= viewport.bottom())
    );
    Some(start?..end?).filter(|range| range.start <= range.end && range.len() < count.min(MAX_LISTED) as usize)
}

async fn bisect(parent: &Element, count: i32, reached: impl Fn(Rect) -> bool) -> Option<i32> {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low + (high - low) / 2;
        if reached(parent.child(middle).await?.extents().await?) { high = middle } else { low = middle + 1 }
    }
    Some(low)
}

/// The row and column of the first and the last cell in view. Headers and scroll bars are probed past.
async fn corners(table: &Element, viewport: Rect) -> (Option<(i32, i32)>, Option<(i32, i32)>) {
    let probe = |corner: Point, inwards: i32| async move {
        for (across, down) in [(2, 2), (2, 16), (2, 30), (24, 30), (48, 44)] {
            let point =
                Point { x: corner.x.saturating_add(across * inwards), y: corner.y.saturating_add(down * inwards) };
            if let Some(place) = place_at(table, point).await {
                return Some(place);
            }
        }
        None
    };
    let (first, last) = (Point { x: viewport.x, y: viewport.y }, Point { x: viewport.right(), y: viewport.bottom() });
    let (first, last) = tokio::join!(probe(first, 1), probe(last, -1));
    // A probe that had to move inwards may have passed a row.
    (first.map(|(row, column)| ((row - 1).max(0), column)), last.map(|(row, column)| (row.saturating_add(1), column)))
}

async fn place_at(table: &Element, point: Point) -> Option<(i32, i32)> {
    let cell = table.child_at(point).await?;
    // An index overflows far down a sheet, so it is used only where cells do not know their position.
    let place = match cell.remote().property("org.a11y.atspi.TableCell", "Position").await {
        Some((row, column)) if row >= 0 => (row, column),
        _ => {
            let index = cell.index().await?;
            (table.ask(TABLE, "GetRowAtIndex", &index).await?, table.ask(TABLE, "GetColumnAtIndex", &index).await?)
        }
    };
    Some(place).filter(|(row, column)| *row >= 0 && *column >= 0)
}
