//! The portable core, the deciders and the goal loop. None of this needs a desktop.

#[path = "../common/mod.rs"]
mod common;
