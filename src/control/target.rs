//! Finding the app and window to work in, and following it through its dialogs.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::entries::Entries;
use super::{Control, Foreseen, Ocr, Reason, Result, Rival, Stop};
use crate::deadline::Deadline;
use crate::desktop::{self, Changes, Detail, Document, Launch, Platform};
use crate::screen::words::quoted;
use crate::screen::{App, Snapshot, Window};

/// One read may take this long before it is cut short.
const READ_LIMIT: Duration = Duration::from_secs(10);
/// How long a window or document that was asked for may take to appear.
const OPENING_LIMIT: Duration = Duration::from_secs(10);
/// Not every change raises an event, so a wait also looks again this often.
const LOOK_ANYWAY: Duration = Duration::from_millis(150);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selector {
    pub app: Option<String>,
    pub pid: Option<u32>,
    /// A title, a part of one, or a window id.
    pub window: Option<String>,
    /// A file to open first.
    pub open: Option<PathBuf>,
}

impl Selector {
    pub fn app(name: impl Into<String>) -> Self {
        Self { app: Some(name.into()), ..Self::default() }
    }

    /// Whether a window's title names the file to open.
    pub fn is_open_in(&self, window: &Window) -> bool {
        let names = self.open.iter().flat_map(|path| [path.file_name(), path.file_stem()]).flatten();
        let stands_alone = |name: &str| {
            let joined = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || matches!(c, '_' | '.'));
            let title = &window.title;
            title.match_indices(name).any(|(at, _)| {
                !joined(title[..at].chars().next_back()) && !joined(title[at + name.len()..].chars().next())
            })
        };
        names.filter_map(|name| name.to_str()).any(stands_alone)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfClosed {
    Launch,
    Stop,
}

/// An app, and the window of it that is being worked in.
pub struct Target {
    pub app: App,
    pub detail: Detail,
    pub ocr: Ocr,
    /// The effect that the next action must have, where no state can be read back.
    pub foreseen: Option<Arc<dyn Foreseen>>,
    /// The window that was chosen, then those that opened from it.
    trail: Vec<Window>,
    known: HashSet<u64>,
    changes: Option<Changes>,
    /// The latest snapshot, and when its read ended.
    pub(super) latest: Option<(Instant, Arc<Snapshot>)>,
    /// The window list that it was chosen from, which saves the first look from asking again.
    listed: Option<(Instant, Vec<Window>)>,
    pub(super) entries: Entries,
    /// An action has been sent, so a new window may be its doing.
    pub(super) acted: bool,
    /// How many snapshots have been taken since the last report.
    pub(super) looks: u32,
}

impl Target {
    fn new(app: App, window: Window, windows: Vec<Window>) -> Self {
        Self {
            app,
            detail: Detail::Reachable,
            ocr: Ocr::IfNoTree,
            foreseen: None,
            trail: vec![window],
            known: windows.iter().map(|window| window.id).collect(),
            changes: None,
            latest: None,
            listed: Some((Instant::now(), windows)),
            entries: Entries::default(),
            acted: false,
            looks: 0,
        }
    }

    pub(super) fn switch_to(&mut self, window: Window) {
        self.trail = vec![window];
    }

    /// Whether the app has raised an event since the latest read began. True if nobody was listening.
    pub fn may_have_changed(&self) -> bool {
        self.changes.as_ref().is_none_or(Changes::pending)
    }

    /// Returns on the app's next event, after a short while without one, or at `until`.
    pub async fn next_cue(&mut self, until: Instant, deadline: &Deadline) -> Result<()> {
        let cue = async {
            match &mut self.changes {
                Some(changes) => changes.next().await,
                None => std::future::pending().await,
            }
        };
        let wait = tokio::time::timeout_at(until.min(Instant::now() + LOOK_ANYWAY), cue);
        deadline.check("the app to change")?;
        deadline.wait("the app to change", wait).await?.ok();
        Ok(())
    }

    /// Waits until the app has raised no event for `quiet`, or `limit` has passed. True if it raised any.
    pub async fn quieten(&mut self, quiet: Duration, limit: Duration, deadline: &Deadline) -> Result<bool> {
        let (until, mut stirred) = (Instant::now() + limit, false);
        let Some(changes) = &mut self.changes else { return Ok(true) };
        while Instant::now() < until
            && deadline.wait("the app to settle", tokio::time::timeout(quiet, changes.next())).await?.is_ok()
        {
            stirred = true;
        }
        Ok(stirred)
    }

    /// The window to read now, if any is left. Another document is never taken for one that closed.
    fn follow(&mut self, windows: &[Window]) -> Option<Window> {
        let live = |id: u64| windows.iter().find(|window| window.id == id);
        let last = self.trail.last().cloned();
        self.trail.retain(|window| live(window.id).is_some());
        let opened = windows.iter().filter(|window| !self.known.contains(&window.id));
        let ours =
            |window: &&Window| window.parent.is_none_or(|parent| self.trail.iter().any(|ours| ours.id == parent));
        let opened = opened
            .filter(|window| self.acted || self.trail.is_empty() || window.modal)
            .find(|window| self.trail.is_empty() || ours(window));
        let parent = || {
            last.as_ref()
                .filter(|last| last.dialog && self.trail.is_empty())
                .and_then(|last| last.parent.and_then(live).or(windows.first().filter(|_| windows.len() == 1)))
        };
        let next = opened.or_else(parent).cloned();
        self.trail.extend(next);
        self.known = windows.iter().map(|window| window.id).collect();
        let Some(mut current) = self.trail.last().and_then(|window| live(window.id)) else {
            self.trail.extend(last);
            return None;
        };
        for _ in windows {
            let shuts_out = |modal: &&Window| {
                modal.modal
                    && modal.id != current.id
                    && modal.parent.map_or(!current.modal, |parent| parent == current.id)
            };
            let Some(modal) = windows.iter().find(shuts_out) else { break };
            current = modal;
        }
        Some(current.clone())
    }
}

impl Control {
    pub async fn find(&self, selector: &Selector, if_closed: IfClosed, deadline: &Deadline) -> Result<Target> {
        let document = selector.open.as_ref().filter(|_| if_closed == IfClosed::Launch).map(|path| {
            path.canonicalize().map_err(|error| Stop::invalid(format!("Cannot open {}: {error}.", path.display())))
        });
        let document = document.transpose()?.map(Document::File);
        let named = |app: &App| {
            selector.app.as_ref().is_none_or(|name| app.answers_to(name) || self.desktop.platform() == Platform::Web)
        };
        let mut apps = self.desktop.apps(deadline).await?;
        apps.retain(|app| named(app) && selector.pid.is_none_or(|pid| pid == app.pid));
        if let (Some(pid), []) = (selector.pid, &apps[..]) {
            return Err(Stop::new(
                Reason::AppNotFound,
                format!("No app with windows has the process id {pid}. `jev-pilot apps` lists them."),
            ));
        }
        let explicit = selector.app.is_some() || selector.pid.is_some();
        if explicit {
            apps.iter().try_for_each(|app| self.guard_app(app))?;
        }
        let mut choices = self.windows_of(apps, explicit, deadline).await?;
        let name =
            selector.app.clone().or_else(|| choices.first().filter(|_| explicit).map(|(app, _)| app.name.clone()));
        if document.is_some() || (choices.is_empty() && name.is_some()) {
            if if_closed == IfClosed::Stop {
                let name = quoted(name.as_deref().unwrap_or_default());
                return Err(Stop::new(Reason::AppGone, format!("{name} is not running, or has no window open.")));
            }
            let app = self.launch(&Launch { app: name, document }, deadline).await?;
            return self.await_window(app, selector, deadline).await;
        }
        if selector.open.is_some() && selector.window.is_none() {
            choices.retain(|(_, windows)| windows.iter().any(|window| selector.is_open_in(window)) || explicit);
        }
        pick(choices, selector)
    }

    pub async fn launch(&self, launch: &Launch, deadline: &Deadline) -> Result<App> {
        if let Some(name) = &launch.app {
            self.guard_app(&App { name: name.clone(), ..App::default() })?;
        }
        self.guard_session(deadline).await?;
        let app = self.desktop.launch(launch, deadline).await?;
        self.guard_app(&app)?;
        Ok(app)
    }

    /// Each app's windows. Unless it was asked for by name, an app that is refused or does not answer is passed over.
    async fn windows_of(&self, apps: Vec<App>, explicit: bool, deadline: &Deadline) -> Result<Vec<(App, Vec<Window>)>> {
        let apps = apps.into_iter().filter(|app| self.guard_app(app).is_ok());
        let lists =
            futures_util::future::join_all(apps.map(|app| async { (self.windows(&app, deadline).await, app) })).await;
        let mut found = Vec::new();
        for (windows, app) in lists {
            match windows {
                Ok(windows) if !windows.is_empty() => found.push((app, windows)),
                Err(stop) if explicit || stop.reason == Reason::NoDesktop => return Err(stop),
                _ => {}
            }
        }
        Ok(found)
    }

    /// An app's windows, topmost first. None once it has exited.
    pub async fn windows(&self, app: &App, deadline: &Deadline) -> Result<Vec<Window>> {
        let mut windows = match self.desktop.windows(app, &deadline.within(READ_LIMIT)).await {
            Err(desktop::Error::AppGone(_)) => Vec::new(),
            other => other.map_err(|error| unanswered(error, app, deadline))?,
        };
        windows.iter_mut().for_each(|window| self.rules.redactor.scrub(&mut window.title));
        Ok(windows)
    }

    /// Waits for the window that a launch should bring: a document's title may come a moment after its window.
    async fn await_window(&self, app: App, selector: &Selector, deadline: &Deadline) -> Result<Target> {
        let until = Instant::now() + OPENING_LIMIT;
        let mut changes = self.desktop.watch(&app, deadline).await?;
        loop {
            let windows = self.windows(&app, deadline).await?;
            let titled = selector.open.is_none()
                || selector.window.is_some()
                || windows.iter().any(|window| selector.is_open_in(window) || window.modal);
            let alone = windows.len() == 1;
            let found = pick(vec![(app.clone(), windows)], selector);
            if found.is_ok() && titled || Instant::now() >= until {
                // With several windows and no title that names the file, the wrong document could be changed.
                let unsure = Stop::new(
                    Reason::Ambiguous,
                    format!("No window of {} is titled after the file. Name one with --window.", quoted(&app.name)),
                );
                return found.and_then(|target| if titled || alone { Ok(target) } else { Err(unsure) });
            }
            deadline.wait("the app's window", tokio::time::timeout(LOOK_ANYWAY, changes.next())).await?.ok();
        }
    }

    /// Subscribes to the target's events, if that has not happened yet.
    pub async fn watch(&self, target: &mut Target, deadline: &Deadline) -> Result<()> {
        if target.changes.is_none() {
            target.changes = Some(self.desktop.watch(&target.app, deadline).await?);
            // What was read before listening began may have changed unheard.
            (target.latest, target.listed) = (None, None);
        }
        Ok(())
    }

    /// What the target shows now. If its window has closed, the snapshot says so.
    pub async fn look(&self, target: &mut Target, deadline: &Deadline) -> Result<Arc<Snapshot>> {
        target.changes.as_mut().map(Changes::take);
        let mut listed =
            target.listed.take().filter(|(when, _)| when.elapsed() < LOOK_ANYWAY).map(|(_, windows)| windows);
        let snapshot = loop {
            deadline.check("the window's contents")?;
            let mut windows = match listed.take() {
                Some(windows) => windows,
                None => self.windows(&target.app, deadline).await?,
            };
            let Some(window) = target.follow(&windows) else {
                break Snapshot::of_closed(
                    target.app.clone(),
                    target.trail.last().cloned().unwrap_or_default(),
                    windows,
                );
            };
            windows.retain(|other| other.id != window.id);
            match self.desktop.read(&window, target.detail, &deadline.within(READ_LIMIT)).await {
                Ok(mut tree) => {
                    self.add_pictured(target, &window, &mut tree, deadline).await?;
                    self.rules.redactor.scrub_tree(&mut tree.root);
                    break Snapshot::new(target.app.clone(), window, windows, tree);
                }
                // It closed between being listed and being read.
                Err(desktop::Error::WindowGone | desktop::Error::AppGone(_)) => listed = Some(windows),
                Err(error) => return Err(unanswered(error, &target.app, deadline)),
            }
        };
        let snapshot = Arc::new(snapshot);
        self.ambient().looked(&snapshot);
        target.looks = target.looks.saturating_add(1);
        target.latest = Some((Instant::now(), snapshot.clone()));
        Ok(snapshot)
    }

    /// Looks until `test` finds something, or `limit` has passed. Returns the last snapshot either way.
    pub async fn look_until<T>(
        &self,
        target: &mut Target,
        limit: Duration,
        deadline: &Deadline,
        mut test: impl FnMut(&Snapshot) -> Option<T>,
    ) -> Result<(Arc<Snapshot>, Option<T>)> {
        let until = Instant::now() + limit;
        self.watch(target, deadline).await?;
        loop {
            let snapshot = self.look(target, deadline).await?;
            let found = test(&snapshot);
            if found.is_some() || Instant::now() >= until {
                return Ok((snapshot, found));
            }
            target.next_cue(until, deadline).await?;
        }
    }
}

/// A read that used up its own limit, with the run's time not yet up, is the app's fault.
fn unanswered(error: desktop::Error, app: &App, deadline: &Deadline) -> Stop {
    let hung = matches!(error, desktop::Error::Expired(_)) && deadline.check("").is_ok();
    if hung { desktop::Error::NotResponding(quoted(&app.name)).into() } else { error.into() }
}

/// The one window that the selector means.
fn pick(choices: Vec<(App, Vec<Window>)>, selector: &Selector) -> Result<Target> {
    let all = || choices.iter().flat_map(|(app, windows)| windows.iter().map(move |window| (app, windows, window)));
    let matching = |test: &dyn Fn(&Window) -> bool| {
        Some(all().filter(|(_, _, window)| test(window)).collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    let found = match &selector.window {
        Some(wanted) => matching(&|window| window.title == *wanted || window.id.to_string() == *wanted)
            .or_else(|| matching(&|window| window.title.to_lowercase().contains(&wanted.to_lowercase())))
            .unwrap_or_default(),
        None => matching(&|window| selector.is_open_in(window)).unwrap_or_else(|| {
            // One window for each process: the one that it would give the keyboard to.
            let usual = choices.iter().filter_map(|(app, windows)| {
                let window =
                    windows.iter().min_by_key(|window| (!window.active, window.minimized, window.title.is_empty()))?;
                Some((app, windows, window))
            });
            usual.collect()
        }),
    };
    let rivals = |windows: Vec<(&App, &Vec<Window>, &Window)>, p: f64| {
        let rival = |(app, _, window): (&App, _, &Window)| Rival {
            p,
            verb: "window".to_owned(),
            label: format!("{} of {} (--pid {} --window {})", quoted(&window.title), app.name, app.pid, window.id),
        };
        windows.into_iter().take(8).map(rival).collect()
    };
    match found[..] {
        [(app, windows, window)] => Ok(Target::new(app.clone(), window.clone(), windows.clone())),
        [] => {
            let title = selector.window.as_ref().map_or(String::new(), |wanted| format!(" titled {}", quoted(wanted)));
            Err(Stop::new(Reason::NotFound, format!("There is no window{title}.")).among(rivals(all().collect(), 0.0)))
        }
        _ => {
            let share = 1.0 / found.len() as f64;
            Err(Stop::new(Reason::Ambiguous, "Several windows fit. Name one with --pid or --window.")
                .among(rivals(found, share)))
        }
    }
}
