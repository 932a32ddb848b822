//! Real apps on private desktops, judged from outside the product. `scripts/test` installs what these need.
#![cfg(target_os = "linux")]

mod automations;
mod backend;
#[path = "../common/mod.rs"]
mod common;
mod sandbox;
mod self_test;
mod support;
mod tasks;
