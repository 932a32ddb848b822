//! The DevTools backend against a real Chromium, judged by what the pages' own server received.

mod acting;
mod binary;
#[path = "../common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod focus;
mod goals;
mod lifetime;
mod page;
mod reading;
mod site;
#[cfg(target_os = "linux")]
#[allow(dead_code, unused_imports, reason = "only the desk is used here")]
#[path = "../desktop/support/mod.rs"]
mod support;
