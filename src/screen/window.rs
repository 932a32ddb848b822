//! Apps and their top-level windows.

use serde::{Deserialize, Serialize};

use super::{Handle, Rect};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct App {
    pub pid: u32,
    pub name: String,
    /// Other names that it answers to: bundle id, executable, desktop entry, translated name.
    pub aliases: Vec<String>,
}

impl App {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.name.as_str()).chain(self.aliases.iter().map(String::as_str))
    }

    pub fn answers_to(&self, wanted: &str) -> bool {
        self.names().any(|name| same_app_name(name, wanted))
    }
}

/// Whether two app names differ only in case, spacing and punctuation.
pub fn same_app_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let name = name.strip_suffix(".app").unwrap_or(name);
        name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b)) && letters(a).next().is_some()
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    /// The same in every jev-pilot process for as long as the window lives. Below 2^53, for JSON's sake.
    pub id: u64,
    pub pid: u32,
    pub title: String,
    pub bounds: Option<Rect>,
    /// A dialog, as opposed to a document or main window.
    pub dialog: bool,
    /// Shuts out its parent, or the whole app if it has none.
    pub modal: bool,
    /// The window that a dialog belongs to.
    pub parent: Option<u64>,
    /// The window that the app would give the keyboard to.
    pub active: bool,
    pub minimized: bool,
    #[serde(skip)]
    pub handle: Handle,
}
