//! A snapshot as compact text, and what has changed in that text since the last time.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::command::Outline;
use super::views::states;
use super::{Body, Job, Reply};
use crate::control::Result;
use crate::desktop::Detail;
use crate::screen::words::quoted;
use crate::screen::{Element, Id, Role, Snapshot, States, digest};

const DEFAULT_BUDGET: usize = 12_000;
const DEEPEST_INDENT: usize = 8;
/// Windows share this many places, so that what is remembered cannot grow.
const SLOTS: u64 = 64;

/// Whether an element gets a line: what can be operated, what the app says, and what gives those their place.
pub fn is_listed(element: Element<'_>) -> bool {
    let named = !element.label().is_empty();
    let echoes = || element.parent().is_some_and(|parent| parent.order() != 0 && parent.label() == element.label());
    match element.role {
        _ if element.order() == 0 => false,
        role if role.is_control() => true,
        Role::Dialog
        | Role::Alert
        | Role::Popover
        | Role::Table
        | Role::List
        | Role::Row
        | Role::Terminal
        | Role::Progress => true,
        _ if element.is(States::CLICKABLE
            | States::DRAGGABLE
            | States::HOVERABLE
            | States::SCROLLABLE
            | States::EDITABLE) =>
        {
            true
        }
        Role::Text | Role::Heading | Role::Cell => element.is_statement() && (element.value.is_some() || !echoes()),
        Role::ScrollBar => false,
        _ => element.is_statement() || (named && !echoes()),
    }
}

/// `e5f0c2a91d3b7 text_field "Name" = "Ada" focused`
pub fn line(element: Element<'_>) -> String {
    let mut text = format!("{} {}", element.id(), element.role);
    if !element.label().is_empty() {
        write!(text, " {}", quoted(element.label())).ok();
    }
    match (element.secret_length, element.reading()) {
        (Some(length), _) => text += if length == 0 { " empty" } else { " filled" },
        (_, Some(state)) if element.checked().is_some() => _ = write!(text, " {state}"),
        (_, Some(value))
            if element.role.is_input()
                || (element.value.is_some() || element.range.is_some()) && value != element.label() =>
        {
            write!(text, " = {}", quoted(&value)).ok();
        }
        _ => {}
    }
    states(element).for_each(|state| _ = write!(text, " {state}"));
    text
}

struct Line {
    id: Id,
    depth: usize,
    text: String,
    /// Kept first when the budget is short.
    operable: bool,
}

fn lines(snapshot: &Snapshot, all: bool) -> Vec<Line> {
    let mut above: Vec<Element> = Vec::new();
    let listed = snapshot.all().filter(|element| (all || element.showing()) && is_listed(*element));
    let indented = listed.map(|element| {
        while above.pop_if(|outer| !outer.holds(element)).is_some() {}
        above.push(element);
        let operable = snapshot.surface().holds(element) && element.showing() && element.role.is_control();
        Line { id: element.id(), depth: (above.len() - 1).min(DEEPEST_INDENT), text: line(element), operable }
    });
    indented.collect()
}

/// The lines that fit, in order, and how many did not.
fn render(lines: &[Line], budget: usize) -> (String, usize) {
    let mut room = if budget == 0 { usize::MAX } else { budget };
    let mut kept = vec![false; lines.len()];
    for operable in [true, false] {
        for (line, kept) in lines.iter().zip(&mut kept).filter(|(line, _)| line.operable == operable) {
            let Some(left) = room.checked_sub(line.depth + line.text.chars().count() + 1) else { break };
            (room, *kept) = (left, true);
        }
    }
    let shown: Vec<String> =
        lines.iter().zip(kept).filter(|(_, kept)| *kept).map(|(line, _)| " ".repeat(line.depth) + &line.text).collect();
    (shown.join("\n"), lines.len() - shown.len())
}

/// What a window's last snapshot said. Digests only, so no screen text is ever stored.
#[derive(Serialize, Deserialize)]
pub struct Baseline {
    window: u64,
    lines: Vec<(Id, u64)>,
}

impl Baseline {
    fn changes(&self, now: Vec<Line>) -> Vec<Line> {
        let mut was: HashMap<Id, u64> = self.lines.iter().copied().collect();
        let marked = now.into_iter().filter_map(|line| {
            let mark = match was.remove(&line.id) {
                Some(old) if old == digest(&line.text) => return None,
                Some(_) => '~',
                None => '+',
            };
            Some(Line { depth: 0, text: format!("{mark} {}", line.text), ..line })
        });
        let mut changes: Vec<Line> = marked.collect();
        let gone = self.lines.iter().filter(|(id, _)| was.contains_key(id));
        changes.extend(gone.map(|&(id, _)| Line { id, depth: 0, text: format!("- {id}"), operable: false }));
        changes
    }
}

/// Where baselines are kept.
pub enum Baselines {
    Memory(Mutex<HashMap<u64, Baseline>>),
    /// For a process that makes one call.
    Folder(PathBuf),
}

impl Baselines {
    pub fn in_memory() -> Self {
        Self::Memory(Mutex::default())
    }

    pub fn on_disk() -> Self {
        let folder = dirs::runtime_dir().or_else(dirs::cache_dir);
        folder.map_or_else(Self::in_memory, |folder| Self::Folder(folder.join("jev-pilot/snapshots")))
    }

    /// Stores `new`. If `wanted`, returns the one before it of the same window.
    fn swap(&self, new: Baseline, wanted: bool) -> Option<Baseline> {
        let (window, slot) = (new.window, new.window % SLOTS);
        let old = match self {
            Self::Memory(kept) => kept.lock().unwrap_or_else(PoisonError::into_inner).insert(slot, new),
            Self::Folder(folder) => {
                let path = folder.join(slot.to_string());
                let old = wanted.then(|| serde_json::from_slice(&std::fs::read(&path).ok()?).ok()).flatten();
                // Without a baseline the next diff is the whole snapshot, so a full disk costs nothing but length.
                std::fs::remove_file(&path).or_else(|_| std::fs::create_dir_all(folder)).ok();
                std::fs::write(&path, serde_json::to_vec(&new).ok()?).ok();
                old
            }
        };
        old.filter(|old: &Baseline| wanted && old.window == window)
    }
}

impl Job<'_> {
    pub(super) async fn outline(&self, outline: &Outline) -> Result<Reply> {
        let snapshot = self.view(if outline.all { Detail::Reachable } else { Detail::Showing }).await?.snapshot;
        let mut lines = lines(&snapshot, outline.all);
        let baseline = Baseline {
            window: digest((snapshot.window.pid, snapshot.window.id, outline.all)),
            lines: lines.iter().map(|line| (line.id, digest(&line.text))).collect(),
        };
        let mut notes = Vec::new();
        if lines.is_empty() {
            notes.push(
                "The window exposes no tree, and no text could be read in its picture. `ocr` says why.".to_owned(),
            );
        }
        match self.toolbox.baselines.swap(baseline, outline.diff) {
            Some(earlier) => {
                lines = earlier.changes(lines);
                notes.extend(lines.is_empty().then(|| "Nothing has changed.".to_owned()));
            }
            None => notes.extend(outline.diff.then(|| "There is no earlier snapshot to compare with.".to_owned())),
        }
        let (text, omitted) = render(&lines, outline.budget.unwrap_or(DEFAULT_BUDGET));
        notes.extend((omitted > 0).then(|| format!("{omitted} lines did not fit. Raise the budget, or use find.")));
        notes.extend(snapshot.truncated.then(|| "The window could not be read to its end.".to_owned()));
        let body = Body::Outline { text, total: lines.len(), omitted, truncated: snapshot.truncated };
        Ok(Reply::done(notes.join(" ")).about(&snapshot).with(body))
    }
}
