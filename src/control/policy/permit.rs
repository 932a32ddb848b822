//! What the user has permitted, and how much of it is used up.

use super::vocabulary::mentions;
use super::{Harm, Risk, is_system_chord, risk};
use crate::control::{Action, Gesture, Reason, Result, Stop, shell_word};
use crate::screen::words::{has_phrase, same_label, words};
use crate::screen::{Element, Id, Role, Snapshot};

/// Words with which an instruction asks for a field's content to be replaced.
const REPLACING: &str = "replace,overwrite,rewrite,clear,empty,erase,^set,^change,^fill,^update,^make,^correct,^fix,instead,should read,should say,should be,must read,must say";

/// The destructive controls that the user allowed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Allowance {
    pub labels: Vec<String>,
    pub everything: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Permit {
    allowance: Allowance,
    /// The user's own words for what is being done, outside quotes. Never screen text.
    instruction: String,
    /// Labels still unused in this instruction.
    unused: Vec<String>,
    /// The surface on which a permitted action was taken, while its confirmation may still come.
    awaiting_confirmation: Option<(Id, Harm)>,
}

impl Permit {
    pub fn new(allowance: Allowance) -> Self {
        Self { unused: allowance.labels.clone(), allowance, ..Self::default() }
    }

    /// Each label may be used once again.
    pub fn begin(&mut self, instruction: &str) {
        instruction.clone_into(&mut self.instruction);
        self.unused.clone_from(&self.allowance.labels);
    }

    /// The user said yes to this one action.
    pub fn grant(&mut self, risk: &Risk) {
        self.unused.push(risk.label.clone());
    }

    /// The risk of `action`, if nothing permits it.
    pub fn unpermitted(&self, snapshot: &Snapshot, action: &Action) -> Option<Risk> {
        self.risk(snapshot, action).filter(|risk| {
            !self.allowance.everything && self.label_for(risk).is_none() && !self.confirms(snapshot, risk)
        })
    }

    /// Whether `action` is destructive and would be let through.
    pub fn permits_harm(&self, snapshot: &Snapshot, action: &Action) -> bool {
        let anything_permitted = self.allowance != Allowance::default() || self.awaiting_confirmation.is_some();
        anything_permitted && self.risk(snapshot, action).is_some() && self.unpermitted(snapshot, action).is_none()
    }

    /// Refuses what is forbidden or not permitted. Uses nothing up.
    pub fn check(&self, snapshot: &Snapshot, action: &Action) -> Result<()> {
        if let Gesture::Press(chord) = action.gesture
            && is_system_chord(chord)
        {
            let message =
                format!("{chord} locks the screen, ends the session or forces apps to quit, so it is never sent.");
            return Err(Stop::new(Reason::Forbidden, message));
        }
        if let Some(field) = snapshot.get(action.target) {
            self.check_secrecy(field, action)?;
        }
        self.unpermitted(snapshot, action).map_or(Ok(()), |risk| {
            let flag = format!("--allow {}", shell_word(&risk.label));
            let next = if self.allowance.labels.iter().any(|label| names(label, &risk)) {
                format!("{flag} permits it once per instruction, and that is used up.")
            } else {
                format!("To permit it, add {flag}.")
            };
            Err(Stop::new(Reason::NeedsConfirmation, format!("{}, so it was left alone. {next}", risk.explain())))
        })
    }

    /// Notes that `action` was sent.
    pub fn spend(&mut self, snapshot: &Snapshot, action: &Action) {
        match self.risk(snapshot, action) {
            Some(risk) if self.confirms(snapshot, &risk) => self.awaiting_confirmation = None,
            Some(risk) => {
                if let Some(used) = self.label_for(&risk) {
                    self.unused.remove(used);
                }
                self.awaiting_confirmation = Some((snapshot.surface().id(), risk.harm));
            }
            // Any other button answers or leaves the dialog, and the permission lapses.
            None if !snapshot.is_dialog() || action.gesture == Gesture::Click => self.awaiting_confirmation = None,
            None => {}
        }
    }

    fn risk(&self, snapshot: &Snapshot, action: &Action) -> Option<Risk> {
        let rewrites = matches!(action.gesture, Gesture::Write(_)) && mentions(&self.instruction, REPLACING);
        risk(snapshot, action).filter(|risk| !(rewrites && risk.harm == Harm::Overwrite))
    }

    fn label_for(&self, risk: &Risk) -> Option<usize> {
        self.unused.iter().position(|label| names(label, risk))
    }

    fn confirms(&self, snapshot: &Snapshot, risk: &Risk) -> bool {
        self.awaiting_confirmation.is_some_and(|(surface, permitted)| {
            // Leave to quit is not leave to lose work.
            let goes_further = risk.harm == Harm::Discard && permitted != Harm::Discard && !self.says(&risk.label);
            let in_dialog = snapshot.is_dialog() && snapshot.surface().id() != surface;
            (in_dialog || (risk.question.is_some() && risk.harm == permitted)) && !goes_further
        })
    }

    fn says(&self, label: &str) -> bool {
        let label = words(label).join(" ");
        !label.is_empty() && has_phrase(&words(&self.instruction), &label)
    }

    fn check_secrecy(&self, field: Element<'_>, action: &Action) -> Result<()> {
        let Some(text) = &action.text else { return Ok(()) };
        let is_password = field.role == Role::PasswordField;
        if is_password && !text.is_secret() && !text.shown().is_empty() {
            let message = format!(
                "{} takes text only from a secret. Put it in an environment variable, add --secret NAME and write {{NAME}} in the goal.",
                field.describe()
            );
            return Err(Stop::new(Reason::NeedsText, message));
        }
        let named = field.is_editable() && field.names().any(|name| self.says(name));
        if text.is_secret() && !is_password && !named {
            let message = format!(
                "A secret goes only into a password field or a field that the goal names, and {} is neither.",
                field.describe()
            );
            return Err(Stop::new(Reason::Forbidden, message));
        }
        Ok(())
    }
}

/// A menu item may be named by its path or by its own label.
fn names(allowed: &str, risk: &Risk) -> bool {
    same_label(allowed, &risk.label) || risk.label.rsplit(" > ").next().is_some_and(|own| same_label(allowed, own))
}
