//! The steps of the self-test.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use indexmap::IndexSet;
use tokio_util::sync::CancellationToken;

use super::{Mark, Row, STEP_LIMIT};
use crate::control::{
    Action, Allowance, Control, Gesture, IfClosed, PATIENCE, Permit, Reason, Result, Selector, Stop, Target,
};
use crate::deadline::Deadline;
use crate::decide::literal::Literal;
use crate::desktop::{Accessory, AppOperation, Platform};
use crate::pilot::{Event, Host, Pilot, Request, Status};
use crate::screen::words::same_label;
use crate::screen::{Element, Role, Snapshot};

const SCREENSHOT: &str = "take a screenshot";
/// Beyond Latin-1 and beyond 16 bits, with the quotes and dashes that editors like to improve.
const TYPED: &str = "héllo 'wörld' -- 世界 🙂";

/// The routes that a run took.
#[derive(Default)]
struct Routes(IndexSet<String>);

#[async_trait]
impl Host for Routes {
    async fn event(&mut self, event: Event<'_>) -> Result<()> {
        if let Event::Stepped { step, .. } = event {
            self.0.extend(step.route.clone());
        }
        Ok(())
    }
}

struct Trial {
    control: Control,
    cancel: CancellationToken,
    rows: Vec<Row>,
    /// When the row that is under way began.
    since: Instant,
}

pub(super) async fn run(control: &Control, cancel: &CancellationToken) -> Result<Vec<Row>> {
    let mut trial = Trial { control: control.clone(), cancel: cancel.clone(), rows: Vec::new(), since: Instant::now() };
    let _lock = control.lock(&trial.deadline()).await?;
    trial.calculator().await;
    trial.editor().await;
    Ok(trial.rows)
}

impl Trial {
    fn deadline(&self) -> Deadline {
        Deadline::new(STEP_LIMIT, self.cancel.clone())
    }

    /// Adds a row, and says whether it passed. What the user has not allowed is skipped, not failed.
    fn note(&mut self, check: &'static str, outcome: Result<String>) -> bool {
        let (result, detail) = match outcome {
            Ok(detail) => (Mark::Pass, detail),
            Err(stop) if stop.reason == Reason::ForegroundRequired => (Mark::Skip, "needs --foreground".to_owned()),
            Err(stop) if stop.reason == Reason::NoPermission && check == SCREENSHOT => (Mark::Skip, stop.message),
            Err(stop) => (Mark::Fail, stop.message),
        };
        let ms = std::mem::replace(&mut self.since, Instant::now()).elapsed().as_millis() as u64;
        self.rows.push(Row { check, result, ms, detail });
        result == Mark::Pass
    }

    /// Opens an app of that kind, one that the user is not in if there is a choice. Also says whether it was started.
    async fn open(&mut self, check: &'static str, kind: Accessory, file: Option<&Path>) -> Option<(Selector, bool)> {
        let opened = async {
            let deadline = &self.deadline();
            let running = self.control.desktop().apps(deadline).await?;
            let is_running = |name: &String| running.iter().any(|app| app.answers_to(name));
            let name = kind.installed().into_iter().min_by_key(is_running);
            let name = name.ok_or_else(|| Stop::new(Reason::AppNotFound, "None is installed."))?;
            let window = file.and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into_owned());
            let wanted = Selector { window: window.clone(), open: file.map(Path::to_owned), ..Selector::app(name) };
            let mut target = self.control.find(&wanted, IfClosed::Launch, deadline).await?;
            // A scratch file holds its own name, which tells it from any document of the user's.
            let is_ours = |now: &Snapshot| {
                let mut texts = now.elements().filter(|field| field.showing() && field.is_editable());
                window.as_ref().is_none_or(|name| texts.any(|field| field.text().trim_end() == name)).then_some(())
            };
            let (seen, ours) = self.control.look_until(&mut target, PATIENCE, deadline, is_ours).await?;
            ours.ok_or_else(|| Stop::new(Reason::NotFound, "Its window does not show the scratch file's text."))?;
            let started = running.iter().all(|app| app.pid != target.app.pid);
            let window = window.or_else(|| Some(seen.window.id.to_string()));
            let detail = format!("{}, {} elements", target.app.name, seen.all().count());
            Ok((Selector { pid: Some(target.app.pid), window, ..Selector::default() }, started, detail))
        };
        let opened: Result<_> = opened.await;
        self.note(check, opened.clone().map(|(.., detail)| detail));
        opened.ok().map(|(selector, started, _)| (selector, started))
    }

    async fn pursue(&self, selector: &Selector, goal: &str, expect: Option<&str>) -> Result<String> {
        let expect = Vec::from_iter(expect.map(str::to_owned));
        let request =
            Request { goals: vec![goal.to_owned()], selector: selector.clone(), expect, ..Request::default() };
        let mut routes = Routes::default();
        let outcome = Pilot::new(&request, &self.control, &Literal, None, &mut routes, &self.deadline()).run().await;
        match outcome.reason {
            Some(reason) => Err(Stop::new(reason, outcome.message)),
            None => Ok(format!("by {}", Vec::from_iter(routes.0).join(", "))),
        }
    }

    async fn calculator(&mut self) {
        let Some((window, started)) = self.open("open a calculator", Accessory::Calculator, None).await else { return };
        let computed = self.pursue(&window, "compute 12 * 7", Some("84")).await;
        self.note("compute 12 * 7", computed);
        let captured = self.screenshot(&window).await;
        self.note(SCREENSHOT, captured);
        if started {
            let quit = self.quit(&window).await;
            self.note("quit the calculator", quit);
        }
    }

    async fn editor(&mut self) {
        const OPEN: &str = "open a scratch file";
        let scratch = tempfile::Builder::new().prefix("jev-pilot-test-").suffix(".txt").tempfile().and_then(|file| {
            std::fs::write(&file, file.path().file_stem().unwrap_or_default().as_encoded_bytes())?;
            Ok(file.into_temp_path())
        });
        let mut file = match scratch {
            Ok(file) => file,
            Err(error) => {
                self.note(OPEN, Err(Stop::new(Reason::Storage, format!("Cannot create it: {error}."))));
                return;
            }
        };
        let Some((window, started)) = self.open(OPEN, Accessory::TextEditor, Some(&file)).await else { return };
        let typed = self.pursue(&window, &format!("append \"{TYPED}\""), None).await;
        if self.note("type Unicode text", typed) {
            let saved = self.save(&window, &file).await;
            self.note("save, and read the file", saved);
        }
        let closed = if started { self.quit(&window).await } else { self.close_document(&window).await };
        // While an editor still has the file, it would complain of its loss.
        file.disable_cleanup(!self.note("close the scratch file", closed));
    }

    /// Judged by the file alone, since not every editor shows that it has saved.
    async fn save(&self, window: &Selector, file: &Path) -> Result<String> {
        let route = match self.pursue(window, "press Cmd+S", None).await {
            Err(stop) if Status::from(stop.reason) == Status::Unverified => "with no sign in the window".to_owned(),
            other => other?,
        };
        let (mut target, _) = self.look(window).await?;
        let on_disk = |_: &Snapshot| std::fs::read_to_string(file).ok().filter(|text| text.trim_end().ends_with(TYPED));
        let (_, saved) = self.control.look_until(&mut target, PATIENCE, &self.deadline(), on_disk).await?;
        saved.map(|_| route).ok_or_else(|| Stop::new(Reason::Mismatch, "The file does not end in the typed text."))
    }

    /// By the menu, since the user's documents may be other tabs of the same window.
    async fn close_document(&self, window: &Selector) -> Result<String> {
        let (mut target, seen) = self.look(window).await?;
        // Only on macOS does one shortcut close a document in every app and language.
        let standard = "Cmd+W".parse().ok().filter(|_| self.control.desktop().platform() == Platform::MacOs);
        let closes = |item: &Element| {
            let by_label = ["Close", "Close Tab", "Close Document"].iter().any(|label| same_label(item.label(), label));
            item.role == Role::MenuItem && if standard.is_some() { item.shortcut == standard } else { by_label }
        };
        let missing = || Stop::new(Reason::NotFound, "No menu item is known to close it, so it was left open.");
        let item = seen.elements().find(closes).ok_or_else(missing)?;
        let route = self.act(&mut target, &seen, Action::new(Gesture::Menu, item.id())).await?;
        let gone = |now: &Snapshot| (now.closed || now.window.title != seen.window.title).then_some(());
        let (_, gone) = self.control.look_until(&mut target, PATIENCE, &self.deadline(), gone).await?;
        gone.map(|()| route).ok_or_else(|| Stop::new(Reason::NoEffect, "It is still open."))
    }

    async fn screenshot(&self, window: &Selector) -> Result<String> {
        let (_, seen) = self.look(window).await?;
        let picture = self.control.desktop().capture(&seen.window, &self.deadline()).await?;
        Ok(format!("{} x {} pixels", picture.width, picture.height))
    }

    /// Only ever for an app that this test started.
    async fn quit(&self, window: &Selector) -> Result<String> {
        let (mut target, seen) = self.look(window).await?;
        self.act(&mut target, &seen, Action::new(Gesture::App(AppOperation::Quit), seen.root().id())).await
    }

    async fn look(&self, window: &Selector) -> Result<(Target, Arc<Snapshot>)> {
        let mut target = self.control.find(window, IfClosed::Stop, &self.deadline()).await?;
        let seen = self.control.look(&mut target, &self.deadline()).await?;
        Ok((target, seen))
    }

    /// For tidying up, which closes only what the test opened.
    async fn act(&self, target: &mut Target, seen: &Snapshot, action: Action) -> Result<String> {
        let mut permit = Permit::new(Allowance { everything: true, ..Allowance::default() });
        let report = self.control.act(target, seen, &action, &mut permit, &self.deadline()).await?;
        report.effect.map(|_| format!("by {}", report.route.unwrap_or_default()))
    }
}
