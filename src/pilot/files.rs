//! The files that runs keep, and the text files that people write for them.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::control::{Reason, Redactor, Result, Stop};

/// Where journals, learned steps and ledgers are kept.
pub fn home() -> PathBuf {
    let given = std::env::var_os("JEV_PILOT_HOME").and_then(|path| std::path::absolute(path).ok());
    // Not by XDG_STATE_HOME: a scheduler lacks the shell's variables, and must find the same ledger.
    let usual = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/state" };
    given.unwrap_or_else(|| dirs::home_dir().unwrap_or_default().join(usual).join("jev-pilot"))
}

/// For `map_err`: `doing` completes "Cannot ...".
pub fn cannot<E: std::fmt::Display>(doing: &str, path: &Path) -> impl Fn(E) -> Stop {
    move |error| Stop::new(Reason::Storage, format!("Cannot {doing} {}: {error}.", path.display()))
}

pub fn make_private_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(cannot("create", path))
}

/// One line of JSON, with no secret in any of its strings.
pub fn json_line(value: &impl Serialize, redactor: &Redactor) -> String {
    let mut value = serde_json::to_value(value).unwrap_or_default();
    let mut pending = if redactor.is_empty() { Vec::new() } else { vec![&mut value] };
    while let Some(part) = pending.pop() {
        match part {
            Value::String(text) => *text = redactor.redact_prose(text),
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values_mut()),
            _ => {}
        }
    }
    format!("{value}\n")
}

pub fn check_version(path: &Path, found: u32, known: u32) -> Result<()> {
    if found <= known {
        return Ok(());
    }
    Err(Stop::invalid(format!(
        "{} has format version {found}, and this jev-pilot reads up to {known}. Upgrade jev-pilot.",
        path.display()
    )))
}

/// Parses an object with a `version`, which is checked first, since a newer one may have any other shape.
pub fn parse_versioned<T: DeserializeOwned>(path: &Path, json: &str, known: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Versioned { version } = serde_json::from_str(json).map_err(cannot("read", path))?;
    check_version(path, version, known)?;
    serde_json::from_str(json).map_err(cannot("read", path))
}

/// A text file in whatever encoding it was saved, with plain line feeds. A byte order mark outranks `encoding`.
pub fn read_text(path: &Path, encoding: Option<&'static Encoding>) -> Result<(String, &'static Encoding)> {
    let problem = |what: String| Stop::invalid(format!("Cannot read {}: {what}.", path.display()));
    let bytes = std::fs::read(path).map_err(|error| problem(error.to_string()))?;
    let guess = || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes, true);
        // A few accented names fit several Latin code pages. The hint settles that for Windows-1252.
        detector.guess(Some(b"fr"), Utf8Detection::Allow)
    };
    let (text, used, damaged) = encoding.unwrap_or_else(guess).decode(&bytes);
    if damaged || text.contains('\0') {
        return Err(problem(format!("it is not {} text. Save it as UTF-8", used.name())));
    }
    Ok((text.replace("\r\n", "\n").replace('\r', "\n"), used))
}
