//! What can be done with a window's picture, on any platform.

use super::Picture;
use crate::screen::Rect;

/// A picture whose levels all lie this close together shows nothing.
const BLANK_SPREAD: u8 = 4;
/// Text may be drawn a little outside the bounds that an app reports.
const MARGIN: i32 = 3;

impl Picture {
    /// Leaves out the window's rounded corners, which are transparent.
    pub fn is_blank(&self) -> bool {
        let mut opaque = self.rgba.chunks_exact(4).filter(|pixel| pixel[3] == u8::MAX);
        let Some(first) = opaque.next() else { return true };
        opaque.all(|pixel| pixel.iter().zip(first).all(|(a, b)| a.abs_diff(*b) <= BLANK_SPREAD))
    }

    /// Pixels to a point, for a picture of a window with these bounds.
    pub fn scale(&self, window: Rect) -> f64 {
        f64::from(self.width) / f64::from(window.width.max(1))
    }

    /// Where `area` is in a picture of `window`, a little widened and cut to it.
    pub fn area_of(&self, area: Rect, window: Rect) -> Rect {
        let scale = |at: i32, margin: i32, origin: i32, points: i32, pixels: u32| {
            let inside = (i64::from(at) + i64::from(margin) - i64::from(origin)).clamp(0, points.into());
            (inside * i64::from(pixels) / i64::from(points)) as i32
        };
        let x = |at, margin| scale(at, margin, window.x, window.width, self.width);
        let y = |at, margin| scale(at, margin, window.y, window.height, self.height);
        let (left, top) = (x(area.x, -MARGIN), y(area.y, -MARGIN));
        Rect::new(left, top, x(area.right(), MARGIN) - left, y(area.bottom(), MARGIN) - top)
    }

    /// Paints over as much of `area`, in pixels, as lies in the picture.
    pub fn fill(&mut self, area: Rect, [red, green, blue]: [u8; 3]) {
        let inside = |from: i32, to: i32, limit: u32| from.max(0) as usize..(to.max(0) as usize).min(limit as usize);
        let rows = self.rgba.as_chunks_mut::<4>().0.chunks_exact_mut((self.width as usize).max(1));
        let down = inside(area.y, area.bottom(), self.height);
        for row in rows.take(down.end).skip(down.start) {
            if let Some(pixels) = row.get_mut(inside(area.x, area.right(), self.width)) {
                pixels.fill([red, green, blue, u8::MAX]);
            }
        }
    }
}
