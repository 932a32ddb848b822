//! What every command returns.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Serialize;

use super::views::{
    AppView, CandidateView, Change, ElementView, Extracted, FieldView, Mark, MenuItemView, TextView, WindowView,
};
use crate::control::{Action, ActionStatus, Reason, Report, Sent, Stop};
use crate::decide::inquiry::Doubt;
use crate::decide::{Decider, Usage};
use crate::pilot::{Outcome, Status};
use crate::screen::Snapshot;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// A dry run that found no obstacle.
    Planned,
    #[serde(untagged)]
    Action(ActionStatus),
    #[serde(untagged)]
    Run(Status),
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jev: Option<Cost>,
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
    Picture {
        #[serde(skip)]
        png: Vec<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<PathBuf>,
        width: u32,
        height: u32,
        /// Pixels to a point.
        scale: f64,
        blank: bool,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        marks: Vec<Mark>,
    },
    Text {
        lines: Vec<TextView>,
    },
    Observed {
        screen_text: Vec<String>,
        fields: Vec<FieldView>,
        total: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        p_none: Option<f64>,
    },
    Extracted {
        element: Extracted,
    },
    /// What `extract` could have meant.
    Unsure {
        elements: Vec<Extracted>,
    },
    Guarded {
        decision: &'static str,
        checks: Vec<Doubt>,
    },
    Write(Box<Write>),
    Chain(Box<Chain>),
    Run(Box<RunView>),
}

/// How `act` went. The action is that of the last step reached, and the change is that of all steps.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Chain {
    #[serde(flatten)]
    pub write: Write,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pick: Option<Picked>,
    pub screen_text: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_candidates: Vec<CandidateView>,
    pub new_total: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<StepView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<usize>,
}

#[derive(Clone, Serialize)]
pub struct StepView {
    pub status: Ending,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<CandidateView>,
}

/// How sure the decision was, and which of the gate's two rules let it pass.
#[derive(Clone, Serialize)]
pub struct Picked {
    pub p: f64,
    pub rule: &'static str,
}

#[derive(Clone, Serialize)]
pub struct RunView {
    pub actions: u32,
    pub ms: u64,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub outputs: IndexMap<String, String>,
    /// The latest ones, a line each.
    pub steps: Vec<String>,
}

impl RunView {
    pub fn new(Outcome { actions, ms, outputs, .. }: Outcome, steps: Vec<String>) -> Self {
        Self { actions, ms, outputs, steps }
    }
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub calls: u32,
    pub input_tokens: u64,
    pub ms: u64,
}

/// Counts what a decider spends from one moment on.
pub struct Spending<'a>(&'a dyn Decider, Usage);

impl<'a> Spending<'a> {
    pub fn from_now(decider: &'a dyn Decider) -> Self {
        Self(decider, decider.usage())
    }

    pub fn so_far(&self) -> Option<Cost> {
        let (now, then) = (self.0.usage(), self.1);
        Some(Cost {
            calls: now.calls - then.calls,
            input_tokens: now.input_tokens - then.input_tokens,
            ms: now.ms - then.ms,
        })
    }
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
    pub fn of(report: &Report) -> Self {
        let exact = report.effect.as_ref().is_ok_and(|proof| proof.exact);
        let verification = Some(Verification { snapshots: report.looks, exact });
        Self { sent: report.sent, verified: report.effect.is_ok(), verification, ..Self::unsent(None) }
    }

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
        Self {
            status,
            code: None,
            message: message.into(),
            window: None,
            body: None,
            candidates: Vec::new(),
            jev: None,
        }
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
        reply.about(&report.after).with(Write {
            action: Some(CandidateView { route: report.route, ..CandidateView::of_action(action, &report.before) }),
            change: Some(Change::between(&report.before, &report.after)),
            ..Write::of(report)
        })
    }

    pub fn exit_code(&self) -> u8 {
        self.code.map_or(Status::Done, Status::from).exit_code()
    }

    /// Whether the call itself went wrong, as opposed to ending in a status that tells the caller how to go on.
    pub fn is_fault(&self) -> bool {
        matches!(
            self.status,
            Ending::Action(ActionStatus::Failed) | Ending::Run(Status::Failed | Status::Invalid | Status::Blocked)
        )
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
