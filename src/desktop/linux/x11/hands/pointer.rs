//! Clicks, hovering and drags with the real pointer.

use std::time::Duration;

use x11rb::protocol::xproto::{self as core, ConnectionExt, KeyButMask};

use super::{Halt, Hands};
use crate::desktop::Refusal;
use crate::desktop::linux::x11::{Reply, until};
use crate::screen::{Modifiers, Point};

const BETWEEN_CLICKS: Duration = Duration::from_millis(30);
const DRAG_STEPS: i32 = 12;
/// Toolkits see a drag only in motion that takes time.
const DRAG_STEP: Duration = Duration::from_millis(12);

impl Hands {
    /// Moves the pointer, unless the user has moved it since we last did.
    fn move_to(&mut self, to: Point) -> Result<(), Halt> {
        self.deadline.check("the pointer")?;
        let now = self.position()?;
        let (home, expected) = self.pointer.take().unwrap_or((now, now));
        if now != expected {
            return Err(Refusal::UserActive.into());
        }
        self.pointer = Some((home, to));
        self.fake(core::MOTION_NOTIFY_EVENT, 0, to)?;
        // The pointer stands still while a window manager looks at a press, which must not pass for the user's doing.
        until(|| Ok(self.position()? == to))?;
        Ok(())
    }

    fn position(&self) -> Reply<Point> {
        let pointer = self.x.connection.query_pointer(self.x.root)?.reply()?;
        Ok(Point { x: pointer.root_x.into(), y: pointer.root_y.into() })
    }

    /// Refuses a point where the pointer would meet anything but the window or its app's menus.
    fn check_target(&self, point: Point) -> Result<(), Halt> {
        if !self.x.bounds(self.x.root)?.is_some_and(|screen| screen.contains(point)) {
            return Err(Refusal::Unsupported("that point is off the screen".to_owned()).into());
        }
        let own = self.x.top_level_of(self.window)?;
        let reachable = until(|| {
            let top = self
                .x
                .connection
                .translate_coordinates(self.x.root, self.x.root, point.x as i16, point.y as i16)?
                .reply()?
                .child;
            Ok(Some(top) == own || (self.x.top_levels()?.0.contains(&top) && self.x.pids(&[top])? == [self.pid]))
        })?;
        if reachable { Ok(()) } else { Err(Refusal::Covered("another window".to_owned()).into()) }
    }

    pub fn click(&mut self, at: Point, button: u8, count: u8, modifiers: Modifiers) -> Result<(), Halt> {
        self.check_target(at)?;
        self.move_to(at)?;
        self.hold(modifiers)?;
        for click in 0..count {
            // Clicks of one instant can be lost while a window manager holds the first back to pass it on.
            if click > 0 {
                self.x.sync()?;
                std::thread::sleep(BETWEEN_CLICKS);
            }
            self.sent = true;
            self.fake(core::BUTTON_PRESS_EVENT, button, at)?;
            self.fake(core::BUTTON_RELEASE_EVENT, button, at)?;
        }
        // A window manager looks at a click before it lets it through. Moving on before then can cancel it.
        let buttons = KeyButMask::BUTTON1 | KeyButMask::BUTTON2 | KeyButMask::BUTTON3;
        until(|| Ok(!self.x.connection.query_pointer(self.x.root)?.reply()?.mask.intersects(buttons)))?;
        Ok(self.release()?)
    }

    /// The pointer stays there, or nothing would come of it.
    pub fn hover(&mut self, at: Point) -> Result<(), Halt> {
        self.check_target(at)?;
        self.move_to(Point { x: (at.x - 1).max(0), ..at })?;
        self.move_to(at)?;
        (self.sent, self.pointer) = (true, None);
        Ok(())
    }

    pub fn drag(&mut self, from: Point, to: Point, modifiers: Modifiers) -> Result<(), Halt> {
        self.check_target(from)?;
        self.check_target(to)?;
        self.move_to(from)?;
        self.hold(modifiers)?;
        self.press(core::BUTTON_PRESS_EVENT, 1)?;
        for step in 1..=DRAG_STEPS {
            let along = |start: i32, end: i32| start + (end - start) * step / DRAG_STEPS;
            let next = Point { x: along(from.x, to.x), y: along(from.y, to.y) };
            self.move_to(next)?;
            if step == 1 {
                // The pointer stands still while the window manager looks at the press, which is not the user's doing.
                until(|| Ok(self.position()? != from || next == from))?;
            }
            std::thread::sleep(DRAG_STEP);
        }
        self.x.catch_up(self.window)?;
        Ok(self.release()?)
    }
}
