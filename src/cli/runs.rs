//! `runs`: the journals, as a list, as steps and as a page.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::Serialize;

use super::console::{Console, describe_plan, describe_step};
use super::output::{print, print_json, tell};
use crate::automation::report::{self, duration, local_time};
use crate::control::Result;
use crate::pilot::Outcome;
use crate::pilot::files::cannot;
use crate::pilot::journal::{self, Entry, Header, Run};
use crate::screen::words::{one_line, shorten};

pub const EXAMPLES: &str = "Examples:\n  jev-pilot runs\n  jev-pilot runs show last\n  jev-pilot runs report last";

#[derive(Args)]
pub struct RunsArgs {
    #[command(subcommand)]
    command: Option<RunsCommand>,
    /// List this many, newest first
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

#[derive(Subcommand)]
enum RunsCommand {
    /// Print a run's steps and result
    #[command(after_help = "Example:\n  jev-pilot runs show last")]
    Show {
        /// A run's id, a part of one, or "last"
        id: String,
    },
    /// Write a run as one HTML page, and print its path
    #[command(after_help = "Example:\n  jev-pilot runs report last --output run.html")]
    Report {
        /// A run's id, a part of one, or "last"
        id: String,
        /// Where to write it [default: beside the journal]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    header: &'a Header,
    status: String,
    result: Option<&'a Outcome>,
}

pub fn run(args: &RunsArgs, json: bool) -> u8 {
    let done = match &args.command {
        None => {
            list(args.limit, json);
            Ok(())
        }
        Some(RunsCommand::Show { id }) => journal::find(id).map(|run| show(&run, json)),
        Some(RunsCommand::Report { id, output }) => {
            journal::find(id).and_then(|run| write_report(&run, output.clone(), json))
        }
    };
    done.map_or_else(|stop| Console::new(json).finish(&stop.into()), |()| 0)
}

fn list(limit: usize, json: bool) {
    let mut runs = journal::list().take(limit).peekable();
    if runs.peek().is_none() {
        tell("There are no runs yet.");
    }
    for run in runs {
        match run {
            Err(stop) => tell(&stop.message),
            Ok(run) if json => print_json(&Listed { header: &run.header, status: run.state(), result: run.outcome() }),
            Ok(run) => {
                let Header { id, started, goal, origin, .. } = &run.header;
                let what = origin.as_ref().and_then(|path| path.rsplit('/').next()).unwrap_or(goal);
                let took = run.outcome().map(|outcome| duration(outcome.ms)).unwrap_or_default();
                print(&format!(
                    "{id}  {}  {:11} {took:>7}  {}",
                    local_time(*started),
                    run.state(),
                    shorten(&one_line(what), 60)
                ));
            }
        }
    }
}

fn show(run: &Run, json: bool) {
    if json {
        print_json(&run.header);
        return run.entries.iter().for_each(print_json);
    }
    print(&format!("Run {}, {}: {}", run.header.id, local_time(run.header.started), run.state()));
    for (at, entry) in run.entries.iter().enumerate() {
        match entry {
            Entry::Plan(plan) => print(&describe_plan(plan)),
            Entry::Sending(last) if at + 1 == run.entries.len() => {
                print(&format!("? {}  (may have been sent)", last.intent))
            }
            Entry::Sending(_) => {}
            Entry::Step(step) => print(&describe_step(step)),
            Entry::Note { text } => print(text),
            Entry::Result(outcome) => print(&outcome.message),
        }
    }
}

fn write_report(run: &Run, output: Option<PathBuf>, json: bool) -> Result<()> {
    let path = output.unwrap_or_else(|| run.folder.join("report.html"));
    let file = std::fs::File::options().write(true).create(true).truncate(true).mode(0o600).open(&path);
    file.and_then(|mut file| file.write_all(report::page(run).as_bytes())).map_err(cannot("write", &path))?;
    let path = path.to_string_lossy();
    if json {
        print_json(&serde_json::json!({"type": "report", "path": path}))
    } else {
        print(&path)
    }
    Ok(())
}
