//! A browser of our own, with a throw-away profile.

use std::env;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, sink, stream};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Child;

use super::link::Link;
use super::protocol::CloseBrowser;
use super::tabs::Tabs;
use crate::desktop::{Check, Error, Result, child};

const OVERRIDE: &str = "JEV_PILOT_BROWSER";
const INSTALL: &str = "Install Chrome or Chromium, or set JEV_PILOT_BROWSER to its program";
const PROGRAMS: [&str; 8] = [
    "chromium",
    "google-chrome",
    "google-chrome-stable",
    "chromium-browser",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];
/// A profile that lasts for one run has nothing to set up, update or unlock.
pub const THROWAWAY_PROFILE: [&str; 7] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--password-store=basic",
];
const FLAGS: [&str; 8] = [
    // No port is opened for other users to find, and the browser quits when the pipe closes, however we end.
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--disable-default-apps",
    "--disable-breakpad",
    "--disable-features=Translate,OptimizationHints,MediaRouter,AutofillServerCommunication",
    "--disable-backgrounding-occluded-windows",
    "--use-mock-keychain",
    "--window-size=1280,900",
];
/// The browser expects its pipe on descriptors 3 and 4. The shell outlives it just long enough to remove the profile.
const KEEPER: &str = r#"profile=$1; shift; "$@" 3<&0 4>&1 </dev/null >/dev/null; rm -rf -- "$profile""#;
const TIME_TO_QUIT: Duration = Duration::from_secs(5);

pub struct Browser {
    keeper: Child,
    profile: PathBuf,
    pub headless: bool,
}

fn program() -> Option<PathBuf> {
    match env::var_os(OVERRIDE) {
        Some(chosen) => which::which(chosen).ok(),
        None => PROGRAMS.into_iter().find_map(|name| which::which(name).ok()),
    }
}

/// What `--url` needs.
pub fn checks() -> Vec<Check> {
    vec![match program() {
        Some(path) => Check::ok("browser", path.display().to_string()),
        None => Check::limited("browser", "none found, so --url cannot work", INSTALL),
    }]
}

impl Browser {
    pub fn start(tabs: Arc<Tabs>) -> Result<(Self, Link)> {
        let program = program().ok_or_else(|| Error::NoDesktop(format!("No browser was found. {INSTALL}")))?;
        let failed = |error| Error::NoDesktop(format!("Could not start {}: {error}", program.display()));
        let profile = tempfile::Builder::new().prefix("jev-pilot-browser-").tempdir().map_err(failed)?;
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let headless = !cfg!(target_os = "macos") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY");

        let mut command = child::command("/bin/sh");
        command.args(["-c", KEEPER, "sh"]).arg(profile.path()).arg(&program).args(FLAGS).args(THROWAWAY_PROFILE);
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        command.args(headless.then_some(["--headless", "--disable-gpu"]).into_iter().flatten());
        // Chromium refuses to start as root with its sandbox on.
        command.args(geteuid().is_root().then_some("--no-sandbox"));
        let mut keeper =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0).spawn().map_err(failed)?;
        let (Some(input), Some(output)) = (keeper.stdin.take(), keeper.stdout.take()) else {
            return Err(failed(std::io::ErrorKind::BrokenPipe.into()));
        };

        let requests = sink::unfold(input, |mut input, text: String| async move {
            input.write_all((text + "\0").as_bytes()).await.map(|()| input)
        });
        let messages = stream::unfold(BufReader::new(output).split(0), |mut messages| async move {
            Some((messages.next_segment().await.ok()??, messages))
        });
        Ok((Self { keeper, profile: profile.keep(), headless }, Link::new(requests, messages.boxed(), tabs)))
    }

    pub async fn close(mut self, link: &Link) {
        link.post(None, CloseBrowser {});
        if tokio::time::timeout(TIME_TO_QUIT, self.keeper.wait()).await.is_err() {
            if let Some(group) = self.keeper.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
                let _ = kill_process_group(group, Signal::KILL);
            }
            let _ = self.keeper.wait().await;
        }
        let _ = tokio::fs::remove_dir_all(&self.profile).await;
    }
}
