//! A picture of a tab's viewport.

use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::protocol::Screenshot;
use super::tab::Tab;
use crate::deadline::Deadline;
use crate::desktop::{Error, Picture, Result};

pub async fn capture(tab: &Tab, deadline: &Deadline) -> Result<Picture> {
    let shot = tab.link.call(Some(&tab.session), Screenshot { optimize_for_speed: true });
    let encoded = tab.guard(deadline, shot).await?.data;
    decode(&encoded).ok_or_else(|| Error::Failed("The browser sent a picture that cannot be decoded".to_owned()))
}

fn decode(encoded: &str) -> Option<Picture> {
    let mut decoder = png::Decoder::new(Cursor::new(BASE64_STANDARD.decode(encoded).ok()?));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    let mut reader = decoder.read_info().ok()?;
    let mut rgba = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut rgba).ok()?;
    (frame.color_type == png::ColorType::Rgba).then_some(Picture { width: frame.width, height: frame.height, rgba })
}
