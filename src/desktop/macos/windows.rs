//! An app's windows.

use super::facts::Facts;
use super::link::{Answer, Link, unless_gone};
use super::system::Element;
use crate::screen::{Handle, Window};

/// Apps keep untitled strips and specks among their windows.
const SMALLEST: i32 = 40;
/// Marks an id that is not the window server's, whose numbers have 32 bits.
const MADE_UP: u64 = 1 << 52;

const APP: &[&str] = &["AXWindows", "AXFocusedWindow", "AXMainWindow", "AXHidden"];
const WINDOW: &[&str] = &["AXRole", "AXSubrole", "AXTitle", "AXPosition", "AXSize", "AXModal", "AXMinimized"];

pub(super) async fn list(link: &Link, pid: u32) -> Answer<Vec<Window>> {
    let app = link.facts(&link.system.application(pid), APP).await?;
    let mut elements = app.elements("AXWindows").to_vec();
    // `AXWindows` leaves out what is on another Space.
    let preferred: Vec<_> = ["AXFocusedWindow", "AXMainWindow"].iter().filter_map(|name| app.element(name)).collect();
    for &window in &preferred {
        if !elements.contains(window) {
            elements.push(window.clone());
        }
    }
    let mut windows = Vec::new();
    for element in &elements {
        windows.extend(unless_gone(describe(link, pid, element).await)?.flatten());
    }
    // The focused one may be a sheet, which is part of its window.
    let place = |element: &Element| windows.iter().position(|window| window.handle.get() == Some(element));
    let active = preferred.into_iter().find_map(place).or_else(|| windows.iter().position(|window| !window.minimized));
    if let Some(active) = active {
        windows[active].active = true;
    }
    // A hidden app's windows are as far out of sight as minimized ones, and come back the same way.
    windows.iter_mut().for_each(|window| window.minimized |= app.is("AXHidden"));
    Ok(windows)
}

async fn describe(link: &Link, pid: u32, element: &Element) -> Answer<Option<Window>> {
    let facts = link.facts(element, WINDOW).await?;
    if !is_real(&facts) {
        return Ok(None);
    }
    let (modal, minimized) = (facts.is("AXModal"), facts.is("AXMinimized"));
    Ok(Some(Window {
        id: id(link, element).await?,
        pid,
        title: facts.text("AXTitle").to_owned(),
        bounds: facts.frame(),
        // Any window calls itself a dialog while it is minimized.
        dialog: modal || (!minimized && matches!(facts.subrole(), "AXDialog" | "AXSystemDialog")),
        modal,
        minimized,
        handle: Handle::new(element.clone()),
        ..Window::default()
    }))
}

fn is_real(facts: &Facts) -> bool {
    let tiny = facts.frame().is_some_and(|frame| frame.width.min(frame.height) < SMALLEST);
    facts.role() == "AXWindow" && !(tiny && facts.text("AXTitle").is_empty())
}

pub(super) async fn id(link: &Link, window: &Element) -> Answer<u64> {
    let asked = window.clone();
    let number = link.ask(move |system, timeout| system.window_number(&asked, timeout)).await?;
    Ok(number.filter(|&number| number != 0).map_or(MADE_UP | (window.key() % MADE_UP), u64::from))
}
