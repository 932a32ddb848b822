//! Linux: trees and actions through AT-SPI; windows, keys and the pointer through X11.

mod act;
mod apps;
mod bus;
mod checks;
mod element;
mod entries;
mod events;
mod launch;
mod lock;
mod process;
mod sandbox;
mod tree;
mod windows;
mod x11;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use zbus::Connection;

use self::bus::Bus;
pub use self::checks::checks;
use self::entries::Entries;
pub(super) use self::entries::in_category;
use self::lock::Locks;
pub use self::sandbox::Sandbox;
use self::windows::View;
use self::x11::{Display, Scene};
use super::{
    Changes, Delivery, Desktop, Detail, Error, Front, Launch, Operation, Picture, Platform, Reach, Result, Session,
};
use crate::deadline::{Deadline, Expired};
use crate::screen::{App, Tree, Window};

/// An app that is silent for this long is not responding.
const PATIENCE: Duration = Duration::from_secs(8);
/// How often to look again at something that sends no event.
const POLL: Duration = Duration::from_millis(25);
const LOCK_QUERY: Duration = Duration::from_millis(500);

pub struct Linux {
    bus: Bus,
    /// Under Wayland it is Xwayland, which knows only some of the windows.
    display: Option<Display>,
    wayland: bool,
    locks: Locks,
    sandbox: Option<Arc<Sandbox>>,
    /// Only for the other names of running apps.
    entries: OnceLock<Entries>,
}

impl Linux {
    /// The desktop that the environment names.
    pub async fn connect(deadline: &Deadline) -> Result<Self> {
        let display = variable("DISPLAY").map(|name| Display::new(name, None));
        let wayland = is_wayland();
        if display.is_none() && !wayland {
            let message = "There is no desktop here: DISPLAY is not set. Pass --sandbox to work on a private one";
            return Err(Error::NoDesktop(message.to_owned()));
        }
        let connect = async {
            let session = Connection::session().await;
            let bus = match variable("AT_SPI_BUS_ADDRESS") {
                Some(address) => Bus::at(&address).await?,
                None => Bus::of_session(&session.clone()?).await?,
            };
            Ok((bus, session.ok()))
        };
        let (bus, session) = deadline.wait("the accessibility bus", connect).await?.map_err(no_bus)?;
        Ok(Self { bus, display, wayland, locks: Locks::new(session), sandbox: None, entries: OnceLock::new() })
    }

    /// A private desktop, which [`Desktop::close`] ends.
    pub async fn sandbox(deadline: &Deadline) -> Result<Self> {
        let sandbox = Arc::new(Sandbox::start(None, deadline).await?);
        let linux = Self::inside(sandbox.clone(), deadline).await;
        if linux.is_err() {
            sandbox.stop().await;
        }
        linux
    }

    /// Works on a sandbox that is already running.
    pub async fn inside(sandbox: Arc<Sandbox>, deadline: &Deadline) -> Result<Self> {
        let connect = async {
            Bus::of_session(&zbus::connection::Builder::address(sandbox.bus_address.as_str())?.build().await?).await
        };
        let bus = deadline.wait("the accessibility bus", connect).await?.map_err(no_bus)?;
        let display = Some(sandbox.display.clone());
        Ok(Self {
            bus,
            display,
            wayland: false,
            locks: Locks::new(None),
            sandbox: Some(sandbox),
            entries: OnceLock::new(),
        })
    }

    /// The windows of one process, or of all.
    async fn scene(&self, pid: Option<u32>, deadline: &Deadline) -> Result<Scene> {
        let Some(display) = &self.display else { return Ok(Scene::default()) };
        match display.run(deadline, move |x| x.scene(pid)).await {
            Err(Error::NoDesktop(_)) if self.wayland => Ok(Scene::default()),
            scene => scene,
        }
    }

    /// The display, unless it is only Xwayland.
    fn x11(&self) -> Option<&Display> {
        self.display.as_ref().filter(|_| !self.wayland)
    }

    async fn is_locked(&self, deadline: &Deadline) -> bool {
        let limit = deadline.within(LOCK_QUERY);
        let (logind, screensaver) = tokio::join!(
            limit.wait("logind", self.locks.logind()),
            limit.wait("the screensaver", self.locks.screensaver())
        );
        [logind, screensaver].contains(&Ok(Some(true)))
    }
}

#[async_trait]
impl Desktop for Linux {
    fn platform(&self) -> Platform {
        Platform::Linux
    }

    async fn session(&self, deadline: &Deadline) -> Result<Session> {
        let private = self.sandbox.is_some();
        let locked = !private && self.is_locked(deadline).await;
        let Some(display) = self.x11() else {
            let name = format!("wayland {}", variable("WAYLAND_DISPLAY").unwrap_or_default());
            return Ok(Session { name, locked, ..Session::default() });
        };
        let (idle, front) = display.run(deadline, |x| Ok((x.user_idle()?, x.front()?))).await?;
        Ok(Session { name: format!("x11 {}", display.server()), private, locked, idle, front })
    }

    async fn apps(&self, deadline: &Deadline) -> Result<Vec<App>> {
        self.running(deadline).await
    }

    async fn installed(&self) -> Vec<App> {
        Entries::load().apps()
    }

    async fn launch(&self, launch: &Launch, deadline: &Deadline) -> Result<App> {
        self.start(launch, deadline).await
    }

    async fn windows(&self, app: &App, deadline: &Deadline) -> Result<Vec<Window>> {
        Ok(self.views(app.pid, &app.name, deadline).await?.into_iter().map(View::into_listed).collect())
    }

    async fn read(&self, window: &Window, detail: Detail, deadline: &Deadline) -> Result<Tree> {
        let view = match View::just_listed(window) {
            Some(view) => view,
            None => self.view(window, deadline).await?,
        };
        tree::read(&view, detail, deadline).await
    }

    async fn perform(
        &self,
        window: &Window,
        operation: Operation<'_>,
        reach: Reach,
        deadline: &Deadline,
    ) -> Result<Delivery> {
        act::perform(self, window, operation, reach, deadline).await
    }

    async fn watch(&self, app: &App, deadline: &Deadline) -> Result<Changes> {
        self.subscribe(app, deadline).await
    }

    async fn capture(&self, window: &Window, deadline: &Deadline) -> Result<Picture> {
        let view = self.view(window, deadline).await?;
        if view.window.minimized {
            return Err(Error::Failed("A minimized window has no picture. Restore it first".to_owned()));
        }
        let (Some(display), Some(client)) = (&self.display, view.client) else {
            let message = "Wayland lets no program take a picture of another's window. Use --sandbox or an X11 session";
            return Err(Error::Failed(message.to_owned()));
        };
        display.run_alone(deadline, move |x| x.capture(client)).await
    }

    async fn refocus(&self, front: Front, deadline: &Deadline) -> Result<()> {
        if let (Some(display), Ok(window @ 1..)) = (self.x11(), u32::try_from(front.window)) {
            display.run(deadline, move |x| x.activate(window)).await?;
        }
        Ok(())
    }

    async fn close(&self) {
        if let Some(sandbox) = &self.sandbox {
            sandbox.stop().await;
        }
    }
}

fn no_bus(error: zbus::Error) -> Error {
    Error::NoDesktop(format!("Cannot reach the accessibility bus ({error}). It needs a D-Bus session and at-spi2-core"))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_wayland() -> bool {
    variable("WAYLAND_DISPLAY").is_some() || variable("XDG_SESSION_TYPE").as_deref() == Some("wayland")
}

/// Cron and `env -i` leave none.
fn search_path() -> String {
    variable("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".to_owned())
}

/// One turn of a loop that waits for a condition.
async fn pause(deadline: &Deadline) -> Result<(), Expired> {
    deadline.wait("the app", tokio::time::sleep(POLL)).await
}
