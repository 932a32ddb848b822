//! The text in a picture: through Vision on macOS, and Tesseract elsewhere.

#[cfg(not(target_os = "macos"))]
mod ink;
#[cfg(not(target_os = "macos"))]
mod tesseract;

#[cfg(not(target_os = "macos"))]
pub use tesseract::{check, recognize};

use crate::screen::Rect;

/// Words that stand together on one line, and where.
pub type Line = (String, Rect);

/// Places are in pixels. `_scale` is how many of them make a point.
#[cfg(target_os = "macos")]
pub async fn recognize(
    picture: super::Picture,
    _scale: f64,
    deadline: &crate::deadline::Deadline,
) -> super::Result<Vec<Line>> {
    let reading = tokio::task::spawn_blocking(move || super::macos::recognize(&picture));
    deadline.wait("the text in the picture", reading).await?.map_err(|error| super::Error::Failed(error.to_string()))?
}
