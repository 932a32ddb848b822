//! The toolbox's commands and the MCP server on the command line.

use std::io::IsTerminal;

use clap::{ArgMatches, Args, FromArgMatches, Subcommand};

use super::args::{SafetyArgs, TargetArgs};
use super::output::{print_json, tell};
use super::{interruption, replies};
use crate::control::{Result, Stop};
use crate::decide::{DeciderKind, Values};
use crate::pilot::{self, Request, Status};
use crate::toolbox::{Baselines, Call, Command, Reply, Setup, Toolbox};

/// The flags that every command shares with a goal.
#[derive(Args)]
struct Shared {
    /// Look and check the policy, but send nothing
    #[arg(long)]
    dry_run: bool,
    /// Let {NAME} in a text stand for this secret, from the environment or the secrets file
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
    /// Also read text from the window's picture
    #[arg(long)]
    ocr: bool,
    /// Who picks among controls [default: auto]
    #[arg(long, value_enum)]
    decider: Option<DeciderKind>,
    /// Write text even when stdout is not a terminal
    #[arg(long, help_heading = "Output")]
    human: bool,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    safety: SafetyArgs,
}

impl Shared {
    /// Adds these flags to a command, whose own description stays, and hides those that mean nothing to it.
    fn join(command: clap::Command, hidden: &[&str]) -> clap::Command {
        let about = command.get_about().cloned().unwrap_or_default();
        let command = Self::augment_args(command).about(about);
        command.mut_args(|flag| match flag.get_id().as_str() {
            id if hidden.contains(&id) => flag.hide(true),
            "app" => flag.help("The app to work in"),
            _ => flag,
        })
    }

    fn base(&self) -> Result<Request> {
        let secrets =
            self.secret.iter().map(|name| Ok((name.clone(), pilot::find_secret(name)?))).collect::<Result<_>>()?;
        Ok(Request {
            venue: self.target.venue(),
            values: Values { secrets, ..Values::default() },
            foreground: self.safety.foreground,
            apps: self.safety.apps(),
            decider: self.decider.unwrap_or_default(),
            ..Request::default()
        })
    }
}

/// One of the toolbox's commands, with the shared flags.
pub struct ToolArgs {
    command: Command,
    shared: Shared,
}

impl FromArgMatches for ToolArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let own = matches.subcommand().map_or(matches, |(_, own)| own);
        Ok(Self { command: Command::from_arg_matches(matches)?, shared: Shared::from_arg_matches(own)? })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl Subcommand for ToolArgs {
    fn augment_subcommands(root: clap::Command) -> clap::Command {
        let tools = Command::augment_subcommands(clap::Command::new("tools"));
        // Only the command that is run pays for building its shared flags.
        let complete = |tool: &clap::Command| {
            tool.clone().defer(|tool| {
                let mut hidden = Vec::new();
                if Command::READERS.contains(&tool.get_name()) {
                    hidden.extend(["dry_run", "allow", "allow_destructive", "foreground"]);
                }
                if !["observe", "act", "extract", "guard"].contains(&tool.get_name()) {
                    hidden.push("decider");
                }
                if !Command::SEERS.contains(&tool.get_name()) {
                    hidden.push("ocr");
                }
                Shared::join(tool, &hidden)
            })
        };
        root.subcommands(tools.get_subcommands().map(complete))
    }

    fn augment_subcommands_for_update(root: clap::Command) -> clap::Command {
        Self::augment_subcommands(root)
    }

    fn has_subcommand(name: &str) -> bool {
        Command::has_subcommand(name)
    }
}

pub async fn run(ToolArgs { command, shared }: ToolArgs, json: bool) -> u8 {
    let call = Call {
        command,
        selector: shared.target.selector(),
        allowance: shared.safety.allowance(),
        dry_run: shared.dry_run,
        ocr: shared.ocr,
    };
    let reply = async {
        let toolbox = Toolbox::new(
            Setup { base: shared.base()?, saves_pictures: true, ..Setup::default() },
            Baselines::on_disk(),
        );
        let reply = toolbox.run(call, &(), interruption()).await;
        toolbox.close().await;
        Ok::<_, Stop>(reply)
    };
    let reply = reply.await.unwrap_or_else(Reply::from);
    if json || !(shared.human || std::io::stdout().is_terminal()) {
        print_json(&reply)
    } else {
        replies::show(&reply)
    }
    reply.exit_code()
}

#[derive(Args)]
#[command(mut_args = |flag| {
    let per_call = ["dry_run", "ocr", "human", "app", "pid", "window", "open", "allow", "allow_destructive"];
    if per_call.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag }
})]
pub struct McpArgs {
    /// Offer only the tools that read
    #[arg(long)]
    read_only: bool,
    /// Refuse every destructive action, whatever a call permits
    #[arg(long)]
    no_destructive: bool,
    #[command(flatten)]
    shared: Shared,
}

pub async fn serve(McpArgs { read_only, no_destructive, shared }: McpArgs) -> u8 {
    let served = async {
        if shared.dry_run
            || shared.target.selector() != Default::default()
            || shared.safety.allowance() != Default::default()
        {
            return Err(Stop::invalid(
                "The app, the window, a dry run and what is permitted belong to each call, not to the server.",
            ));
        }
        let toolbox = Toolbox::new(
            Setup { base: shared.base()?, read_only, no_destructive, saves_pictures: false },
            Baselines::in_memory(),
        );
        crate::mcp::serve(&toolbox, interruption()).await
    };
    served.await.map_or_else(
        |stop| {
            tell(&stop.message);
            Status::from(stop.reason).exit_code()
        },
        |()| 0,
    )
}
