//! macOS, through its accessibility API.
//!
//! Every decision is portable code over [`system::System`], so it compiles and is tested on any host.
//! Only `native`, which implements that seam, needs a Mac.

mod act;
mod backend;
mod bundles;
mod facts;
mod health;
mod idle;
mod launch;
mod link;
mod menus;
#[cfg(target_os = "macos")]
mod native;
pub mod picture;
pub mod system;
mod terminal;
mod translate;
mod walk;
mod web;
mod windows;

pub use backend::Mac;
#[cfg(target_os = "macos")]
pub use entry::{checks, connect, keychain_secret, recognize};
pub use health::{Holder, examine};

#[cfg(target_os = "macos")]
mod entry {
    use std::sync::Arc;

    use super::native::{Native, vision};
    use super::{Holder, Mac, examine, picture};
    use crate::deadline::Deadline;
    use crate::desktop::{Check, Error, Picture, Result};
    use crate::screen::Rect;

    /// The desktop must be used from the main thread, which alone learns of apps coming and going.
    pub async fn connect(_: &Deadline) -> Result<Mac> {
        if objc2::MainThreadMarker::new().is_none() {
            return Err(Error::Failed("The macOS desktop can only be used from the main thread".into()));
        }
        Mac::new(Arc::new(Native), Holder::of_this_process())
    }

    pub async fn checks(deadline: &Deadline) -> Vec<Check> {
        examine(Arc::new(Native), &Holder::of_this_process(), deadline).await
    }

    /// The lines of text in a picture, each with its place in pixels. Blocks.
    pub fn recognize(picture: &Picture) -> Result<Vec<(String, Rect)>> {
        picture::recognize(picture, vision::read)
    }

    /// The Keychain's generic password with the service "jev-pilot" and this account.
    pub fn keychain_secret(name: &str) -> Option<String> {
        String::from_utf8(security_framework::passwords::get_generic_password("jev-pilot", name).ok()?).ok()
    }
}
