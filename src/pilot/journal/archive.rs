//! The journals that are kept: finding, reading and pruning them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::{Entry, FILE, Header, VERSION};
use crate::control::{Result, Stop};
use crate::pilot::Outcome;
use crate::pilot::files::{cannot, home, parse_versioned};
use crate::screen::words::quoted;

const MOST_KEPT: usize = 1000;
const LONGEST_KEPT: SignedDuration = SignedDuration::from_hours(30 * 24);

pub struct Run {
    pub folder: PathBuf,
    pub header: Header,
    pub entries: Vec<Entry>,
    running: bool,
}

impl Run {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let running = is_running(folder);
        let bytes = fs::read(&path).map_err(cannot("read", &path))?;
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.lines();
        let header = parse_versioned(&path, lines.next().unwrap_or_default(), VERSION)?;
        // A killed run may have left half a line.
        let entries = lines.filter_map(|line| serde_json::from_str(line).ok()).collect();
        Ok(Self { folder: folder.to_owned(), header, entries, running })
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        self.entries
            .iter()
            .rev()
            .find_map(|entry| if let Entry::Result(outcome) = entry { Some(outcome) } else { None })
    }

    /// Its status or, without one, `running` or `killed`.
    pub fn state(&self) -> String {
        let unended = if self.running { "running" } else { "killed" };
        self.outcome().map_or(unended.to_owned(), |outcome| outcome.status.to_string())
    }
}

fn is_running(folder: &Path) -> bool {
    File::open(folder.join(FILE)).is_ok_and(|file| file.try_lock_shared().is_err())
}

pub(super) fn folder() -> PathBuf {
    home().join("runs")
}

/// Newest first. Anything else in the folder is not ours.
fn ids() -> Vec<String> {
    let names = fs::read_dir(folder()).into_iter().flatten().flatten();
    let is_id = |name: &String| {
        name.split('-').map(str::len).eq([8, 6, 6]) && name.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
    };
    let mut ids: Vec<String> = names.filter_map(|entry| entry.file_name().into_string().ok()).filter(is_id).collect();
    ids.sort_unstable_by(|a, b| b.cmp(a));
    ids
}

/// Newest first.
pub fn list() -> impl Iterator<Item = Result<Run>> {
    ids().into_iter().map(|id| Run::open(&folder().join(id)))
}

/// By its id, a part that no other id has, or `last`.
pub fn find(wanted: &str) -> Result<Run> {
    let mut found = ids();
    if wanted == "last" {
        found.truncate(1)
    } else {
        found.retain(|id| id.contains(wanted))
    }
    match &found[..] {
        [id] => Run::open(&folder().join(id)),
        [] => Err(Stop::invalid(format!("There is no run {}. `jev-pilot runs` lists them.", quoted(wanted)))),
        _ => Err(Stop::invalid(format!("{} runs have {} in their id. Give more of it.", found.len(), quoted(wanted)))),
    }
}

/// Makes room for one more.
pub(super) fn prune(now: Timestamp) {
    let oldest = (now - LONGEST_KEPT).strftime("%Y%m%d-%H%M%S").to_string();
    let old = ids().into_iter().enumerate().filter(|(newer, id)| newer + 1 >= MOST_KEPT || *id < oldest);
    for run in old.map(|(_, id)| folder().join(id)).filter(|run| !is_running(run)) {
        fs::remove_dir_all(run).ok();
    }
}
