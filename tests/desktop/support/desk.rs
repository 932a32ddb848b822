//! A private desktop with a home directory of its own. Everything on it ends when it is dropped.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use jev_pilot::desktop::linux::Sandbox;
use tempfile::TempDir;

use super::{block_on, deadline, eventually, until};

/// Settings of the person who runs the tests, which must not reach the product.
const OUTSIDE: [&str; 7] = [
    "TYPESAFE_BASE_URL",
    "OPENAI_BASE_URL",
    "JEV_PILOT_LLM_MODEL",
    "JEV_PILOT_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
];

pub struct Desk {
    pub(super) sandbox: Arc<Sandbox>,
    home: TempDir,
}

impl Desk {
    pub fn new() -> Self {
        let home = TempDir::new().unwrap();
        let sandbox =
            block_on(Sandbox::start(Some(home.path()), &deadline())).unwrap_or_else(|error| panic!("{error}"));
        Self { sandbox: Arc::new(sandbox), home }
    }

    /// Takes the display and its buses away.
    pub fn stop(&self) {
        block_on(self.sandbox.stop());
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Writes a file in the home directory.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// A command that takes this desktop for the user's own session. Its standard streams are null.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.sandbox.command(program).into_std();
        OUTSIDE.iter().for_each(|name| _ = command.env_remove(name));
        command
            .env("LC_ALL", "C.UTF-8")
            // Patient, so that a busy machine causes no retries.
            .env("JEV_PILOT_JEV_TIMEOUT", "120")
            .env("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/nonexistent")
            .current_dir(self.home());
        command
    }

    /// Runs a tool to its end, and returns what it printed.
    pub fn output(&self, program: &str, arguments: &[&str]) -> String {
        let output = self.command(program).args(arguments).stdout(Stdio::piped()).output();
        let output = output.unwrap_or_else(|error| panic!("cannot run {program} ({error}); scripts/test installs it"));
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    /// Starts an app and waits for a new window. Returns the pid that owns that window.
    pub fn start(&self, program: &str, arguments: &[&str]) -> u32 {
        self.start_command(self.command(program).args(arguments))
    }

    pub fn start_command(&self, command: &mut Command) -> u32 {
        let before = self.windows();
        let mut child = command
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {command:?} ({error}); scripts/test installs it"));
        let pid = eventually("the app's window", || {
            assert!(child.try_wait().unwrap().is_none_or(|status| status.success()), "{command:?} failed");
            let new = self.windows().into_iter().find(|window| before.iter().all(|old| old.id != window.id));
            new.map(|window| if window.pid == 0 { child.id() } else { window.pid }).ok_or("no new window")
        });
        std::thread::spawn(move || child.wait());
        pid
    }

    /// What the window manager lists.
    pub fn windows(&self) -> Vec<Listed> {
        let parse = |line: &str| {
            let mut words = line.split_whitespace();
            let id = u32::from_str_radix(words.next()?.trim_start_matches("0x"), 16).ok()?;
            Some(Listed { id, pid: words.nth(1)?.parse().ok()?, title: words.skip(1).collect::<Vec<_>>().join(" ") })
        };
        self.output("wmctrl", &["-lp"]).lines().filter_map(parse).collect()
    }

    /// The window that has the keyboard, and where the pointer is.
    pub fn focus_and_pointer(&self) -> (u32, String) {
        let pointer = self.output("xdotool", &["getmouselocation"]);
        let window = self.output("xdotool", &["getactivewindow"]).parse().unwrap_or(0);
        (window, pointer.split(" screen").next().unwrap_or_default().to_owned())
    }

    /// Opens another app's window and gives it the keyboard, as if the user were working there.
    pub fn work_elsewhere(&self) -> (u32, String) {
        let pid = self.start("xterm", &["-title", "Elsewhere", "-geometry", "20x4+0+0", "-e", "cat"]);
        let window = self.windows().into_iter().find(|window| window.pid == pid).unwrap().id;
        self.output("xdotool", &["mousemove", "30", "40", "windowactivate", &window.to_string()]);
        until("the other window to have the focus", || self.focus_and_pointer().0 == window);
        self.focus_and_pointer()
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.stop();
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listed {
    pub id: u32,
    pub pid: u32,
    pub title: String,
}
