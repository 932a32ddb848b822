//! Schedules on the system's own scheduler. Nothing of ours runs between them.

mod job;
mod launchd;
mod systemd;
mod times;

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde::Serialize;

pub use job::{Entry, Job, unattended_sources};
pub use times::Times;

use crate::control::{Reason, Result, Stop};
use crate::deadline::Deadline;
use crate::desktop::child;
use crate::pilot::files::cannot;
use crate::screen::words::one_line;

const CALL_LIMIT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Scheduler {
    Systemd,
    Launchd,
}

/// One of a scheduler's files.
#[derive(Debug, Clone, Serialize)]
pub struct Unit {
    pub path: PathBuf,
    pub text: String,
}

impl Unit {
    fn write(&self) -> Result<()> {
        let made = self.path.parent().map_or(Ok(()), std::fs::create_dir_all);
        made.and_then(|()| std::fs::write(&self.path, &self.text)).map_err(cannot("write", &self.path))
    }
}

impl Scheduler {
    pub const NATIVE: Self = if cfg!(target_os = "macos") { Self::Launchd } else { Self::Systemd };

    pub fn units(self, job: &Job) -> Result<Vec<Unit>> {
        match self {
            Self::Systemd => Ok(systemd::units(job)),
            Self::Launchd => Ok(vec![launchd::unit(job)?]),
        }
    }

    /// Takes the place of the file's earlier schedule. If it fails, the files are as they were.
    pub async fn add(self, job: &Job) -> Result<()> {
        let (units, name) = (self.units(job)?, job.entry.unit_name());
        match self {
            Self::Systemd => systemd::probe(job).await?,
            Self::Launchd => launchd::probe(job).await?,
        }
        let earlier: Vec<Option<String>> = units.iter().map(|unit| std::fs::read_to_string(&unit.path).ok()).collect();
        let started = async {
            units.iter().try_for_each(Unit::write)?;
            match self {
                Self::Systemd => systemd::start(&name).await,
                Self::Launchd => launchd::start(&name, &units[0].path).await,
            }
        };
        let started = started.await;
        for (unit, earlier) in units.iter().zip(earlier).filter(|_| started.is_err()) {
            earlier.map_or_else(|| std::fs::remove_file(&unit.path), |text| std::fs::write(&unit.path, text)).ok();
        }
        started
    }

    pub fn list(self) -> Vec<Entry> {
        let (folder, entry): (_, fn(&str) -> Option<Entry>) = match self {
            Self::Systemd => (systemd::folder(), systemd::entry),
            Self::Launchd => (launchd::folder(), launchd::entry),
        };
        let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let ours = files.filter(|file| file.file_name().to_string_lossy().starts_with("jev-pilot-"));
        let mut entries: Vec<Entry> =
            ours.filter_map(|file| entry(&std::fs::read_to_string(file.path()).ok()?)).collect();
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        entries
    }

    /// The files go even if the scheduler cannot be told, and then its answer is returned.
    pub async fn remove(self, entry: &Entry) -> Result<Option<Stop>> {
        let name = entry.unit_name();
        let (stopped, files) = match self {
            Self::Systemd => (systemd::stop(&name).await, systemd::files(&name)),
            Self::Launchd => (launchd::stop(&name).await, vec![launchd::file(&name)]),
        };
        files
            .iter()
            .filter(|file| file.exists())
            .try_for_each(|file| std::fs::remove_file(file).map_err(cannot("remove", file)))?;
        Ok(stopped.err())
    }
}

/// Runs a scheduler's own tool, and returns what it printed.
async fn call(program: &str, arguments: &[&str]) -> Result<String> {
    let failed = |why: &str| {
        Stop::new(
            Reason::Unsupported,
            format!("`{program} {}` failed: {}.", arguments.join(" "), one_line(why).trim_end_matches('.')),
        )
    };
    let mut command = child::command(program);
    command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let output = Deadline::after(CALL_LIMIT)
        .wait(program, command.output())
        .await?
        .map_err(|error| failed(&error.to_string()))?;
    if !output.status.success() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
