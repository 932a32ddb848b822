//! The seam over the simulated world, with its text system and keyboard.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use jev_pilot::desktop::Cue;
use jev_pilot::desktop::macos::system::*;
use jev_pilot::screen::{Modifiers, Point};

use super::{Id, Sim, USERS_APP, World, text};

const UNSUPPORTED: AxError = AxError(-25205);
const NO_VALUE: AxError = AxError(-25212);
const SHIFT: u64 = 0x2_0000;
const COMMAND: u64 = 0x10_0000;
const SELECTION: &str = "AXSelectedTextRange";

impl Sim {
    /// What every call into another process goes through.
    fn reach(&self, element: &Element, what: &str, timeout: Duration) -> AxResult<(MutexGuard<'_, World>, Id)> {
        let (mut world, id) = (self.world(), Id::of(element));
        world.calls.push((id, what.into()));
        if !world.grants.contains(&Grant::Accessibility) {
            return Err(AxError::API_DISABLED);
        }
        if world.hung.contains(&world[id].pid) || world.hangs_after.is_some_and(|calls| world.calls.len() > calls) {
            drop(world);
            std::thread::sleep(timeout);
            return Err(AxError::CANNOT_COMPLETE);
        }
        if world[id].dies_when_asked == Some(what) {
            world.remove(id);
        }
        if world[id].orphaned {
            return Err(AxError::CANNOT_COMPLETE);
        }
        if world[id].dead { Err(AxError::INVALID_ELEMENT) } else { Ok((world, id)) }
    }
}

impl World {
    fn units(&self, field: Id) -> Vec<u16> {
        self.text(field, "AXValue").encode_utf16().collect()
    }

    fn selection(&self, field: Id) -> (usize, usize) {
        if let Value::Span(start, length) = self.get(field, SELECTION) { (start, length) } else { (0, 0) }
    }

    fn insert(&mut self, field: Id, inserted: &str) {
        let (mut units, (start, length)) = (self.units(field), self.selection(field));
        units.splice(start..start + length, inserted.encode_utf16());
        let value = String::from_utf16(&units).unwrap();
        self.put(field, SELECTION, Value::Span(start + inserted.encode_utf16().count(), 0));
        self.put(field, "AXValue", text(&value));
        self.noticed.insert(field, value);
    }

    fn key_down(&mut self, pid: u32, code: u16, flags: u64, typed: Option<char>) {
        let Some(field) = self.focus(pid) else { return };
        let (command, shift) = (flags & COMMAND != 0, flags & SHIFT != 0);
        match (typed, code) {
            (Some(c), _) if flags == 0 => self.insert(field, &c.to_string()),
            (None, 51) => self.insert(field, ""),
            (None, 125) if command => self.put(field, SELECTION, Value::Span(self.units(field).len(), 0)),
            (None, 126) if command && shift => self.put(field, SELECTION, Value::Span(0, self.selection(field).0)),
            (None, 9) if command && self.front == pid => {
                self.insert(field, &String::from_utf8(self.clipboard[0][0].1.clone()).unwrap());
            }
            _ => {}
        }
    }
}

#[async_trait]
impl System for Sim {
    fn application(&self, pid: u32) -> Element {
        Element::new(self.world().root(pid))
    }

    fn attributes(&self, element: &Element, names: &[&str], timeout: Duration) -> AxResult<Vec<Value>> {
        let (world, id) = self.reach(element, &names.join(" "), timeout)?;
        if world[id].no_batches {
            Err(AxError::FAILURE)
        } else {
            Ok(names.iter().map(|name| world.get(id, name)).collect())
        }
    }

    fn attribute(&self, element: &Element, name: &str, timeout: Duration) -> AxResult<Value> {
        let (world, id) = self.reach(element, name, timeout)?;
        Some(world.get(id, name)).filter(|value| *value != Value::Absent).ok_or(NO_VALUE)
    }

    fn settable(&self, element: &Element, name: &str, timeout: Duration) -> AxResult<bool> {
        let (world, id) = self.reach(element, "settable", timeout)?;
        Ok(world[id].settable.iter().any(|known| known == name))
    }

    fn set(&self, element: &Element, name: &str, value: &Value, timeout: Duration) -> AxResult<()> {
        let (mut world, id) = self.reach(element, &format!("set {name}"), timeout)?;
        if !world[id].settable.iter().any(|known| known == name) {
            return Err(UNSUPPORTED);
        }
        match name {
            "AXSelectedText" => world.insert(id, value.text().unwrap()),
            "AXMain" => world.make_main(id),
            "AXFrontmost" => world.front = world[id].pid,
            "AXFocused" => {
                let (app, all) = (world.root(world[id].pid), Value::Span(0, world.units(id).len()));
                world.put(app, "AXFocusedUIElement", id.value());
                // A field selects its content when it gets the focus.
                world.put(id, SELECTION, all);
            }
            "AXSelectedRows" => {
                for row in world[id].children.clone() {
                    world.put(row, "AXSelected", Value::Flag(value.elements().contains(&Element::new(row))));
                }
                world.put(id, name, value.clone());
            }
            // So a value that is set shows, but its app is never told.
            _ => world.put(id, name, value.clone()),
        }
        world.on_set.get(name).cloned().map_or(Ok(()), |reaction| reaction(&mut world))
    }

    fn actions(&self, element: &Element, timeout: Duration) -> AxResult<Vec<String>> {
        self.reach(element, "actions", timeout).map(|(world, id)| world[id].actions.clone())
    }

    fn perform(&self, element: &Element, action: &str, timeout: Duration) -> AxResult<()> {
        self.reach(element, action, timeout).and_then(|(mut world, id)| world.act(id, action))
    }

    fn element_at(&self, point: Point, _: Duration) -> AxResult<(Element, u32)> {
        let world = self.world();
        let under =
            |&id: &Id| world[id].pid == world.front && world.frame(id).is_some_and(|frame| frame.contains(point));
        let hit = if world.covered { Some(world.root(USERS_APP)) } else { world.all().rfind(under) };
        hit.map(|id| (Element::new(id), world[id].pid)).ok_or(NO_VALUE)
    }

    fn window_number(&self, window: &Element, timeout: Duration) -> AxResult<u32> {
        let (_world, id) = self.reach(window, "window number", timeout)?;
        Ok(500 + id.0 as u32)
    }

    fn observe(&self, pid: u32, _: &'static [&str], cue: Cue, timeout: Duration) -> AxResult<Subscription> {
        self.reach(&self.application(pid), "observe", timeout)?.0.cues.push((pid, cue));
        Ok(Box::new(()))
    }

    fn post(&self, event: &Event, to: Destination) -> bool {
        let mut world = self.world();
        world.events.push((event.clone(), to));
        let pid = if let Destination::Process(pid) = to { pid } else { world.front };
        if to == Destination::Desktop {
            world.last_input = Instant::now();
        }
        match *event {
            Event::Key { code, down: true, flags, text } => world.key_down(pid, code, flags, text),
            Event::Move(at) | Event::Button { at, .. } => world.pointer = at,
            _ => {}
        }
        if world.user_moves_after == Some(world.events.len()) {
            world.pointer = Point { x: 7, y: 7 };
        }
        true
    }

    fn key_char(&self, code: u16, held: Modifiers) -> Option<char> {
        let level = [Modifiers::empty(), Modifiers::SHIFT, Modifiers::CMD].iter().position(|known| *known == held)?;
        self.world().layout[level].chars().nth(code.into())
    }

    fn pointer(&self) -> Option<Point> {
        Some(self.world().pointer)
    }

    fn since_last_input(&self) -> Option<Duration> {
        Some(self.world().last_input.elapsed())
    }

    fn login(&self) -> Option<Login> {
        self.world().login
    }

    fn granted(&self, grant: Grant) -> bool {
        self.world().grants.contains(&grant)
    }

    fn turn_run_loop(&self) {
        let mut world = self.world();
        world.published = (world.processes.clone(), Some(world.front));
    }

    fn processes(&self) -> Vec<Process> {
        self.world().published.0.clone()
    }

    fn process(&self, pid: u32) -> Option<Process> {
        self.processes().into_iter().find(|process| process.pid == pid)
    }

    fn frontmost(&self) -> Option<u32> {
        self.world().published.1
    }

    /// Declined, as macOS may for a process that is not itself in front.
    fn activate(&self, _: u32) -> bool {
        false
    }

    fn terminate(&self, pid: u32) -> bool {
        self.world().quit(pid);
        true
    }

    fn opener(&self, document: &url::Url) -> Option<PathBuf> {
        document.path().ends_with(".txt").then(|| "/Applications/TextEdit.app".into())
    }

    fn display_name(&self, bundle: &Path) -> String {
        bundle.file_name().unwrap().to_string_lossy().into_owned()
    }

    fn app_locations(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.world().applications.clone())
    }

    fn clipboard(&self) -> Vec<ClipboardItem> {
        self.world().clipboard.clone()
    }

    fn set_clipboard(&self, items: &[ClipboardItem]) -> Option<isize> {
        let mut world = self.world();
        world.clipboard = items.to_vec();
        world.clipboard_changes += 1;
        Some(world.clipboard_changes)
    }

    fn clipboard_changes(&self) -> isize {
        self.world().clipboard_changes
    }

    async fn run(&self, program: &str, arguments: &[OsString]) -> Result<(), String> {
        let mut world = self.world();
        world.commands.push([&[program.into()], arguments].concat());
        if program.ends_with("screencapture") {
            return std::fs::write(arguments.last().unwrap(), &world.screenshot).map_err(|error| error.to_string());
        }
        let open = world.on_open.clone().ok_or("The application cannot be opened")?;
        open(&mut world).map_err(|error| format!("{error:?}"))
    }
}
