//! The commands for a whole app or window.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::command::{AppAction, AppCommand, WindowAction, WindowCommand};
use super::notation::Pair;
use super::reply::Write;
use super::views::CandidateView;
use super::{Job, Reply};
use crate::control::{Action, Gesture, IfClosed, PATIENCE, Reason, Result, Rules, Selector, Sent, Stop};
use crate::desktop::{self, AppOperation, Detail, Document, Launch, WindowOperation};
use crate::screen::words::quoted;
use crate::screen::{App, Rect, Snapshot};

const LAUNCHER: &str = "launcher";

fn launched(kind: &str, what: &str, sent: Sent, verified: bool) -> Write {
    let route = (sent != Sent::No).then_some(LAUNCHER);
    let action = CandidateView {
        kind: kind.to_owned(),
        does: format!("{kind} {}", quoted(what)),
        route,
        ..CandidateView::default()
    };
    Write { sent, verified, ..Write::unsent(Some(action)) }
}

/// Whether opening something may do more than show it. An app that is named only gets a file handed to it.
fn may_run(path: &Path, url: Option<&url::Url>, app_is_named: bool) -> bool {
    const RUNNABLE: &str =
        "app appimage bash command desktop exe fileloc inetloc jar mpkg pkg py scpt sh terminal tool webloc workflow";
    let path = match url.map(|url| (url.scheme(), url.to_file_path())) {
        None => path.to_owned(),
        Some(("file", Ok(path))) => path,
        Some((scheme, _)) => return !matches!(scheme, "http" | "https" | "mailto"),
    };
    let path = path.canonicalize().unwrap_or(path);
    let by_ending =
        path.extension().is_some_and(|ending| RUNNABLE.split(' ').any(|known| ending.eq_ignore_ascii_case(known)));
    !app_is_named && (by_ending || path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0))
}

impl Job<'_> {
    /// Asking for a window to come to the front is the leave to take the focus.
    fn in_foreground(&self, asked: bool) -> Self {
        let rules = self.control.rules();
        Self {
            control: self.control.with_rules(Rules { foreground: rules.foreground || asked, ..rules.clone() }),
            ..*self
        }
    }

    pub(super) async fn window(&self, command: &WindowCommand) -> Result<Reply> {
        let view = self.view(Detail::Showing).await?;
        let frame = || {
            view.snapshot
                .window
                .bounds
                .ok_or_else(|| Stop::new(Reason::Unsupported, "This desktop does not say where the window is."))
        };
        let operation = match (command.action, command.to) {
            (WindowAction::Move, Some(Pair(x, y))) => WindowOperation::Place(Rect { x, y, ..frame()? }),
            (WindowAction::Resize, Some(Pair(width @ 1.., height @ 1..))) => {
                WindowOperation::Place(Rect { width, height, ..frame()? })
            }
            (WindowAction::Move | WindowAction::Resize, _) | (_, Some(_)) => {
                return Err(Stop::invalid(
                    "Move takes x,y and resize takes a width,height above zero. The others take neither.",
                ));
            }
            (WindowAction::Minimize, None) => WindowOperation::Minimize,
            (WindowAction::Restore, None) => WindowOperation::Restore,
            (WindowAction::Fullscreen, None) => WindowOperation::Fullscreen,
            (WindowAction::Raise, None) => WindowOperation::Raise,
            (WindowAction::Close, None) => WindowOperation::Close,
        };
        let to_front =
            matches!(operation, WindowOperation::Raise | WindowOperation::Restore | WindowOperation::Fullscreen);
        let action = Action::new(Gesture::Window(operation), view.snapshot.root().id());
        self.in_foreground(to_front).send(view, action).await
    }

    pub(super) async fn app(&self, command: &AppCommand) -> Result<Reply> {
        let mut selector = self.call.selector.clone();
        if command.action == AppAction::Open {
            return self
                .open(command.name.as_deref().ok_or_else(|| Stop::invalid("Name the file or URL to open."))?)
                .await;
        }
        selector.app = command.name.clone().or(selector.app);
        if selector.app.is_none() && selector.pid.is_none() {
            return Err(Stop::invalid("Name the app."));
        }
        let operation = match command.action {
            AppAction::Launch | AppAction::Open => return self.launch(&selector).await,
            AppAction::Activate => AppOperation::Activate,
            AppAction::Hide => AppOperation::Hide,
            AppAction::Quit => AppOperation::Quit,
        };
        let view = self.view_of(&selector, Detail::Showing).await?;
        let action = Action::new(Gesture::App(operation), view.snapshot.root().id());
        self.in_foreground(operation == AppOperation::Activate).send(view, action).await
    }

    async fn glance(&self, selector: &Selector, if_closed: IfClosed) -> Result<std::sync::Arc<Snapshot>> {
        let mut target = self.control.find(selector, if_closed, self.deadline).await?;
        target.detail = Detail::Showing;
        self.control.look(&mut target, self.deadline).await
    }

    async fn launch(&self, selector: &Selector) -> Result<Reply> {
        let name = selector.app.as_deref().unwrap_or_default();
        match self.glance(selector, IfClosed::Stop).await {
            Ok(snapshot) => {
                let message = format!("{} is running already.", quoted(&snapshot.app.name));
                Ok(Reply::done(message).about(&snapshot).with(launched("launch", name, Sent::No, true)))
            }
            Err(stop) if stop.reason != Reason::AppGone => Err(stop),
            Err(_) if self.call.dry_run => self.would("launch", name, Some(name)).await,
            Err(_) => {
                let snapshot = self.glance(selector, IfClosed::Launch).await?;
                let message = format!("{} has opened a window.", quoted(&snapshot.app.name));
                Ok(Reply::done(message).about(&snapshot).with(launched("launch", name, Sent::Yes, true)))
            }
        }
    }

    async fn would(&self, kind: &str, what: &str, app: Option<&str>) -> Result<Reply> {
        if let Some(name) = app {
            self.control.guard_app(&App { name: name.to_owned(), ..App::default() })?;
            let desktop = self.control.desktop();
            let known = [desktop.apps(self.deadline).await?, desktop.installed().await].concat();
            if !known.iter().any(|app| app.answers_to(name)) {
                return Err(desktop::Error::NotInstalled(name.to_owned()).into());
            }
        }
        Ok(Reply::planned(format!("Would {kind} {}. Nothing was sent.", quoted(what))).with(launched(
            kind,
            what,
            Sent::No,
            false,
        )))
    }

    /// A file is open once a title names it, and a URL once the app shows something new.
    async fn open(&self, what: &str) -> Result<Reply> {
        let path = PathBuf::from(what);
        let url = if path.exists() {
            None
        } else {
            Some(
                url::Url::parse(what)
                    .map_err(|_| Stop::invalid(format!("{} is neither a file nor a URL.", quoted(what))))?,
            )
        };
        let app = self.call.selector.app.clone();
        let allowance = &self.call.allowance;
        if may_run(&path, url.as_ref(), app.is_some())
            && !allowance.everything
            && !allowance.labels.iter().any(|label| label == "Open")
        {
            let message = format!(
                "Opening {} may run a program, so it was left alone. To permit it, add --allow Open.",
                quoted(what)
            );
            return Err(Stop::new(Reason::NeedsConfirmation, message));
        }
        if self.call.dry_run {
            return self.would("open", what, app.as_deref()).await;
        }
        let (snapshot, verified) = match url {
            None => {
                let selector = Selector { open: Some(path), ..self.call.selector.clone() };
                let snapshot = self.glance(&selector, IfClosed::Launch).await?;
                let titled = selector.is_open_in(&snapshot.window);
                (snapshot, titled)
            }
            Some(url) => {
                let before = self.open_windows().await?;
                let app =
                    self.control.launch(&Launch { app, document: Some(Document::Url(url)) }, self.deadline).await?;
                let selector = Selector { pid: Some(app.pid), ..Selector::default() };
                let mut target = self.control.find(&selector, IfClosed::Stop, self.deadline).await?;
                target.detail = Detail::Showing;
                let is_news = |now: &Snapshot| {
                    let mut windows = now.others.iter().chain([&now.window]);
                    windows
                        .any(|window| before.iter().all(|(_, old)| old.id != window.id || old.title != window.title))
                        .then_some(())
                };
                let (snapshot, news) = self.control.look_until(&mut target, PATIENCE, self.deadline, is_news).await?;
                (snapshot, news.is_some())
            }
        };
        let reply = if verified {
            Reply::done(format!("Opened {} in {}.", quoted(what), quoted(&snapshot.app.name)))
        } else {
            Stop::new(
                Reason::Unverified,
                format!("{} was handed to {}, but no title shows it.", quoted(what), quoted(&snapshot.app.name)),
            )
            .into()
        };
        Ok(reply.about(&snapshot).with(launched("open", what, Sent::Yes, verified)))
    }
}
