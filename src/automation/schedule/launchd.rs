//! A LaunchAgent, the one kind of launchd job that has the user's graphical session.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Entry, Job, Unit, call};
use crate::control::{Reason, Result, Stop};
use crate::deadline::Deadline;
use crate::pilot::files::cannot;

/// launchd has no ranges, so each combination is listed.
const MOST_INTERVALS: usize = 2000;
const PROBE_LIMIT: Duration = Duration::from_secs(20);
const PROBE_POLL: Duration = Duration::from_millis(100);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct Agent {
    label: String,
    comment: String,
    program_arguments: Vec<String>,
    environment_variables: IndexMap<String, String>,
    limit_load_to_session_type: String,
    /// Otherwise it is throttled like any background job.
    process_type: String,
    /// Otherwise whatever the run started is killed when it ends.
    abandon_process_group: bool,
    run_at_load: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    start_calendar_interval: Vec<IndexMap<String, u16>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    standard_out_path: String,
}

impl Agent {
    fn of(job: &Job) -> Self {
        Self {
            label: job.entry.unit_name(),
            program_arguments: job.command.clone(),
            environment_variables: job
                .environment
                .iter()
                .map(|(name, value)| ((*name).to_owned(), value.clone()))
                .collect(),
            limit_load_to_session_type: "Aqua".to_owned(),
            process_type: "Interactive".to_owned(),
            abandon_process_group: true,
            ..Self::default()
        }
    }

    fn unit(&self, path: PathBuf) -> Result<Unit> {
        let mut xml = Vec::new();
        plist::to_writer_xml(&mut xml, self).map_err(cannot("write", &path))?;
        Ok(Unit { path, text: format!("{}\n", String::from_utf8_lossy(&xml)) })
    }
}

pub fn folder() -> PathBuf {
    dirs::home_dir().unwrap_or_default().join("Library/LaunchAgents")
}

pub fn file(unit_name: &str) -> PathBuf {
    folder().join(format!("{unit_name}.plist"))
}

pub fn unit(job: &Job) -> Result<Unit> {
    let mut intervals = Vec::new();
    for one in job.entry.schedule.calendars() {
        // Every minute is spelt out, so that no interval is an empty dictionary.
        let minutes = one.minutes.or_else(|| Some((0..60).collect()));
        let fields = [
            ("Month", one.months),
            ("Day", one.days),
            ("Weekday", one.weekdays),
            ("Hour", one.hours),
            ("Minute", minutes),
        ];
        let fields: Vec<(&str, Vec<u16>)> =
            fields.into_iter().filter_map(|(name, values)| Some((name, values?))).collect();
        if intervals.len() + fields.iter().map(|(_, values)| values.len()).product::<usize>() > MOST_INTERVALS {
            return Err(Stop::invalid(format!(
                "launchd would need over {MOST_INTERVALS} entries for this schedule. Make it simpler."
            )));
        }
        let mut product = vec![IndexMap::new()];
        for (name, values) in fields {
            let with = |partial: &IndexMap<String, u16>, value: u16| {
                partial.clone().into_iter().chain([(name.to_owned(), value)]).collect()
            };
            product = product.iter().flat_map(|partial| values.iter().map(|value| with(partial, *value))).collect();
        }
        intervals.extend(product);
    }
    let comment = serde_json::to_string(&job.entry).unwrap_or_default();
    Agent { comment, start_calendar_interval: intervals, ..Agent::of(job) }.unit(file(&job.entry.unit_name()))
}

pub fn entry(text: &str) -> Option<Entry> {
    serde_json::from_str(&plist::from_bytes::<Agent>(text.as_bytes()).ok()?.comment).ok()
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

pub async fn start(unit_name: &str, path: &Path) -> Result<()> {
    // It fails if the agent is not loaded, which is the usual case.
    stop(unit_name).await.ok();
    call("launchctl", &["bootstrap", &domain(), &path.to_string_lossy()]).await.map(drop)
}

pub async fn stop(unit_name: &str) -> Result<()> {
    call("launchctl", &["bootout", &format!("{}/{unit_name}", domain())]).await.map(drop)
}

/// Has launchd run `doctor` once, since its jobs do not share the terminal's permissions.
pub async fn probe(job: &Job) -> Result<()> {
    #[derive(Deserialize)]
    struct Findings {
        checks: Vec<Finding>,
    }
    #[derive(Deserialize)]
    struct Finding {
        health: String,
        found: String,
        fix: Option<String>,
    }
    if !job.needs_desktop {
        return Ok(());
    }
    let scratch = tempfile::tempdir().map_err(cannot("create a folder in", &std::env::temp_dir()))?;
    let answer = scratch.path().join("doctor.json");
    let agent = Agent {
        label: format!("{}-probe", job.entry.unit_name()),
        program_arguments: vec![job.command[0].clone(), "doctor".to_owned(), "--json".to_owned()],
        run_at_load: true,
        standard_out_path: answer.to_string_lossy().into_owned(),
        ..Agent::of(job)
    };
    let unit = agent.unit(scratch.path().join("probe.plist"))?;
    unit.write()?;
    start(&agent.label, &unit.path).await?;
    let answered = async {
        loop {
            match std::fs::read(&answer).ok().and_then(|json| serde_json::from_slice::<Findings>(&json).ok()) {
                Some(findings) => return findings,
                None => tokio::time::sleep(PROBE_POLL).await,
            }
        }
    };
    let findings = Deadline::after(PROBE_LIMIT).wait("launchd to check the permissions", answered).await;
    stop(&agent.label).await.ok();
    match findings?.checks.into_iter().find(|check| check.health == "missing") {
        Some(Finding { found, fix, .. }) => Err(Stop::new(
            Reason::NoPermission,
            format!(
                "A run that launchd starts would fail: {found}. {}.",
                fix.unwrap_or_default().trim_end_matches('.')
            ),
        )),
        None => Ok(()),
    }
}
