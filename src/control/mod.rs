//! The shared core: candidates, policy, act and effect check. The only caller of a desktop's writes.

mod act;
mod action;
mod attempt;
mod candidates;
mod effect;
mod entries;
mod finding;
mod guards;
pub mod keypad;
mod policy;
pub mod readout;
mod report;
mod route;
mod secrets;
mod sequences;
mod sight;
mod stop;
mod target;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use action::{Action, Destination, Gesture, Source, Text, Verb};
pub use candidates::{Candidate, Hints, candidates, destinations};
pub use effect::alarm::{complaint, is_working};
pub use effect::foreseen::{Foreseen, Likeness, is_noise};
pub use effect::{PATIENCE, Proof};
pub use finding::{IfClosed, Selector};
pub use guards::{AppLists, WriteLock};
pub use policy::vocabulary::mentions;
pub use policy::{Allowance, Harm, Permit, Risk, risk};
pub use report::{ActionStatus, Report, Sent};
pub use secrets::Redactor;
pub use sight::Ocr;
pub use stop::{Reason, Result, Rival, Stop, shell_word};
pub use target::Target;

use crate::desktop::Desktop;

/// What holds for every action of one caller.
#[derive(Clone, Default)]
pub struct Rules {
    /// May take the focus when there is no background route.
    pub foreground: bool,
    pub apps: AppLists,
    /// The processes that started this one, whose windows are refused.
    pub ancestors: Vec<u32>,
    pub redactor: Redactor,
}

#[derive(Clone)]
pub struct Control {
    desktop: Arc<dyn Desktop>,
    rules: Rules,
    ambient: Arc<Mutex<effect::Ambient>>,
    sight: Arc<Mutex<sight::Sight>>,
}

impl Control {
    pub fn new(desktop: Arc<dyn Desktop>, rules: Rules) -> Self {
        Self { desktop, rules, ambient: Arc::default(), sight: Arc::default() }
    }

    /// The same desktop, and what has been learned about it, under other rules.
    pub fn with_rules(&self, rules: Rules) -> Self {
        Self { rules, ..self.clone() }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// For reading. Writes go through [`Control::act`].
    pub fn desktop(&self) -> &dyn Desktop {
        &*self.desktop
    }

    fn ambient(&self) -> MutexGuard<'_, effect::Ambient> {
        self.ambient.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
