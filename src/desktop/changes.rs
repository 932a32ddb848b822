//! Change notifications, reduced to a cue to read again.

use std::any::Any;

use tokio::sync::watch;

/// The backend's end: call [`Cue::give`] on every event of the watched app.
#[derive(Debug, Clone, Default)]
pub struct Cue(watch::Sender<()>);

impl Cue {
    pub fn give(&self) {
        self.0.send_replace(());
    }

    /// Hears every cue given from now on. `subscription` is dropped along with the result.
    pub fn listen(&self, subscription: impl Any + Send + Sync) -> Changes {
        Changes { cues: self.0.subscribe(), _subscription: Box::new(subscription) }
    }
}

/// Any number of events between two looks count as one.
pub struct Changes {
    cues: watch::Receiver<()>,
    _subscription: Box<dyn Any + Send + Sync>,
}

impl Changes {
    /// Returns once something has happened since the last call. Safe to cancel.
    pub async fn next(&mut self) {
        if self.cues.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
    }

    /// Whether anything has happened since the last [`Changes::take`].
    pub fn pending(&self) -> bool {
        self.cues.has_changed().unwrap_or(true)
    }

    /// Forgets the events so far, and says whether there were any. Call it just before a read.
    pub fn take(&mut self) -> bool {
        self.cues.borrow_and_update().has_changed()
    }
}
