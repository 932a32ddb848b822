//! A run's journal: JSON lines, private to the user, with each action written before it is sent.

mod archive;
mod picture;

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use archive::{Run, find, list};
pub use picture::Shot;

use super::files::{cannot, json_line, make_private_folder};
use super::{Event, Host, Intent, Outcome, PlanSummary, Request, Step};
use crate::control::{Control, Redactor, Result, Risk};

const VERSION: u32 = 1;
const FILE: &str = "journal.jsonl";

/// A journal's first line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "run")]
pub struct Header {
    pub version: u32,
    pub id: String,
    pub started: Timestamp,
    pub goal: String,
    /// The automation, and the row, that it ran for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Entry {
    Plan(PlanSummary),
    Sending(Sending),
    Step(Step),
    Note { text: String },
    Result(Outcome),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sending {
    /// Since the run began.
    pub at_ms: u64,
    pub app: String,
    pub window: String,
    #[serde(flatten)]
    pub intent: Intent,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<Shot>,
}

pub(super) struct Journal {
    pub id: String,
    folder: PathBuf,
    file: File,
    began: Instant,
    redactor: Redactor,
}

/// Lines are not synced: they outlive a killed process, and no later run depends on them.
impl Journal {
    pub fn begin(request: &Request) -> Result<Self> {
        let started = Timestamp::now();
        // In UTC, so that ids sort by age.
        let id = format!("{}{:03x}", started.strftime("%Y%m%d-%H%M%S-%3f"), fastrand::u16(..0x1000));
        archive::prune(started);
        let folder = archive::folder().join(&id);
        make_private_folder(&folder)?;
        let file = create(&folder.join(FILE))?;
        // Held to the end, which tells a run that is going on from one that was killed.
        file.lock().ok();
        let header = Header {
            version: VERSION,
            id: id.clone(),
            started,
            goal: request.goals.join("\n"),
            origin: request.origin.clone(),
        };
        let mut journal = Self { id, folder, file, began: Instant::now(), redactor: request.redactor() };
        journal.write(&header)?;
        Ok(journal)
    }

    pub fn write(&mut self, line: &impl Serialize) -> Result<()> {
        self.file.write_all(json_line(line, &self.redactor).as_bytes()).map_err(cannot("write in", &self.folder))
    }
}

fn create(path: &Path) -> Result<File> {
    File::options().append(true).create_new(true).mode(0o600).open(path).map_err(cannot("create", path))
}

/// Writes each event down, then passes it on.
pub(super) struct Scribe<'a> {
    pub journal: &'a mut Journal,
    /// Set when pictures are wanted.
    pub camera: Option<&'a Control>,
    pub host: &'a mut dyn Host,
}

#[async_trait]
impl Host for Scribe<'_> {
    async fn event(&mut self, event: Event<'_>) -> Result<()> {
        let entry = match event {
            Event::Planned(plan) => Entry::Plan(plan.clone()),
            Event::Sending { intent, decision, snapshot, .. } => {
                let mut picture = None;
                if let Some(control) = self.camera {
                    match picture::take(control, snapshot, decision.action.target, &self.journal.folder).await {
                        Ok(shot) => picture = Some(shot),
                        Err(stop) => self.event(Event::Note(&format!("No picture was kept. {stop}"))).await?,
                    }
                }
                Entry::Sending(Sending {
                    at_ms: self.journal.began.elapsed().as_millis() as u64,
                    app: snapshot.app.name.clone(),
                    window: snapshot.window.title.clone(),
                    intent: intent.clone(),
                    picture,
                })
            }
            Event::Stepped { step, .. } => Entry::Step(step.clone()),
            Event::Note(text) => Entry::Note { text: text.to_owned() },
            _ => return self.host.event(event).await,
        };
        self.journal.write(&entry)?;
        self.host.event(event).await
    }

    async fn confirm(&mut self, risk: &Risk) -> bool {
        self.host.confirm(risk).await
    }
}
