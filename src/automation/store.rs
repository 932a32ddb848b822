//! What is kept for one automation, which is known by its file's path.

use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::control::{Reason, Redactor, Result, Stop};
use crate::pilot::Outcome;
use crate::pilot::files::{cannot, home, json_line, make_private_folder, parse_versioned};
use crate::screen::words::words;

/// The same in every release, so it may be stored.
pub fn checksum(value: &impl Serialize) -> String {
    let sum = Sha256::digest(serde_json::to_vec(value).unwrap_or_default());
    sum[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[derive(Debug, Clone)]
pub struct Store {
    pub file: PathBuf,
    /// Of the file's name and path, in characters that are safe anywhere.
    pub name: String,
    folder: PathBuf,
}

/// How an automation's latest run ended. Unlike a journal, it is never pruned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LastRun {
    version: u32,
    pub ended: Timestamp,
    pub result: Outcome,
}

/// Whose a store is, so that it can be found again after its file has moved.
#[derive(Serialize, Deserialize)]
struct Owner {
    version: u32,
    file: PathBuf,
    content: String,
}

const OWNER: (&str, u32) = ("owner.json", 1);
pub(super) const LEDGER: &str = "ledger.jsonl";
const LAST_RUN: (&str, u32) = ("last.json", 1);

impl Store {
    /// The file need not exist.
    pub fn of(file: &Path) -> Self {
        Self::within(&home(), file)
    }

    pub fn within(home: &Path, file: &Path) -> Self {
        let absolute = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        let beside = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
        let file = absolute.canonicalize().ok().or_else(beside).unwrap_or(absolute);
        let stem =
            file.file_stem().unwrap_or_default().to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), " ");
        let mut name = words(&stem).join("-");
        name.truncate(40);
        let name = format!(
            "{}-{}",
            if name.is_empty() { "automation" } else { &name },
            &checksum(&file.as_os_str().as_bytes())[..10]
        );
        Self { folder: home.join("automations").join(&name), file, name }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// A path that may be written to.
    pub fn prepare(&self, name: &str) -> Result<PathBuf> {
        make_private_folder(&self.folder)?;
        Ok(self.path(name))
    }

    pub fn read<T: DeserializeOwned>(&self, (name, version): (&str, u32)) -> Result<Option<T>> {
        let path = self.path(name);
        match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            text => parse_versioned(&path, &text.map_err(cannot("read", &path))?, version).map(Some),
        }
    }

    /// All at once, so that a run beside this one reads the old or the new.
    pub fn write(&self, name: &str, value: &impl Serialize, redactor: &Redactor) -> Result<()> {
        let path = self.prepare(name)?;
        let write = || {
            let mut new = tempfile::NamedTempFile::new_in(&self.folder)?;
            new.write_all(json_line(value, redactor).as_bytes())?;
            new.persist(&path).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(cannot("write", &path))
    }

    /// Takes over the ledger of a file with the same content that is no longer where it was, so that
    /// moving an automation does not enter its rows again. The caller holds the lock.
    pub fn follow_move(&self) -> Result<()> {
        let content = checksum(&std::fs::read(&self.file).map_err(cannot("read", &self.file))?);
        let others = self.folder.parent().and_then(|all| all.read_dir().ok()).into_iter().flatten().flatten();
        let moved = |other: &Self| {
            let owner = other.read::<Owner>(OWNER).ok().flatten();
            owner.is_some_and(|owner| owner.content == content && !owner.file.exists()) && other.path(LEDGER).exists()
        };
        let former = others.map(|entry| Self { folder: entry.path(), ..self.clone() }).find(moved);
        if let Some(former) = former.filter(|_| !self.path(LEDGER).exists()) {
            let path = self.prepare(LEDGER)?;
            std::fs::rename(former.path(LEDGER), &path).map_err(cannot("write", &path))?;
        }
        self.write(OWNER.0, &Owner { version: OWNER.1, file: self.file.clone(), content }, &Redactor::default())
    }

    pub fn last_run(&self) -> Result<Option<LastRun>> {
        self.read(LAST_RUN)
    }

    pub fn note_run(&self, outcome: &Outcome) -> Result<()> {
        let last = LastRun { version: LAST_RUN.1, ended: Timestamp::now(), result: outcome.clone() };
        self.write(LAST_RUN.0, &last, &Redactor::default())
    }

    /// Keeps the automation from overlapping itself, until the result is dropped or the process dies.
    pub fn lock(&self) -> Result<File> {
        let path = self.prepare("lock")?;
        let file = File::create(&path).map_err(cannot("create", &path))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(Stop::new(
                Reason::DesktopBusy,
                format!("{} is running already, so it was not started again.", self.file.display()),
            )),
            Err(TryLockError::Error(error)) => Err(cannot("lock", &path)(error)),
        }
    }
}
