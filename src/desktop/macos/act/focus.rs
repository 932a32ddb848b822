//! Makes sure that keys and menu commands reach the right window and control.

use std::time::Duration;

use super::{Act, SETTLE, Step, unsupported};
use crate::desktop::macos::link::{Answer, Link, unless_gone};
use crate::desktop::macos::system::{Element, Value};
use crate::desktop::{Reach, Refusal};

const ACTIVATION: Duration = Duration::from_secs(2);

/// Brings an app to the front, and says whether it got there.
pub(in crate::desktop::macos) async fn activate(link: &Link, pid: u32) -> Answer<bool> {
    if link.frontmost() == Some(pid) {
        return Ok(true);
    }
    // Since macOS 14 AppKit's request may be declined, which the accessibility one is not. But that needs the app to answer.
    if link.try_set(&link.system.application(pid), "AXFrontmost", Value::Flag(true)).await != Ok(true) {
        link.deadline.check("the app to come to the front")?;
        link.system.activate(pid);
    }
    let mut patience = link.patience(ACTIVATION);
    while patience.lasts().await? {
        if link.frontmost() == Some(pid) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Act<'_> {
    pub(super) fn in_front(&self) -> bool {
        self.link.frontmost() == Some(self.pid)
    }

    /// Whether the app would give keys to our window, or to a sheet or popover of it.
    async fn is_aimed(&self) -> Step<bool> {
        let app = self.link.facts(&self.app(), &["AXFocusedWindow", "AXMainWindow"]).await?;
        match app.element("AXFocusedWindow").or(app.element("AXMainWindow")) {
            Some(focused) => Ok(unless_gone(self.link.is_within(focused, self.window).await)? == Some(true)),
            None => Ok(false),
        }
    }

    /// Keys and menu commands go to an app, which picks the window. This makes it pick ours.
    pub(super) async fn aim(&self) -> Step {
        if self.is_aimed().await? {
            return Ok(());
        }
        if self.in_front() {
            // The user is in another of its windows.
            self.need_foreground()?;
        }
        // A panel can have the focus, but never be the main window.
        if !self.link.try_set(self.window, "AXMain", Value::Flag(true)).await? {
            self.link.try_set(self.window, "AXFocused", Value::Flag(true)).await?;
        }
        let mut patience = self.link.patience(SETTLE);
        while patience.lasts().await? {
            if self.is_aimed().await? {
                return Ok(());
            }
        }
        Err(match self.reach {
            Reach::Background => Refusal::NeedsForeground,
            Reach::Foreground => Refusal::Covered("another window of the app".into()),
        }
        .into())
    }

    pub(super) async fn bring_forward(&self) -> Step {
        self.need_foreground()?;
        if self.link.get(self.window, "AXMinimized").await?.flag() == Some(true) {
            self.link.try_set(self.window, "AXMinimized", Value::Flag(false)).await?;
        }
        // Raising would close a menu that is open in it.
        if self.in_front() && self.is_aimed().await? {
            return Ok(());
        }
        self.trigger(self.window, "AXRaise").await?;
        if !activate(&self.link, self.pid).await? {
            return Err(unsupported("the app did not come to the front"));
        }
        self.aim().await
    }

    /// Readies the window for keys: in front if that is allowed, since some apps take them nowhere else.
    pub(super) async fn ready_for_keys(&self) -> Step {
        if self.reach == Reach::Foreground { self.bring_forward().await } else { self.aim().await }
    }

    pub(super) async fn has_focus(&self, element: &Element) -> Step<bool> {
        if self.link.get(element, "AXFocused").await?.flag() == Some(true) {
            return Ok(true);
        }
        Ok(self.link.related(&self.app(), "AXFocusedUIElement").await?.as_ref() == Some(element))
    }

    /// Says whether the focus could be read back. A field that has it is left alone, or it would select all its text.
    pub(super) async fn try_focus(&self, element: &Element) -> Step<bool> {
        if self.has_focus(element).await? {
            return Ok(true);
        }
        self.link.try_set(element, "AXFocused", Value::Flag(true)).await?;
        let mut patience = self.link.patience(SETTLE);
        while patience.lasts().await? {
            if self.has_focus(element).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) async fn focus(&self, element: &Element) -> Step {
        // A window has been aimed at by now, and never says that it has the focus.
        if element == self.window || self.try_focus(element).await? {
            return Ok(());
        }
        self.need_foreground()?;
        Err(unsupported("it does not take the keyboard focus"))
    }
}
