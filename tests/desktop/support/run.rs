//! Runs the jev-pilot binary and reads what it reports.

use std::process::{Command, Stdio};

use serde_json::Value;

use super::Desk;

pub const BINARY: &str = env!("CARGO_BIN_EXE_jev-pilot");

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.stdout(Stdio::piped()).stderr(Stdio::piped()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Each line of `--json` output.
    pub fn lines(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}")))
            .collect()
    }

    /// The last line.
    pub fn result(&self) -> Value {
        self.lines().pop().unwrap_or_default()
    }

    #[track_caller]
    pub fn assert_exit(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }
}

impl Desk {
    /// Runs jev-pilot on this desktop with `--json`. For other settings, pass [`Desk::command`] to [`Run::of`].
    pub fn pilot(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(BINARY).args(arguments).arg("--json"))
    }
}
