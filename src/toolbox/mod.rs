//! What scripts and other agents can ask for. Each command is defined once and carried out once; the
//! command line and the MCP server are fronts over this.

mod aim;
mod asking;
mod chain;
pub mod command;
mod goal;
mod input;
mod intent;
mod manage;
mod notation;
mod outline;
mod pictures;
mod reading;
pub mod reply;
pub mod views;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

pub use command::Command;
pub use goal::Progress;
pub use outline::Baselines;
pub use reply::{Body, Reply};

use crate::control::{Allowance, Control, IfClosed, Ocr, Reason, Result, Selector, Stop, Target, Text};
use crate::deadline::Deadline;
use crate::decide::Decider;
use crate::desktop::{Desktop, Detail};
use crate::pilot::{DEFAULT_TIMEOUT, Request};
use crate::screen::words::quoted;
use crate::screen::{MAX_VALUE_CHARS, Role, Snapshot};

/// One command, with where it applies and what it may do.
#[derive(Clone)]
pub struct Call {
    pub command: Command,
    pub selector: Selector,
    pub allowance: Allowance,
    pub dry_run: bool,
    /// Also read the picture of a window that has a tree.
    pub ocr: bool,
}

/// What holds for every call, whatever the call says.
#[derive(Clone, Default)]
pub struct Setup {
    /// The desktop, the app lists, the secrets and the decider, as a run would have them.
    pub base: Request,
    pub read_only: bool,
    pub no_destructive: bool,
    /// A screenshot goes to a file, and not into the reply.
    pub saves_pictures: bool,
}

/// Keeps one desktop open from call to call, and opens it again if it went away.
pub struct Toolbox {
    setup: Setup,
    open: Mutex<Option<Connection>>,
    /// Held by the call that is writing. Others queue.
    writing: Mutex<()>,
    baselines: Baselines,
    /// Built when first needed, and kept for its connection.
    decider: OnceLock<Result<Box<dyn Decider>>>,
}

#[derive(Clone)]
struct Connection {
    desktop: Arc<dyn Desktop>,
    control: Control,
}

/// One call while it is carried out.
struct Job<'a> {
    toolbox: &'a Toolbox,
    call: &'a Call,
    control: Control,
    deadline: &'a Deadline,
    progress: &'a dyn Progress,
}

impl Toolbox {
    pub fn new(setup: Setup, baselines: Baselines) -> Self {
        Self { setup, open: Mutex::default(), writing: Mutex::default(), baselines, decider: OnceLock::new() }
    }

    /// Works on a desktop that is already open.
    pub async fn on(desktop: Arc<dyn Desktop>, setup: Setup) -> Self {
        let connection = Connection { control: Control::new(desktop.clone(), setup.base.rules().await), desktop };
        Self { open: Mutex::new(Some(connection)), ..Self::new(setup, Baselines::in_memory()) }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub async fn run(&self, mut call: Call, progress: &dyn Progress, cancel: CancellationToken) -> Reply {
        if self.setup.no_destructive {
            call.allowance = Allowance::default();
        }
        let mut reply = self.attempt(&call, progress, cancel).await.unwrap_or_else(Reply::from);
        if self.setup.no_destructive && reply.code == Some(Reason::NeedsConfirmation) {
            reply.message += " Here nothing can permit it: the server runs with --no-destructive.";
        }
        reply
    }

    /// Ends a sandbox or browser of our own.
    pub async fn close(&self) {
        if let Some(connection) = self.open.lock().await.take() {
            connection.desktop.close().await;
        }
    }

    async fn attempt(&self, call: &Call, progress: &dyn Progress, cancel: CancellationToken) -> Result<Reply> {
        let sends = call.command.writes() && !call.dry_run;
        if sends && self.setup.read_only {
            return Err(Stop::new(Reason::Forbidden, "Nothing was sent: the server runs with --read-only."));
        }
        let own_limit = match &call.command {
            Command::Wait(wait) => wait.timeout,
            Command::RunGoal(goal) => goal.timeout,
            _ => None,
        };
        let deadline = &Deadline::new(DEFAULT_TIMEOUT + own_limit.unwrap_or(Duration::ZERO), cancel);
        let _turn = if sends { Some(deadline.wait("an earlier write", self.writing.lock()).await?) } else { None };
        loop {
            let (connection, kept) = self.connection(deadline).await?;
            // What a write has learned about its window must not be reset by a look at another.
            let alongside = matches!(call.command, Command::Wait(_)) || (!sends && self.writing.try_lock().is_err());
            let control = if alongside {
                Control::new(connection.desktop.clone(), connection.control.rules().clone())
            } else {
                connection.control.clone()
            };
            // An error means that nothing was sent, so a connection that had died unnoticed costs the caller nothing.
            match (Job { toolbox: self, call, control, deadline, progress }).run(sends).await {
                Err(stop) if stop.reason == Reason::NoDesktop && kept => self.forget(&connection).await,
                result => return result,
            }
        }
    }

    fn decider(&self) -> Result<&dyn Decider> {
        self.decider.get_or_init(|| self.setup.base.decider.build()).as_deref().map_err(Stop::clone)
    }

    /// The open desktop, and whether it was open before.
    async fn connection(&self, deadline: &Deadline) -> Result<(Connection, bool)> {
        let mut open = deadline.wait("the desktop", self.open.lock()).await?;
        if let Some(connection) = &*open {
            return Ok((connection.clone(), true));
        }
        let base = &self.setup.base;
        let (desktop, rules) = tokio::join!(base.venue.open(deadline), base.rules());
        let desktop = desktop?;
        Ok((open.insert(Connection { control: Control::new(desktop.clone(), rules), desktop }).clone(), false))
    }

    async fn forget(&self, dead: &Connection) {
        if self.open.lock().await.take_if(|open| Arc::ptr_eq(&open.desktop, &dead.desktop)).is_some() {
            dead.desktop.close().await;
        }
    }
}

impl Job<'_> {
    async fn run(&self, sends: bool) -> Result<Reply> {
        if sends {
            let _lock = self.control.lock(self.deadline).await?;
            return self.dispatch().await;
        }
        // Asked alongside the read, which is thrown away if the screen is locked.
        Ok(tokio::try_join!(self.control.guard_session(self.deadline), self.dispatch())?.1)
    }

    async fn dispatch(&self) -> Result<Reply> {
        match &self.call.command {
            Command::RunGoal(goal) => self.run_goal(goal).await,
            Command::Observe(observe) => self.observe(observe).await,
            Command::Act(act) => self.act(act).await,
            Command::Extract(extract) => self.extract(extract).await,
            Command::Guard(guard) => self.guard(guard).await,
            Command::Screenshot(screenshot) => self.screenshot(screenshot).await,
            Command::Ocr => self.ocr().await,
            Command::Apps => self.apps().await,
            Command::Windows => self.windows().await,
            Command::Snapshot(outline) => self.outline(outline).await,
            Command::Find(search) => self.search(search).await,
            Command::Wait(wait) => self.wait(wait).await,
            Command::Click(click) => self.click(click).await,
            Command::Perform(perform) => self.perform(perform).await,
            Command::Fill(entry) => self.fill(entry).await,
            Command::Type(typing) => self.type_text(typing).await,
            Command::Paste(entry) => self.paste(entry).await,
            Command::Press(press) => self.press(press).await,
            Command::Scroll(scroll) => self.scroll(scroll).await,
            Command::Hover(aim) => self.hover(aim).await,
            Command::Drag(drag) => self.drag(drag).await,
            Command::Menu(menu) => match &menu.path {
                Some(path) => self.run_menu(path).await,
                None => self.menus().await,
            },
            Command::App(command) => self.app(command).await,
            Command::Window(command) => self.window(command).await,
        }
    }

    /// A direct command starts no app, except on a private desktop, which would otherwise stay empty.
    fn if_closed(&self) -> IfClosed {
        let setup = &self.toolbox.setup;
        let by_instruction = matches!(self.call.command, Command::Observe(_) | Command::Extract(_));
        let wanted = by_instruction || self.call.selector.open.is_some();
        if (setup.base.venue.is_ours() || (wanted && !setup.read_only)) && !self.call.dry_run {
            IfClosed::Launch
        } else {
            IfClosed::Stop
        }
    }

    async fn view(&self, detail: Detail) -> Result<View> {
        self.view_of(&self.call.selector, detail).await
    }

    async fn view_of(&self, selector: &Selector, detail: Detail) -> Result<View> {
        let mut target = self.control.find(selector, self.if_closed(), self.deadline).await?;
        target.detail = detail;
        if self.call.ocr {
            target.ocr = Ocr::Always;
        }
        // Listening from before the look lets the action that follows use that look.
        if self.call.command.writes() {
            self.control.watch(&mut target, self.deadline).await?;
        }
        let snapshot = self.control.look(&mut target, self.deadline).await?;
        if snapshot.closed {
            return Err(Stop::new(Reason::WindowGone, format!("{} has closed.", snapshot.title())));
        }
        Ok(View { target, snapshot })
    }

    /// Text is taken as it is, unless it names a secret that the user made available.
    fn text(&self, text: &str) -> Result<Text> {
        if text.len() > MAX_VALUE_CHARS {
            return Err(Stop::invalid(format!(
                "The text has {} bytes and the limit is {MAX_VALUE_CHARS}.",
                text.len()
            )));
        }
        let values = &self.toolbox.setup.base.values;
        Ok(Some(values.text(text)).filter(Text::is_secret).unwrap_or_else(|| Text::plain(text)))
    }

    fn guard_terminal(&self, snapshot: &Snapshot) -> Result<()> {
        if !self.names_app() && snapshot.elements().any(|element| element.role == Role::Terminal) {
            let message = format!("{} is a terminal, so it must be named with --app.", quoted(&snapshot.app.name));
            return Err(Stop::new(Reason::DeniedApp, message));
        }
        Ok(())
    }

    fn names_app(&self) -> bool {
        self.call.selector.app.is_some() || self.call.selector.pid.is_some()
    }
}

/// A window, and what it showed at the last look.
struct View {
    target: Target,
    snapshot: Arc<Snapshot>,
}
