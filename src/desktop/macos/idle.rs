//! Tells the user's input from our own, which the system counts alike.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::system::System;
use crate::screen::Point;

/// How long after it was posted an event may register.
const LAG: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Traces(Mutex<State>);

#[derive(Default)]
struct State {
    /// When we last posted to the desktop, and for how long the user had then been idle.
    posted: Option<(Instant, Duration)>,
    /// Where a hover took the pointer from, and where it left it.
    hover: Option<(Point, Point)>,
}

impl Traces {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn user_idle(&self, system: &dyn System) -> Option<Duration> {
        let since_any = system.since_last_input()?;
        Some(match self.state().posted {
            Some((at, idle_then)) if since_any + LAG >= at.elapsed() => idle_then + at.elapsed(),
            _ => since_any,
        })
    }

    /// Call it just before each event for the desktop.
    pub(super) fn posting(&self, system: &dyn System) {
        let idle = self.user_idle(system);
        self.state().posted = idle.map(|idle| (Instant::now(), idle));
    }

    pub(super) fn hovering(&self, from: Point, at: Point) {
        self.state().hover = Some((from, at));
    }

    /// Where the pointer belongs, if it still lies where a hover left it.
    pub(super) fn end_hover(&self, system: &dyn System) -> Option<Point> {
        self.state().hover.take().filter(|&(_, at)| system.pointer() == Some(at)).map(|(from, _)| from)
    }
}
