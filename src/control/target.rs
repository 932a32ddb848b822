//! The window that is being worked in: following it through its dialogs, and looking at it.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::entries::Entries;
use super::{Control, Foreseen, Ocr, Result, Stop};
use crate::deadline::Deadline;
use crate::desktop::{self, Changes, Detail};
use crate::screen::words::quoted;
use crate::screen::{App, Snapshot, Window};

/// One read may take this long before it is cut short.
const READ_LIMIT: Duration = Duration::from_secs(10);
/// Not every change raises an event, so a wait also looks again this often.
pub(super) const LOOK_ANYWAY: Duration = Duration::from_millis(150);

/// An app, and the window of it that is being worked in.
pub struct Target {
    pub app: App,
    pub detail: Detail,
    pub ocr: Ocr,
    /// The effect that the next action must have, where no state can be read back.
    pub foreseen: Option<Arc<dyn Foreseen>>,
    /// The window that was chosen, then those that opened from it.
    trail: Vec<Window>,
    known: HashSet<u64>,
    changes: Option<Changes>,
    /// The latest snapshot, and when its read ended.
    pub(super) latest: Option<(Instant, Arc<Snapshot>)>,
    /// The window list that it was chosen from, which saves the first look from asking again.
    listed: Option<(Instant, Vec<Window>)>,
    pub(super) entries: Entries,
    /// An action has been sent, so a new window may be its doing.
    pub(super) acted: bool,
    /// How many snapshots have been taken since the last report.
    pub(super) looks: u32,
}

impl Target {
    pub(super) fn new(app: App, window: Window, windows: Vec<Window>) -> Self {
        Self {
            app,
            detail: Detail::Reachable,
            ocr: Ocr::IfNoTree,
            foreseen: None,
            trail: vec![window],
            known: windows.iter().map(|window| window.id).collect(),
            changes: None,
            latest: None,
            listed: Some((Instant::now(), windows)),
            entries: Entries::default(),
            acted: false,
            looks: 0,
        }
    }

    pub(super) fn switch_to(&mut self, window: Window) {
        self.trail = vec![window];
    }

    /// Whether the app has raised an event since the latest read began. True if nobody was listening.
    pub fn may_have_changed(&self) -> bool {
        self.changes.as_ref().is_none_or(Changes::pending)
    }

    /// Returns on the app's next event, after a short while without one, or at `until`.
    pub async fn next_cue(&mut self, until: Instant, deadline: &Deadline) -> Result<()> {
        let cue = async {
            match &mut self.changes {
                Some(changes) => changes.next().await,
                None => std::future::pending().await,
            }
        };
        let wait = tokio::time::timeout_at(until.min(Instant::now() + LOOK_ANYWAY), cue);
        deadline.check("the app to change")?;
        deadline.wait("the app to change", wait).await?.ok();
        Ok(())
    }

    /// Waits until the app has raised no event for `quiet`, or `limit` has passed. True if it raised any.
    pub async fn quieten(&mut self, quiet: Duration, limit: Duration, deadline: &Deadline) -> Result<bool> {
        let (until, mut stirred) = (Instant::now() + limit, false);
        let Some(changes) = &mut self.changes else { return Ok(true) };
        while Instant::now() < until
            && deadline.wait("the app to settle", tokio::time::timeout(quiet, changes.next())).await?.is_ok()
        {
            stirred = true;
        }
        Ok(stirred)
    }

    /// The window to read now, if any is left. Another document is never taken for one that closed.
    fn follow(&mut self, windows: &[Window]) -> Option<Window> {
        let live = |id: u64| windows.iter().find(|window| window.id == id);
        let last = self.trail.last().cloned();
        self.trail.retain(|window| live(window.id).is_some());
        let opened = windows.iter().filter(|window| !self.known.contains(&window.id));
        let ours =
            |window: &&Window| window.parent.is_none_or(|parent| self.trail.iter().any(|ours| ours.id == parent));
        let opened = opened
            .filter(|window| self.acted || self.trail.is_empty() || window.modal)
            .find(|window| self.trail.is_empty() || ours(window));
        let parent = || {
            last.as_ref()
                .filter(|last| last.dialog && self.trail.is_empty())
                .and_then(|last| last.parent.and_then(live).or(windows.first().filter(|_| windows.len() == 1)))
        };
        let next = opened.or_else(parent).cloned();
        self.trail.extend(next);
        self.known = windows.iter().map(|window| window.id).collect();
        let Some(mut current) = self.trail.last().and_then(|window| live(window.id)) else {
            self.trail.extend(last);
            return None;
        };
        for _ in windows {
            let shuts_out = |modal: &&Window| {
                modal.modal
                    && modal.id != current.id
                    && modal.parent.map_or(!current.modal, |parent| parent == current.id)
            };
            let Some(modal) = windows.iter().find(shuts_out) else { break };
            current = modal;
        }
        Some(current.clone())
    }
}

impl Control {
    /// An app's windows, topmost first. None once it has exited.
    pub async fn windows(&self, app: &App, deadline: &Deadline) -> Result<Vec<Window>> {
        let mut windows = match self.desktop.windows(app, &deadline.within(READ_LIMIT)).await {
            Err(desktop::Error::AppGone(_)) => Vec::new(),
            other => other.map_err(|error| unanswered(error, app, deadline))?,
        };
        windows.iter_mut().for_each(|window| self.rules.redactor.scrub(&mut window.title));
        Ok(windows)
    }

    /// Subscribes to the target's events, if that has not happened yet.
    pub async fn watch(&self, target: &mut Target, deadline: &Deadline) -> Result<()> {
        if target.changes.is_none() {
            target.changes = Some(self.desktop.watch(&target.app, deadline).await?);
            // What was read before listening began may have changed unheard.
            (target.latest, target.listed) = (None, None);
        }
        Ok(())
    }

    /// What the target shows now. If its window has closed, the snapshot says so.
    pub async fn look(&self, target: &mut Target, deadline: &Deadline) -> Result<Arc<Snapshot>> {
        target.changes.as_mut().map(Changes::take);
        let mut listed =
            target.listed.take().filter(|(when, _)| when.elapsed() < LOOK_ANYWAY).map(|(_, windows)| windows);
        let snapshot = loop {
            deadline.check("the window's contents")?;
            let mut windows = match listed.take() {
                Some(windows) => windows,
                None => self.windows(&target.app, deadline).await?,
            };
            let Some(window) = target.follow(&windows) else {
                break Snapshot::of_closed(
                    target.app.clone(),
                    target.trail.last().cloned().unwrap_or_default(),
                    windows,
                );
            };
            windows.retain(|other| other.id != window.id);
            match self.desktop.read(&window, target.detail, &deadline.within(READ_LIMIT)).await {
                Ok(mut tree) => {
                    self.add_pictured(target, &window, &mut tree, deadline).await?;
                    self.rules.redactor.scrub_tree(&mut tree.root);
                    break Snapshot::new(target.app.clone(), window, windows, tree);
                }
                // It closed between being listed and being read.
                Err(desktop::Error::WindowGone | desktop::Error::AppGone(_)) => listed = Some(windows),
                Err(error) => return Err(unanswered(error, &target.app, deadline)),
            }
        };
        let snapshot = Arc::new(snapshot);
        self.ambient().looked(&snapshot);
        target.looks = target.looks.saturating_add(1);
        target.latest = Some((Instant::now(), snapshot.clone()));
        Ok(snapshot)
    }

    /// Looks until `test` finds something, or `limit` has passed. Returns the last snapshot either way.
    pub async fn look_until<T>(
        &self,
        target: &mut Target,
        limit: Duration,
        deadline: &Deadline,
        mut test: impl FnMut(&Snapshot) -> Option<T>,
    ) -> Result<(Arc<Snapshot>, Option<T>)> {
        let until = Instant::now() + limit;
        self.watch(target, deadline).await?;
        loop {
            let snapshot = self.look(target, deadline).await?;
            let found = test(&snapshot);
            if found.is_some() || Instant::now() >= until {
                return Ok((snapshot, found));
            }
            target.next_cue(until, deadline).await?;
        }
    }
}

/// A read that used up its own limit, with the run's time not yet up, is the app's fault.
fn unanswered(error: desktop::Error, app: &App, deadline: &Deadline) -> Stop {
    let hung = matches!(error, desktop::Error::Expired(_)) && deadline.check("").is_ok();
    if hung { desktop::Error::NotResponding(quoted(&app.name)).into() } else { error.into() }
}
