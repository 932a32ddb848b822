//! The narrow seam to a platform. Backends translate; labels, candidates, policy and effect checks
//! are written once, above them.

mod accessory;
mod ancestry;
mod changes;
pub mod child;
mod health;
#[cfg(target_os = "linux")]
pub mod linux;
pub mod macos;
pub mod ocr;
mod operation;
mod picture;
mod png;
mod venue;
pub mod web;

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;

pub use accessory::Accessory;
pub use ancestry::ancestors;
pub use changes::{Changes, Cue};
pub use health::{Check, Health};
pub use operation::{
    AppOperation, Button, Delivery, Direction, Operation, Place, Reach, Refusal, Spot, WindowOperation,
};
pub use venue::{Venue, checks};

use crate::deadline::{Deadline, Expired};
use crate::screen::{App, Tree, Window};

#[async_trait]
pub trait Desktop: Send + Sync {
    fn platform(&self) -> Platform;

    /// What the user is doing. Asked around every write, so it must be cheap.
    async fn session(&self, deadline: &Deadline) -> Result<Session>;

    /// Running apps. One that hangs must not hold up the list.
    async fn apps(&self, deadline: &Deadline) -> Result<Vec<App>>;

    /// Apps that [`Desktop::launch`] could start, with pid 0.
    async fn installed(&self) -> Vec<App>;

    /// Starts an app, or hands a document to it, in the background. Returns once it has a window that can be read.
    async fn launch(&self, launch: &Launch, deadline: &Deadline) -> Result<App>;

    /// An app's real windows, topmost first. [`Error::AppGone`] once it has exited.
    async fn windows(&self, app: &App, deadline: &Deadline) -> Result<Vec<Window>>;

    /// What a window shows now, never an earlier state. Its open menus and popovers are part of it.
    /// When time runs out, returns what it has as `truncated`.
    async fn read(&self, window: &Window, detail: Detail, deadline: &Deadline) -> Result<Tree>;

    /// Sends one operation, at most once, without waiting for its effect. An error means that nothing was sent.
    /// When the deadline ends it early, it releases held keys and buttons and answers `Unknown`.
    async fn perform(
        &self,
        window: &Window,
        operation: Operation<'_>,
        reach: Reach,
        deadline: &Deadline,
    ) -> Result<Delivery>;

    /// Subscribes to an app's changes, its windows opening and closing included.
    async fn watch(&self, app: &App, deadline: &Deadline) -> Result<Changes>;

    /// A picture of exactly the window's bounds.
    async fn capture(&self, window: &Window, deadline: &Deadline) -> Result<Picture>;

    /// Gives the keyboard back to the window that had it.
    async fn refocus(&self, front: Front, deadline: &Deadline) -> Result<()>;

    /// Ends whatever this backend started for its own use: a sandbox, a browser.
    async fn close(&self) {}
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    MacOs,
    Linux,
    Web,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Session {
    /// Tells this desktop from others on the machine, for the one-writer lock.
    pub name: String,
    /// Nobody sits at it, so the foreground is free.
    pub private: bool,
    pub locked: bool,
    /// How long ago the user, and not this program, last touched the keyboard or pointer.
    pub idle: Option<Duration>,
    pub front: Option<Front>,
}

/// Who has the keyboard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Front {
    pub pid: u32,
    /// The window system's own number for the window, or 0.
    pub window: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Only what a person can see.
    Showing,
    /// Also what can be reached from there: `FOLDED` menu items and options, and `OFFSCREEN` controls where that is cheap.
    Reachable,
}

/// At least one of the two is set. A document alone opens in its default app.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Launch {
    pub app: Option<String>,
    pub document: Option<Document>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Document {
    /// An absolute path.
    File(PathBuf),
    Url(url::Url),
}

/// Rows of RGBA bytes, top first. On a dense screen there are more pixels than points.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<u8>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Texts are whole sentences that name the cause and, where there is one, the fix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// No display, bus or browser to work on, or it went away.
    #[error("{0}")]
    NoDesktop(String),
    #[error("{0}")]
    NoPermission(String),
    #[error("No app named \"{0}\" is running or installed")]
    NotInstalled(String),
    #[error("{0} is no longer running")]
    AppGone(String),
    #[error("The window has closed")]
    WindowGone,
    #[error("{0} does not answer")]
    NotResponding(String),
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Expired(#[from] Expired),
}
