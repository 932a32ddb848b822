//! The commands that only look: `apps`, `windows`, `find`, `wait` and the list of menus.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::Instant;

use super::aim::rivals;
use super::command::{Search, Wait};
use super::views::{AppView, ElementView, MenuItemView, WindowView};
use super::{Body, Job, Reply, View};
use crate::control::{Reason, Result, Stop, readout};
use crate::desktop::{Detail, Platform};
use crate::screen::words::quoted;
use crate::screen::{App, Element, Role, Snapshot, Window};

const MOST_FOUND: usize = 50;
const DEFAULT_WAIT: Duration = Duration::from_secs(10);
/// An app that has not started yet raises no event to wait on.
const ROLL_CALL: Duration = Duration::from_millis(100);

fn elements(found: &[Element<'_>], limit: usize) -> Body {
    Body::Elements { elements: found.iter().take(limit).copied().map(ElementView::from).collect(), total: found.len() }
}

impl Job<'_> {
    async fn selected_apps(&self) -> Result<Vec<App>> {
        let (desktop, selector) = (self.control.desktop(), &self.call.selector);
        let named = |app: &App| {
            selector.app.as_ref().is_none_or(|name| app.answers_to(name) || desktop.platform() == Platform::Web)
        };
        let mut apps = desktop.apps(self.deadline).await?;
        apps.retain(|app| named(app) && selector.pid.is_none_or(|pid| pid == app.pid));
        Ok(apps)
    }

    pub(super) async fn apps(&self) -> Result<Reply> {
        let view = |app: App| AppView {
            refused: self.control.guard_app(&app).is_err(),
            name: app.name,
            pid: app.pid,
            aliases: app.aliases,
        };
        Ok(Reply::of(Body::Apps { apps: self.selected_apps().await?.into_iter().map(view).collect() }))
    }

    /// Unless it was asked for by name, an app that is refused or does not answer is passed over.
    pub(super) async fn open_windows(&self) -> Result<Vec<(App, Window)>> {
        let list = async |app: App| {
            self.control.guard_app(&app)?;
            let windows = self.control.windows(&app, self.deadline).await?;
            Ok::<Vec<_>, Stop>(windows.into_iter().map(|window| (app.clone(), window)).collect())
        };
        let lists = join_all(self.selected_apps().await?.into_iter().map(list)).await;
        let passed_over = |stop: &Stop| !self.names_app() && stop.reason != Reason::NoDesktop;
        let lists: Result<Vec<_>> = lists.into_iter().filter(|list| !list.as_ref().is_err_and(passed_over)).collect();
        Ok(lists?.concat())
    }

    pub(super) async fn windows(&self) -> Result<Reply> {
        let mut open = self.open_windows().await?;
        if open.is_empty() && self.names_app() {
            // Says why, or starts the app where that is done.
            self.control.find(&self.call.selector, self.if_closed(), self.deadline).await?;
            open = self.open_windows().await?;
        }
        Ok(Reply::of(Body::Windows {
            windows: open.iter().map(|(app, window)| WindowView::new(app, window)).collect(),
        }))
    }

    pub(super) async fn search(&self, search: &Search) -> Result<Reply> {
        let snapshot = self.view(Detail::Reachable).await?.snapshot;
        let mut found = search.aim.loosely(&snapshot);
        if found.is_empty() {
            return Err(search.aim.miss(&snapshot));
        }
        found.sort_by_key(|element| !element.showing());
        Ok(Reply::of(elements(&found, search.limit.unwrap_or(MOST_FOUND))).about(&snapshot))
    }

    pub(super) async fn menus(&self) -> Result<Reply> {
        let snapshot = self.view(Detail::Reachable).await?.snapshot;
        let is_leaf = |item: &Element| {
            matches!(item.role, Role::MenuItem | Role::Menu | Role::MenuButton)
                && !item.label().is_empty()
                && item.subtree().skip(1).all(|inner| inner.role != Role::MenuItem)
        };
        let view = |item: Element| MenuItemView {
            // A menu that lists nothing while it is closed ends in the mark that a path would go on with.
            path: item.path().join(" > ") + if item.role == Role::MenuItem { "" } else { " >" },
            shortcut: item.shortcut,
            checked: item.checked(),
            disabled: !item.enabled(),
        };
        let items: Vec<MenuItemView> = snapshot.all().filter(is_leaf).map(view).collect();
        let note = if items.is_empty() { "The window has no menus." } else { "" };
        Ok(Reply::done(note).about(&snapshot).with(Body::Menus { items }))
    }

    pub(super) async fn wait(&self, wait: &Wait) -> Result<Reply> {
        if wait.aim.is_empty() && wait.value.is_none() || wait.gone && wait.value.is_some() {
            return Err(Stop::invalid("Say what to wait for: an element, an element to be gone, or a value."));
        }
        let limit = wait.timeout.unwrap_or(DEFAULT_WAIT);
        let until = Instant::now() + limit;
        let View { mut target, mut snapshot } = loop {
            match self.view(Detail::Showing).await {
                Err(stop)
                    if !wait.gone
                        && Instant::now() < until
                        && matches!(stop.reason, Reason::AppGone | Reason::NotFound) =>
                {
                    self.deadline
                        .wait("the window", tokio::time::sleep_until(until.min(Instant::now() + ROLL_CALL)))
                        .await?;
                }
                view => break view?,
            }
        };
        if wait.holds(&snapshot).is_none() {
            let ends =
                |now: &Snapshot| (wait.holds(now).is_some() || (now.closed && now.others.is_empty())).then_some(());
            let left = until.saturating_duration_since(Instant::now());
            snapshot = self.control.look_until(&mut target, left, self.deadline, ends).await?.0;
        }
        let what = match (&wait.value, wait.gone) {
            (Some(value), _) => format!("{} to hold {}", wait.aim.describe(), quoted(value)),
            (None, true) => format!("{} to be gone", wait.aim.describe()),
            (None, false) => wait.aim.describe(),
        };
        let reply = match wait.holds(&snapshot) {
            Some(found) => Reply::done(format!("Done waiting for {what}.")).with(elements(&found, 5)),
            None if snapshot.closed => {
                Stop::new(Reason::WindowGone, format!("The window closed while waiting for {what}.")).into()
            }
            None => {
                let present = wait.present(&snapshot);
                let last_seen = if present.is_empty() { wait.aim.miss(&snapshot).candidates } else { rivals(present) };
                Stop::new(Reason::OutOfTime, format!("Waited {limit:?} for {what} in vain.")).among(last_seen).into()
            }
        };
        Ok(reply.about(&snapshot))
    }
}

impl Wait {
    /// A control by its whole label, or a text by a part of it.
    fn present<'a>(&self, snapshot: &'a Snapshot) -> Vec<Element<'a>> {
        let mut found = self.aim.exactly(snapshot);
        if found.is_empty() && self.value.is_none() {
            found = self.aim.loosely(snapshot);
            found.retain(|element| element.is_statement() || element.role == Role::Row);
        }
        found.retain(|element| element.showing());
        found
    }

    /// The elements that show that the wait is over.
    fn holds<'a>(&self, snapshot: &'a Snapshot) -> Option<Vec<Element<'a>>> {
        let mut found = self.present(snapshot);
        if self.gone {
            // A read that was cut short cannot show that something is gone.
            return (found.is_empty() && !snapshot.truncated).then_some(found);
        }
        if let Some(value) = &self.value {
            let captioned = self.aim.target.iter().filter(|_| self.aim.role.is_none() && self.aim.within.is_none());
            let captioned = captioned.flat_map(|label| readout::labelled(snapshot, label));
            let mut held: Vec<_> =
                found.iter().filter_map(|element| Some((*element, element.reading()?))).chain(captioned).collect();
            held.retain(|(element, reading)| readout::equals(*element, reading, value));
            found = held.into_iter().map(|(element, _)| element).collect();
            found.dedup();
        }
        (!found.is_empty()).then_some(found)
    }
}
