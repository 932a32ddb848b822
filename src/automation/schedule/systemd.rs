//! A systemd user timer and its service.

use std::path::PathBuf;

use super::{Entry, Job, Unit, call};
use crate::control::{Reason, Result, Stop};

const MARK: &str = "# jev-pilot: ";

pub fn folder() -> PathBuf {
    dirs::config_dir().unwrap_or_default().join("systemd/user")
}

/// One word of a setting, in which `%` would start a specifier.
fn word(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}

pub fn units(job: &Job) -> Vec<Unit> {
    let (name, entry) = (job.entry.unit_name(), &job.entry);
    let description = format!("[Unit]\nDescription=jev-pilot automation {}\n", entry.name);
    let command: Vec<String> = job.command.iter().map(|part| word(part).replace('$', "$$")).collect();
    let settings =
        job.environment.iter().map(|(name, value)| format!("Environment={}\n", word(&format!("{name}={value}"))));
    // Through the shell's exec, because systemd takes no quote or backslash in the program's own path.
    // KillMode keeps an app that the run opened from being killed, with unsaved work in it, when the run ends.
    let service = format!(
        "{description}\n[Service]\nType=oneshot\nKillMode=process\n{}ExecStart=/bin/sh -c 'exec \"$$@\"' jev-pilot {}\n",
        settings.collect::<String>(),
        command.join(" ")
    );
    let times: String =
        entry.schedule.calendars().iter().map(|one| format!("OnCalendar={}\n", one.for_systemd())).collect();
    let about = serde_json::to_string(entry).unwrap_or_default();
    let timer =
        format!("{MARK}{about}\n{description}\n[Timer]\n{times}AccuracySec=1s\n\n[Install]\nWantedBy=timers.target\n");
    files(&name).into_iter().zip([timer, service]).map(|(path, text)| Unit { path, text }).collect()
}

pub fn files(unit_name: &str) -> Vec<PathBuf> {
    ["timer", "service"].map(|kind| folder().join(format!("{unit_name}.{kind}"))).into()
}

pub fn entry(text: &str) -> Option<Entry> {
    serde_json::from_str(text.lines().next()?.strip_prefix(MARK)?).ok()
}

/// Whether there is a user manager, and whether it could reach the desktop.
pub async fn probe(job: &Job) -> Result<()> {
    let environment = call("systemctl", &["--user", "show-environment"]).await.map_err(|stop| Stop {
        message: format!("{stop} Without a systemd user manager, add --print and put its last line in your crontab."),
        ..stop
    })?;
    let has_display =
        environment.lines().any(|line| line.starts_with("DISPLAY=") || line.starts_with("WAYLAND_DISPLAY="));
    if job.needs_desktop && !has_display {
        let message = "A timer would find no desktop. Run `systemctl --user import-environment DISPLAY XAUTHORITY` \
            whenever you log in, or set sandbox = true.";
        return Err(Stop::new(Reason::NoDesktop, message));
    }
    Ok(())
}

pub async fn start(unit_name: &str) -> Result<()> {
    let timer = format!("{unit_name}.timer");
    call("systemctl", &["--user", "enable", &timer]).await?;
    // Not `--now`, which would leave a running timer at its old times.
    call("systemctl", &["--user", "restart", &timer]).await.map(drop)
}

pub async fn stop(unit_name: &str) -> Result<()> {
    call("systemctl", &["--user", "disable", "--now", &format!("{unit_name}.timer")]).await.map(drop)
}
