//! The Linux backend through the `Desktop` trait.

mod forms;
mod input;
mod lifetime;
mod trees;
