//! One thing to do to one element.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::desktop::{AppOperation, Button, Direction, Place, WindowOperation};
use crate::screen::words::quoted;
use crate::screen::{Chord, Fingerprint, Id, Modifiers, Point, Rect, Snapshot};

/// The kinds of action, as deciders and results name them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Fill,
    Type,
    Append,
    Check,
    Uncheck,
    Choose,
    Set,
    Keypad,
    Click,
    Menu,
    Press,
    Scroll,
    DoubleClick,
    ContextMenu,
    Hover,
    Drag,
    SwitchWindow,
    OpenApp,
    // No decider is offered these.
    Paste,
    Perform,
    Window,
    App,
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Gesture {
    /// Whatever a plain click does to the target, by the best route.
    Click,
    /// A click with the pointer, at the target's centre unless a point is given.
    Pointer {
        button: Button,
        count: u8,
        modifiers: Modifiers,
        at: Option<Point>,
    },
    ContextMenu,
    Hover,
    Check(bool),
    /// Pick the target. If that is a pop-up, pick its option named by the text.
    Choose,
    Write(Place),
    Paste,
    Set,
    Keypad,
    /// Run the target menu item. With a text, the target only opens a menu, and the text is the path from there.
    Menu,
    Press(Chord),
    Scroll(Direction),
    /// Without a destination until one has been decided.
    Drag {
        to: Option<Destination>,
        modifiers: Modifiers,
    },
    Perform(String),
    Window(WindowOperation),
    App(AppOperation),
    SwitchWindow(u64),
    OpenApp(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Element(Id),
    By { dx: i32, dy: i32 },
}

impl Gesture {
    pub const DOUBLE_CLICK: Self =
        Self::Pointer { button: Button::Left, count: 2, modifiers: Modifiers::empty(), at: None };

    pub fn verb(&self) -> Verb {
        match self {
            Self::Pointer { button: Button::Left, count: 2, .. } => Verb::DoubleClick,
            Self::Click | Self::Pointer { .. } => Verb::Click,
            Self::ContextMenu => Verb::ContextMenu,
            Self::Hover => Verb::Hover,
            Self::Check(true) => Verb::Check,
            Self::Check(false) => Verb::Uncheck,
            Self::Choose => Verb::Choose,
            Self::Write(Place::Replace) => Verb::Fill,
            Self::Write(Place::Caret) => Verb::Type,
            Self::Write(Place::End) => Verb::Append,
            Self::Paste => Verb::Paste,
            Self::Set => Verb::Set,
            Self::Keypad => Verb::Keypad,
            Self::Menu => Verb::Menu,
            Self::Press(_) => Verb::Press,
            Self::Scroll(_) => Verb::Scroll,
            Self::Drag { .. } => Verb::Drag,
            Self::Perform(_) => Verb::Perform,
            Self::Window(_) => Verb::Window,
            Self::App(_) => Verb::App,
            Self::SwitchWindow(_) => Verb::SwitchWindow,
            Self::OpenApp(_) => Verb::OpenApp,
        }
    }
}

/// Text to enter, and where it came from.
#[derive(Clone, PartialEq, Eq)]
pub struct Text {
    value: String,
    pub source: Source,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// From the user, as written: with `{NAME}` where a variable or secret went in.
    Supplied { template: String, secret: bool },
    /// Copied from an element.
    Screen { app: String, element: Fingerprint },
    /// Worked out for this one screen, as a word of a text or a count is. It must not be entered on another day.
    Derived,
}

impl Text {
    pub fn new(value: impl Into<String>, source: Source) -> Self {
        Self { value: value.into(), source }
    }

    pub fn plain(value: impl Into<String>) -> Self {
        let value = value.into();
        Self { source: Source::Supplied { template: value.clone(), secret: false }, value }
    }

    pub fn is_secret(&self) -> bool {
        matches!(self.source, Source::Supplied { secret: true, .. })
    }

    /// What may be shown, logged or sent to a model.
    pub fn shown(&self) -> &str {
        match &self.source {
            Source::Supplied { template, secret: true } => template,
            _ => &self.value,
        }
    }

    /// The real text. Only the code that enters and verifies it may see that.
    pub(super) fn reveal(&self) -> &str {
        &self.value
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shown().fmt(f)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Action {
    pub gesture: Gesture,
    /// The surface itself, for what is done to a window as a whole.
    pub target: Id,
    pub text: Option<Text>,
}

impl Action {
    pub fn new(gesture: Gesture, target: Id) -> Self {
        Self { gesture, target, text: None }
    }

    pub fn with_text(self, text: Text) -> Self {
        Self { text: Some(text), ..self }
    }

    pub fn verb(&self) -> Verb {
        self.gesture.verb()
    }

    /// What it acts on, in words.
    pub fn object(&self, snapshot: &Snapshot) -> String {
        let describe = |id: Id| snapshot.get(id).map_or_else(|| id.to_string(), |element| element.describe());
        let whole_window = self.target == snapshot.surface().id();
        match &self.gesture {
            Gesture::Press(chord) if whole_window => chord.to_string(),
            Gesture::Press(chord) => format!("{chord} in {}", describe(self.target)),
            Gesture::Keypad => "the calculator's keys".to_owned(),
            Gesture::Scroll(direction) => {
                format!("{} in {}", format!("{direction:?}").to_lowercase(), describe(self.target))
            }
            Gesture::Drag { to: Some(Destination::Element(to)), .. } => {
                format!("{} to {}", describe(self.target), describe(*to))
            }
            Gesture::Drag { to: Some(Destination::By { dx, dy }), .. } => {
                format!("{} by {dx},{dy}", describe(self.target))
            }
            Gesture::Window(WindowOperation::Place(Rect { x, y, width, height })) => {
                format!("{} at {x},{y},{width},{height}", snapshot.title())
            }
            Gesture::Window(operation) => format!("{} {}", format!("{operation:?}").to_lowercase(), snapshot.title()),
            Gesture::App(operation) => {
                format!("{} {}", format!("{operation:?}").to_lowercase(), quoted(&snapshot.app.name))
            }
            Gesture::OpenApp(name) => format!("app {}", quoted(name)),
            Gesture::SwitchWindow(id) => {
                let window = snapshot.others.iter().find(|window| window.id == *id);
                format!("window {}", quoted(window.map_or("", |window| &window.title)))
            }
            _ => describe(self.target),
        }
    }

    /// The whole action in words: `fill text field "Name" with "Ada"`.
    pub fn describe(&self, snapshot: &Snapshot) -> String {
        let text = self.text.as_ref().map(|text| format!(" with {}", quoted(text.shown())));
        format!("{} {}{}", self.verb(), self.object(snapshot), text.unwrap_or_default())
    }
}
