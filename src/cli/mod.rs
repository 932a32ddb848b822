//! The command-line front: it parses, dispatches and prints.

mod args;
mod console;
mod doctor;
mod output;
mod replies;
mod row_console;
mod run;
mod runs;
mod schedule;
mod self_test;
mod tools;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use self::args::{Cli, Command, GoalArgs};
use self::console::Console;
use crate::control::Stop;
use crate::pilot::{self, Status};

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // A program that asked for JSON gets a result line even for a bad flag.
        Err(error) if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") => {
            error.print().ok();
            let cause = error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned();
            return Console::new(true).finish(&Stop::invalid(cause).into()).into();
        }
        Err(error) => error.exit(),
    };
    if cli.verbose > 0 {
        // Only our own lines: a library's may hold keys or unredacted screen text.
        let ours = Targets::new().with_target("jev_pilot", if cli.verbose == 1 { Level::INFO } else { Level::DEBUG });
        let lines = tracing_subscriber::fmt::layer()
            .with_writer(|| output::Log)
            .with_target(false)
            .with_level(false)
            .without_time();
        tracing_subscriber::registry().with(lines).with(ours).init();
    }
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => {
            output::tell(&format!("Cannot start: {error}."));
            return Status::Failed.exit_code().into();
        }
    };
    let code = runtime.block_on(dispatch(cli));
    // A call into an app that hangs must not hold up the exit.
    runtime.shutdown_background();
    code.into()
}

async fn dispatch(cli: Cli) -> u8 {
    let json = cli.json;
    if cli.command.is_some() && (cli.goal != GoalArgs::default() || cli.save.is_some()) {
        return Console::new(json)
            .finish(&Stop::invalid("A command's flags go after its name, and --goal takes no command.").into());
    }
    match cli.command {
        None => match &cli.save {
            Some(file) => run::run_and_save(&cli.goal, file, json).await,
            None => run_goal(&cli.goal, json).await,
        },
        Some(Command::Run(args)) => run::run(&args, json).await,
        Some(Command::Schedule(args)) => schedule::run(&args, json).await,
        Some(Command::Runs(args)) => runs::run(&args, json),
        Some(Command::Tool(tool)) => tools::run(*tool, json).await,
        Some(Command::Mcp(server)) => tools::serve(*server).await,
        Some(Command::Doctor { self_test: false, .. }) => doctor::run(json).await,
        Some(Command::Doctor { sandbox, foreground, .. }) => {
            let venue = args::TargetArgs { sandbox, ..Default::default() }.venue();
            self_test::run(venue, foreground, json, interruption()).await
        }
        Some(Command::Completions { shell }) => {
            print_generated(|page| clap_complete::generate(shell, &mut Cli::command(), "jev-pilot", page))
        }
        Some(Command::Man) => print_generated(|page| _ = clap_mangen::Man::new(Cli::command()).render(page)),
    }
}

fn print_generated(generate: impl FnOnce(&mut Vec<u8>)) -> u8 {
    let mut page = Vec::new();
    generate(&mut page);
    output::print(String::from_utf8_lossy(&page).trim_end());
    0
}

async fn run_goal(args: &GoalArgs, json: bool) -> u8 {
    let mut console = Console::new(json);
    let outcome = match args.request() {
        Ok(request) => pilot::run(&request, &mut console, interruption()).await,
        Err(stop) => stop.into(),
    };
    console.finish(&outcome)
}

/// Cancelled by Ctrl-C, SIGTERM or a closed terminal, so that work ends in order: keys are released and a sandbox is removed.
fn interruption() -> CancellationToken {
    let cancel = CancellationToken::new();
    for mut signals in
        [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].into_iter().flat_map(signal)
    {
        let cancel = cancel.clone();
        tokio::spawn(async move {
            signals.recv().await;
            cancel.cancel();
        });
    }
    cancel
}
