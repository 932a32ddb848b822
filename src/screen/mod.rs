//! Plain data about what is on screen. Nothing here does I/O.

mod geometry;
mod keys;
mod node;
mod role;
mod window;

pub use geometry::{Point, Rect};
pub use keys::{Chord, Key, Modifiers, NotAKey};
pub use node::{Handle, MAX_DEPTH, MAX_NODES, MAX_VALUE_CHARS, Node, Range, States, Tree};
pub use role::Role;
pub use window::{App, Window, same_app_name};
