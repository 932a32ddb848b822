//! What a scheduler is to run, and whether it would find everything that it needs.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Times;
use crate::automation::Store;
use crate::control::{Result, Stop, shell_word};
use crate::decide::DeciderKind;
use crate::decide::jev::Settings;
use crate::decide::service::setting;
use crate::pilot::files::{cannot, home};
use crate::pilot::{find_stored_secret, secrets_file};

/// The settings that go with a job. None of them is a key.
const CARRIED: [&str; 7] = [
    "PATH",
    "TYPESAFE_BASE_URL",
    "TYPESAFE_DEFAULT_MODEL",
    "JEV_PILOT_JEV_TIMEOUT",
    "JEV_PILOT_MAX_OPTIONS",
    "JEV_PILOT_DENY_APPS",
    "JEV_PILOT_ALLOW_APPS",
];
/// How a program finds the desktop. A service manager knows these and cron does not.
const SESSION: [&str; 4] = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"];
const LONGEST_CRON_COMMAND: usize = 990;

/// Kept inside a unit, so that the scheduler's own files are the only list of schedules.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub file: PathBuf,
    pub schedule: Times,
    /// Its `JEV_PILOT_HOME`.
    pub home: PathBuf,
}

impl Entry {
    pub fn unit_name(&self) -> String {
        format!("jev-pilot-{}", self.name)
    }

    pub fn store(&self) -> Store {
        Store::within(&self.home, &self.file)
    }
}

#[derive(Debug, Clone)]
pub struct Job {
    pub entry: Entry,
    /// The program, then its arguments.
    pub command: Vec<String>,
    pub environment: IndexMap<&'static str, String>,
    /// It works on the user's own desktop.
    pub needs_desktop: bool,
}

/// Units are lines of UTF-8.
fn plain(text: &std::ffi::OsStr) -> Result<String> {
    let fit = text.to_str().filter(|text| !text.contains(char::is_control));
    fit.map(str::to_owned)
        .ok_or_else(|| Stop::invalid(format!("{text:?} has a character that a scheduler cannot hold.")))
}

impl Job {
    pub fn new(store: &Store, schedule: Times, needs_desktop: bool) -> Result<Self> {
        let own = std::env::current_exe().map_err(cannot("find", Path::new("jev-pilot")))?;
        // A package manager's link outlives the version that it points to.
        let linked = which::which("jev-pilot").ok().filter(|link| link.canonicalize().ok() == own.canonicalize().ok());
        let command = vec![
            plain(linked.unwrap_or(own).as_os_str())?,
            "run".into(),
            plain(store.file.as_os_str())?,
            "--unattended".into(),
        ];
        let mut environment = IndexMap::from([("JEV_PILOT_HOME", plain(home().as_os_str())?)]);
        for (name, value) in CARRIED.into_iter().filter_map(|name| Some((name, setting(name)?))) {
            if url::Url::parse(&value)
                .is_ok_and(|url| !url.username().is_empty() || url.password().is_some() || url.query().is_some())
            {
                return Err(Stop::invalid(format!(
                    "{name} may hold a password or token, which is never written into a unit."
                )));
            }
            environment.insert(name, plain(value.as_ref())?);
        }
        let entry = Entry { name: store.name.clone(), file: store.file.clone(), schedule, home: home() };
        Ok(Self { entry, command, environment, needs_desktop })
    }

    pub fn crontab_line(&self) -> String {
        let session = SESSION.into_iter().filter(|_| self.needs_desktop);
        let session = session.filter_map(|name| Some((name, plain(setting(name)?.as_ref()).ok()?)));
        let mut settings: IndexMap<&str, String> = self.environment.clone().into_iter().chain(session).collect();
        let spell = |settings: &IndexMap<&str, String>| {
            let settings = settings.iter().map(|(name, value)| format!("{name}={}", cron_word(value)));
            settings.chain(self.command.iter().map(|word| cron_word(word))).collect::<Vec<_>>().join(" ")
        };
        if spell(&settings).len() > LONGEST_CRON_COMMAND {
            settings.shift_remove("PATH");
        }
        // Cron mails whatever is printed, and the journal has it all.
        format!("{} {} >/dev/null 2>&1", self.entry.schedule.for_cron(), spell(&settings))
    }
}

/// Cron reads `%` as a line break, and some crons read two backslashes as one.
fn cron_word(text: &str) -> String {
    let parts: Vec<String> = text.split_inclusive('\\').map(shell_word).collect();
    parts.concat().replace('%', r"\%")
}

/// Says where a run with none of this shell's keys finds them, or refuses.
pub fn unattended_sources(decider: DeciderKind, secrets: &[String]) -> Result<Vec<String>> {
    let mut sources = Vec::new();
    if decider != DeciderKind::Literal {
        let key_file = Settings::key_file().unwrap_or_default();
        let on_file = key_file.metadata().is_ok_and(|file| file.len() > 0);
        let keyless_service = setting("TYPESAFE_BASE_URL").is_some() && Settings::find_key().is_none();
        let wanted = decider == DeciderKind::Jev || Settings::find_key().is_some();
        if on_file {
            sources.push(format!("Jev's key is read from {}.", key_file.display()));
        } else if wanted && !keyless_service {
            return Err(Stop::invalid(format!(
                "An unattended run would not find Jev's key, which it needs to heal a step. Put the key in {}, or set decider = \"literal\".",
                key_file.display()
            )));
        }
    }
    for name in secrets {
        if name.contains('=') || find_stored_secret(name)?.is_none() {
            let name = name.split('=').next().unwrap_or_default();
            return Err(Stop::invalid(format!(
                "An unattended run would not find the secret {name}. Add {name} = \"...\" to {}, and run chmod 600 on it.",
                secrets_file().display()
            )));
        }
        let or_keychain = if cfg!(target_os = "macos") { " or the Keychain" } else { "" };
        sources.push(format!("The secret {name} is read from {}{or_keychain}.", secrets_file().display()));
    }
    Ok(sources)
}
