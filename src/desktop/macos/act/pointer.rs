//! The real pointer. Mouse events posted to a process are ignored or misplaced too often to be a route.

use std::time::Duration;

use super::{Act, Step, keymap, target, unsupported};
use crate::desktop::macos::idle::Traces;
use crate::desktop::macos::system::{Destination, Element, Event, Motion, System};
use crate::desktop::macos::walk::intersection;
use crate::desktop::{Button, Refusal, Spot};
use crate::screen::{Modifiers, Point};

/// Apps tell a drag from a click by its pace.
const HOLD: Duration = Duration::from_millis(60);
const STEP: Duration = Duration::from_millis(12);
const DRAG_STEPS: i32 = 12;
/// Covers a window being raised and a change of Space.
const UNCOVERING: Duration = Duration::from_millis(800);

pub(in crate::desktop::macos) fn end_hover(system: &dyn System, traces: &Traces) {
    if let Some(home) = traces.end_hover(system) {
        traces.posting(system);
        system.post(&Event::Move(home), Destination::Desktop);
    }
}

/// The borrowed pointer. Dropping it releases any held button and puts the pointer back.
pub(super) struct Pointer<'a> {
    act: &'a Act<'a>,
    home: Option<Point>,
    /// Everywhere we have had it, since its reported place lags behind our events.
    trail: Vec<Point>,
    release: Option<Event>,
}

impl Pointer<'_> {
    /// Fails once the user has moved the pointer, which is then theirs to keep.
    fn check(&mut self) -> Step {
        if self.act.system().pointer().is_some_and(|now| !self.trail.contains(&now)) {
            self.home = None;
            return Err(Refusal::UserActive.into());
        }
        Ok(())
    }

    async fn go(&mut self, to: Point, event: Event) -> Step {
        self.check()?;
        self.trail.push(to);
        self.act.post(&event, Destination::Desktop)?;
        self.act.link.pause(STEP).await?;
        self.check()
    }

    pub(super) fn send(&self, event: &Event) -> Step {
        self.act.commit("pointer")?;
        self.act.post(event, Destination::Desktop)
    }

    fn hold(&mut self, button: Button, at: Point, clicks: u8, flags: u64) -> Step {
        self.send(&Event::Button { button, motion: Motion::Down, at, clicks, flags })?;
        self.release = Some(Event::Button { button, motion: Motion::Up, at, clicks, flags });
        Ok(())
    }

    fn let_go(&mut self) -> Step {
        self.release.take().map_or(Ok(()), |event| self.act.post(&event, Destination::Desktop))
    }
}

impl Drop for Pointer<'_> {
    fn drop(&mut self) {
        let _ = self.let_go();
        if let Some(home) = self.home {
            let _ = self.act.post(&Event::Move(home), Destination::Desktop);
        }
    }
}

impl Act<'_> {
    /// Borrows the pointer and moves it to `at`.
    pub(super) async fn pointer(&self, at: Point) -> Step<Pointer<'_>> {
        let now = self.system().pointer();
        let home = self.traces.end_hover(self.system()).or(now);
        let mut pointer = Pointer { act: self, home, trail: Vec::from_iter(now), release: None };
        pointer.go(at, Event::Move(at)).await?;
        Ok(pointer)
    }

    /// The point of `spot`, once a hit test shows that a click there would reach it.
    pub(super) async fn locate(&self, spot: Spot<'_>) -> Step<Point> {
        let (mut patience, mut obstacle) = (self.link.patience(UNCOVERING), String::new());
        while patience.lasts().await? {
            let (point, wanted) = match spot {
                Spot::Point(point) => (point, self.window),
                Spot::Node(node) => (self.middle(&target(node)?.element).await?, &target(node)?.element),
            };
            let hit = self.link.ask(move |system, timeout| system.element_at(point, timeout)).await?;
            let Some((hit, pid)) = hit else { return Err(unsupported("nothing is on screen at that point")) };
            if self.link.is_within(&hit, wanted).await? {
                return Ok(point);
            }
            // Views that draw their own parts answer for them as a whole.
            if self.link.is_within(wanted, &hit).await? && self.link.is_within(&hit, self.window).await? {
                return Ok(point);
            }
            let other_app = self.system().process(pid).filter(|_| pid != self.pid);
            obstacle = other_app.map_or_else(|| "another part of the app".into(), |process| process.name);
        }
        Err(Refusal::Covered(obstacle).into())
    }

    /// The middle of what shows of an element: a document is far taller than its scroll area.
    async fn middle(&self, element: &Element) -> Step<Point> {
        let mut frame = self.live(element).await?.frame();
        if let Some(area) = self.link.climb(element, |facts| facts.role() == "AXScrollArea").await?
            && let Some(view) = self.link.frame(&area).await?
        {
            frame = frame.map(|frame| intersection(frame, view));
        }
        frame
            .filter(|frame| !frame.is_empty())
            .map(|frame| frame.centre())
            .ok_or_else(|| unsupported("it is not in view"))
    }

    pub(super) async fn click(&self, spot: Spot<'_>, button: Button, count: u8, modifiers: Modifiers) -> Step {
        if let Spot::Node(node) = spot {
            let element = &self.usable(node).await?.of;
            if (button, count, modifiers) == (Button::Left, 2, Modifiers::empty())
                && let Some(open) = self.offered(element, &["AXOpen"]).await?
            {
                return self.send_action(element, open).await;
            }
        }
        self.bring_forward().await?;
        let at = self.locate(spot).await?;
        let mut pointer = self.pointer(at).await?;
        for clicks in 1..=count {
            pointer.hold(button, at, clicks, keymap::flags(modifiers))?;
            pointer.let_go()?;
        }
        Ok(self.link.pause(STEP).await?)
    }

    /// The pointer stays until the keyboard is given back, or what it brought up would vanish unread.
    pub(super) async fn hover(&self, spot: Spot<'_>) -> Step {
        self.bring_forward().await?;
        let at = self.locate(spot).await?;
        self.commit("pointer")?;
        if let Some(home) = self.pointer(at).await?.home.take() {
            self.traces.hovering(home, at);
        }
        Ok(())
    }

    pub(super) async fn drag(&self, from: Spot<'_>, to: Spot<'_>, modifiers: Modifiers) -> Step {
        self.bring_forward().await?;
        let (from, to, flags) = (self.locate(from).await?, self.locate(to).await?, keymap::flags(modifiers));
        let event = |motion, at| Event::Button { button: Button::Left, motion, at, clicks: 1, flags };
        let mut pointer = self.pointer(from).await?;
        // If it is cut short, the button goes up where it went down, so that nothing is dropped halfway.
        pointer.hold(Button::Left, from, 1, flags)?;
        self.link.pause(HOLD).await?;
        for step in 1..=DRAG_STEPS {
            let between = |a: i32, b: i32| a.saturating_add(b.saturating_sub(a).saturating_mul(step) / DRAG_STEPS);
            let at = Point { x: between(from.x, to.x), y: between(from.y, to.y) };
            pointer.go(at, event(Motion::Drag, at)).await?;
        }
        self.link.pause(HOLD).await?;
        pointer.release = Some(event(Motion::Up, to));
        pointer.let_go()?;
        Ok(self.link.pause(STEP).await?)
    }
}
