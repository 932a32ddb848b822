//! Chromium and Electron, over the DevTools protocol. The browser is the one app, and its tabs are windows.

mod browser;
mod capture;
mod dialog;
mod endpoint;
mod formats;
mod keyboard;
mod link;
mod perform;
mod pointer;
mod protocol;
mod read;
mod tab;
mod tabs;
mod world;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use url::Url;

use browser::Browser;
pub use browser::checks;
use link::{Answer, Fault, Link, lock};
use protocol::{
    ActivateTarget, ClosePage, CloseTarget, CreateTarget, DiscoverTargets, GetProcesses, GetTargets, GetVersion,
    Navigate, TargetInfo, Version,
};
use tab::Tab;
use tabs::Tabs;

pub use self::browser::THROWAWAY_PROFILE;
use super::{
    Changes, Delivery, Desktop, Detail, Document, Error, Front, Launch, Operation, Picture, Platform, Reach, Refusal,
    Result, Session, WindowOperation,
};
use crate::deadline::{Deadline, Expired};
use crate::screen::{App, Handle, Tree, Window};

pub struct Web {
    link: Arc<Link>,
    tabs: Arc<Tabs>,
    app: App,
    /// Nobody can see the browser, so it has no focus to take.
    headless: bool,
    /// By target id. A tab is attached when it is first used, so the others are left alone.
    attached: Mutex<HashMap<String, Arc<Tab>>>,
    own: Mutex<Option<Browser>>,
}

/// What a window's handle holds.
struct TargetId(String);

impl Web {
    /// Attaches to the browser or Electron app whose DevTools port, on loopback, is `port`.
    pub async fn attach(port: u16, deadline: &Deadline) -> Result<Self> {
        let tabs = Arc::new(Tabs::default());
        let link = deadline.wait(&format!("port {port}"), endpoint::connect(port, tabs.clone())).await??;
        Ok(deadline.wait("the browser", Self::greet(link, tabs)).await??)
    }

    /// Shows `url` in a browser of our own, which ends with [`Desktop::close`] or, failing that, with this process.
    pub async fn open(url: &Url, deadline: &Deadline) -> Result<Self> {
        let tabs = Arc::new(Tabs::default());
        let (browser, link) = Browser::start(tabs.clone())?;
        let mut web = deadline
            .wait("the browser to start", Self::greet(link, tabs))
            .await?
            .map_err(|_| Error::NoDesktop("The browser quit as it started. Start it by hand to see why".to_owned()))?;
        web.headless = browser.headless;
        web.own = Mutex::new(Some(browser));
        match web.open_tab(url, true, deadline).await {
            Ok(()) => Ok(web),
            Err(error) => {
                web.close().await;
                Err(error)
            }
        }
    }

    /// How many protocol calls have been made.
    pub fn calls(&self) -> u64 {
        self.link.calls()
    }

    async fn greet(link: Link, tabs: Arc<Tabs>) -> Answer<Self> {
        let (version, processes, discovering) = tokio::join!(
            link.call(None, GetVersion {}),
            link.call(None, GetProcesses {}),
            link.call(None, DiscoverTargets { discover: true })
        );
        discovering?;
        let version = version?;
        let processes = processes.unwrap_or_default().process_info;
        let pid = processes.iter().find(|process| process.r#type == "browser").map_or(0, |process| process.id);
        Ok(Self {
            link: Arc::new(link),
            tabs,
            headless: version.user_agent.contains("Headless"),
            app: app_of(&version, pid),
            attached: Mutex::default(),
            own: Mutex::default(),
        })
    }

    async fn tab(&self, target: &str, deadline: &Deadline) -> Answer<Arc<Tab>> {
        let known = {
            let mut attached = lock(&self.attached);
            attached.retain(|_, tab| tab.state.borrow().ended.is_none());
            attached.get(target).cloned()
        };
        if let Some(tab) = known {
            return Ok(tab);
        }
        let tab = deadline.wait("the tab", Tab::attach(self.link.clone(), &self.tabs, target)).await??;
        Ok(lock(&self.attached).entry(target.to_owned()).or_insert(Arc::new(tab)).clone())
    }

    async fn tab_of(&self, window: &Window, deadline: &Deadline) -> Answer<Arc<Tab>> {
        self.tab(&window.handle.get::<TargetId>().ok_or(Fault::TabGone)?.0, deadline).await
    }

    async fn open_tab(&self, url: &Url, new_window: bool, deadline: &Deadline) -> Result<()> {
        if !matches!(url.scheme(), "http" | "https" | "file" | "about" | "data") {
            return Err(Error::Failed(format!("A \"{}:\" address is not a page that can be opened", url.scheme())));
        }
        // It starts blank, so that a dialog shown while the page loads is heard of.
        let create = CreateTarget { url: "about:blank".to_owned(), background: !self.headless, new_window };
        let target = deadline.wait("a new tab", self.link.call(None, create)).await??.target_id;
        let tab = self.tab(&target, deadline).await?;
        let load = async {
            tab.discover(&tab.session).await?;
            let navigated = self.link.call(Some(&tab.session), Navigate { url: url.to_string() }).await?;
            if navigated.error_text.is_none() {
                let patience = deadline.within(deadline.remaining() / 4);
                // A page whose last picture never arrives can still be used.
                let _ = patience.wait("the page", tab.until(|state| !state.loading)).await;
            }
            Ok(navigated.error_text)
        };
        match tab.guard(deadline, load).await {
            Ok(None) | Err(Fault::Dialog) => Ok(()),
            Ok(Some(cause)) => {
                self.link.post(None, CloseTarget { target_id: target });
                Err(Error::Failed(format!("Could not open {url}: {cause}")))
            }
            Err(fault) => Err(fault.into()),
        }
    }

    fn window(&self, info: TargetInfo, active: bool) -> Window {
        let mut hasher = DefaultHasher::new();
        info.target_id.hash(&mut hasher);
        Window {
            id: hasher.finish() >> 11,
            pid: self.app.pid,
            title: info.title,
            bounds: lock(&self.attached).get(&info.target_id).and_then(|tab| tab.state.borrow().viewport),
            active,
            handle: Handle::new(TargetId(info.target_id)),
            ..Window::default()
        }
    }

    async fn raise(&self, tab: &Tab, reach: Reach, deadline: &Deadline) -> Result<Delivery> {
        if reach == Reach::Background && !self.headless {
            return Ok(Delivery::NotSent(Refusal::NeedsForeground));
        }
        self.tabs.bring_forward(&tab.target);
        let raised = self.link.call(None, ActivateTarget { target_id: tab.target.clone() });
        Ok(match deadline.wait("the tab", raised).await {
            Ok(Ok(_)) => Delivery::Sent(perform::ROUTE),
            _ => Delivery::Unknown(perform::ROUTE),
        })
    }
}

/// An Electron app names itself in its user agent, just before "Chrome/".
fn app_of(version: &Version, pid: u32) -> App {
    let product = |text: &str| text.split('/').next().unwrap_or_default().to_owned();
    let before_chrome = version.user_agent.split(" Chrome/").next().and_then(|start| start.rsplit(") ").next());
    match before_chrome.filter(|name| version.user_agent.contains(" Electron/") && !name.ends_with(')')) {
        Some(name) => App { pid, name: product(name), aliases: vec!["Electron".to_owned()] },
        None => {
            let aliases = ["Chrome", "Google Chrome", "Chromium", "browser"].map(str::to_owned).to_vec();
            App { pid, name: product(&version.product).replace("Headless", ""), aliases }
        }
    }
}

#[async_trait]
impl Desktop for Web {
    fn platform(&self) -> Platform {
        Platform::Web
    }

    async fn session(&self, _: &Deadline) -> Result<Session> {
        Ok(Session { name: format!("browser-{}", self.app.pid), private: self.headless, ..Session::default() })
    }

    async fn apps(&self, _: &Deadline) -> Result<Vec<App>> {
        if self.link.is_closed() {
            return Err(Error::NoDesktop("The browser has quit".to_owned()));
        }
        Ok(vec![self.app.clone()])
    }

    async fn installed(&self) -> Vec<App> {
        Vec::new()
    }

    async fn launch(&self, launch: &Launch, deadline: &Deadline) -> Result<App> {
        if let Some(other) = launch.app.as_ref().filter(|name| !self.app.answers_to(name)) {
            return Err(Error::NotInstalled(other.clone()));
        }
        let url = match &launch.document {
            None => return Ok(self.app.clone()),
            Some(Document::Url(url)) => url.clone(),
            Some(Document::File(path)) => Url::from_file_path(path)
                .map_err(|()| Error::Failed(format!("{} is not an absolute path", path.display())))?,
        };
        self.open_tab(&url, false, deadline).await?;
        Ok(self.app.clone())
    }

    async fn windows(&self, _: &App, deadline: &Deadline) -> Result<Vec<Window>> {
        let mut targets = deadline.wait("the browser", self.link.call(None, GetTargets {})).await??.target_infos;
        targets.retain(TargetInfo::is_tab);
        targets.sort_by_key(|info| self.tabs.rank(&info.target_id));
        Ok(targets.into_iter().enumerate().map(|(rank, info)| self.window(info, rank == 0)).collect())
    }

    async fn read(&self, window: &Window, detail: Detail, deadline: &Deadline) -> Result<Tree> {
        let tab = self.tab_of(window, deadline).await?;
        read::read(&tab, &window.title, detail, deadline).await.map_err(|fault| match fault {
            // The browser reports a dialog only to whoever was attached when it opened.
            Fault::Expired(Expired::TimedOut(_)) if tab.state.borrow().viewport.is_none() => Error::NotResponding(
                format!("The page \"{}\", which may be showing a dialog that has to be closed by hand,", window.title),
            ),
            Fault::Expired(Expired::TimedOut(_)) => Error::NotResponding(format!("The page \"{}\"", window.title)),
            other => other.into(),
        })
    }

    async fn perform(
        &self,
        window: &Window,
        operation: Operation<'_>,
        reach: Reach,
        deadline: &Deadline,
    ) -> Result<Delivery> {
        let tab = self.tab_of(window, deadline).await?;
        match operation {
            Operation::Window(WindowOperation::Raise) => self.raise(&tab, reach, deadline).await,
            Operation::Window(WindowOperation::Close) => {
                // Unlike closing the target, this lets the page ask about unsaved changes.
                self.link.post(Some(&tab.session), ClosePage {});
                Ok(Delivery::Sent(perform::ROUTE))
            }
            _ => {
                // A window that comes forward in the middle of a press cancels it, so it comes first.
                if reach == Reach::Foreground {
                    self.raise(&tab, reach, deadline).await?;
                }
                Ok(perform::perform(&tab, operation, self.headless || reach == Reach::Foreground, deadline).await?)
            }
        }
    }

    async fn watch(&self, _: &App, _: &Deadline) -> Result<Changes> {
        Ok(self.tabs.cue.listen(()))
    }

    async fn capture(&self, window: &Window, deadline: &Deadline) -> Result<Picture> {
        capture::capture(&*self.tab_of(window, deadline).await?, deadline).await
    }

    /// Nothing here takes the keyboard, so there is none to give back.
    async fn refocus(&self, _: Front, _: &Deadline) -> Result<()> {
        Ok(())
    }

    async fn close(&self) {
        let own = lock(&self.own).take();
        if let Some(browser) = own {
            browser.close(&self.link).await;
        }
    }
}
