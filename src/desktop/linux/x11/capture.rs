//! A picture of one window, also while others cover it.

use x11rb::connection::Connection;
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat, ImageOrder};

use super::{Reply, X};
use crate::desktop::Picture;

/// How often an app that was covered is given the chance to finish painting.
const REPAINTS: usize = 6;
const FRAME: std::time::Duration = std::time::Duration::from_millis(35);

impl X {
    /// Needs a connection of its own: the window keeps a buffer off screen until that closes.
    pub fn capture(&self, window: u32) -> Reply<Picture> {
        let size = self.connection.get_geometry(window)?.reply()?;
        let exposed = self.is_exposed(window)?;
        self.connection.composite_query_version(0, 4)?.reply()?;
        self.connection.composite_redirect_window(window, Redirect::AUTOMATIC)?.check()?;
        let buffer = self.connection.generate_id()?;
        self.connection.composite_name_window_pixmap(window, buffer)?.check()?;
        let border = size.border_width.cast_signed();
        let grab = || -> Reply<Vec<u8>> {
            Ok(self
                .connection
                .get_image(ImageFormat::Z_PIXMAP, buffer, border, border, size.width, size.height, !0)?
                .reply()?
                .data)
        };
        let mut pixels = if exposed { grab()? } else { Vec::new() };
        // Painting has no event, so it counts as finished when a frame goes by without any.
        for _ in 0..if exposed { 0 } else { REPAINTS } {
            self.catch_up(window)?;
            std::thread::sleep(FRAME);
            if std::mem::replace(&mut pixels, grab()?) == pixels {
                break;
            }
        }
        if pixels.len() != usize::from(size.width) * usize::from(size.height) * 4 {
            return Err(x11rb::errors::ParseError::InvalidValue.into());
        }
        let little_endian = self.connection.setup().image_byte_order == ImageOrder::LSB_FIRST;
        for pixel in pixels.as_chunks_mut::<4>().0 {
            let [a, b, c, d] = *pixel;
            *pixel = if little_endian { [c, b, a, 255] } else { [b, c, d, 255] };
        }
        Ok(Picture { width: size.width.into(), height: size.height.into(), rgba: pixels })
    }

    /// Whether all of it is on screen, with nothing on top.
    fn is_exposed(&self, window: u32) -> Reply<bool> {
        let (Some(own), Some(screen)) = (self.bounds(window)?, self.bounds(self.root)?) else { return Ok(false) };
        let top = self.top_level_of(window)?;
        let (overlays, rest) = self.top_levels()?;
        for other in rest.into_iter().skip_while(|other| Some(*other) != top).skip(1).chain(overlays) {
            if self.bounds(other)?.is_some_and(|other| other.overlaps(own)) {
                return Ok(false);
            }
        }
        Ok(own.x >= 0 && own.y >= 0 && own.right() <= screen.width && own.bottom() <= screen.height)
    }
}
