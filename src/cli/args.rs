//! The command line. These definitions also give the help, the completions and the man page.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use crate::control::{Allowance, AppLists, Result, Selector, Stop};
use crate::decide::{DeciderKind, Values};
use crate::desktop::Venue;
use crate::pilot::{self, Request};

const EXAMPLES: &str = "\
Examples:
  jev-pilot --goal 'in Calculator, compute (48 + 16) / 8'
  jev-pilot --app TextEdit --open notes.txt --goal 'append \"buy milk\", then save'
  jev-pilot --dry-run --app Contacts --goal 'set Name to {name}' --var name=Ada

Exit codes: 0 done or planned, 1 failed, 2 invalid, 3 unsure, 4 needs input, 5 blocked, 6 stuck, 7 unverified, 130 interrupted";

/// Operates desktop apps through their accessibility trees, and proves each effect
#[derive(Parser)]
#[command(name = "jev-pilot", version, after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub goal: GoalArgs,

    /// If the run succeeds, write it to a new automation file, which `run` replays without a model
    #[arg(long, value_name = "FILE", conflicts_with = "dry_run", help_heading = "Output")]
    pub save: Option<PathBuf>,

    /// Write JSON to stdout, one object a line
    #[arg(long, global = true, help_heading = "Output")]
    pub json: bool,

    /// Show exactly what is sent to a model; twice for more
    #[arg(short, long, global = true, action = clap::ArgAction::Count, help_heading = "Output")]
    pub verbose: u8,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Tool(Box<super::tools::ToolArgs>),
    /// Run an automation file, replaying what it has learned
    #[command(after_help = super::run::EXAMPLES)]
    Run(Box<super::run::RunArgs>),
    /// Run automations at set times, on the system's own scheduler
    #[command(after_help = super::schedule::EXAMPLES)]
    Schedule(super::schedule::ScheduleArgs),
    /// List past runs, show one, or write its report
    #[command(after_help = super::runs::EXAMPLES)]
    Runs(super::runs::RunsArgs),
    /// Serve these commands, and goals, to an agent over MCP on stdio
    #[command(after_help = "Example:\n  jev-pilot mcp --no-destructive")]
    Mcp(Box<super::tools::McpArgs>),
    /// Check what jev-pilot needs, and say how to fix what is missing
    #[command(after_help = "Examples:\n  jev-pilot doctor\n  jev-pilot doctor --self-test")]
    Doctor {
        /// Operate a calculator and a scratch text file, and print a table for a bug report
        #[arg(long)]
        self_test: bool,
        /// Linux: run the self-test on a private display
        #[arg(long, requires = "self_test")]
        sandbox: bool,
        /// Also try the steps that take the focus for a moment
        #[arg(long, requires = "self_test")]
        foreground: bool,
    },
    /// Print shell completions
    #[command(after_help = "Example:\n  jev-pilot completions zsh > ~/.zfunc/_jev-pilot")]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(after_help = "Example:\n  jev-pilot man > jev-pilot.1 && man ./jev-pilot.1")]
    Man,
}

/// Which desktop, app and window.
#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Target")]
pub struct TargetArgs {
    /// The app to work in. It is launched if it is not running
    #[arg(long, value_name = "NAME")]
    pub app: Option<String>,
    /// The app to work in, by process id
    #[arg(long, value_name = "N")]
    pub pid: Option<u32>,
    /// Which of its windows: a title, a part of one, or a window id
    #[arg(long, value_name = "TITLE")]
    pub window: Option<String>,
    /// Open this file in the app first
    #[arg(long, value_name = "PATH")]
    pub open: Option<PathBuf>,
    /// Attach to a Chromium or Electron DevTools port on loopback
    #[arg(long, value_name = "PORT", conflicts_with_all = ["url", "sandbox"])]
    pub cdp: Option<u16>,
    /// Open this page in a browser of our own, and close it afterwards
    #[arg(long, value_name = "URL")]
    pub url: Option<url::Url>,
    /// Linux: use a private display and bus, with your real HOME and files
    #[arg(long)]
    pub sandbox: bool,
}

impl TargetArgs {
    pub fn venue(&self) -> Venue {
        match (self.cdp, &self.url) {
            (Some(port), _) => Venue::Cdp(port),
            (_, Some(url)) => Venue::Url(url.clone()),
            _ if self.sandbox => Venue::Sandbox,
            _ => Venue::Native,
        }
    }

    pub fn selector(&self) -> Selector {
        Selector { app: self.app.clone(), pid: self.pid, window: self.window.clone(), open: self.open.clone() }
    }
}

/// What may be done beyond the safe defaults.
#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Safety")]
pub struct SafetyArgs {
    /// Permit this destructive control once per instruction, and its confirmation dialog
    #[arg(long, value_name = "LABEL")]
    pub allow: Vec<String>,
    /// Permit every destructive control
    #[arg(long)]
    pub allow_destructive: bool,
    /// Take the focus for a moment when there is no background route
    #[arg(long)]
    pub foreground: bool,
    /// Use only these apps. Naming a password manager lifts its ban
    #[arg(long, value_name = "NAME")]
    pub allow_app: Vec<String>,
    /// Never use this app
    #[arg(long, value_name = "NAME")]
    pub deny_app: Vec<String>,
}

impl SafetyArgs {
    pub fn allowance(&self) -> Allowance {
        Allowance { labels: self.allow.clone(), everything: self.allow_destructive }
    }

    pub fn apps(&self) -> AppLists {
        AppLists { allow: self.allow_app.clone(), deny: self.deny_app.clone() }
    }
}

#[derive(Args, Clone, Default, PartialEq)]
pub struct GoalArgs {
    /// What to do. Several are run in order
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub goal: Vec<String>,
    /// Plan, look and resolve, but change nothing and launch nothing
    #[arg(long)]
    pub dry_run: bool,
    /// A value or status text must equal TEXT at the end; also LABEL=TEXT
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub expect: Vec<String>,
    /// Return the value labelled LABEL as the output NAME
    #[arg(long, value_name = "NAME=LABEL", value_parser = pair)]
    pub read: Vec<(String, String)>,
    /// Fill {NAME} in the goal. The value is data, never an instruction
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    pub var: Vec<(String, String)>,
    /// Like --var, but from the environment or the secrets file, and never shown
    #[arg(long, value_name = "NAME")]
    pub secret: Vec<String>,
    /// Who picks each action [default: auto]
    #[arg(long, value_enum)]
    pub decider: Option<DeciderKind>,
    /// Act on no choice below this probability [default: 0.8, or 0.5 with twice the runner-up]
    #[arg(long, value_name = "P")]
    pub min_confidence: Option<f64>,
    /// Stop after this many actions [default: 60]
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u32>,
    /// Stop after this long [default: 90s]
    #[arg(long, value_name = "TIME", value_parser = pilot::parse_duration)]
    pub timeout: Option<Duration>,
    /// Wait this long for a locked or busy desktop [default: not at all, or 10m when unattended]
    #[arg(long, value_name = "TIME", value_parser = pilot::parse_duration)]
    pub wait: Option<Duration>,
    /// Keep a picture of the window at each step, for `runs report`
    #[arg(long)]
    pub record: bool,

    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    pub safety: SafetyArgs,
}

impl GoalArgs {
    pub fn request(&self) -> Result<Request> {
        if self.goal.is_empty() {
            return Err(Stop::invalid("There is nothing to do. Add --goal TEXT, or see --help."));
        }
        let secrets =
            self.secret.iter().map(|name| Ok((name.clone(), pilot::find_secret(name)?))).collect::<Result<_>>()?;
        Ok(Request {
            goals: self.goal.clone(),
            split: Vec::new(),
            venue: self.target.venue(),
            selector: self.target.selector(),
            dry_run: self.dry_run,
            expect: self.expect.clone(),
            read: self.read.iter().cloned().collect(),
            values: Values { vars: self.var.iter().cloned().collect(), secrets },
            allowance: self.safety.allowance(),
            foreground: self.safety.foreground,
            apps: self.safety.apps(),
            decider: self.decider.unwrap_or_default(),
            min_confidence: self.min_confidence,
            max_steps: self.max_steps.unwrap_or(pilot::DEFAULT_STEPS),
            timeout: self.timeout.unwrap_or(pilot::DEFAULT_TIMEOUT),
            wait: self.wait.unwrap_or_default(),
            record: self.record,
            ..Request::default()
        })
    }
}

pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write a name, an equals sign and a value")?;
    Ok((name.to_owned(), value.to_owned()))
}
