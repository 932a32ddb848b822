//! Automation files, replay, rows, schedules and journals. None of this needs a desktop.

#[path = "../common/mod.rs"]
mod common;
#[allow(dead_code, reason = "the core's tests use the rest")]
#[path = "../core/scene.rs"]
mod scene;

mod files;
mod formats;
mod home;
mod replay;
mod rows;
mod schedules;
