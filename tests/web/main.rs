//! The DevTools backend against a real Chromium, judged by what the pages' own server received.

mod acting;
mod lifetime;
mod page;
mod reading;
mod site;
