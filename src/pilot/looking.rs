//! Keeping a run's snapshot current: waiting, settling, and looking once more before giving up.

use std::sync::Arc;
use std::time::Duration;

use super::Pilot;
use crate::control::{Reason, Result, Stop, complaint, is_working};
use crate::screen::{Difference, Snapshot};

/// After a click, an app has finished reacting once it has raised no event for this long, and at the latest after the limit.
const QUIET: Duration = Duration::from_millis(40);
const QUIET_LIMIT: Duration = Duration::from_millis(500);
/// Before giving up on a screen, how long it gets to change: if it says that it is loading, if it has just
/// been acted on, and otherwise.
const GRACE_WHEN_LOADING: Duration = Duration::from_secs(10);
pub(super) const GRACE_AFTER_ACTION: Duration = Duration::from_millis(1200);
const GRACE: Duration = Duration::from_millis(300);

impl Pilot<'_> {
    /// The latest snapshot, or a first one.
    pub(super) async fn snapshot(&mut self) -> Result<Arc<Snapshot>> {
        match &self.seen {
            Some(seen) => Ok(seen.clone()),
            None => Ok(self.wait_for(Duration::ZERO, |_| true).await?.0),
        }
    }

    /// Looks until `test` holds or `limit` has passed. An error that the app raises late still fails the run.
    pub(super) async fn wait_for(
        &mut self,
        limit: Duration,
        mut test: impl FnMut(&Snapshot) -> bool,
    ) -> Result<(Arc<Snapshot>, bool)> {
        let stage = self.stage.as_mut().ok_or_else(|| Stop::new(Reason::NotFound, "No app has been chosen."))?;
        let earlier = self.seen.clone().filter(|_| self.actions > 0);
        let entered: Vec<&str> =
            self.history.iter().filter_map(|deed| Some(deed.action.text.as_ref()?.shown())).collect();
        let complains = |now: &Snapshot| {
            earlier.as_ref().and_then(|earlier| complaint(earlier, now, &earlier.diff(now), &entered, None))
        };
        let ends = |now: &Snapshot| complains(now).map(Err).or_else(|| test(now).then_some(Ok(())));
        let (now, found) = self.control.look_until(&mut stage.target, limit, self.deadline, ends).await?;
        self.seen = Some(now.clone());
        Ok((now, found.transpose().map_err(|said| Stop::new(Reason::Mismatch, said))?.is_some()))
    }

    /// Lets the app finish reacting, so that the next question is not about a half-drawn screen.
    pub(super) async fn settle(&mut self) -> Result<()> {
        let Some(stage) = &mut self.stage else { return Ok(()) };
        if stage.target.quieten(QUIET, QUIET_LIMIT, self.deadline).await? {
            self.wait_for(Duration::ZERO, |_| true).await?;
        }
        Ok(())
    }

    /// Looks once more before giving up. True if the screen has become one worth deciding on again.
    pub(super) async fn screen_changes(&mut self, stop: &Stop, decided_on: &Arc<Snapshot>) -> Result<bool> {
        let grace = match stop.reason {
            Reason::Stale => {
                self.wait_for(Duration::ZERO, |_| true).await?;
                return Ok(true);
            }
            Reason::NotFound
            | Reason::Disabled
            | Reason::Covered
            | Reason::LowConfidence
            | Reason::NotConfirmed
            | Reason::Ambiguous => {
                let empty = decided_on.elements().all(|element| !element.role.is_control());
                match () {
                    _ if decided_on.all().any(is_working) => GRACE_WHEN_LOADING,
                    _ if self.actions > 0 || empty => GRACE_AFTER_ACTION,
                    _ => GRACE,
                }
            }
            _ => return Ok(false),
        };
        // An item that was not found only after its list was opened is not looked for twice.
        if self.unproven().is_some() {
            return Ok(false);
        }
        let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
        let is_news =
            |difference: &Difference| difference.texts().is_none_or(|(was, now)| letters(&was) != letters(&now));
        let has_news = |now: &Snapshot| {
            decided_on.diff(now).iter().any(is_news) || (is_working(decided_on.root()) && !is_working(now.root()))
        };
        let (now, _) = self.wait_for(grace, |now| has_news(now) && !now.all().any(is_working)).await?;
        Ok(has_news(&now))
    }
}
