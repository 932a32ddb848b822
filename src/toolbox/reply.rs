//! What every command returns.

use serde::Serialize;

use super::views::{AppView, CandidateView, Change, ElementView, MenuItemView, WindowView};
use crate::control::{Action, ActionStatus, Reason, Report, Sent, Stop};
use crate::pilot::Status;
use crate::screen::Snapshot;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// A dry run that found no obstacle.
    Planned,
    #[serde(untagged)]
    Action(ActionStatus),
}

#[derive(Clone, Serialize)]
pub struct Reply {
    pub status: Ending,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Reason>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<WindowView>,
    #[serde(flatten)]
    pub body: Option<Body>,
    /// What could be done, or what could have been meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<CandidateView>,
}

#[derive(Clone, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Body {
    Apps {
        apps: Vec<AppView>,
    },
    Windows {
        windows: Vec<WindowView>,
    },
    Outline {
        text: String,
        /// How many lines there are, and how many of them the budget left out.
        total: usize,
        omitted: usize,
        truncated: bool,
    },
    Elements {
        elements: Vec<ElementView>,
        total: usize,
    },
    Menus {
        items: Vec<MenuItemView>,
    },
    Write(Box<Write>),
}

/// How one write went.
#[derive(Clone, Serialize)]
pub struct Write {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<CandidateView>,
    pub sent: Sent,
    pub verified: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

#[derive(Clone, Serialize)]
pub struct Verification {
    /// How many looks it took.
    pub snapshots: u32,
    /// The very state that was asked for was read back.
    pub exact: bool,
}

impl Write {
    pub fn unsent(action: Option<CandidateView>) -> Self {
        Self { action, sent: Sent::No, verified: false, verification: None, change: None }
    }
}

impl From<Write> for Body {
    fn from(write: Write) -> Self {
        Self::Write(Box::new(write))
    }
}

impl Reply {
    pub fn done(message: impl Into<String>) -> Self {
        let status = Ending::Action(ActionStatus::Done);
        Self { status, code: None, message: message.into(), window: None, body: None, candidates: Vec::new() }
    }

    pub fn of(body: Body) -> Self {
        Self::done("").with(body)
    }

    pub fn with(self, body: impl Into<Body>) -> Self {
        Self { body: Some(body.into()), ..self }
    }

    pub fn about(self, snapshot: &Snapshot) -> Self {
        Self { window: Some(WindowView::of(snapshot)), ..self }
    }

    pub fn planned(message: String) -> Self {
        Self { status: Ending::Planned, ..Self::done(message) }
    }

    /// For an action that the policy, or the state of its target, kept from being sent.
    pub fn refused(stop: Stop, action: &Action, seen: &Snapshot) -> Self {
        Self::from(stop).about(seen).with(Write::unsent(Some(CandidateView::of_action(action, seen))))
    }

    pub fn of_report(action: &Action, report: &Report) -> Self {
        let what = action.describe(&report.before);
        let mut reply = match &report.effect {
            Ok(_) if report.sent == Sent::No => {
                Self::done(format!("Nothing had to be sent to {what}: it held already."))
            }
            Ok(_) => Self::done(format!("Done: {what}.")),
            Err(stop) => stop.clone().into(),
        };
        reply.message.extend(report.notice.iter().map(|notice| format!(" {notice}")));
        let exact = report.effect.as_ref().is_ok_and(|proof| proof.exact);
        reply.about(&report.after).with(Write {
            action: Some(CandidateView { route: report.route, ..CandidateView::of_action(action, &report.before) }),
            sent: report.sent,
            verified: report.effect.is_ok(),
            verification: Some(Verification { snapshots: report.looks, exact }),
            change: Some(Change::between(&report.before, &report.after)),
        })
    }

    pub fn exit_code(&self) -> u8 {
        self.code.map_or(Status::Done, Status::from).exit_code()
    }

    /// Whether the call itself went wrong, as opposed to ending in a status that tells the caller how to go on.
    pub fn is_fault(&self) -> bool {
        self.status == Ending::Action(ActionStatus::Failed)
    }
}

impl From<Stop> for Reply {
    fn from(stop: Stop) -> Self {
        Self {
            status: Ending::Action(stop.reason.into()),
            code: Some(stop.reason),
            candidates: stop.candidates.into_iter().map(CandidateView::from).collect(),
            ..Self::done(stop.message)
        }
    }
}
