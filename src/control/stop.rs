//! Why work stopped short: one set of stable codes for actions, runs and tools.

use serde::{Deserialize, Serialize};

use crate::deadline::Expired;
use crate::desktop;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Mismatch,
    ExpectFailed,
    AppNotFound,
    AppGone,
    AppNotResponding,
    AppError,
    WindowGone,
    Unsupported,
    JevUnavailable,
    JevRefused,
    JevBadResponse,
    Storage,

    Invalid,

    LowConfidence,
    Ambiguous,
    NotFound,
    Disabled,
    Covered,
    /// The screen changed between looking and acting.
    Stale,
    NotUnderstood,
    NotConfirmed,

    NeedsConfirmation,
    NeedsText,
    ForegroundRequired,

    NoPermission,
    NoDesktop,
    ScreenLocked,
    DeniedApp,
    Forbidden,
    DesktopBusy,
    UserActive,

    NoProgress,
    OutOfSteps,
    OutOfTime,

    NoEffect,
    Unverified,

    Interrupted,
}

/// One of the things that could have been meant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rival {
    pub p: f64,
    pub verb: String,
    pub label: String,
}

/// The message says what happened and what to do next.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Stop {
    pub reason: Reason,
    pub message: String,
    pub candidates: Vec<Rival>,
}

pub type Result<T, E = Stop> = std::result::Result<T, E>;

impl Stop {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), candidates: Vec::new() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Reason::Invalid, message)
    }

    pub fn among(self, candidates: Vec<Rival>) -> Self {
        Self { candidates, ..self }
    }
}

impl From<Expired> for Stop {
    fn from(expired: Expired) -> Self {
        match expired {
            Expired::TimedOut(_) => Self::new(Reason::OutOfTime, format!("{expired}.")),
            Expired::Interrupted(_) => Self::new(Reason::Interrupted, format!("{expired}.")),
        }
    }
}

impl From<desktop::Error> for Stop {
    fn from(error: desktop::Error) -> Self {
        use desktop::Error;
        let reason = match &error {
            Error::Expired(expired) => return expired.clone().into(),
            Error::NoDesktop(_) => Reason::NoDesktop,
            Error::NoPermission(_) => Reason::NoPermission,
            Error::NotInstalled(_) => Reason::AppNotFound,
            Error::AppGone(_) => Reason::AppGone,
            Error::WindowGone => Reason::WindowGone,
            Error::NotResponding(_) => Reason::AppNotResponding,
            Error::Failed(_) => Reason::AppError,
        };
        Self::new(reason, format!("{}.", error.to_string().trim_end_matches('.')))
    }
}

/// `text` as one word for a POSIX shell, for the commands that messages suggest.
pub fn shell_word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
