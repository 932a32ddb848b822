//! The order form of `fixtures/apps`, which reports its own state. Its app is called `order-form`.

use std::path::PathBuf;

use serde_json::Value;

use super::{Desk, eventually, until_eq};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Toolkit {
    Gtk3,
    Gtk4,
    Qt,
    Chromium,
}

pub struct Form {
    pub pid: u32,
    file: PathBuf,
    at_start: Value,
}

impl Desk {
    /// `initial` holds `FIELD=TEXT` pairs.
    pub fn form(&self, toolkit: Toolkit, initial: &[&str]) -> Form {
        let name = format!("form_{toolkit:?}").to_lowercase();
        let file = self.home().join(format!("{name}-{}.json", self.windows().len()));
        let mut command = self.command(format!("{}/fixtures/apps/{name}.py", env!("CARGO_MANIFEST_DIR")));
        let pid = self.start_command(command.arg(&file).args(initial));
        let mut form = Form { pid, file, at_start: Value::Null };
        form.at_start = form.state();
        if matches!(toolkit, Toolkit::Qt | Toolkit::Chromium) {
            // These publish their tree a little after their window.
            self.until_seen(pid, "Ready");
        }
        form
    }
}

impl Form {
    pub fn state(&self) -> Value {
        serde_json::from_str(&eventually("the form's state", || std::fs::read_to_string(&self.file))).unwrap()
    }

    /// Waits until exactly these fields differ from how the form started. `json!({})` means none.
    #[track_caller]
    pub fn assert_changed(&self, changes: Value) {
        let mut wanted = self.at_start.clone();
        wanted.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        until_eq(wanted, || self.state());
    }
}
