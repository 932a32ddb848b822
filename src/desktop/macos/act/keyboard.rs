//! Key events.

use std::time::Duration;

use super::keymap::{self, Stroke};
use super::{Act, Step, target, unsupported};
use crate::desktop::macos::menus::triggered_by;
use crate::desktop::macos::system::{Destination, Event};
use crate::desktop::macos::walk::Walk;
use crate::desktop::{Detail, Reach, Refusal};
use crate::screen::{Chord, Modifiers, Node, Point};

/// Apps drop keys that come faster than this, or right after a change of focus.
const BETWEEN_KEYS: Duration = Duration::from_millis(3);
const BEFORE_KEYS: Duration = Duration::from_millis(15);
/// About ten seconds of typing.
const MAX_TYPED_CHARS: usize = 2_000;

/// A typed line break is Return and a typed tab moves the focus.
pub(super) fn typeable(text: &str) -> bool {
    !text.contains(char::is_control) && text.chars().count() <= MAX_TYPED_CHARS
}

/// A run of keys to one destination.
pub(super) struct Keyboard<'a> {
    act: &'a Act<'a>,
    to: Destination,
    pointer: Option<Point>,
}

impl Act<'_> {
    /// Call it after [`Act::ready_for_keys`].
    pub(super) async fn keyboard(&self) -> Step<Keyboard<'_>> {
        self.link.pause(BEFORE_KEYS).await?;
        // While another process holds secure input, the real keyboard may lead to its password prompt.
        let prompt = self.system().login().and_then(|login| login.secure_input).is_some_and(|pid| pid != self.pid);
        let real = self.reach == Reach::Foreground && !prompt;
        let to = if real { Destination::Desktop } else { Destination::Process(self.pid) };
        Ok(Keyboard { act: self, to, pointer: self.system().pointer() })
    }

    pub(super) fn stroke(&self, chord: Chord) -> Step<Stroke> {
        keymap::stroke(self.system(), chord)
            .ok_or_else(|| unsupported(format!("the keyboard layout has no {} key", chord.key)))
    }

    pub(super) async fn key(&self, chord: Chord, focus: Option<&Node>) -> Step {
        let stroke = self.stroke(chord)?;
        self.ready_for_keys().await?;
        if let Some(node) = focus {
            self.focus(&self.usable(node).await?.of).await?;
        }
        let chord = Chord { modifiers: chord.modifiers.for_keyboard(true), ..chord };
        if chord.modifiers.contains(Modifiers::CMD) && !self.in_front() && self.menu_ignores(chord).await? {
            return Err(Refusal::NeedsForeground.into());
        }
        self.keyboard().await?.send(stroke).await
    }

    /// Whether the chord belongs to a menu item that is disabled, as many are until their app is in front.
    async fn menu_ignores(&self, chord: Chord) -> Step<bool> {
        let Some(bar) = self.link.related(&self.app(), "AXMenuBar").await? else { return Ok(false) };
        let menus = Walk::new(&self.link, Detail::Reachable).menu_bar(&bar).await;
        match triggered_by(&menus, chord) {
            Some(item) => Ok(self.live(&target(item)?.element).await?.is_disabled()),
            None => Ok(false),
        }
    }

    pub(super) async fn keystrokes(&self, text: &str) -> Step {
        if !typeable(text) {
            let limit =
                format!("only one line of up to {MAX_TYPED_CHARS} characters, without tabs, can be typed as keys");
            return Err(unsupported(limit));
        }
        // With no field to read back, keys that an app in the background dropped would go unnoticed.
        if !self.in_front() {
            self.need_foreground()?;
        }
        self.ready_for_keys().await?;
        self.keyboard().await?.type_text(text).await
    }

    pub(super) fn post(&self, event: &Event, to: Destination) -> Step {
        if to == Destination::Desktop {
            self.traces.posting(self.system());
        }
        if self.system().post(event, to) { Ok(()) } else { Err(unsupported("macOS did not accept the input event")) }
    }
}

impl Keyboard<'_> {
    /// A key that only moves the caret or closes a menu, so the operation itself is still unsent.
    pub(super) async fn tap(&self, stroke: Stroke) -> Step {
        self.check()?;
        self.strike(stroke)?;
        Ok(self.act.link.pause(BETWEEN_KEYS).await?)
    }

    pub(super) async fn send(&self, stroke: Stroke) -> Step {
        self.check()?;
        self.act.commit(if self.to == Destination::Desktop { "keyboard" } else { "keys to the process" })?;
        self.strike(stroke)?;
        Ok(self.act.link.pause(BETWEEN_KEYS).await?)
    }

    /// One character an event: an event holds few, and a surrogate pair must stay in one.
    pub(super) async fn type_text(&self, text: &str) -> Step {
        for c in text.chars() {
            self.send(Stroke::typing(c)).await?;
        }
        Ok(())
    }

    fn check(&self) -> Step {
        let disturbed = || !self.act.in_front() || self.act.system().pointer() != self.pointer;
        if self.to == Destination::Desktop && disturbed() { Err(Refusal::UserActive.into()) } else { Ok(()) }
    }

    /// Nothing is awaited between down and up, so no key can be left held.
    fn strike(&self, Stroke { code, flags, text }: Stroke) -> Step {
        [true, false].into_iter().try_for_each(|down| self.act.post(&Event::Key { code, down, flags, text }, self.to))
    }
}
