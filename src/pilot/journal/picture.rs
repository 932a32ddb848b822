//! The window's picture before an action, with whatever shows a secret painted over.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::control::{Control, Reason, Redactor, Result, Stop};
use crate::deadline::Deadline;
use crate::desktop::Picture;
use crate::pilot::files::cannot;
use crate::screen::{Element, Id, Rect, Role, Snapshot, States};

const LIMIT: Duration = Duration::from_secs(5);
/// Text may be drawn a little outside the bounds that an app reports.
const MARGIN: i32 = 3;
const PAINT: [u8; 4] = [40, 44, 52, 255];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    /// A PNG beside the journal.
    pub file: String,
    pub width: u32,
    pub height: u32,
    /// In the picture's pixels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Rect>,
}

pub(super) async fn take(control: &Control, snapshot: &Snapshot, target: Id, folder: &Path) -> Result<Shot> {
    let unsafe_to_keep = || Stop::new(Reason::Forbidden, "The window may show a secret in a place that is not known.");
    let secret = secret_places(snapshot, &control.rules().redactor).ok_or_else(unsafe_to_keep)?;
    let mut picture = control.desktop().capture(&snapshot.window, &Deadline::after(LIMIT)).await?;
    let window = snapshot.window.bounds.filter(|bounds| !bounds.is_empty());
    for place in secret {
        let area = in_pixels(place, window.ok_or_else(unsafe_to_keep)?, &picture);
        paint(&mut picture, area);
    }
    let outlined = snapshot.get(target).filter(|target| target.showing() && target.order() != 0);
    let target = outlined.and_then(|target| Some(in_pixels(target.bounds?, window?, &picture)));
    let file = format!("{}.png", std::fs::read_dir(folder).map_err(cannot("read", folder))?.count());
    let path = folder.join(&file);
    let png = picture.to_png().map_err(cannot("encode", &path))?;
    super::create(&path)?.write_all(&png).map_err(cannot("write", &path))?;
    Ok(Shot { file, width: picture.width, height: picture.height, target })
}

/// Where secrets and passwords show. `None` if one may show somewhere else too.
fn secret_places(snapshot: &Snapshot, redactor: &Redactor) -> Option<Vec<Rect>> {
    let shows_one = |element: &Element| {
        let texts = [element.text(), &element.name, &element.placeholder];
        element.role == Role::PasswordField
            || (element.is(States::CLIPPED) && !redactor.is_empty())
            || texts.into_iter().any(|text| redactor.has_redacted(text))
    };
    if redactor.has_redacted(&snapshot.window.title) || (snapshot.truncated && !redactor.is_empty()) {
        return None;
    }
    let holders = snapshot.all().filter(|element| element.showing()).filter(shows_one);
    // A closed pop-up draws its option itself.
    holders
        .map(|element| element.within(Role::PopUp).unwrap_or(element).bounds.filter(|bounds| !bounds.is_empty()))
        .collect()
}

/// `area`, a little widened and cut to the window.
fn in_pixels(area: Rect, window: Rect, picture: &Picture) -> Rect {
    let scale = |at: i32, margin: i32, origin: i32, points: i32, pixels: u32| {
        let inside = (i64::from(at) + i64::from(margin) - i64::from(origin)).clamp(0, points.into());
        (inside * i64::from(pixels) / i64::from(points)) as i32
    };
    let x = |at, margin| scale(at, margin, window.x, window.width, picture.width);
    let y = |at, margin| scale(at, margin, window.y, window.height, picture.height);
    let (left, top) = (x(area.x, -MARGIN), y(area.y, -MARGIN));
    Rect::new(left, top, x(area.right(), MARGIN) - left, y(area.bottom(), MARGIN) - top)
}

fn paint(picture: &mut Picture, area: Rect) {
    let rows = picture.rgba.chunks_exact_mut((picture.width as usize * 4).max(1));
    for row in rows.skip(area.y as usize).take(area.height as usize) {
        let pixels = row.chunks_exact_mut(4).skip(area.x as usize).take(area.width as usize);
        pixels.for_each(|pixel| pixel.copy_from_slice(&PAINT));
    }
}
