//! The values entered so far, so that they can be read again: one field can reset another.

use super::{Reason, Result, Stop};
use crate::screen::words::quoted;
use crate::screen::{Element, Id, Role, Snapshot};

#[derive(Default)]
pub(super) struct Entries(Vec<Entry>);

struct Entry {
    id: Id,
    key: u64,
    reading: String,
}

fn reading(control: Element<'_>) -> Option<String> {
    control.reading().or(control.secret_length.map(|length| "•".repeat(length)))
}

impl Entry {
    fn is_of(&self, control: Element<'_>) -> bool {
        control.id() == self.id
            || (self.key != 0 && control.key == self.key && control.role != Role::Text && control.context().is_empty())
    }

    /// The control, if it is in view and no longer reads as entered.
    fn lapsed<'a>(&self, snapshot: &'a Snapshot) -> Option<Element<'a>> {
        snapshot
            .all()
            .find(|control| self.is_of(*control))
            .filter(|control| reading(*control).is_some_and(|now| now != self.reading))
    }
}

impl Entries {
    pub fn note(&mut self, control: Element<'_>) {
        let control = control.within(Role::PopUp).unwrap_or(control);
        // Picking one of a group rightly unsets the one picked before.
        if matches!(control.role, Role::Radio | Role::MenuItem | Role::ToggleButton) {
            self.0.retain(|entry| entry.lapsed(control.snapshot).is_none_or(|other| other.role != control.role));
        }
        self.0.retain(|entry| !entry.is_of(control));
        let holds_value = control.role.is_input() || control.checked().is_some();
        self.0.extend(reading(control).filter(|_| holds_value).map(|reading| Entry {
            id: control.id(),
            key: control.key,
            reading,
        }));
    }

    /// After a command, what becomes of the values is the app's business: Save may well clear the form.
    pub fn hand_over(&mut self, after: &Snapshot, commits: bool) {
        self.0.retain(|entry| !commits && entry.lapsed(after).is_none());
    }

    pub fn verify(&self, snapshot: &Snapshot) -> Result<()> {
        let lapsed = self.0.iter().find_map(|entry| Some((entry, entry.lapsed(snapshot)?)));
        lapsed.map_or(Ok(()), |(entry, control)| {
            let now = reading(control).unwrap_or_default();
            let message =
                format!("{} was set to {} but now reads {}.", control.describe(), quoted(&entry.reading), quoted(&now));
            Err(Stop::new(Reason::Mismatch, message))
        })
    }
}
