//! What `doctor` reports, and who must hold each grant.

use std::sync::Arc;
use std::time::Duration;

use super::link::{Fault, Link};
use super::system::{Grant, System};
use super::windows;
use crate::deadline::Deadline;
use crate::desktop::{Check, Error};

pub(super) const NO_SESSION: &str = "There is no graphical login session";
pub(super) const GET_A_SESSION: &str = "Log in at the Mac's screen and run jev-pilot there, or from a LaunchAgent";

/// The program that macOS holds responsible for us. Grants go to it, not to the command that it runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Holder(String);

impl Holder {
    pub fn of_this_process() -> Self {
        let executable =
            std::env::current_exe().and_then(|path| path.canonicalize()).unwrap_or_else(|_| "jev-pilot".into());
        let from_launchd = rustix::process::getppid().is_some_and(rustix::process::Pid::is_init);
        Self::infer(|name| std::env::var(name).ok(), from_launchd, &executable.to_string_lossy())
    }

    pub fn infer(variable: impl Fn(&str) -> Option<String>, from_launchd: bool, executable: &str) -> Self {
        let (bundle, terminal) = (variable("__CFBundleIdentifier"), variable("TERM_PROGRAM"));
        Self(match (bundle, terminal) {
            _ if from_launchd => executable.to_owned(),
            _ if variable("SSH_CONNECTION").is_some() => "/usr/libexec/sshd-keygen-wrapper".into(),
            (Some(bundle), _) => format!("the app that started jev-pilot ({bundle})"),
            (None, Some(terminal)) => format!("the terminal that started jev-pilot ({})", terminal.replace('_', " ")),
            (None, None) => "the app that started jev-pilot".into(),
        })
    }

    pub(super) fn fix(&self, grant: Grant) -> String {
        let (pane, anchor) = match grant {
            Grant::Accessibility => ("Accessibility", "Accessibility"),
            Grant::ScreenRecording => ("Screen & System Audio Recording", "ScreenCapture"),
        };
        format!(
            "In System Settings > Privacy & Security > {pane}, turn on {}, then restart it. This opens the pane: \
             open 'x-apple.systempreferences:com.apple.preference.security?Privacy_{anchor}'",
            self.0
        )
    }

    pub(super) fn lacks(&self, grant: Grant) -> Error {
        let name = if grant == Grant::Accessibility { "Accessibility" } else { "Screen Recording" };
        Error::NoPermission(format!("The {name} permission is missing. {}", self.fix(grant)))
    }
}

pub async fn examine(system: Arc<dyn System>, holder: &Holder, deadline: &Deadline) -> Vec<Check> {
    let link = Link::new(&system, deadline).within(Duration::from_secs(3));
    let login = system.login();
    let mut checks = vec![match login {
        None => Check::missing("session", NO_SESSION, GET_A_SESSION),
        Some(login) if login.locked => Check::missing("session", "The screen is locked", "Unlock it"),
        Some(login) if !login.on_console => Check::missing("session", "Another user has the screen", "Switch back"),
        Some(_) => Check::ok("session", "logged in and unlocked"),
    }];
    checks.push(if accessible(&link).await {
        Check::ok("accessibility", "granted")
    } else {
        Check::missing("accessibility", "not granted, so no app can be read", holder.fix(Grant::Accessibility))
    });
    checks.push(if system.granted(Grant::ScreenRecording) {
        Check::ok("screen recording", "granted")
    } else {
        Check::limited("screen recording", "not granted, so no screenshots or OCR", holder.fix(Grant::ScreenRecording))
    });
    if let Some(pid) = login.and_then(|login| login.secure_input) {
        let name = system.process(pid).map_or_else(|| format!("process {pid}"), |process| process.name);
        let fix = format!("Close the password prompt in {name}, or turn off its Secure Keyboard Entry");
        checks.push(Check::limited("secure input", format!("held by {name}, so some apps may miss keys"), fix));
    }
    checks
}

/// A grant can be on record for an earlier build and no longer work, so it is also tried.
async fn accessible(link: &Link) -> bool {
    link.system.granted(Grant::Accessibility)
        && match link.frontmost() {
            Some(pid) => windows::list(link, pid).await.err() != Some(Fault::NoPermission),
            None => true,
        }
}
