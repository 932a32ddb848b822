//! Hears windows open, close and change places, which apps announce early or not at all.

use std::os::fd::AsFd;

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::EventMask;

use super::{Display, X};
use crate::deadline::Deadline;
use crate::desktop::{Cue, Result};

pub struct Watcher(X);

impl Display {
    pub async fn watcher(&self, deadline: &Deadline) -> Result<Watcher> {
        self.run_alone(deadline, |x| {
            x.listen(EventMask::SUBSTRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE)?;
            Ok(Watcher(x))
        })
        .await
    }
}

impl Watcher {
    pub async fn run(self, cue: Cue) {
        let Self(X { connection, atoms, .. }) = &self;
        let Ok(socket) = AsyncFd::with_interest(connection.stream().as_fd(), Interest::READABLE) else { return };
        loop {
            match connection.poll_for_event() {
                Ok(Some(Event::MapNotify(_) | Event::UnmapNotify(_) | Event::ConfigureNotify(_))) => cue.give(),
                Ok(Some(Event::PropertyNotify(change))) => {
                    if [atoms._NET_CLIENT_LIST_STACKING, atoms._NET_ACTIVE_WINDOW].contains(&change.atom) {
                        cue.give();
                    }
                }
                Ok(Some(_)) => {}
                Ok(None) => match socket.readable().await {
                    Ok(mut ready) => ready.clear_ready(),
                    Err(_) => return,
                },
                Err(_) => return cue.give(),
            }
        }
    }
}
