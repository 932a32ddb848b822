//! The record of which rows have reached the app. It only grows, and holds checksums and no values.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::table::{Row, Table, column_key};
use crate::automation::store::{LEDGER, Store, checksum};
use crate::control::{Redactor, Result, Stop};
use crate::pilot::files::{cannot, json_line, parse_versioned};
use crate::screen::words::quoted;

const VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Nothing has been sent that could not be sent again.
    #[default]
    Pending,
    /// Something may have committed it.
    Unknown,
    Done,
}

/// A row's content, and which of the rows with that content it is.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key {
    content: String,
    occurrence: usize,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    /// What makes a row's content. It is fixed, so that adding a column does not make every row new.
    columns: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    #[serde(flatten)]
    key: Key,
    state: State,
    at: Timestamp,
}

pub struct Ledger {
    path: PathBuf,
    columns: Vec<String>,
    states: HashMap<Key, State>,
    /// The length of its whole lines, and the file once it has been written to.
    length: u64,
    file: Option<File>,
}

impl Ledger {
    /// Whoever writes to it must hold the store's lock.
    pub fn open(store: &Store, table: &Table) -> Result<Self> {
        let path = store.path(LEDGER);
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(cannot("read", &path))?,
        };
        // Half a line was never synced, so nothing was sent on the strength of it.
        let whole = &text[..text.rfind('\n').map_or(0, |last| last + 1)];
        let mut lines = whole.lines();
        let present: Vec<String> = table.columns.iter().map(|name| column_key(name)).collect();
        let columns = match lines.next() {
            Some(header) => parse_versioned::<Header>(&path, header, VERSION)?.columns,
            None => present.clone(),
        };
        if let Some(lost) = columns.iter().find(|name| !present.contains(name)) {
            return Err(Stop::invalid(format!(
                "The rows that were entered before had a column {}, and cannot be recognized without it. \
                Put it back, or copy the automation to a new name to treat every row as new.",
                quoted(lost)
            )));
        }
        let states = lines.map(|line| serde_json::from_str(line).map(|line: Line| (line.key, line.state)));
        let states = states.collect::<Result<_, _>>().map_err(cannot("read", &path))?;
        Ok(Self { path, columns, states, length: whole.len() as u64, file: None })
    }

    pub fn keys(&self, rows: &[Row]) -> Vec<Key> {
        let mut seen: HashMap<String, usize> = HashMap::new();
        let key = |row: &Row| {
            let cells: HashMap<String, &String> =
                row.values.iter().map(|(name, value)| (column_key(name), value)).collect();
            let values = self.columns.iter().map(|name| cells.get(name).map(|value| value.nfc().collect::<String>()));
            let content = checksum(&values.collect::<Vec<_>>());
            let count = seen.entry(content.clone()).or_default();
            *count += 1;
            Key { content, occurrence: *count }
        };
        rows.iter().map(key).collect()
    }

    pub fn state(&self, key: &Key) -> State {
        self.states.get(key).copied().unwrap_or_default()
    }

    /// Only `Unknown` is synced. If a later line is lost, the row stays unknown, which is safe.
    pub fn record(&mut self, key: &Key, state: State) -> Result<()> {
        let line = json_line(&Line { key: key.clone(), state, at: Timestamp::now() }, &Redactor::default());
        let sync = state == State::Unknown || self.state(key) == State::Pending;
        let path = self.path.clone();
        self.append(&line, sync).map_err(cannot("write", &path))?;
        self.states.insert(key.clone(), state);
        Ok(())
    }

    fn append(&mut self, line: &str, sync: bool) -> std::io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                let mut file = File::options().append(true).create(true).mode(0o600).open(&self.path)?;
                file.set_len(self.length)?;
                if self.length == 0 {
                    let header = Header { version: VERSION, columns: self.columns.clone() };
                    file.write_all(json_line(&header, &Redactor::default()).as_bytes())?;
                    // The file's name must last too, and so must those of the folders made for it.
                    self.path
                        .ancestors()
                        .skip(1)
                        .take(3)
                        .try_for_each(|folder: &Path| File::open(folder)?.sync_all())?;
                }
                self.file.insert(file)
            }
        };
        file.write_all(line.as_bytes())?;
        if sync { file.sync_data() } else { Ok(()) }
    }
}
