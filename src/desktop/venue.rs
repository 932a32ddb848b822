//! Which desktop to work on.

use std::sync::Arc;

use super::web::Web;
use super::{Check, Desktop, Result};
use crate::deadline::Deadline;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Venue {
    /// The user's own session.
    #[default]
    Native,
    Sandbox,
    /// A running browser's DevTools port.
    Cdp(u16),
    /// A page in a browser of our own.
    Url(url::Url),
}

impl Venue {
    /// Whether opening it starts programs, and closing it ends them.
    pub fn is_ours(&self) -> bool {
        matches!(self, Self::Sandbox | Self::Url(_))
    }

    pub async fn open(&self, deadline: &Deadline) -> Result<Arc<dyn Desktop>> {
        Ok(match self {
            Self::Cdp(port) => Arc::new(Web::attach(*port, deadline).await?),
            Self::Url(url) => Arc::new(Web::open(url, deadline).await?),
            #[cfg(target_os = "linux")]
            Self::Native => Arc::new(super::linux::Linux::connect(deadline).await?),
            #[cfg(target_os = "linux")]
            Self::Sandbox => Arc::new(super::linux::Linux::sandbox(deadline).await?),
            #[cfg(target_os = "macos")]
            Self::Native => Arc::new(super::macos::connect(deadline).await?),
            #[cfg(target_os = "macos")]
            Self::Sandbox => {
                return Err(super::Error::NoDesktop("A sandbox needs Linux. Leave out --sandbox.".to_owned()));
            }
        })
    }
}

/// Everything that this platform's desktops need.
pub async fn checks(deadline: &Deadline) -> Vec<Check> {
    #[cfg(target_os = "linux")]
    let mut checks = super::linux::checks(deadline).await;
    #[cfg(target_os = "linux")]
    checks.push(super::ocr::check());
    #[cfg(target_os = "macos")]
    let mut checks = super::macos::checks(deadline).await;
    checks.extend(super::web::checks());
    checks
}
