//! Automations: goals in files, learned once and replayed, for rows of data and on a schedule.

mod file;
mod notify;
pub mod replay;
pub mod report;
pub mod rows;
pub mod schedule;
mod store;

use tokio_util::sync::CancellationToken;

pub use file::{Automation, Flags};
pub use notify::notify;
pub use store::{LastRun, Store};

use self::replay::{Learned, Replay};
use crate::control::Result;
use crate::decide::{Decider, DeciderKind};
use crate::pilot::{Event, Host, Outcome, Request, Sitting, Status};

/// Runs one automation, once or many times, on one desktop, and keeps what each success teaches.
pub struct Runner<'a> {
    store: &'a Store,
    learned: Learned,
    decider: Result<Box<dyn Decider>>,
    sitting: Sitting,
    cancel: CancellationToken,
}

impl<'a> Runner<'a> {
    /// With `afresh`, what was learned is not used, and is replaced if a run succeeds.
    pub fn new(store: &'a Store, request: &Request, afresh: bool, cancel: CancellationToken) -> Result<Self> {
        let learned = if afresh { Learned::nothing(request) } else { Learned::load(store, request)? };
        let decider = request.decider.build();
        if let (Err(stop), true) = (&decider, learned.lessons.is_empty()) {
            return Err(stop.clone());
        }
        Ok(Self { store, learned, decider, sitting: Sitting::default(), cancel })
    }

    /// Who decides, with `auto` settled.
    pub fn decider(&self) -> DeciderKind {
        self.decider.as_ref().map_or(DeciderKind::Jev, |decider| decider.kind())
    }

    pub async fn run(&mut self, request: &Request, host: &mut dyn Host) -> Outcome {
        let request = &Request { split: self.learned.instructions.clone(), ..request.clone() };
        let replay = Replay::new(self.learned.clone(), &self.decider, request);
        let outcome = self.sitting.run(request, Some(&replay), &mut replay.learner(host), &self.cancel).await;
        let learned = replay.finish();
        if outcome.status == Status::Done && learned != self.learned {
            // The work is done all the same, and saying otherwise would invite doing it twice.
            if let Err(stop) = learned.save(self.store, request) {
                host.event(Event::Note(&format!("What was learned is not kept. {stop}"))).await.ok();
            }
            self.learned = learned;
        }
        outcome
    }

    pub async fn close(&mut self) {
        self.sitting.close().await;
    }
}
