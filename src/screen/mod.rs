//! Plain data about what is on screen. Nothing here does I/O.

mod colours;
mod diff;
mod element;
mod geometry;
mod identity;
mod keys;
mod labels;
mod node;
mod role;
mod snapshot;
mod window;
pub mod words;

pub use colours::colour_code;
pub use diff::Difference;
pub use element::Element;
pub use geometry::{Point, Rect};
pub use identity::{Fingerprint, Id, NotAnId, Twin, digest};
pub use keys::{Chord, Key, Modifiers, NotAKey};
pub use node::{Handle, MAX_DEPTH, MAX_NODES, MAX_VALUE_CHARS, Node, Range, States, Tree};
pub use role::Role;
pub use snapshot::Snapshot;
pub use window::{App, Window, same_app_name};
