//! Whether the screen is locked, by the word of logind or of a screensaver.

use futures_util::future::join_all;
use tokio::sync::OnceCell;
use zbus::Connection;

use super::bus::{DAEMON, Remote};

pub struct Locks {
    session: Option<Connection>,
    system: OnceCell<Option<Connection>>,
}

impl Locks {
    pub fn new(session: Option<Connection>) -> Self {
        Self { session, system: OnceCell::new() }
    }

    pub async fn logind(&self) -> Option<bool> {
        let system = self.system.get_or_init(|| async { Connection::system().await.ok() }).await.as_ref()?;
        let session = Remote::new(system, "org.freedesktop.login1", "/org/freedesktop/login1/session/auto");
        session.property("org.freedesktop.login1.Session", "LockedHint").await
    }

    /// Each desktop has its own, all of one pattern. Only running ones are asked, since asking would start one.
    pub async fn screensaver(&self) -> Option<bool> {
        let session = self.session.as_ref()?;
        let names: Vec<String> = Remote::daemon(session).call(DAEMON, "ListNames", &()).await.ok()?;
        let asked = names.iter().filter(|name| name.ends_with(".ScreenSaver")).map(|name| async move {
            let path = format!("/{}", name.replace('.', "/"));
            Remote::new(session, name, &path).call(name, "GetActive", &()).await.unwrap_or(false)
        });
        Some(join_all(asked).await.contains(&true))
    }
}
