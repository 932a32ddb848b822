//! The stock board of `fixtures/apps`, which reports the gestures that reach it. Its app is called `stock-board`.

use std::path::PathBuf;

use super::{Desk, eventually, until};

pub struct Board {
    pub pid: u32,
    file: PathBuf,
}

impl Desk {
    /// Without `tree`, the app has no accessibility at all.
    pub fn board(&self, tree: bool) -> Board {
        let file = self.home().join("board.json");
        let mut command = self.command(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/apps/board_gtk3.py"));
        if !tree {
            command.env("NO_AT_BRIDGE", "1");
        }
        Board { pid: self.start_command(command.arg(&file)), file }
    }
}

impl Board {
    pub fn heard(&self) -> Vec<String> {
        serde_json::from_str(&eventually("the board's state", || std::fs::read_to_string(&self.file))).unwrap()
    }

    /// Waits until this is the last thing that it has heard.
    #[track_caller]
    pub fn assert_heard(&self, what: &str) {
        eventually(what, || {
            Some(self.heard()).filter(|all| all.last().is_none_or(|last| last != what)).map_or(Ok(()), Err)
        });
    }

    /// Has it put other data in its first row, and take its Spare button away.
    pub fn restock(&self) {
        let pid = rustix::process::Pid::from_raw(self.pid as i32).unwrap();
        rustix::process::kill_process(pid, rustix::process::Signal::USR1).unwrap();
        until("the board to restock", || self.heard().contains(&"restock".to_owned()));
    }
}
