//! [`Desktop`] for macOS.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;

use super::health::{GET_A_SESSION, Holder, NO_SESSION};
use super::idle::Traces;
use super::link::{Answer, Fault, Link};
use super::system::{Element, Grant, Login, Subscription, System, Value};
use super::web::Awakened;
use super::{act, bundles, launch, picture, terminal, windows};
use crate::deadline::Deadline;
use crate::desktop::{
    Changes, Cue, Delivery, Desktop, Detail, Error, Front, Launch, Operation, Picture, Platform, Reach, Result, Session,
};
use crate::screen::{App, Tree, Window};

const NOTIFICATIONS: &[&str] = &[
    "AXValueChanged",
    "AXTitleChanged",
    "AXFocusedUIElementChanged",
    "AXFocusedWindowChanged",
    "AXMainWindowChanged",
    "AXSelectedChildrenChanged",
    "AXSelectedRowsChanged",
    "AXRowCountChanged",
    "AXLayoutChanged",
    "AXCreated",
    "AXUIElementDestroyed",
    "AXWindowCreated",
    "AXSheetCreated",
    "AXWindowMoved",
    "AXWindowResized",
    "AXWindowMiniaturized",
    "AXWindowDeminiaturized",
    "AXMenuOpened",
    "AXMenuClosed",
    "AXLoadComplete",
];

/// The app in front is not ours, and must not hold us up if it hangs.
const GLANCE: Duration = Duration::from_millis(200);
const QUITTING: Duration = Duration::from_millis(500);
const TIDYING: Duration = Duration::from_secs(1);

pub struct Mac {
    system: Arc<dyn System>,
    holder: Holder,
    awakened: Awakened,
    traces: Traces,
    /// Subscribing takes a call for each notification, so the last subscription is kept for the next action.
    watched: Mutex<Option<(App, Cue, Arc<Subscription>)>>,
}

impl Mac {
    pub fn new(system: Arc<dyn System>, holder: Holder) -> Result<Self> {
        let (awakened, traces, watched) = Default::default();
        let mac = Self { system, holder, awakened, traces, watched };
        mac.login()?;
        if mac.system.granted(Grant::Accessibility) { Ok(mac) } else { Err(mac.holder.lacks(Grant::Accessibility)) }
    }

    fn link(&self, deadline: &Deadline) -> Link {
        Link::new(&self.system, deadline)
    }

    fn login(&self) -> Result<Login> {
        self.system.login().ok_or_else(|| Error::NoDesktop(format!("{NO_SESSION}. {GET_A_SESSION}")))
    }

    /// Process ids are reused, so the name must still fit.
    fn check_running(&self, app: &App) -> Result<()> {
        self.system.turn_run_loop();
        let now = self.system.process(app.pid).map(|process| bundles::running(&process));
        let same = now.is_some_and(|now| app.name.is_empty() || app.names().any(|name| now.answers_to(name)));
        if same { Ok(()) } else { Err(Error::AppGone(app.name.clone())) }
    }

    /// An app that has exited fails in the same ways as one that hangs or has closed a window.
    async fn explain<T>(&self, pid: u32, answer: Answer<T>) -> Result<T> {
        let fault = match answer {
            Ok(value) => return Ok(value),
            Err(fault) => fault,
        };
        let process = || {
            self.system.turn_run_loop();
            self.system.process(pid)
        };
        // One that is quitting stops answering a moment before it is reported gone.
        let link = self.link(&Deadline::after(QUITTING));
        let mut patience = link.patience(QUITTING);
        while fault == Fault::Hung && process().is_some() && patience.lasts().await == Ok(true) {}
        Err(match (fault, process()) {
            (Fault::Expired(expired), _) => expired.into(),
            (Fault::NoPermission, _) => self.holder.lacks(Grant::Accessibility),
            (Fault::Gone | Fault::Hung, None) => Error::AppGone("The app".into()),
            (Fault::Gone, Some(_)) => Error::WindowGone,
            (Fault::Hung, Some(process)) => Error::NotResponding(process.name),
        })
    }
}

fn element(window: &Window) -> Result<&Element> {
    window.handle.get().ok_or(Error::WindowGone)
}

async fn focused_window(link: &Link, pid: u32) -> Answer<u64> {
    match link.related(&link.system.application(pid), "AXFocusedWindow").await? {
        Some(window) => windows::id(link, &window).await,
        None => Ok(0),
    }
}

async fn give_back(link: &Link, front: Front) -> Answer<bool> {
    let windows = windows::list(link, front.pid).await.unwrap_or_default();
    let displaced = windows.iter().find(|window| window.id == front.window && !window.active);
    if let Some(window) = displaced.and_then(|window| window.handle.get()) {
        link.try_set(window, "AXMain", Value::Flag(true)).await?;
    }
    act::activate(link, front.pid).await
}

#[async_trait]
impl Desktop for Mac {
    fn platform(&self) -> Platform {
        Platform::MacOs
    }

    async fn session(&self, deadline: &Deadline) -> Result<Session> {
        let (login, link) = (self.login()?, self.link(deadline).within(GLANCE));
        let front = match link.frontmost() {
            Some(pid) => Some(Front { pid, window: focused_window(&link, pid).await.unwrap_or(0) }),
            None => None,
        };
        Ok(Session {
            name: "macos".into(),
            private: false,
            locked: login.locked || !login.on_console,
            idle: self.traces.user_idle(&*self.system),
            front,
        })
    }

    async fn apps(&self, _: &Deadline) -> Result<Vec<App>> {
        self.system.turn_run_loop();
        Ok(self.system.processes().iter().filter(|process| process.regular).map(bundles::running).collect())
    }

    async fn installed(&self) -> Vec<App> {
        let system = Arc::clone(&self.system);
        let bundles = tokio::task::spawn_blocking(move || bundles::installed(&*system)).await;
        bundles.unwrap_or_default().into_iter().map(|(app, _)| app).collect()
    }

    async fn launch(&self, request: &Launch, deadline: &Deadline) -> Result<App> {
        launch::launch(&self.link(deadline), request).await
    }

    async fn windows(&self, app: &App, deadline: &Deadline) -> Result<Vec<Window>> {
        self.check_running(app)?;
        let windows = windows::list(&self.link(deadline), app.pid).await;
        self.explain(app.pid, windows).await.map_err(|error| match error {
            Error::AppGone(_) | Error::WindowGone => Error::AppGone(app.name.clone()),
            other => other,
        })
    }

    async fn read(&self, window: &Window, detail: Detail, deadline: &Deadline) -> Result<Tree> {
        let tree = self.awakened.read(&self.link(deadline), window.pid, element(window)?, detail).await;
        let mut tree = self.explain(window.pid, tree).await?;
        if self.system.process(window.pid).is_some_and(|app| terminal::is_terminal(&app)) {
            terminal::mark(&mut tree.root, element(window)?);
        }
        Ok(tree)
    }

    async fn perform(
        &self,
        window: &Window,
        operation: Operation<'_>,
        reach: Reach,
        deadline: &Deadline,
    ) -> Result<Delivery> {
        let act = act::Act::new(self.link(deadline), &self.traces, window.pid, element(window)?, reach);
        self.explain(window.pid, act.perform(operation).await).await
    }

    async fn watch(&self, app: &App, deadline: &Deadline) -> Result<Changes> {
        let watched = || self.watched.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, cue, subscription)) = watched().as_ref().filter(|(known, ..)| known == app) {
            return Ok(cue.listen(Arc::clone(subscription)));
        }
        let (pid, cue) = (app.pid, Cue::default());
        let given = cue.clone();
        let observed =
            self.link(deadline).ask(move |system, timeout| system.observe(pid, NOTIFICATIONS, given, timeout)).await;
        let subscription = self.explain(pid, observed).await?.map(Arc::new);
        let subscription =
            subscription.ok_or_else(|| Error::Failed(format!("{} cannot be watched for changes", app.name)))?;
        *watched() = Some((app.clone(), cue.clone(), Arc::clone(&subscription)));
        Ok(cue.listen(subscription))
    }

    async fn capture(&self, window: &Window, deadline: &Deadline) -> Result<Picture> {
        picture::capture(&self.link(deadline), &self.holder, window).await
    }

    async fn refocus(&self, front: Front, deadline: &Deadline) -> Result<()> {
        act::end_hover(&*self.system, &self.traces);
        let back = self.explain(front.pid, give_back(&self.link(deadline), front).await).await?;
        if back {
            Ok(())
        } else {
            Err(Error::Failed("The app that had the keyboard did not come back to the front".into()))
        }
    }

    async fn close(&self) {
        act::end_hover(&*self.system, &self.traces);
        self.awakened.restore(&self.link(&Deadline::after(TIDYING))).await;
    }
}
