//! The seam's implementation: the only code here that needs a Mac, and the only `unsafe` in the crate.
#![allow(unsafe_code)]

mod ax;
mod events;
mod values;
pub(super) mod vision;
mod workspace;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use core_graphics::access::ScreenCaptureAccess;

use super::system::{
    AxResult, ClipboardItem, Destination, Element, Event, Grant, Login, Process, Subscription, System, Value,
};
use crate::desktop::{Cue, child};
use crate::screen::{Modifiers, Point};

const APP_LOCATIONS: [&str; 5] = [
    "/Applications",
    "/System/Applications",
    "/System/Cryptexes/App/System/Applications",
    "/System/Library/CoreServices/Applications",
    "/System/Library/CoreServices/Finder.app",
];

pub(super) struct Native;

#[async_trait]
impl System for Native {
    fn application(&self, pid: u32) -> Element {
        ax::application(pid).into()
    }

    fn attributes(&self, element: &Element, names: &[&str], timeout: Duration) -> AxResult<Vec<Value>> {
        ax::timed(element, timeout)?.attributes(names)
    }

    fn attribute(&self, element: &Element, name: &str, timeout: Duration) -> AxResult<Value> {
        ax::timed(element, timeout)?.attribute(name)
    }

    fn settable(&self, element: &Element, name: &str, timeout: Duration) -> AxResult<bool> {
        ax::timed(element, timeout)?.settable(name)
    }

    fn set(&self, element: &Element, name: &str, value: &Value, timeout: Duration) -> AxResult<()> {
        ax::timed(element, timeout)?.set(name, value)
    }

    fn actions(&self, element: &Element, timeout: Duration) -> AxResult<Vec<String>> {
        ax::timed(element, timeout)?.actions()
    }

    fn perform(&self, element: &Element, action: &str, timeout: Duration) -> AxResult<()> {
        ax::timed(element, timeout)?.perform(action)
    }

    fn element_at(&self, point: Point, timeout: Duration) -> AxResult<(Element, u32)> {
        ax::element_at(point, timeout)
    }

    fn window_number(&self, window: &Element, timeout: Duration) -> AxResult<u32> {
        ax::timed(window, timeout)?.window_number()
    }

    fn observe(&self, pid: u32, names: &'static [&str], cue: Cue, timeout: Duration) -> AxResult<Subscription> {
        ax::observe(pid, names, cue, timeout)
    }

    fn post(&self, event: &Event, to: Destination) -> bool {
        events::post(event, to).is_ok()
    }

    fn key_char(&self, code: u16, held: Modifiers) -> Option<char> {
        events::key_char(code, held)
    }

    fn pointer(&self) -> Option<Point> {
        events::pointer()
    }

    fn since_last_input(&self) -> Option<Duration> {
        events::since_last_input()
    }

    fn login(&self) -> Option<Login> {
        events::login()
    }

    fn granted(&self, grant: Grant) -> bool {
        match grant {
            Grant::Accessibility => ax::trusted(),
            Grant::ScreenRecording => ScreenCaptureAccess.preflight(),
        }
    }

    fn turn_run_loop(&self) {
        workspace::turn_run_loop();
    }

    fn processes(&self) -> Vec<Process> {
        workspace::processes()
    }

    fn process(&self, pid: u32) -> Option<Process> {
        workspace::with_app(pid, workspace::describe).flatten()
    }

    fn frontmost(&self) -> Option<u32> {
        workspace::frontmost()
    }

    fn activate(&self, pid: u32) -> bool {
        workspace::activate(pid)
    }

    fn terminate(&self, pid: u32) -> bool {
        workspace::with_app(pid, |app| app.terminate()).unwrap_or(false)
    }

    fn opener(&self, document: &url::Url) -> Option<PathBuf> {
        workspace::opener(document)
    }

    fn display_name(&self, bundle: &Path) -> String {
        workspace::display_name(bundle)
    }

    fn app_locations(&self) -> Vec<PathBuf> {
        APP_LOCATIONS.iter().map(PathBuf::from).chain(dirs::home_dir().map(|home| home.join("Applications"))).collect()
    }

    fn clipboard(&self) -> Vec<ClipboardItem> {
        workspace::clipboard()
    }

    fn set_clipboard(&self, items: &[ClipboardItem]) -> Option<isize> {
        workspace::set_clipboard(items)
    }

    fn clipboard_changes(&self) -> isize {
        workspace::clipboard_changes()
    }

    async fn run(&self, program: &str, arguments: &[OsString]) -> Result<(), String> {
        let mut command = child::command(program);
        command.args(arguments).stderr(Stdio::piped()).kill_on_drop(true);
        let output = command.output().await.map_err(|error| error.to_string())?;
        if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()) }
    }
}
