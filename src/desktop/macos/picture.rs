//! Window pictures, and the text in them.

use std::ffi::OsString;

use super::health::Holder;
use super::link::Link;
use super::system::Grant;
use crate::desktop::{Error, Picture, Result};
use crate::screen::{Rect, Window};

/// Vision invents text below this.
const MIN_CONFIDENCE: f32 = 0.5;

/// A line as Vision reports it: in fractions of the picture, from its bottom left.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub text: String,
    pub confidence: f32,
    pub left: f64,
    pub bottom: f64,
    pub width: f64,
    pub height: f64,
}

fn failed(reason: impl std::fmt::Display) -> Error {
    Error::Failed(format!("Could not capture the window: {reason}"))
}

pub(super) async fn capture(link: &Link, holder: &Holder, window: &Window) -> Result<Picture> {
    if !link.system.granted(Grant::ScreenRecording) {
        return Err(holder.lacks(Grant::ScreenRecording));
    }
    if window.minimized {
        return Err(failed("it is minimized or hidden"));
    }
    let number = u32::try_from(window.id).map_err(|_| failed("the window server does not list it"))?;
    let folder = tempfile::tempdir().map_err(failed)?;
    let file = folder.path().join("window.png");
    // No sound and no shadow, so that the picture is exactly the window's bounds.
    let mut arguments = Vec::from(["-x", "-o", "-t", "png", &format!("-l{number}")].map(OsString::from));
    arguments.push(file.clone().into());
    link.deadline
        .wait("a screenshot", link.system.run("/usr/sbin/screencapture", &arguments))
        .await?
        .map_err(failed)?;
    let picture = Picture::from_png(&std::fs::read(file).map_err(failed)?).map_err(failed)?;
    if picture.is_blank() {
        let fix = holder.fix(Grant::ScreenRecording);
        return Err(Error::NoPermission(format!(
            "The picture is blank: the Screen Recording permission is missing, or the app forbids capture. {fix}"
        )));
    }
    Ok(picture)
}

/// `vision` is given a PNG, and whether to be accurate rather than fast.
pub fn recognize(
    picture: &Picture,
    vision: impl Fn(&[u8], bool) -> Result<Vec<Reading>, String>,
) -> Result<Vec<(String, Rect)>> {
    let failed = |reason: String| Error::Failed(format!("Could not read the text in the picture: {reason}"));
    let png = picture.to_png().map_err(|error| failed(error.to_string()))?;
    // The accurate level needs hardware that virtual machines may lack.
    let lines = vision(&png, true).or_else(|_| vision(&png, false)).map_err(failed)?;
    let (across, down) = (f64::from(picture.width), f64::from(picture.height));
    let place = |line: &Reading| {
        let top = 1.0 - line.bottom - line.height;
        let [x, y, width, height] = [line.left * across, top * down, line.width * across, line.height * down]
            .map(|pixels| pixels.round() as i32);
        Rect::new(x, y, width, height)
    };
    Ok(lines
        .iter()
        .filter(|line| line.confidence >= MIN_CONFIDENCE)
        .map(|line| (line.text.clone(), place(line)))
        .collect())
}
