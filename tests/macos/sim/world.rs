//! The simulated Mac's state, and how its standard controls behave.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jev_pilot::desktop::Cue;
use jev_pilot::desktop::macos::system::{
    AxError, AxResult, ClipboardItem, Destination, Element, Event, Grant, Login, Process, Value,
};
use jev_pilot::screen::{Point, Rect};
use serde_json::Value as Json;

use super::load::{Spec, outline, scalar};

pub const USERS_APP: u32 = 100;

/// What key codes 0 to 29 type: plain, with Shift, and with Command.
pub type Layout = [&'static str; 3];
const US: Layout =
    ["asdfhgzxcv§bqweryt123465=97-80", "ASDFHGZXCV±BQWERYT!@#$^%+(&_*)", "asdfhgzxcv§bqweryt123465=97-80"];
pub const AZERTY: Layout =
    ["qsdfhgwxcv@bazeryt&é\"'§(-çè)!à", "QSDFHGWXCV#BAZERYT123465_97°80", "qsdfhgwxcv@bazeryt&é\"'§(-çè)!à"];
pub const RUSSIAN: Layout = ["фыварпячсм>ийцукне123465=97-80", "ФЫВАРПЯЧСМ<ИЙЦУКНЕ!\"№%,:+(._;)", US[0]];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id(pub(super) usize);

impl Id {
    pub fn of(element: &Element) -> Self {
        *element.get().unwrap()
    }

    pub fn value(self) -> Value {
        Value::Element(Element::new(self))
    }
}

pub fn text(text: &str) -> Value {
    Value::Text(text.into())
}

pub(super) fn list(ids: impl IntoIterator<Item = Id>) -> Value {
    Value::Elements(ids.into_iter().map(Element::new).collect())
}

type Reaction = Arc<dyn Fn(&mut World) -> AxResult<()> + Send + Sync>;

#[derive(Default)]
pub struct Thing {
    pub pid: u32,
    pub attributes: HashMap<String, Value>,
    pub actions: Vec<String>,
    pub settable: Vec<String>,
    pub children: Vec<Id>,
    pub dead: bool,
    pub dies_when_asked: Option<&'static str>,
    /// Fails every batch, as elements of some toolkits do.
    pub no_batches: bool,
    /// Drawn by another process, which has gone.
    pub orphaned: bool,
    pub(super) parent: Option<Id>,
    keys: serde_json::Map<String, Json>,
    reaction: Option<Reaction>,
}

pub struct World {
    pub things: Vec<Thing>,
    pub(super) roots: HashMap<u32, Id>,
    pub processes: Vec<Process>,
    pub front: u32,
    /// What the workspace last heard. It hears only when the run loop turns.
    pub(super) published: (Vec<Process>, Option<u32>),
    pub hung: HashSet<u32>,
    /// The app hangs once this many calls have been made.
    pub hangs_after: Option<usize>,
    pub login: Option<Login>,
    pub grants: Vec<Grant>,
    pub layout: Layout,
    pub pointer: Point,
    pub last_input: Instant,
    /// The user moves the pointer once this many events have been posted.
    pub user_moves_after: Option<usize>,
    /// Another app's window lies over everything.
    pub covered: bool,
    pub clipboard: Vec<ClipboardItem>,
    pub clipboard_changes: isize,
    pub applications: Option<PathBuf>,
    /// What `open` starts.
    pub on_open: Option<Reaction>,
    /// What setting an attribute of that name brings about.
    pub on_set: HashMap<&'static str, Reaction>,
    pub screenshot: Vec<u8>,
    pub(super) cues: Vec<(u32, Cue)>,
    /// Each call into another process: its element, and what was asked.
    pub calls: Vec<(Id, String)>,
    pub performed: Vec<(Id, String)>,
    pub events: Vec<(Event, Destination)>,
    pub commands: Vec<Vec<OsString>>,
    /// What each field's app has been told that it holds.
    pub noticed: HashMap<Id, String>,
}

impl Default for World {
    fn default() -> Self {
        let mut world = Self {
            things: Vec::new(),
            roots: HashMap::new(),
            processes: Vec::new(),
            front: USERS_APP,
            published: (Vec::new(), None),
            hung: HashSet::new(),
            hangs_after: None,
            login: Some(Login { on_console: true, ..Login::default() }),
            grants: vec![Grant::Accessibility, Grant::ScreenRecording],
            layout: US,
            pointer: Point { x: 1500, y: 900 },
            last_input: Instant::now() - Duration::from_secs(10),
            user_moves_after: None,
            covered: false,
            clipboard: Vec::new(),
            clipboard_changes: 0,
            applications: None,
            on_open: None,
            on_set: HashMap::new(),
            screenshot: Vec::new(),
            cues: Vec::new(),
            calls: Vec::new(),
            performed: Vec::new(),
            events: Vec::new(),
            commands: Vec::new(),
            noticed: HashMap::new(),
        };
        world.start("Notes", outline("AXWindow Title=\"Diary\", frame=[1200,700,600,400]"));
        world
    }
}

impl std::ops::Index<Id> for World {
    type Output = Thing;

    fn index(&self, id: Id) -> &Thing {
        &self.things[id.0]
    }
}

impl std::ops::IndexMut<Id> for World {
    fn index_mut(&mut self, id: Id) -> &mut Thing {
        &mut self.things[id.0]
    }
}

fn usual(role: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match role {
        "AXWindow" => (&["AXRaise"], &["AXMain", "AXMinimized", "AXPosition", "AXSize", "AXFullScreen"]),
        "AXButton" | "AXCheckBox" | "AXPopUpButton" | "AXMenuButton" | "AXMenuItem" => (&["AXPress"], &[]),
        "AXMenu" | "AXPopover" => (&["AXCancel"], &[]),
        "AXIncrementor" => (&["AXIncrement", "AXDecrement"], &["AXFocused", "AXSelectedTextRange"]),
        "AXTextField" | "AXTextArea" => {
            (&["AXConfirm", "AXShowMenu"], &["AXValue", "AXFocused", "AXSelectedText", "AXSelectedTextRange"])
        }
        "AXTable" => (&[], &["AXSelectedRows"]),
        "AXScrollBar" => (&[], &["AXValue"]),
        "AXApplication" => (&[], &["AXFrontmost", "AXHidden", "AXEnhancedUserInterface"]),
        _ => (&[], &[]),
    }
}

impl World {
    pub fn start(&mut self, name: &str, tree: Vec<Spec>) -> u32 {
        let pid = USERS_APP + self.roots.len() as u32;
        let root = self.build(pid, None, Spec { role: "AXApplication".into(), children: tree, ..Spec::default() });
        self.roots.insert(pid, root);
        self.resolve(root);
        if let Some(&window) = self.children_with(root, "AXWindow").first() {
            self.make_main(window);
        }
        let bundle = Some(format!("/Applications/{name}.app").into());
        self.processes.push(Process {
            pid,
            name: name.into(),
            bundle_id: Some(format!("org.example.{name}")),
            bundle,
            regular: true,
        });
        pid
    }

    pub fn quit(&mut self, pid: u32) {
        self.processes.retain(|process| process.pid != pid);
        self.remove(self.roots[&pid]);
    }

    pub fn add(&mut self, parent: Id, tree: &str) -> Id {
        let id = self.build(self[parent].pid, Some(parent), outline(tree).remove(0));
        self.resolve(id);
        self.changed(id);
        id
    }

    pub fn remove(&mut self, id: Id) {
        self[id].dead = true;
        self[id].children.clone().into_iter().for_each(|child| self.remove(child));
        if let Some(parent) = self[id].parent {
            self[parent].children.retain(|child| *child != id);
        }
        self.changed(id);
    }

    fn build(&mut self, pid: u32, parent: Option<Id>, spec: Spec) -> Id {
        let id = Id(self.things.len());
        let names = |key: &str, usual: &[&str]| match spec.keys.get(key) {
            Some(names) => serde_json::from_value(names.clone()).unwrap(),
            None => usual.iter().map(|name| name.to_string()).collect(),
        };
        let (actions, settable) = usual(&spec.role);
        let (actions, settable) = (names("actions", actions), names("settable", settable));
        let attributes = HashMap::from([("AXRole".to_owned(), text(&spec.role))]);
        self.things.push(Thing { pid, parent, actions, settable, attributes, keys: spec.keys, ..Thing::default() });
        if let Some(parent) = parent {
            self[parent].children.push(id);
        }
        for child in spec.children {
            self.build(pid, Some(id), child);
        }
        id
    }

    /// Turns the keys of everything built since `first` into attributes, now that all tags are known.
    fn resolve(&mut self, first: Id) {
        for id in (first.0..self.things.len()).map(Id) {
            for (key, json) in self[id].keys.clone() {
                let reference = |json: &Json| Some(self.tagged(json.as_str()?.strip_prefix('#')?));
                if key == "frame" {
                    let [x, y, width, height]: [f64; 4] = serde_json::from_value(json).unwrap();
                    self[id].attributes.extend([
                        ("AXPosition".into(), Value::Point(x, y)),
                        ("AXSize".into(), Value::Size(width, height)),
                    ]);
                } else if key.starts_with(char::is_uppercase) {
                    let value = match &json {
                        Json::Array(tags) => list(tags.iter().filter_map(reference)),
                        _ => reference(&json).map_or_else(|| scalar(&json), Id::value),
                    };
                    self[id].attributes.insert(format!("AX{key}"), value);
                }
            }
        }
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = Id> + '_ {
        (0..self.things.len()).map(Id).filter(|&id| !self[id].dead)
    }

    pub fn tagged(&self, tag: &str) -> Id {
        self.all().find(|&id| self[id].keys.get("tag").is_some_and(|known| known == tag)).expect(tag)
    }

    /// The newest element whose attribute has that text.
    pub fn with(&self, name: &str, wanted: &str) -> Id {
        self.all().rfind(|&id| self.text(id, name) == wanted).expect(wanted)
    }

    pub fn root(&self, pid: u32) -> Id {
        self.roots[&pid]
    }

    fn children_with(&self, id: Id, role: &str) -> Vec<Id> {
        self[id].children.iter().copied().filter(|&child| self.text(child, "AXRole") == role).collect()
    }

    pub fn text(&self, id: Id, name: &str) -> String {
        self[id].attributes.get(name).and_then(Value::text).unwrap_or_default().to_owned()
    }

    pub fn frame(&self, id: Id) -> Option<Rect> {
        let (Value::Point(x, y), Value::Size(width, height)) = (self.get(id, "AXPosition"), self.get(id, "AXSize"))
        else {
            return None;
        };
        Some(Rect::new(x as i32, y as i32, width as i32, height as i32))
    }

    pub fn get(&self, id: Id, name: &str) -> Value {
        let thing = &self[id];
        let first = |role| self.children_with(id, role).first().map_or(Value::Absent, |child| child.value());
        match (thing.attributes.get(name), name) {
            (Some(Value::Element(element)), _) if self[Id::of(element)].dead => Value::Absent,
            (Some(value), _) => value.clone(),
            (_, "AXChildren") => list(thing.children.clone()),
            (_, "AXParent") => thing.parent.map_or(Value::Absent, Id::value),
            (_, "AXWindows") => list(self.children_with(id, "AXWindow")),
            (_, "AXMenuBar") => first("AXMenuBar"),
            (_, "AXVerticalScrollBar") => first("AXScrollBar"),
            (_, "AXContents") => list(thing.children.first().copied()),
            (_, "AXCloseButton") => {
                list(thing.children.iter().copied().filter(|&child| self.text(child, "AXSubrole") == name))
            }
            (_, "AXEnabled") if thing.keys.contains_key("needs_front") => Value::Flag(self.front == thing.pid),
            (_, "AXFocused") => Value::Flag(self.front == thing.pid && self.focus(thing.pid) == Some(id)),
            (_, "AXVisibleRows") if ["AXTable", "AXOutline"].contains(&&*self.text(id, "AXRole")) => {
                let view = self.frame(thing.parent.unwrap()).unwrap();
                list(self.children_with(id, "AXRow").into_iter().filter(|&row| self.frame(row).unwrap().overlaps(view)))
            }
            _ => Value::Absent,
        }
    }

    pub fn put(&mut self, id: Id, name: &str, value: Value) {
        self[id].attributes.insert(name.into(), value);
        self.changed(id);
    }

    fn changed(&self, id: Id) {
        self.cues.iter().filter(|(pid, _)| *pid == self[id].pid).for_each(|(_, cue)| cue.give());
    }

    pub fn focus(&self, pid: u32) -> Option<Id> {
        self.get(self.roots[&pid], "AXFocusedUIElement").elements().first().map(Id::of)
    }

    pub fn make_main(&mut self, window: Id) {
        for name in ["AXMainWindow", "AXFocusedWindow"] {
            self.put(self.roots[&self[window].pid], name, window.value());
        }
    }

    pub fn on_press(&mut self, id: Id, reaction: impl Fn(&mut World) -> AxResult<()> + Send + Sync + 'static) {
        self[id].reaction = Some(Arc::new(reaction));
    }

    pub fn desktop_events(&self) -> Vec<Event> {
        self.events.iter().filter(|(_, to)| *to == Destination::Desktop).map(|(event, _)| event.clone()).collect()
    }

    pub(super) fn act(&mut self, id: Id, action: &str) -> AxResult<()> {
        self.performed.push((id, action.into()));
        let number = self.get(id, "AXValue").number().unwrap_or_default();
        let limit = |name| self.get(id, name).number().unwrap_or_default();
        match (&*self.text(id, "AXRole"), action) {
            // A disabled control reports success.
            _ if self.get(id, "AXEnabled").flag() == Some(false) => {}
            _ if let Some(reaction) = self[id].reaction.clone() => return reaction(self),
            (_, "AXCancel") => self.remove(id),
            (_, "AXIncrement") => self.put(id, "AXValue", Value::Number((number + 1.0).min(limit("AXMaxValue")))),
            (_, "AXDecrement") => self.put(id, "AXValue", Value::Number((number - 1.0).max(limit("AXMinValue")))),
            ("AXCheckBox", "AXPress") => self.put(id, "AXValue", Value::Number(f64::from(number == 0.0))),
            ("AXPopUpButton", "AXPress") => {
                self.open_popup(id);
                // The press does not return until the menu closes.
                return Err(AxError::CANNOT_COMPLETE);
            }
            _ => {}
        }
        Ok(())
    }

    fn open_popup(&mut self, popup: Id) {
        let menu = self.add(popup, "AXMenu frame=[220,200,120,66]");
        let options: Vec<String> = serde_json::from_value(self[popup].keys["options"].clone()).unwrap();
        for option in options {
            let mark = if option == self.text(popup, "AXValue") { "✓" } else { "" };
            let item = self
                .add(menu, &format!("AXMenuItem Title={option:?}, MenuItemMarkChar={mark:?}, frame=[220,200,120,22]"));
            self.on_press(item, move |world| {
                world.put(popup, "AXValue", text(&option));
                if !world[popup].keys.contains_key("stays_open") {
                    world.remove(menu);
                }
                Ok(())
            });
        }
    }
}
