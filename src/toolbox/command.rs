//! Every command and its arguments. One definition gives the flags, the help and the tool schemas.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};
use schemars::JsonSchema;
use serde::Deserialize;

use super::intent::{Act, Extract, Goal, Guard, Observe};
use super::notation::{Frame, Modifier, Pair, duration};
use crate::desktop::{Button, Direction};
use crate::screen::{Chord, Role};

macro_rules! example {
    ($($line:literal),+) => { concat!("Example:", $("\n  jev-pilot ", $line),+) };
}

#[derive(Clone, Subcommand, Deserialize, JsonSchema)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Command {
    /// Pursue a whole goal, and verify it
    #[command(skip)]
    RunGoal(Goal),
    /// List a window's texts, its fields and the candidates for act
    #[command(after_help = example!("observe --app TextEdit", "observe --app TextEdit 'save the file'"))]
    Observe(Observe),
    /// Take one action, named in words or by candidate, and check its effect
    #[command(after_help = example!("act --app Contacts 'set Name' --text Ada --then 'click Save'"))]
    Act(Act),
    /// Read a value, or a table as rows
    #[command(after_help = example!("extract --app Numbers 'the orders table'"))]
    Extract(Extract),
    /// Check target and input before an irreversible click
    #[command(after_help = example!("guard --app Mail Send --goal 'send \"See you\" to Ada'"))]
    Guard(Guard),
    /// List the running apps
    #[command(after_help = example!("apps"))]
    Apps,
    /// List the windows of one app, or of all
    #[command(after_help = example!("windows --app TextEdit"))]
    Windows,
    /// Show a window's controls and texts, one a line, each with its id
    #[command(after_help = example!("snapshot --app TextEdit", "snapshot --app TextEdit --diff"))]
    Snapshot(Outline),
    /// List the elements whose label or value holds some text
    #[command(after_help = example!("find --app Contacts save --role button"))]
    Find(Search),
    /// Wait until an element appears, is gone or holds a value
    #[command(after_help = example!("wait --app Mail Sending --gone", "wait --app Contacts Name --value Ada --timeout 30s"))]
    Wait(Wait),
    /// Take a picture of a window
    #[command(after_help = example!("screenshot --app Preview --marks --out window.png"))]
    Screenshot(Screenshot),
    /// Read the text in a window's picture
    #[command(after_help = example!("ocr --app Preview"))]
    Ocr,
    /// Click an element, or a point
    #[command(after_help = example!("click --app Contacts Save", "click e5f0c2a91d3b7 --count 2", "click --app Preview --at 40,120 --frame 0,25,800,600"))]
    Click(Click),
    /// Run an accessibility action by name
    #[command(allow_missing_positional = true, after_help = example!("perform --app Finder notes.txt AXOpen"))]
    Perform(Perform),
    /// Set a field, pop-up, slider or check box (on, off)
    #[command(allow_missing_positional = true, after_help = example!("fill --app Contacts Name 'Ada Lovelace'", "fill --app Mail Password '{PASS}' --secret PASS"))]
    Fill(Entry),
    /// Insert text at the caret
    #[command(allow_missing_positional = true, after_help = example!("type --app TextEdit 'buy milk' --append"))]
    Type(Typing),
    /// Insert text through the clipboard, and restore it
    #[command(allow_missing_positional = true, after_help = example!("paste --app Notes 'こんにちは' --foreground"))]
    Paste(Entry),
    /// Press a key or chord
    #[command(allow_missing_positional = true, after_help = example!("press --app TextEdit Cmd+S", "press --app Safari Address Return"))]
    Press(Press),
    /// Scroll by a page
    #[command(allow_missing_positional = true, after_help = example!("scroll --app Safari down"))]
    Scroll(Scroll),
    /// Rest the pointer on an element
    #[command(after_help = example!("hover --app Preview Rotate --foreground"))]
    Hover(Aim),
    /// Drag an element
    #[command(after_help = example!("drag --app Finder notes.txt --to Archive --foreground"))]
    Drag(Drag),
    /// List the menus, or run the item at a path
    #[command(after_help = example!("menu --app TextEdit", "menu --app TextEdit 'File > Save'"))]
    Menu(Menu),
    /// Launch, activate, hide or quit an app, or open a file or URL
    #[command(after_help = example!("app launch TextEdit", "app open notes.txt --app TextEdit", "app quit TextEdit --allow Quit"))]
    App(AppCommand),
    /// Move, resize, minimize, restore, fullscreen, raise or close a window
    #[command(after_help = example!("window move 40,60 --app TextEdit", "window resize 800,600 --app TextEdit"))]
    Window(WindowCommand),
}

impl Command {
    /// The commands that never send anything to an app.
    pub const READERS: [&str; 10] =
        ["observe", "extract", "guard", "apps", "windows", "snapshot", "find", "wait", "screenshot", "ocr"];

    /// The commands that can also work with the text in the picture of a window that has a tree.
    pub const SEERS: [&str; 6] = ["snapshot", "find", "wait", "click", "hover", "drag"];

    pub fn writes(&self) -> bool {
        match self {
            Self::Apps | Self::Windows | Self::Snapshot(_) | Self::Find(_) | Self::Wait(_) => false,
            Self::Observe(_) | Self::Extract(_) | Self::Guard(_) | Self::Screenshot(_) | Self::Ocr => false,
            Self::Menu(menu) => menu.path.is_some(),
            _ => true,
        }
    }
}

#[derive(Clone, Default, Args, Deserialize, JsonSchema)]
pub struct Aim {
    /// An id from a snapshot, or a label
    pub target: Option<String>,
    /// Only this role, as a snapshot names it
    #[arg(long, hide_possible_values = true)]
    #[schemars(with = "Option<String>")]
    pub role: Option<Role>,
    /// Only in the row or group with this text
    #[arg(long, value_name = "TEXT")]
    pub within: Option<String>,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Outline {
    /// Most characters to return; 0 for all [default: 12000]
    #[arg(long, value_name = "N")]
    pub budget: Option<usize>,
    /// Only what changed since the last snapshot of this window
    #[arg(long)]
    #[serde(default)]
    pub diff: bool,
    /// Also menu items, closed pop-ups and what is scrolled out of view
    #[arg(long)]
    #[serde(default)]
    pub all: bool,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Search {
    #[command(flatten)]
    #[serde(flatten)]
    pub aim: Aim,
    /// Most elements to return [default: 50]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Wait {
    #[command(flatten)]
    #[serde(flatten)]
    pub aim: Aim,
    /// Until it is gone
    #[arg(long, conflicts_with = "value")]
    #[serde(default)]
    pub gone: bool,
    /// Until it holds exactly this
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub value: Option<String>,
    /// Such as 500ms or 2m [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = crate::pilot::parse_duration)]
    #[serde(default, deserialize_with = "duration")]
    #[schemars(with = "Option<String>")]
    pub timeout: Option<Duration>,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Screenshot {
    /// Number the controls, and list their ids
    #[arg(long)]
    #[serde(default)]
    pub marks: bool,
    /// Where to write the PNG [default: a new temporary file]
    #[arg(long, value_name = "PATH")]
    #[serde(skip)]
    pub out: Option<PathBuf>,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Click {
    #[command(flatten)]
    #[serde(flatten)]
    pub aim: Aim,
    /// Which button [default: left]
    #[arg(long)]
    pub button: Option<Button>,
    /// 2 for a double click, 3 for a triple
    #[arg(long, value_name = "N")]
    pub count: Option<u8>,
    /// Keys to hold
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    #[serde(default)]
    pub modifiers: Vec<Modifier>,
    /// A point "x,y" from the window's top left, in place of a target. Needs frame
    #[arg(long, value_name = "X,Y")]
    pub at: Option<Pair>,
    /// The window's frame when the point was seen. Refused if it has moved
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    pub frame: Option<Frame>,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Perform {
    #[command(flatten)]
    #[serde(flatten)]
    pub aim: Aim,
    /// The platform's name for it. A miss lists the names
    pub action: String,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Entry {
    #[command(flatten)]
    #[serde(flatten)]
    pub aim: Aim,
    /// The exact text
    #[arg(allow_negative_numbers = true)]
    pub text: String,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Typing {
    #[command(flatten)]
    #[serde(flatten)]
    pub entry: Entry,
    /// At the end, wherever the caret is
    #[arg(long)]
    #[serde(default)]
    pub append: bool,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Press {
    #[command(flatten)]
    #[serde(flatten)]
    pub aim: Aim,
    /// Such as Return or Cmd+Shift+S. Cmd is Ctrl on Linux
    #[schemars(with = "String")]
    pub key: Chord,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Scroll {
    #[command(flatten)]
    #[serde(flatten)]
    pub aim: Aim,
    /// Which way
    pub direction: Direction,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Drag {
    #[command(flatten)]
    #[serde(flatten)]
    pub aim: Aim,
    /// The id or label to drop on
    #[arg(long, value_name = "TARGET")]
    pub to: Option<String>,
    /// Or a distance "dx,dy"
    #[arg(long, value_name = "DX,DY", allow_hyphen_values = true)]
    pub by: Option<Pair>,
    /// Keys to hold
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    #[serde(default)]
    pub modifiers: Vec<Modifier>,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Menu {
    /// Such as "File > Save"
    pub path: Option<String>,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct AppCommand {
    /// What to do
    pub action: AppAction,
    /// The app, or for open a file or URL
    pub name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AppAction {
    Launch,
    Activate,
    Hide,
    Quit,
    Open,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct WindowCommand {
    /// What to do
    pub action: WindowAction,
    /// For move "x,y"; for resize "width,height"
    #[arg(value_name = "X,Y")]
    pub to: Option<Pair>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WindowAction {
    Move,
    Resize,
    Minimize,
    Restore,
    Fullscreen,
    Raise,
    Close,
}
