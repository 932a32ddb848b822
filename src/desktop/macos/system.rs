//! The seam to macOS. Each method mirrors one system call and decides nothing.

use std::any::Any;
use std::ffi::OsString;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use crate::desktop::{Button, Cue};
use crate::screen::{Modifiers, Point};

/// A method that takes a `timeout` waits for another process, and may be called from any thread.
/// So may the clipboard's. [`System::turn_run_loop`] and [`System::key_char`] work only on the main thread.
#[async_trait]
pub trait System: Send + Sync + 'static {
    /// `AXUIElementCreateApplication`.
    fn application(&self, pid: u32) -> Element;
    /// `AXUIElementCopyMultipleAttributeValues`: a value for each name, in order.
    fn attributes(&self, element: &Element, names: &[&str], timeout: Duration) -> AxResult<Vec<Value>>;
    /// `AXUIElementCopyAttributeValue`.
    fn attribute(&self, element: &Element, name: &str, timeout: Duration) -> AxResult<Value>;
    /// `AXUIElementIsAttributeSettable`.
    fn settable(&self, element: &Element, name: &str, timeout: Duration) -> AxResult<bool>;
    /// `AXUIElementSetAttributeValue`.
    fn set(&self, element: &Element, name: &str, value: &Value, timeout: Duration) -> AxResult<()>;
    /// `AXUIElementCopyActionNames`.
    fn actions(&self, element: &Element, timeout: Duration) -> AxResult<Vec<String>>;
    /// `AXUIElementPerformAction`.
    fn perform(&self, element: &Element, action: &str, timeout: Duration) -> AxResult<()>;
    /// `AXUIElementCopyElementAtPosition` over all apps, with the process that owns the result.
    fn element_at(&self, point: Point, timeout: Duration) -> AxResult<(Element, u32)>;
    /// The window server's number for a window.
    fn window_number(&self, window: &Element, timeout: Duration) -> AxResult<u32>;
    /// An `AXObserver` that gives `cue` on each notification that the app supports, until the result is dropped.
    fn observe(&self, pid: u32, names: &'static [&str], cue: Cue, timeout: Duration) -> AxResult<Subscription>;

    /// `CGEventPostToPid`, or `CGEventPost` at the keyboard's and pointer's own tap. False if the event could not be made.
    fn post(&self, event: &Event, to: Destination) -> bool;
    /// `UCKeyTranslate` under the current layout.
    fn key_char(&self, code: u16, held: Modifiers) -> Option<char>;
    fn pointer(&self) -> Option<Point>;
    /// `CGEventSourceSecondsSinceLastEventType`. Events posted to [`Destination::Desktop`] may reset it too.
    fn since_last_input(&self) -> Option<Duration>;
    /// `CGSessionCopyCurrentDictionary`. Nothing outside a graphical session.
    fn login(&self) -> Option<Login>;
    fn granted(&self, grant: Grant) -> bool;

    /// What the next three methods answer is frozen between two turns.
    fn turn_run_loop(&self);
    fn processes(&self) -> Vec<Process>;
    fn process(&self, pid: u32) -> Option<Process>;
    fn frontmost(&self) -> Option<u32>;
    /// Each asks, and says whether the request went out.
    fn activate(&self, pid: u32) -> bool;
    fn terminate(&self, pid: u32) -> bool;
    /// The bundle of the app that opens this by default.
    fn opener(&self, document: &url::Url) -> Option<PathBuf>;
    /// A bundle's name in the user's language.
    fn display_name(&self, bundle: &Path) -> String;
    /// Folders that hold apps, and apps that lie elsewhere.
    fn app_locations(&self) -> Vec<PathBuf>;

    fn clipboard(&self) -> Vec<ClipboardItem>;
    /// Replaces the clipboard, and returns its new change count.
    fn set_clipboard(&self, items: &[ClipboardItem]) -> Option<isize>;
    fn clipboard_changes(&self) -> isize;

    /// Runs one of the system's programs to its end. The error is what it complained of.
    async fn run(&self, program: &str, arguments: &[OsString]) -> Result<(), String>;
}

pub type Subscription = Box<dyn Any + Send + Sync>;
/// The same content in each of its types.
pub type ClipboardItem = Vec<(String, Vec<u8>)>;
pub type AxResult<T> = Result<T, AxError>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AxError(pub i32);

impl AxError {
    pub const FAILURE: Self = Self(-25200);
    pub const ILLEGAL_ARGUMENT: Self = Self(-25201);
    pub const INVALID_ELEMENT: Self = Self(-25202);
    /// The app is busy, hung or gone.
    pub const CANNOT_COMPLETE: Self = Self(-25204);
    pub const API_DISABLED: Self = Self(-25211);
}

/// An `AXUIElement`. Two are equal when they stand for the same thing on screen.
#[derive(Clone)]
pub struct Element {
    reference: Arc<dyn Any + Send + Sync>,
    equals: fn(&dyn Any, &dyn Any) -> bool,
    hash: u64,
}

impl Element {
    pub fn new<T: Any + Eq + Hash + Send + Sync>(reference: T) -> Self {
        let mut hasher = DefaultHasher::new();
        reference.hash(&mut hasher);
        let equals = |a: &dyn Any, b: &dyn Any| a.downcast_ref::<T>() == b.downcast_ref::<T>();
        Self { reference: Arc::new(reference), equals, hash: hasher.finish() }
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        self.reference.downcast_ref()
    }

    pub(super) fn key(&self) -> u64 {
        self.hash
    }
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && (self.equals)(&*self.reference, &*other.reference)
    }
}

impl Eq for Element {}

impl Hash for Element {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl fmt::Debug for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Element({:x})", self.hash)
    }
}

/// An attribute's value. Any attribute can turn out to hold any of these.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    /// Unsupported, empty, or of a type that is of no use here.
    #[default]
    Absent,
    Text(String),
    Number(f64),
    Flag(bool),
    Point(f64, f64),
    Size(f64, f64),
    /// A start and a length, in UTF-16 units.
    Span(usize, usize),
    Element(Element),
    Elements(Vec<Element>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// `text`, if any, overrides what the key would type. `flags` are `CGEventFlags`.
    Key {
        code: u16,
        down: bool,
        flags: u64,
        text: Option<char>,
    },
    Move(Point),
    /// `clicks` counts the presses of a multiple click, from 1.
    Button {
        button: Button,
        motion: Motion,
        at: Point,
        clicks: u8,
        flags: u64,
    },
    /// In points.
    Wheel {
        at: Point,
        up: i32,
        left: i32,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Down,
    Drag,
    Up,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Process(u32),
    /// As if from the real keyboard and pointer.
    Desktop,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Login {
    pub locked: bool,
    /// False while another user has the screen.
    pub on_console: bool,
    /// The process that holds secure keyboard input.
    pub secure_input: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grant {
    Accessibility,
    ScreenRecording,
}

/// An `NSRunningApplication`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Process {
    pub pid: u32,
    pub name: String,
    pub bundle_id: Option<String>,
    pub bundle: Option<PathBuf>,
    /// Appears in the Dock.
    pub regular: bool,
}
