//! `schedule`: adding, listing and removing an automation's times.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;

use super::args::GoalArgs;
use super::console::Console;
use super::output::{print, print_json, tell};
use super::run::{definition, goal_args};
use crate::automation::report::local_time;
use crate::automation::rows::Batch;
use crate::automation::schedule::{Entry, Job, Scheduler, unattended_sources};
use crate::automation::{Automation, LastRun, Store};
use crate::control::{Result, Stop};
use crate::desktop::Venue;
use crate::screen::words::quoted;

pub const EXAMPLES: &str =
    "Examples:\n  jev-pilot schedule add order.toml\n  jev-pilot schedule list\n  jev-pilot schedule remove order.toml";

#[derive(Args)]
pub struct ScheduleArgs {
    #[command(subcommand)]
    command: ScheduleCommand,
    /// Whose files to write and read [default: this system's]
    #[arg(long, value_enum, global = true)]
    scheduler: Option<Scheduler>,
}

#[derive(Subcommand)]
enum ScheduleCommand {
    /// Run an automation at the times of its `schedule` key. Add it again after changing that key
    #[command(
        after_help = "Examples:\n  jev-pilot schedule add order.toml\n  jev-pilot schedule add order.toml --print"
    )]
    Add {
        /// The automation
        file: PathBuf,
        /// Install nothing: show the units, and a crontab line that does the same
        #[arg(long)]
        print: bool,
    },
    /// Show each schedule with its next run and last result
    #[command(after_help = "Example:\n  jev-pilot schedule list")]
    List,
    /// Take an automation off the schedule. Its file and what it learned stay
    #[command(after_help = "Example:\n  jev-pilot schedule remove order.toml")]
    Remove {
        /// The automation's file, or its name in the list
        file: PathBuf,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "schedule")]
struct Listed {
    #[serde(flatten)]
    entry: Entry,
    next: Option<Timestamp>,
    last: Option<LastRun>,
    /// Why it will not run as its file says.
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

pub async fn run(args: &ScheduleArgs, json: bool) -> u8 {
    let scheduler = args.scheduler.unwrap_or(Scheduler::NATIVE);
    let done = match &args.command {
        ScheduleCommand::Add { file, print } => add(scheduler, file, *print, json).await,
        ScheduleCommand::Remove { file } => remove(scheduler, file).await,
        ScheduleCommand::List => {
            let entries = scheduler.list();
            if entries.is_empty() {
                tell("Nothing is scheduled.");
            }
            entries.into_iter().for_each(|entry| show(entry, json));
            Ok(())
        }
    };
    done.map_or_else(|stop| Console::new(json).finish(&stop.into()), |()| 0)
}

/// Finds now whatever would make every run fail.
fn check(automation: &Automation, flags: &GoalArgs, store: &Store) -> Result<Vec<String>> {
    if flags.target.pid.is_some() {
        return Err(Stop::invalid("A process id will have changed by then. Name the app with the key app."));
    }
    let sources = unattended_sources(flags.decider.unwrap_or_default(), &flags.secret)?;
    let request = flags.request()?;
    match &automation.each {
        Some(rows) if rows.exists() => Batch::open(store, &request, rows, automation.encoding.as_deref()).map(drop)?,
        Some(_) => {}
        None => request.validate()?,
    }
    Ok(sources)
}

async fn add(scheduler: Scheduler, file: &Path, only_print: bool, json: bool) -> Result<()> {
    let (automation, store) = (Automation::read(file, &definition())?, Store::of(file));
    let times = automation.schedule.clone().ok_or_else(|| {
        Stop::invalid(format!(
            "{} has no schedule. For weekdays at nine, add: schedule = \"0 9 * * 1-5\"",
            file.display()
        ))
    })?;
    let flags = goal_args(&automation.flags)?;
    let sources = check(&automation, &flags, &store)?;
    let job = Job::new(&store, times, flags.target.venue() == Venue::Native)?;
    if !only_print {
        scheduler.add(&job).await?;
        show(job.entry, json);
    } else if json {
        print_json(
            &serde_json::json!({"type": "units", "units": scheduler.units(&job)?, "crontab": job.crontab_line()}),
        );
    } else {
        scheduler.units(&job)?.iter().for_each(|unit| print(&format!("# {}\n{}", unit.path.display(), unit.text)));
        print(&format!("# Or, for crontab -e:\n{}", job.crontab_line()));
    }
    tell(&if sources.is_empty() { "It needs no key and no secret.".to_owned() } else { sources.join("\n") });
    Ok(())
}

fn show(entry: Entry, json: bool) {
    let problem = match Automation::read(&entry.file, &definition()).map(|automation| automation.schedule) {
        Ok(Some(times)) if times.for_cron() == entry.schedule.for_cron() => None,
        Ok(_) => Some("The file's schedule has changed. Add it again.".to_owned()),
        Err(stop) => Some(stop.message),
    };
    let next = entry.schedule.after(&ZonedDateTime::now()).map(|next| next.timestamp());
    let listed = Listed { next, last: entry.store().last_run().ok().flatten(), problem, entry };
    if json {
        return print_json(&listed);
    }
    let Listed { entry, next, last, problem } = listed;
    let last = last.map(|last| format!("{}, {}. {}", local_time(last.ended), last.result.status, last.result.message));
    print(&format!("{}\n  file      {}\n  schedule  {}", entry.name, entry.file.display(), entry.schedule));
    print(&format!("  next run  {}", next.map(local_time).unwrap_or_default()));
    print(&format!("  last run  {}", last.as_deref().unwrap_or("none yet")));
    problem.iter().for_each(|problem| print(&format!("  problem   {problem}")));
}

async fn remove(scheduler: Scheduler, file: &Path) -> Result<()> {
    let path = Store::of(file).file;
    let entry = scheduler.list().into_iter().find(|entry| entry.file == path || file == Path::new(&entry.name));
    let entry = entry.ok_or_else(|| {
        Stop::invalid(format!(
            "{} is not scheduled. `jev-pilot schedule list` shows what is.",
            quoted(&file.to_string_lossy())
        ))
    })?;
    let untold = scheduler.remove(&entry).await?;
    tell(&format!(
        "Removed {}.{}",
        entry.name,
        untold.map(|stop| format!(" Its files are gone, but {stop}")).unwrap_or_default()
    ));
    Ok(())
}
