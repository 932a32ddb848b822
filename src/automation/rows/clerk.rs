//! The host for one row: it writes the ledger before anything is sent that may commit the row.

use async_trait::async_trait;

use super::ledger::{Key, Ledger, State};
use crate::control::{Action, Gesture, Reason, Result, Risk, Sent, Stop, risk};
use crate::desktop::Place;
use crate::pilot::{Event, Host};
use crate::screen::{Id, Role, Snapshot};

pub struct Clerk<'a> {
    ledger: &'a mut Ledger,
    key: &'a Key,
    host: &'a mut dyn Host,
    /// The action under way is the only reason that the row is unknown.
    first_commit: bool,
    written: Vec<Id>,
    /// The process and window that the row began in.
    pub began_in: Option<(u32, u64)>,
}

impl<'a> Clerk<'a> {
    pub fn new(ledger: &'a mut Ledger, key: &'a Key, host: &'a mut dyn Host) -> Self {
        Self { ledger, key, host, first_commit: false, written: Vec::new(), began_in: None }
    }

    /// Typing inserts, so whatever an unfinished row left in a field would be saved as part of this one.
    fn check_leftover(&mut self, snapshot: &Snapshot, action: &Action) -> Result<()> {
        let ours = self.written.contains(&action.target);
        self.written.extend(action.text.as_ref().map(|_| action.target));
        let field =
            snapshot.get(action.target).filter(|field| field.role == Role::TextField && !field.text().is_empty());
        match field.filter(|_| action.gesture == Gesture::Write(Place::Caret) && !ours) {
            Some(field) => Err(Stop::new(
                Reason::Mismatch,
                format!(
                    "{} still holds other text, which typing would add to. Write \"set\" in the goal to replace it.",
                    field.describe()
                ),
            )),
            None => Ok(()),
        }
    }
}

/// Whether sending it a second time leaves the app as sending it once does.
fn is_repeatable(snapshot: &Snapshot, action: &Action) -> bool {
    let is_command =
        || snapshot.get(action.target).is_none_or(|target| matches!(target.role, Role::MenuItem | Role::ToggleButton));
    let has_return = action.text.as_ref().is_some_and(|text| text.shown().contains('\n'));
    match action.gesture {
        Gesture::Write(Place::Replace) => {
            !has_return || risk(snapshot, action).is_none_or(|risk| risk.harm == crate::control::Harm::Overwrite)
        }
        Gesture::Check(_) | Gesture::Choose => !is_command() && risk(snapshot, action).is_none(),
        Gesture::Set | Gesture::Scroll(_) | Gesture::Hover | Gesture::SwitchWindow(_) | Gesture::OpenApp(_) => true,
        _ => false,
    }
}

#[async_trait]
impl Host for Clerk<'_> {
    async fn event(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Sending { decision, snapshot, .. } => {
                self.began_in.get_or_insert((snapshot.app.pid, snapshot.window.id));
                self.check_leftover(snapshot, &decision.action)?;
                self.first_commit =
                    self.ledger.state(self.key) == State::Pending && !is_repeatable(snapshot, &decision.action);
                if self.first_commit {
                    self.ledger.record(self.key, State::Unknown)?;
                }
            }
            Event::Stepped { step, .. } if self.first_commit && step.sent == Sent::No => {
                self.ledger.record(self.key, State::Pending)?
            }
            _ => {}
        }
        self.host.event(event).await
    }

    async fn confirm(&mut self, risk: &Risk) -> bool {
        self.host.confirm(risk).await
    }
}
