//! The binary in a home of its own, with an empty environment.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/automations");

pub struct Home(TempDir);

pub struct Said {
    pub code: i32,
    pub lines: Vec<Value>,
    pub stderr: String,
}

impl Said {
    #[track_caller]
    pub fn ok(self) -> Vec<Value> {
        assert_eq!(self.code, 0, "{:?} {}", self.lines, self.stderr);
        self.lines
    }

    #[track_caller]
    pub fn refuses(self, code: i32, words: &str) {
        let message = self.lines.last().and_then(|line| line["message"].as_str()).unwrap_or_default();
        assert!(self.code == code && message.contains(words), "exit {}: {message} {}", self.code, self.stderr);
    }
}

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn state(&self) -> PathBuf {
        self.path().join("state")
    }

    pub fn file(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn with_mode(&self, name: &str, content: impl AsRef<[u8]>, mode: u32) {
        std::fs::set_permissions(self.file(name, content), std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
    }

    pub fn run(&self, arguments: &[&str]) -> Said {
        self.run_with(&[], arguments)
    }

    /// Programs in the home's `bin` come first on its PATH.
    pub fn run_with(&self, settings: &[(&str, &str)], arguments: &[&str]) -> Said {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jev-pilot"));
        command.env_clear().env("HOME", self.path()).env("JEV_PILOT_HOME", self.state()).env("TZ", "UTC");
        command.env("PATH", format!("{}/bin:/usr/bin:/bin", self.path().display())).envs(settings.iter().copied());
        let output = command.current_dir(self.path()).args(arguments).arg("--json").output().unwrap();
        let lines =
            String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        Said { code: output.status.code().unwrap(), lines, stderr: String::from_utf8(output.stderr).unwrap() }
    }
}

/// As Windows calls "Unicode".
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
