//! Hears windows open, close and change places, which apps announce early or not at all.

use std::io;
use std::os::fd::AsFd;

use tokio::io::Interest;
use tokio::net::UnixStream;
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
        _ = self.forward(&cue).await;
        // The display has gone, which is news too.
        cue.give();
    }

    async fn forward(&self, cue: &Cue) -> io::Result<()> {
        let Self(X { connection, atoms, .. }) = self;
        // A second descriptor for the socket, only to learn when there is something to read.
        let socket = UnixStream::from_std(connection.stream().as_fd().try_clone_to_owned()?.into())?;
        let next = || connection.poll_for_event().map_err(io::Error::other)?.ok_or(io::ErrorKind::WouldBlock.into());
        loop {
            match socket.async_io(Interest::READABLE, next).await? {
                Event::MapNotify(_) | Event::UnmapNotify(_) | Event::ConfigureNotify(_) => cue.give(),
                Event::PropertyNotify(change)
                    if [atoms._NET_CLIENT_LIST_STACKING, atoms._NET_ACTIVE_WINDOW].contains(&change.atom) =>
                {
                    cue.give()
                }
                _ => {}
            }
        }
    }
}
