//! How a run ended.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::control::{Reason, Rival, Stop};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Done,
    Planned,
    #[default]
    Failed,
    Invalid,
    Unsure,
    NeedsInput,
    Blocked,
    Stuck,
    Unverified,
    Interrupted,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Done | Self::Planned => 0,
            Self::Failed => 1,
            Self::Invalid => 2,
            Self::Unsure => 3,
            Self::NeedsInput => 4,
            Self::Blocked => 5,
            Self::Stuck => 6,
            Self::Unverified => 7,
            Self::Interrupted => 130,
        }
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl From<Reason> for Status {
    fn from(reason: Reason) -> Self {
        use Reason::*;
        match reason {
            Mismatch | ExpectFailed | AppNotFound | AppGone | AppNotResponding | AppError | WindowGone
            | Unsupported | JevUnavailable | JevRefused | JevBadResponse | Storage => Self::Failed,
            Invalid => Self::Invalid,
            LowConfidence | Ambiguous | NotFound | Disabled | Covered | Stale | NotUnderstood | NotConfirmed => {
                Self::Unsure
            }
            NeedsConfirmation | NeedsText | ForegroundRequired => Self::NeedsInput,
            NoPermission | NoDesktop | ScreenLocked | DeniedApp | Forbidden | DesktopBusy | UserActive => Self::Blocked,
            NoProgress | OutOfSteps | OutOfTime => Self::Stuck,
            NoEffect | Unverified => Self::Unverified,
            Interrupted => Self::Interrupted,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub status: Status,
    /// `None` on success.
    pub reason: Option<Reason>,
    pub message: String,
    /// How many actions were sent to an app.
    pub actions: u32,
    pub jev_calls: u32,
    pub llm_calls: u32,
    pub input_tokens: u64,
    pub ms: u64,
    /// The id of its journal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Rival>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub outputs: IndexMap<String, String>,
    /// How many instructions a dry run could resolve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved: Option<usize>,
    /// What a dry run expects the real run to cost at Jev.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimated_cost_usd: Option<f64>,
}

impl From<Stop> for Outcome {
    fn from(stop: Stop) -> Self {
        Self {
            status: stop.reason.into(),
            reason: Some(stop.reason),
            message: stop.message,
            candidates: stop.candidates,
            ..Self::default()
        }
    }
}
