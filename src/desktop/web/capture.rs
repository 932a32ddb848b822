//! A picture of a tab's viewport.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::protocol::Screenshot;
use super::tab::Tab;
use crate::deadline::Deadline;
use crate::desktop::{Error, Picture, Result};

pub async fn capture(tab: &Tab, deadline: &Deadline) -> Result<Picture> {
    let shot = tab.link.call(Some(&tab.session), Screenshot { optimize_for_speed: true });
    let encoded = tab.guard(deadline, shot).await?.data;
    let picture = BASE64_STANDARD.decode(encoded).ok().and_then(|png| Picture::from_png(&png).ok());
    picture.ok_or_else(|| Error::Failed("The browser sent a picture that cannot be decoded".to_owned()))
}
