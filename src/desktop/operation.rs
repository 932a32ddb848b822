//! What a backend can be asked to do, and what it can say about having done it.

use serde::{Deserialize, Serialize};

use crate::screen::{Chord, Modifiers, Node, Point, Rect};

/// One write. Nodes come from a fresh read of the same window, without their children.
#[derive(Debug, Clone, Copy)]
pub enum Operation<'a> {
    /// Its default action: press a button, flip a toggle, run a menu item (also a folded one), open a pop-up.
    Press(&'a Node),
    /// Make a row, cell, tab, radio button or list option the selected one.
    Select(&'a Node),
    /// Add an item to, or take it from, the selection of a `MULTI_SELECT` list.
    Include {
        item: &'a Node,
        included: bool,
    },
    /// Make `option` (folded or showing) the pop-up's value, and leave the pop-up closed.
    Choose {
        popup: &'a Node,
        option: &'a Node,
    },
    /// Close an open menu, pop-up or popover without picking anything.
    Dismiss(&'a Node),
    /// Enter text so that the app notices it. A line break never acts as Return.
    Write {
        field: &'a Node,
        text: &'a str,
        at: Place,
    },
    /// Enter text through the clipboard, which is restored afterwards.
    Paste {
        field: &'a Node,
        text: &'a str,
    },
    /// Type into whatever has the window's focus, for windows that expose no field.
    Keystrokes(&'a str),
    SetNumber {
        control: &'a Node,
        value: f64,
    },
    /// Send a chord to the window, after giving `focus` the window's keyboard focus.
    Key {
        chord: Chord,
        focus: Option<&'a Node>,
    },
    /// Scroll by about one page.
    Scroll {
        area: &'a Node,
        direction: Direction,
    },
    /// Scroll an `OFFSCREEN` node into view.
    Reveal(&'a Node),
    ContextMenu(&'a Node),
    /// A pointer click, for what `Press` cannot express.
    Click {
        at: Spot<'a>,
        button: Button,
        count: u8,
        modifiers: Modifiers,
    },
    Hover(Spot<'a>),
    Drag {
        from: Spot<'a>,
        to: Spot<'a>,
        modifiers: Modifiers,
    },
    /// An accessibility action by the platform's own name. A refusal lists the names that exist.
    Named {
        node: &'a Node,
        action: &'a str,
    },
    Window(WindowOperation),
    App(AppOperation),
}

/// Where written text goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In place of the whole content.
    Replace,
    /// At the caret, or at the end if there is none. Selected text is kept.
    Caret,
    End,
}

#[derive(Debug, Clone, Copy)]
pub enum Spot<'a> {
    Node(&'a Node),
    /// In the same space as the window's bounds.
    Point(Point),
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WindowOperation {
    /// Move and resize, so that the window's bounds read as these.
    Place(Rect),
    Minimize,
    /// Undo minimizing or full screen.
    Restore,
    Fullscreen,
    Raise,
    /// Ask it to close, as its close button would.
    Close,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AppOperation {
    Activate,
    Hide,
    /// Ask it to quit, so that it can still offer to save.
    Quit,
}

/// What an operation may take from the user.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Nothing: focus, pointer and clipboard stay as they are.
    Background,
    /// The backend may raise the window and use the real keyboard, pointer and clipboard.
    /// It checks the destination first, stops if the user moves, and puts the pointer back.
    Foreground,
}

/// Whether an operation reached the app. Only after `NotSent` is another route safe.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Delivery {
    NotSent(Refusal),
    /// Handed over by the named route. That is not yet an effect.
    Sent(&'static str),
    /// It may or may not have landed.
    Unknown(&'static str),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("there is no background route for it")]
    NeedsForeground,
    #[error("the control is gone")]
    Gone,
    #[error("the control is disabled")]
    Disabled,
    /// Says what is in the way.
    #[error("it is covered by {0}")]
    Covered(String),
    #[error("the user is using the keyboard or pointer")]
    UserActive,
    /// Gives the reason as a clause.
    #[error("{0}")]
    Unsupported(String),
}
