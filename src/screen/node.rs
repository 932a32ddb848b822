//! A window's tree as a backend reports it: translated, but not yet labelled or pruned.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Chord, Rect, Role};

/// A read stops at these limits and says so in [`Tree::truncated`].
pub const MAX_NODES: usize = 50_000;
pub const MAX_DEPTH: usize = 200;
/// A longer value is cut and marked [`States::CLIPPED`].
pub const MAX_VALUE_CHARS: usize = 4_000_000;

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct States: u32 {
        const DISABLED = 1;
        /// Has the keyboard focus of its window, whether or not that window is in front.
        const FOCUSED = 1 << 1;
        const EDITABLE = 1 << 2;
        /// Can be on or off although its role does not say so, as some menu items and cells can.
        const CHECKABLE = 1 << 3;
        const CHECKED = 1 << 4;
        const MIXED = 1 << 5;
        const SELECTABLE = 1 << 6;
        const SELECTED = 1 << 7;
        /// A list in which several items can be selected at once.
        const MULTI_SELECT = 1 << 8;
        const EXPANDABLE = 1 << 9;
        const EXPANDED = 1 << 10;
        /// Shuts out the rest of its window: a sheet, an in-page dialog, an open menu or popover.
        const MODAL = 1 << 11;
        /// The button that Return presses.
        const DEFAULT = 1 << 12;
        const INVALID = 1 << 13;
        const BUSY = 1 << 14;
        /// Reacts to a click although its role does not say so.
        const CLICKABLE = 1 << 15;
        /// Has content out of view that scrolling would show.
        const SCROLLABLE = 1 << 16;
        /// Inside a closed menu or pop-up. Descendants inherit it.
        const FOLDED = 1 << 17;
        /// Scrolled out of view, but the backend can bring it in. Descendants inherit it.
        const OFFSCREEN = 1 << 18;
        /// The value is only the start of the real one.
        const CLIPPED = 1 << 19;
        const DRAGGABLE = 1 << 20;
        /// Shows more when the pointer rests on it.
        const HOVERABLE = 1 << 21;
        /// The platform marks this message as an error, whatever its words.
        const ERROR = 1 << 22;
        /// Read from the window's picture. The app knows no such node, so only its place can be aimed at.
        const PICTURED = 1 << 30;
    }
}

/// A backend's own reference to a node or window. It lives as long as the snapshot that holds it,
/// so no backend needs a table of handles that could grow or go stale.
#[derive(Clone, Default)]
pub struct Handle(Option<Arc<dyn Any + Send + Sync>>);

impl Handle {
    pub fn new(reference: impl Any + Send + Sync) -> Self {
        Self(Some(Arc::new(reference)))
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.as_deref()?.downcast_ref()
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Handle")
    }
}

/// The number held by a slider, stepper, progress bar or scroll bar.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Range {
    pub value: f64,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

/// One element. An empty string means that the app gave none.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Node {
    pub role: Role,
    /// The accessible name, without toolkit noise such as class names. For `Text`, the text itself.
    pub name: String,
    /// The text of the element that the app declares to be this one's label.
    pub labelled_by: String,
    pub placeholder: String,
    /// Its tooltip or description.
    pub help: String,
    /// A developer's name for it, if that survives a restart of the app.
    pub identifier: String,
    /// A field's exact content, never trimmed, or a pop-up's shown option. Never set for a password field.
    pub value: Option<String>,
    /// How many characters a password field holds.
    pub secret_length: Option<usize>,
    pub range: Option<Range>,
    pub states: States,
    /// In the same space as the window's bounds.
    pub bounds: Option<Rect>,
    /// The keys that trigger it from anywhere in the window.
    pub shortcut: Option<Chord>,
    /// Equal for the same live element from one read to the next, even if its name or place changed.
    /// Zero when the backend cannot tell.
    pub key: u64,
    pub children: Vec<Node>,
    #[serde(skip)]
    pub handle: Handle,
}

impl Node {
    pub fn new(role: Role, name: impl Into<String>) -> Self {
        Self { role, name: name.into(), ..Self::default() }
    }

    /// Whether any of `states` holds.
    pub fn is(&self, states: States) -> bool {
        self.states.intersects(states)
    }

    /// Stores `text` as the value, cut to [`MAX_VALUE_CHARS`].
    pub fn set_value(&mut self, mut text: String) {
        if let Some((end, _)) = text.char_indices().nth(MAX_VALUE_CHARS) {
            text.truncate(end);
            self.states |= States::CLIPPED;
        }
        self.value = Some(text);
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tree {
    pub root: Node,
    /// The read hit its deadline or a limit, so absence proves nothing.
    pub truncated: bool,
}
