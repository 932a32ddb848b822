//! One desktop and one hold on it, for one run or for many.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::journal::{Entry, Journal, Scribe};
use super::{Event, Host, Outcome, Pilot, Request, Splitter, plan_only};
use crate::control::{Control, Reason, Result, WriteLock};
use crate::deadline::Deadline;
use crate::decide::Decider;

/// Neither the screen lock nor another run's hold says when it ends.
const ASK_AGAIN: Duration = Duration::from_millis(500);

/// Opens the desktop for its first run, and keeps it until it is closed.
#[derive(Default)]
pub struct Sitting {
    control: Option<Control>,
    lock: Option<WriteLock>,
}

impl Sitting {
    /// Runs a request with a journal. Without a `decider`, the request names one.
    pub async fn run(
        &mut self,
        request: &Request,
        decider: Option<&dyn Decider>,
        host: &mut dyn Host,
        cancel: &CancellationToken,
    ) -> Outcome {
        let mut journal = match begin(request) {
            Ok(journal) => journal,
            Err(stop) => return stop.into(),
        };
        let began = Instant::now();
        let outcome = self.pursue(request, decider, journal.as_mut(), host, cancel).await;
        end(journal, outcome, began, host).await
    }

    async fn pursue(
        &mut self,
        request: &Request,
        decider: Option<&dyn Decider>,
        journal: Option<&mut Journal>,
        host: &mut dyn Host,
        cancel: &CancellationToken,
    ) -> Result<Outcome> {
        let named;
        let decider = match decider {
            Some(decider) => decider,
            None => {
                named = request.decider.build()?;
                &*named
            }
        };
        let splitter = splitter(request)?;
        if request.dry_run && request.venue.is_ours() {
            return plan_only(request, decider.kind(), host).await;
        }
        let (control, deadline) = self.take_desktop(request, host, cancel).await?;
        Ok(fly(request, &control, decider, splitter, journal, host, &deadline).await)
    }

    /// Waits as long as the request allows for a locked or busy desktop. The run's own time starts afterwards.
    async fn take_desktop(
        &mut self,
        request: &Request,
        host: &mut dyn Host,
        cancel: &CancellationToken,
    ) -> Result<(Control, Deadline)> {
        let (patience, mut told) = (Deadline::after(request.wait), false);
        loop {
            let deadline = Deadline::new(request.timeout, cancel.clone());
            match self.hold(request, &deadline).await {
                Err(stop)
                    if matches!(stop.reason, Reason::ScreenLocked | Reason::DesktopBusy)
                        && !patience.remaining().is_zero() =>
                {
                    if !std::mem::replace(&mut told, true) {
                        let note = format!("The desktop is locked or in use. Waiting up to {:?}.", request.wait);
                        host.event(Event::Note(&note)).await?;
                    }
                    deadline.wait("the desktop", tokio::time::sleep(ASK_AGAIN.min(request.timeout / 2))).await?;
                }
                held => return Ok((held?, deadline)),
            }
        }
    }

    async fn hold(&mut self, request: &Request, deadline: &Deadline) -> Result<Control> {
        let control = match &self.control {
            Some(control) => control,
            None => self.control.insert(Control::new(request.venue.open(deadline).await?, request.rules().await)),
        };
        if self.lock.is_none() && !request.dry_run {
            self.lock = Some(control.lock(deadline).await?);
        }
        Ok(control.clone())
    }

    /// A later run opens the desktop again.
    pub async fn close(&mut self) {
        if let Some(control) = self.control.take() {
            control.desktop().close().await;
        }
        self.lock = None;
    }
}

/// Runs a request, with a journal, on a desktop that the caller has opened and holds.
pub async fn run_on(
    request: &Request,
    control: &Control,
    decider: &dyn Decider,
    host: &mut dyn Host,
    deadline: &Deadline,
) -> Result<Outcome> {
    let (splitter, mut journal, began) = (splitter(request)?, begin(request)?, Instant::now());
    let outcome = fly(request, control, decider, splitter, journal.as_mut(), host, deadline).await;
    Ok(end(journal, Ok(outcome), began, host).await)
}

fn splitter(request: &Request) -> Result<Option<Splitter>> {
    if request.split.is_empty() { Splitter::from_environment() } else { Ok(None) }
}

/// A dry run writes nothing, so it has no journal.
fn begin(request: &Request) -> Result<Option<Journal>> {
    request.validate()?;
    (!request.dry_run).then(|| Journal::begin(request)).transpose()
}

async fn fly(
    request: &Request,
    control: &Control,
    decider: &dyn Decider,
    splitter: Option<Splitter>,
    journal: Option<&mut Journal>,
    host: &mut dyn Host,
    deadline: &Deadline,
) -> Outcome {
    let mut scribe;
    let host = match journal {
        Some(journal) => {
            scribe = Scribe { journal, camera: request.record.then_some(control), host };
            &mut scribe as &mut dyn Host
        }
        None => host,
    };
    Pilot::new(request, control, decider, splitter.as_ref(), host, deadline).run().await
}

async fn end(journal: Option<Journal>, outcome: Result<Outcome>, began: Instant, host: &mut dyn Host) -> Outcome {
    let run = journal.as_ref().map(|journal| journal.id.clone());
    let outcome = Outcome { ms: began.elapsed().as_millis() as u64, run, ..outcome.unwrap_or_else(Outcome::from) };
    // What was done stays done, whether or not this can be written.
    if let Some(Err(stop)) = journal.map(|mut journal| journal.write(&Entry::Result(outcome.clone()))) {
        host.event(Event::Note(&stop.message)).await.ok();
    }
    outcome
}
