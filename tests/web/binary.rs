//! Runs the jev-pilot binary with no display, key or history of the person who runs the tests.

use std::path::Path;
use std::process::Stdio;

use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;

/// For a browser that the test starts, and that jev-pilot attaches to.
pub fn browser_flags(profile: &Path) -> Vec<String> {
    let flags = "--disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --password-store=basic --remote-debugging-port=0";
    let flags = flags.split_whitespace().chain(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    flags.map(str::to_owned).chain([format!("--user-data-dir={}", profile.display())]).collect()
}

pub struct Binary {
    /// Also its temporary folder.
    pub home: TempDir,
    pub jev: Option<String>,
}

impl Binary {
    pub fn new() -> Self {
        Self { home: tempfile::tempdir().unwrap(), jev: None }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jev-pilot"));
        let kept = std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "JEV_PILOT_BROWSER");
        command.args(arguments).env_clear().envs(kept).stdin(Stdio::null()).kill_on_drop(true);
        command.envs(["HOME", "TMPDIR", "JEV_PILOT_HOME"].map(|name| (name, self.home.path())));
        command.envs(self.jev.iter().map(|url| ("TYPESAFE_BASE_URL", url)));
        command
    }

    /// The last line of `--json` output, from a run that must end with `code`.
    pub async fn run(&self, arguments: &[&str], code: i32) -> Value {
        let output = self.command(arguments).arg("--json").output().await.unwrap();
        let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert_eq!(output.status.code(), Some(code), "{stdout}{stderr}");
        serde_json::from_str(stdout.lines().last().unwrap()).unwrap()
    }

    pub fn profiles(&self) -> usize {
        let entries = self.home.path().read_dir().unwrap().flatten();
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("jev-pilot-browser-")).count()
    }
}
