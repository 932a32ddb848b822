//! The X display. Its calls block, so they run beside the async runtime and under a deadline.

mod capture;
mod hands;
mod keymap;
mod manage;
mod scene;
mod watcher;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use x11rb::connection::{Connection, RequestConnection};
use x11rb::errors::{ConnectError, ReplyOrIdError};
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt, EventMask, GetPropertyReply,
};
use x11rb::protocol::{Event, xtest};
use x11rb::rust_connection::{DefaultStream, RustConnection};

pub use self::hands::{Halt, Hands, Mode};
pub use self::scene::{Client, Scene};
use super::bus::lock;
use crate::deadline::Deadline;
use crate::desktop::{Error, Result};

pub const AUTH_NAME: &[u8] = b"MIT-MAGIC-COOKIE-1";
/// How long a window manager or an app may take over one request.
const REACTION: Duration = Duration::from_secs(3);
/// For an app that does not answer pings, this stands in for the answer.
const UNPINGED: Duration = Duration::from_millis(60);

type Reply<T> = std::result::Result<T, ReplyOrIdError>;

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        WM_CHANGE_STATE,
        WM_PROTOCOLS,
        WM_DELETE_WINDOW,
        UTF8_STRING,
        _GTK_FRAME_EXTENTS,
        _JEV_PILOT_INPUT,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST_STACKING,
        _NET_MOVERESIZE_WINDOW,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_PING,
        _NET_WM_STATE,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_STATE_MODAL,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_SPLASH,
    }
}

/// Connects on first use.
#[derive(Clone)]
pub struct Display {
    name: String,
    /// For a display that the environment's authority file does not cover.
    cookie: Option<Vec<u8>>,
    shared: Arc<Mutex<Option<Arc<X>>>>,
}

impl Display {
    pub fn new(name: String, cookie: Option<Vec<u8>>) -> Self {
        Self { name, cookie, shared: Arc::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name without a screen, so that `:0` and `:0.0` are one.
    pub fn server(&self) -> &str {
        self.name.rsplit_once('.').filter(|(server, _)| server.contains(':')).map_or(&self.name, |(server, _)| server)
    }

    fn connect(&self) -> Result<X> {
        let open = || -> std::result::Result<_, ConnectError> {
            let Some(cookie) = &self.cookie else { return RustConnection::connect(Some(&self.name)) };
            let socket = std::os::unix::net::UnixStream::connect(format!(
                "/tmp/.X11-unix/X{}",
                self.name.trim_start_matches(':')
            ))?;
            let (stream, _) = DefaultStream::from_unix_stream(socket)?;
            Ok((RustConnection::connect_to_stream_with_auth_info(stream, 0, AUTH_NAME.to_vec(), cookie.clone())?, 0))
        };
        let unreachable = |why: String| Error::NoDesktop(format!("Cannot open the display {} ({why})", self.name));
        let (connection, screen) = open().map_err(|error| unreachable(error.to_string()))?;
        let root = connection.setup().roots.get(screen).ok_or_else(|| unreachable("no such screen".to_owned()))?.root;
        let atoms = (|| Ok(Atoms::new(&connection)?.reply()?))().map_err(fault)?;
        Ok(X { connection, root, atoms })
    }

    /// Runs `work` on the connection that all quick requests share.
    pub async fn run<T: Send + 'static>(
        &self,
        deadline: &Deadline,
        work: impl FnOnce(&X) -> Reply<T> + Send + 'static,
    ) -> Result<T> {
        let display = self.clone();
        blocking(deadline, move || {
            let known = lock(&display.shared).clone();
            let x = known.map_or_else(|| display.connect().map(Arc::new), Ok)?;
            *lock(&display.shared) = Some(x.clone());
            let result = work(&x);
            // Errors about windows that have closed queue up as events.
            while let Ok(Some(_)) = x.connection.poll_for_event() {}
            result.map_err(fault)
        })
        .await
    }

    /// Runs `work` on a connection of its own, which may listen for events, and undoes what it set up by closing.
    pub async fn run_alone<T: Send + 'static>(
        &self,
        deadline: &Deadline,
        work: impl FnOnce(X) -> Reply<T> + Send + 'static,
    ) -> Result<T> {
        let display = self.clone();
        blocking(deadline, move || work(display.connect()?).map_err(fault)).await
    }
}

async fn blocking<T: Send + 'static>(
    deadline: &Deadline,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    deadline
        .wait("the display", tokio::task::spawn_blocking(work))
        .await?
        .map_err(|error| Error::Failed(error.to_string()))?
}

pub fn fault(error: ReplyOrIdError) -> Error {
    use x11rb::protocol::ErrorKind::{Drawable, Window};
    match error {
        ReplyOrIdError::X11Error(error) if matches!(error.error_kind, Window | Drawable) => Error::WindowGone,
        ReplyOrIdError::ConnectionError(x11rb::errors::ConnectionError::IoError(error)) => {
            Error::NoDesktop(format!("The display has gone away ({error})"))
        }
        other => Error::Failed(format!("The display refused a request ({other})")),
    }
}

pub struct X {
    connection: RustConnection,
    root: u32,
    atoms: Atoms,
}

/// A property that has been asked for. Asking for many before reading any makes one round trip of them.
struct Asked<'a>(x11rb::cookie::Cookie<'a, RustConnection, GetPropertyReply>);

impl Asked<'_> {
    fn numbers(self) -> Vec<u32> {
        self.0.reply().ok().and_then(|reply| Some(reply.value32()?.collect())).unwrap_or_default()
    }

    fn first(self) -> Option<u32> {
        self.numbers().first().copied().filter(|number| *number != 0)
    }

    fn text(self) -> String {
        match self.0.reply() {
            Ok(reply) if reply.type_ == u32::from(AtomEnum::STRING) => {
                reply.value.into_iter().map(char::from).collect()
            }
            Ok(reply) => String::from_utf8_lossy(&reply.value).into_owned(),
            Err(_) => String::new(),
        }
    }
}

impl X {
    fn ask(&self, window: u32, property: impl Into<u32>) -> Reply<Asked<'_>> {
        Ok(Asked(self.connection.get_property(false, window, property.into(), AtomEnum::ANY, 0, 4096)?))
    }

    pub fn can_fake_input(&self) -> Reply<bool> {
        Ok(self.connection.extension_information(xtest::X11_EXTENSION_NAME)?.is_some())
    }

    /// Returns once the server has carried out everything so far.
    fn sync(&self) -> Reply<()> {
        self.connection.get_input_focus()?.reply()?;
        Ok(())
    }

    fn listen(&self, events: EventMask) -> Reply<()> {
        Ok(self
            .connection
            .change_window_attributes(self.root, &ChangeWindowAttributesAux::new().event_mask(events))?
            .check()?)
    }

    /// Sends a message of the kind that a window manager sends, if the window takes it.
    fn send_protocol(&self, window: u32, protocol: u32) -> Reply<bool> {
        let taken = self.ask(window, self.atoms.WM_PROTOCOLS)?.numbers().contains(&protocol);
        if taken {
            let message = ClientMessageEvent::new(32, window, self.atoms.WM_PROTOCOLS, [protocol, 0, window, 0, 0]);
            self.connection.send_event(false, window, EventMask::NO_EVENT, message)?;
            self.sync()?;
        }
        Ok(taken)
    }

    /// Returns once the window's app has taken every event sent so far. Needs a connection of its own.
    fn catch_up(&self, window: u32) -> Reply<()> {
        // Qt addresses its answer differently from the rest.
        self.listen(EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY)?;
        if !self.send_protocol(window, self.atoms._NET_WM_PING)? {
            std::thread::sleep(UNPINGED);
            return Ok(());
        }
        until(|| {
            while let Some(event) = self.connection.poll_for_event()? {
                if matches!(event, Event::ClientMessage(pong) if pong.data.as_data32()[..3] == [self.atoms._NET_WM_PING, 0, window])
                {
                    return Ok(true);
                }
            }
            // A window that the input closed will never answer.
            Ok(!self.is_viewable(window)?)
        })?;
        Ok(())
    }
}

/// Whether `condition` came to hold in the time that a reaction may take.
fn until(mut condition: impl FnMut() -> Reply<bool>) -> Reply<bool> {
    let start = Instant::now();
    while !condition()? {
        if start.elapsed() > REACTION {
            return Ok(false);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(true)
}
