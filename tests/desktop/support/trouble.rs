//! The form of `fixtures/apps/trouble.py`, which misbehaves on request.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::Desk;

#[derive(Clone)]
pub struct Trouble {
    pub pid: u32,
    file: PathBuf,
}

impl Desk {
    pub fn trouble(&self) -> Trouble {
        let file = self.home().join(format!("trouble-{}", fastrand::u32(..)));
        let pid =
            self.start(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/apps/trouble.py"), &[file.to_str().unwrap()]);
        Trouble { pid, file }
    }
}

impl Trouble {
    /// Returns once the app has done it.
    pub fn order(&self, command: &str) {
        let mut app = UnixStream::connect(self.file.with_extension("socket")).unwrap();
        writeln!(app, "{command}").unwrap();
        app.read_exact(&mut [0]).unwrap();
    }

    pub fn state(&self) -> Value {
        serde_json::from_slice(&std::fs::read(&self.file).unwrap()).unwrap()
    }

    pub fn signal(&self, which: Signal) {
        signal(self.pid, which);
    }
}

/// For a process that a test started.
pub fn signal(pid: u32, signal: Signal) {
    _ = kill_process(Pid::from_raw(pid as i32).unwrap(), signal);
}
