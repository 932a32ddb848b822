//! The macOS backend over a simulated system. This proves its decisions, and nothing about a real Mac.

mod acting;
mod apps;
mod commands;
mod goals;
mod input;
mod reading;
mod recordings;
mod sim;
mod terminals;
