//! The one way to start another program, so that no key or secret is inherited.

use std::ffi::OsStr;
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};

use tokio::process::Command;

const API_KEYS: [&str; 3] = ["TYPESAFE_API_KEY", "JEV_API_KEY", "OPENAI_API_KEY"];

// Process-wide, like the environment that it filters.
static WITHHELD: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Keeps an environment variable from every program started after this call.
pub fn withhold(variable: &str) {
    let mut withheld = WITHHELD.lock().unwrap_or_else(PoisonError::into_inner);
    if !withheld.iter().any(|known| known == variable) {
        withheld.push(variable.to_owned());
    }
}

/// A command without our secrets and without our standard streams, which may be carrying a protocol.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let withheld = WITHHELD.lock().unwrap_or_else(PoisonError::into_inner);
    for variable in API_KEYS.into_iter().chain(withheld.iter().map(String::as_str)) {
        command.env_remove(variable);
    }
    command
}
