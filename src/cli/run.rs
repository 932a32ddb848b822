//! `run` and `--save`: automation files from the command line.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use clap::{Args, CommandFactory, FromArgMatches};

use super::args::{Cli, GoalArgs, pair};
use super::console::Console;
use super::interruption;
use super::row_console::RowConsole;
use crate::automation::rows::{Batch, State};
use crate::automation::{Automation, Flags, Runner, Store, notify};
use crate::control::{Result, Stop, shell_word};
use crate::pilot::{Event, Host, Outcome, Request, Status};

const UNATTENDED_WAIT: Duration = Duration::from_secs(600);

pub const EXAMPLES: &str = "\
Examples:
  jev-pilot run order.toml --var name=Ada
  jev-pilot run order.toml --each customers.csv
  jev-pilot run order.toml --each customers.csv --resolve 17=done

The flags of a run are added to those in the file, or take their place.";

#[derive(Args)]
pub struct RunArgs {
    /// The automation: a TOML file, such as --save writes
    file: PathBuf,
    /// Run once for each row of this CSV file, with its columns as variables
    #[arg(long, value_name = "CSV")]
    each: Option<PathBuf>,
    /// The CSV file's encoding [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Settle a row that was set aside: the app has it (done), or it does not (retry)
    #[arg(long, value_name = "ROW=done|retry", value_parser = verdict, conflicts_with = "dry_run")]
    resolve: Vec<(usize, State)>,
    /// Decide every step again, and keep those in place of the learned ones
    #[arg(long)]
    relearn: bool,
    /// As a scheduler runs it: never ask, never overlap, wait for the desktop, and notify on failure
    #[arg(long)]
    unattended: bool,
    #[command(flatten)]
    flags: GoalArgs,
}

fn verdict(text: &str) -> Result<(usize, State), &'static str> {
    match pair(text).map(|(row, word)| (row.parse(), word)) {
        Ok((Ok(row), word)) if word == "done" => Ok((row, State::Done)),
        Ok((Ok(row), word)) if word == "retry" => Ok((row, State::Pending)),
        _ => Err("write a row's number and done or retry, as in 17=done"),
    }
}

/// The flags of a run, which are also an automation file's keys.
pub fn definition() -> clap::Command {
    GoalArgs::augment_args(clap::Command::new("jev-pilot").disable_help_flag(true))
}

/// The flags of a run on this process's command line, as they were written.
fn given() -> Flags {
    let matches = Cli::command().get_matches();
    Flags::given(matches.subcommand().map_or(&matches, |(_, inner)| inner), &definition())
}

pub fn goal_args(flags: &Flags) -> Result<GoalArgs> {
    let parsed = flags
        .parse(&definition())
        .and_then(|matches| GoalArgs::from_arg_matches(&matches).map_err(|error| error.to_string()));
    parsed.map_err(|why| Stop::invalid(format!("With the file's own flags, {why}.")))
}

pub async fn run(args: &RunArgs, json: bool) -> u8 {
    let store = Store::of(&args.file);
    let mut console = Console::new(json).attended(!args.unattended);
    let outcome = carry_out(args, &store, &mut console, json).await.unwrap_or_else(Outcome::from);
    // A schedule whose file has gone must show that too.
    if args.unattended || (!args.flags.dry_run && !matches!(outcome.status, Status::Invalid | Status::Planned)) {
        store.note_run(&outcome).ok();
    }
    if args.unattended && outcome.status.exit_code() != 0 {
        let name = args.file.file_name().unwrap_or_default().to_string_lossy();
        notify(&format!("jev-pilot: {name} did not finish ({})", outcome.status), &outcome.message).await;
    }
    console.finish(&outcome)
}

async fn carry_out(args: &RunArgs, store: &Store, console: &mut Console, json: bool) -> Result<Outcome> {
    if !args.flags.goal.is_empty() {
        return Err(Stop::invalid("The goal comes from the file, so run takes no --goal."));
    }
    let mut automation = Automation::read(&args.file, &definition())?;
    automation.flags.overlay(given(), &definition());
    let flags = goal_args(&automation.flags)?;
    let wait = flags.wait.or(args.unattended.then_some(UNATTENDED_WAIT)).unwrap_or_default();
    let request = Request { wait, origin: Some(store.file.display().to_string()), ..flags.request()? };
    let each = args.each.as_ref().or(automation.each.as_ref());
    if each.is_none() && (!args.resolve.is_empty() || args.encoding.is_some()) {
        return Err(Stop::invalid("--resolve and --encoding are about a CSV file. Name it with --each."));
    }
    let _lock = ((args.unattended || each.is_some()) && !request.dry_run).then(|| store.lock()).transpose()?;
    let mut runner = Runner::new(store, &request, args.relearn, interruption())?;
    let outcome = match each {
        None => runner.run(&request, console).await,
        Some(path) => {
            if !request.dry_run {
                store.follow_move()?;
            }
            let mut batch =
                Batch::open(store, &request, path, args.encoding.as_deref().or(automation.encoding.as_deref()))?;
            if let Some(encoding) = batch.table.guessed {
                let note = format!("{} is read as {encoding}. If that is wrong, add --encoding.", path.display());
                console.event(Event::Note(&note)).await?;
            }
            for name in request.values.vars.keys().filter(|name| !batch.table.columns.contains(name)) {
                let note = format!("There is no column for {{{name}}}, so every row gets the same value.");
                console.event(Event::Note(&note)).await?;
            }
            if request.dry_run {
                batch.rehearse(&mut runner, &request, &mut RowConsole::listing(console, json)).await
            } else {
                batch.resolve(&args.resolve)?;
                let mut rows = RowConsole::working(console, json, batch.rows_that_are(State::Pending).len());
                batch.run(&mut runner, &request, &mut rows).await
            }
        }
    };
    runner.close().await;
    Ok(outcome)
}

/// Notes the app that a run starts in, since a process id means nothing tomorrow.
struct Witness<'a> {
    console: &'a mut Console,
    app: Option<String>,
}

#[async_trait]
impl Host for Witness<'_> {
    async fn event(&mut self, event: Event<'_>) -> Result<()> {
        if let Event::Sending { snapshot, .. } = event {
            self.app.get_or_insert_with(|| snapshot.app.name.clone());
        }
        self.console.event(event).await
    }

    async fn confirm(&mut self, risk: &crate::control::Risk) -> bool {
        self.console.confirm(risk).await
    }
}

/// Runs a goal and, if it succeeds, writes it as an automation that has already learned its steps.
pub async fn run_and_save(args: &GoalArgs, path: &Path, json: bool) -> u8 {
    let mut console = Console::new(json);
    let outcome = save(args, path, &mut console).await.unwrap_or_else(Outcome::from);
    console.finish(&outcome)
}

async fn save(args: &GoalArgs, path: &Path, console: &mut Console) -> Result<Outcome> {
    let store = Store::of(path);
    if path.symlink_metadata().is_ok() {
        return Err(Stop::invalid(format!(
            "{} exists, and is left alone. Save under another name, or remove it.",
            path.display()
        )));
    }
    // Found out now, and not after the app has been changed.
    tempfile::tempfile_in(store.file.parent().unwrap_or(path))
        .map_err(|error| Stop::invalid(format!("Cannot save to {}: {}.", path.display(), error.kind())))?;
    let request = Request { origin: Some(store.file.display().to_string()), ..args.request()? };
    let mut runner = Runner::new(&store, &request, true, interruption())?;
    let mut witness = Witness { console, app: None };
    let mut outcome = runner.run(&request, &mut witness).await;
    runner.close().await;
    if outcome.status != Status::Done {
        outcome.message += &format!(" {} was not written.", path.display());
        return Ok(outcome);
    }
    let mut flags = given();
    flags.set("decider", runner.decider().to_string());
    if let Some(app) = witness.app.filter(|_| flags.remove("pid") && args.target.app.is_none()) {
        flags.set("app", app);
    }
    outcome.message += &match Automation::write(&flags, path, &definition(), &request.redactor()) {
        Ok(()) => format!(" Saved. To do it again: jev-pilot run {}", shell_word(&path.to_string_lossy())),
        Err(stop) => format!(" {stop}"),
    };
    Ok(outcome)
}
