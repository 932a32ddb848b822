//! The accessibility bus, and the apps that are on it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use futures_util::future::{join_all, select_ok};
use tokio::sync::OnceCell;
use tokio::time::Instant;
use zbus::Connection;
use zbus::connection::Builder;
use zbus::zvariant::{DynamicDeserialize, DynamicType, OwnedObjectPath, OwnedValue};

use crate::desktop::{Error, Result};

pub const ROOT: &str = "/org/a11y/atspi/accessible/root";
pub const REGISTRY: &str = "org.a11y.atspi.Registry";
pub const DAEMON: &str = "org.freedesktop.DBus";
pub const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
pub const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
const APPLICATION: &str = "org.a11y.atspi.Application";
const OVERTAKES: usize = 4;

/// How AT-SPI refers to an object: its owner on the bus, and its path.
pub type Reference = (String, OwnedObjectPath);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One object on one connection. A peer-to-peer connection needs no owner.
#[derive(Clone, Copy)]
pub struct Remote<'a> {
    pub connection: &'a Connection,
    pub owner: Option<&'a str>,
    pub path: &'a str,
}

impl<'a> Remote<'a> {
    pub fn new(connection: &'a Connection, owner: &'a str, path: &'a str) -> Self {
        Self { connection, owner: Some(owner), path }
    }

    pub fn daemon(connection: &'a Connection) -> Self {
        Self::new(connection, DAEMON, "/org/freedesktop/DBus")
    }

    pub async fn send<B>(self, interface: &str, method: &str, body: &B) -> zbus::Result<zbus::Message>
    where
        B: serde::Serialize + DynamicType,
    {
        self.connection.call_method(self.owner, self.path, Some(interface), method, body).await
    }

    pub async fn call<R, B>(self, interface: &str, method: &str, body: &B) -> zbus::Result<R>
    where
        B: serde::Serialize + DynamicType,
        R: for<'d> DynamicDeserialize<'d>,
    {
        self.send(interface, method, body).await?.body().deserialize()
    }

    /// Properties are always fetched one by one, because `GetAll` crashes Qt 5.
    pub async fn property<R: TryFrom<OwnedValue>>(self, interface: &str, name: &str) -> Option<R> {
        self.call::<OwnedValue, _>(PROPERTIES, "Get", &(interface, name)).await.ok()?.try_into().ok()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Toolkit {
    /// Also what is drawn through it, such as LibreOffice.
    Gtk3,
    Gtk4,
    Qt,
    Chromium,
    Firefox,
    Other,
}

/// One app's end of the bus.
pub struct Peer {
    pub owner: String,
    pub toolkit: Toolkit,
    pub bus: Connection,
    /// The app's own socket, if it has one, and our connection to it for reading. It halves each round trip.
    pub direct: Option<(String, Connection)>,
    /// Our connections to that socket for acting: one, and another for each dialog that has blocked one.
    lanes: Mutex<Vec<Connection>>,
    /// Whether enough of the app is showing for its bulk cache to beat a walk.
    pub cache_pays: AtomicBool,
    /// Whether Chromium has been asked to build its tree.
    pub woken: AtomicBool,
    /// X windows that have had a tree, so that one on its way out is not taken for a window without one.
    pub matched: Mutex<HashSet<u32>>,
    /// The objects that Qt last said were showing, newest first.
    pub announced: Mutex<VecDeque<String>>,
    /// Buttons that would ignore a press, and until when.
    pub deaf_until: Mutex<HashMap<String, Instant>>,
}

impl Peer {
    async fn meet(bus: &Connection, owner: &str) -> Option<Arc<Self>> {
        let root = Remote::new(bus, owner, ROOT);
        let toolkit = match root.property::<String>(APPLICATION, "ToolkitName").await?.as_str() {
            "gtk" | "GAIL" | "VCL" => Toolkit::Gtk3,
            "GTK" => Toolkit::Gtk4,
            "Qt" => Toolkit::Qt,
            "Chromium" => Toolkit::Chromium,
            "Gecko" => Toolkit::Firefox,
            _ => Toolkit::Other,
        };
        let mut direct = None;
        if !matches!(toolkit, Toolkit::Gtk4 | Toolkit::Qt)
            && let Ok(address) = root.call::<String, _>(APPLICATION, "GetApplicationBusAddress", &()).await
            && let Some(connection) = dial(&address).await
        {
            direct = Some((address, connection));
        }
        Some(Arc::new(Self {
            owner: owner.to_owned(),
            toolkit,
            bus: bus.clone(),
            direct,
            lanes: Mutex::default(),
            cache_pays: AtomicBool::new(true),
            woken: AtomicBool::new(false),
            matched: Mutex::default(),
            announced: Mutex::default(),
            deaf_until: Mutex::default(),
        }))
    }

    /// A connection to the app's own socket that an action may block.
    ///
    /// One whose call opened a GTK 3 modal is deaf until the dialog closes, so each must answer before it is used.
    /// They are kept because the ATK bridge never lets go of a connection, and every one slows the app for good.
    pub async fn lane(&self) -> Option<Connection> {
        async fn probe(connection: &Connection) -> zbus::Result<&Connection> {
            Remote { connection, owner: None, path: ROOT }.send(ACCESSIBLE, "GetRole", &()).await.map(|_| connection)
        }
        let (address, reading) = self.direct.as_ref()?;
        let lanes = lock(&self.lanes).clone();
        if !lanes.is_empty() {
            // The app serves its connections in turn, so a lane that stays silent through these is blocked.
            let overtaken = async {
                for _ in 0..OVERTAKES {
                    _ = probe(reading).await;
                }
            };
            tokio::select! {
                biased;
                Ok((free, _)) = select_ok(lanes.iter().map(|lane| Box::pin(probe(lane)))) => return Some(free.clone()),
                () = overtaken => {}
            }
        }
        let lane = dial(address).await?;
        lock(&self.lanes).push(lane.clone());
        Some(lane)
    }
}

/// Connects to an app's own socket. The app chose the address, so any other transport is refused.
async fn dial(address: &str) -> Option<Connection> {
    address.starts_with("unix:").then_some(())?;
    Builder::address(address).ok()?.p2p().build().await.ok()
}

/// An app as the registry lists it. Knowing this much takes no answer from the app itself.
pub struct Member {
    pub owner: String,
    pub pid: u32,
    /// What it called itself once it had a window.
    pub name: OnceLock<String>,
    peer: OnceCell<Arc<Peer>>,
}

pub struct Bus {
    pub connection: Connection,
    members: Mutex<Vec<Arc<Member>>>,
    pub events_registered: OnceCell<()>,
}

impl Bus {
    pub async fn at(address: &str) -> zbus::Result<Self> {
        let connection = Builder::address(address)?.build().await?;
        Ok(Self { connection, members: Mutex::default(), events_registered: OnceCell::new() })
    }

    /// Asks the session bus for the accessibility bus, which starts it if need be.
    pub async fn of_session(session: &Connection) -> zbus::Result<Self> {
        let launcher = Remote::new(session, "org.a11y.Bus", "/org/a11y/bus");
        Self::at(&launcher.call::<String, _>("org.a11y.Bus", "GetAddress", &()).await?).await
    }

    pub async fn members(&self) -> Result<Vec<Arc<Member>>> {
        let registry = Remote::new(&self.connection, REGISTRY, ROOT);
        let listed: Vec<Reference> = registry.call(ACCESSIBLE, "GetChildren", &()).await.map_err(lost)?;
        let members = join_all(listed.into_iter().map(|(owner, _)| self.member(owner))).await;
        let members: Vec<_> = members.into_iter().flatten().collect();
        lock(&self.members).clone_from(&members);
        Ok(members)
    }

    async fn member(&self, owner: String) -> Option<Arc<Member>> {
        if let Some(known) = lock(&self.members).iter().find(|member| member.owner == owner) {
            return Some(known.clone());
        }
        let pid = Remote::daemon(&self.connection).call(DAEMON, "GetConnectionUnixProcessID", &owner).await.ok()?;
        Some(Arc::new(Member { owner, pid, name: OnceLock::new(), peer: OnceCell::new() }))
    }

    /// A process is on the bus once for each toolkit that it has loaded. This waits for it to answer.
    pub async fn peers(&self, pid: u32) -> Result<Vec<Arc<Peer>>> {
        let mut peers = Vec::new();
        for member in self.members().await?.iter().filter(|member| member.pid == pid) {
            let meet = || async { Peer::meet(&self.connection, &member.owner).await.ok_or(()) };
            peers.extend(member.peer.get_or_try_init(meet).await.ok().cloned());
        }
        Ok(peers)
    }
}

pub fn lost(error: zbus::Error) -> Error {
    Error::NoDesktop(format!("The accessibility bus has gone away ({error})"))
}
