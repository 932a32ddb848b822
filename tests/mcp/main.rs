//! The MCP server on real apps, with the official Python SDK as its client.
#![cfg(target_os = "linux")]

mod client;
#[path = "../common/mod.rs"]
mod common;
mod server;
#[allow(dead_code, unused_imports, reason = "the desktop tests use the rest")]
#[path = "../desktop/support/mod.rs"]
mod support;
mod tasks;
