//! The window's picture before an action, with whatever shows a secret painted over.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::control::{Control, Result};
use crate::deadline::Deadline;
use crate::pilot::files::cannot;
use crate::screen::{Id, Rect, Snapshot};

const LIMIT: Duration = Duration::from_secs(5);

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
    let picture = control.picture(snapshot, &Deadline::after(LIMIT)).await?;
    let window = snapshot.window.bounds.filter(|bounds| !bounds.is_empty());
    let outlined = snapshot.get(target).filter(|target| target.showing() && target.order() != 0);
    let target = outlined.and_then(|target| Some(picture.area_of(target.bounds?, window?)));
    let file = format!("{}.png", std::fs::read_dir(folder).map_err(cannot("read", folder))?.count());
    let path = folder.join(&file);
    let png = picture.to_png().map_err(cannot("encode", &path))?;
    super::create(&path)?.write_all(&png).map_err(cannot("write", &path))?;
    Ok(Shot { file, width: picture.width, height: picture.height, target })
}
