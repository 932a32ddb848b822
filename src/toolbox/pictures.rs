//! `screenshot` and `ocr`.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::aim::is_clickable;
use super::command::Screenshot;
use super::outline::line;
use super::views::{Mark, TextView, in_window};
use super::{Body, Job, Reply};
use crate::control::{Reason, Result, Stop};
use crate::desktop::{Detail, Picture};
use crate::screen::Rect;

const MOST_MARKS: usize = 99;
const MARK: [u8; 3] = [214, 0, 87];
/// Each digit as five rows of three dots, the top row in the highest bits.
const DIGITS: [u16; 10] = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];

/// A box around `area`, with a number in its corner.
fn draw_mark(picture: &mut Picture, area: Rect, number: usize, dot: i32) {
    let line = dot / 2;
    let (right, bottom) = (area.right().saturating_sub(line), area.bottom().saturating_sub(line));
    for edge in [
        Rect { height: line, ..area },
        Rect { width: line, ..area },
        Rect { x: right, width: line, ..area },
        Rect { y: bottom, height: line, ..area },
    ] {
        picture.fill(edge, MARK);
    }
    let digits = number.to_string();
    let width = (digits.len() as i32 * 4 + 1) * dot;
    // On the right, since labels and values start on the left.
    let (left, top) = (area.right().clamp(0, picture.width as i32) - width, area.y.clamp(0, picture.height as i32));
    picture.fill(Rect::new(left, top, width, 7 * dot), MARK);
    for (place, digit) in (0..).zip(digits.bytes()) {
        for at in (0..15).filter(|at| DIGITS[usize::from(digit - b'0')] >> (14 - at) & 1 == 1) {
            picture
                .fill(Rect::new(left + (place * 4 + at % 3 + 1) * dot, top + (at / 3 + 1) * dot, dot, dot), [255; 3]);
        }
    }
}

/// Readable by its owner alone, since it shows whatever the window did.
pub fn save(png: &[u8], path: Option<&Path>) -> Result<PathBuf> {
    let write = || {
        let (mut file, path) = match path {
            Some(path) => (
                std::fs::OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path)?,
                path.to_owned(),
            ),
            None => tempfile::Builder::new().prefix("jev-pilot-").suffix(".png").tempfile()?.keep()?,
        };
        file.write_all(png).map(|()| path)
    };
    write().map_err(|error: std::io::Error| Stop::new(Reason::Storage, format!("Cannot write the picture: {error}.")))
}

impl Job<'_> {
    pub(super) async fn screenshot(&self, screenshot: &Screenshot) -> Result<Reply> {
        let snapshot = self.view(Detail::Showing).await?.snapshot;
        let mut picture = self.control.picture(&snapshot, self.deadline).await?;
        let (blank, scale) = (picture.is_blank(), snapshot.window.bounds.map_or(1.0, |frame| picture.scale(frame)));
        let marked = snapshot.elements().filter(|element| screenshot.marks && is_clickable(*element));
        let mut marks = Vec::new();
        for (number, (element, area)) in
            (1..=MOST_MARKS).zip(marked.filter_map(|element| Some((element, in_window(element)?))))
        {
            draw_mark(&mut picture, area.scaled(scale), number, (2.0 * scale.clamp(1.0, 4.0)) as i32);
            marks.push(Mark { number, element: line(element) });
        }
        let png = picture
            .to_png()
            .map_err(|error| Stop::new(Reason::AppError, format!("Cannot encode the picture: {error}.")))?;
        let path = self.toolbox.setup.saves_pictures.then(|| save(&png, screenshot.out.as_deref())).transpose()?;
        let reply = if blank {
            Stop::new(Reason::Unverified, "The picture is blank: the window shows nothing, or may not be captured.")
                .into()
        } else {
            Reply::done("")
        };
        Ok(reply.about(&snapshot).with(Body::Picture {
            png,
            path,
            width: picture.width,
            height: picture.height,
            scale,
            blank,
            marks,
        }))
    }

    pub(super) async fn ocr(&self) -> Result<Reply> {
        let snapshot = self.view(Detail::Showing).await?.snapshot;
        let lines = self.control.read_picture(&snapshot, self.deadline).await?;
        let note = if lines.is_empty() { "The picture shows no text." } else { "" };
        let view = |(text, bounds): (String, Rect)| TextView {
            text,
            at: format!("{},{}", bounds.centre().x, bounds.centre().y),
        };
        Ok(Reply::done(note).about(&snapshot).with(Body::Text { lines: lines.into_iter().map(view).collect() }))
    }
}
