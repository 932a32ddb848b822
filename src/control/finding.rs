//! Finding, or launching, the app and window that a selector means.

use super::Target;
use super::target::LOOK_ANYWAY;
use super::{Control, Reason, Result, Rival, Stop};
use crate::deadline::Deadline;
use crate::desktop::{Document, Launch, Platform};
use crate::screen::words::quoted;
use crate::screen::{App, Window};
use std::path::PathBuf;
use std::time::Duration;
use tokio::time::Instant;

/// How long a window or document that was asked for may take to appear.
const OPENING_LIMIT: Duration = Duration::from_secs(10);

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
