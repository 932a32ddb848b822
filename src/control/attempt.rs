//! Sending an action's operations, reading its effect back, and giving the focus back.

use super::effect::{Check, Verdict};
use super::policy::return_button;
use super::route::{Route, route};
use super::{Action, Control, Gesture, IfClosed, Permit, Proof, Reason, Result, Selector, Sent, Stop, Target};
use crate::deadline::Deadline;
use crate::desktop::{AppOperation, Delivery, Operation, Reach, Refusal, Session, WindowOperation};
use crate::screen::words::quoted;
use crate::screen::{Element, Key, Role, Snapshot, States};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

/// A snapshot that was finished this recently, with no event since it was begun, is as good as a new one.
pub(super) const STILL_FRESH: Duration = Duration::from_millis(50);

pub(super) const EXACT: Proof = Proof { exact: true, contained: true };

/// The state of one action while it is carried out.
pub(super) struct Attempt<'a> {
    pub control: &'a Control,
    pub target: &'a mut Target,
    pub permit: &'a mut Permit,
    pub deadline: &'a Deadline,
    pub session: Session,
    pub sent: Sent,
    pub route: Option<&'static str>,
    pub took_foreground: bool,
}

fn takes_front(action: &Action) -> bool {
    matches!(action.gesture, Gesture::App(AppOperation::Activate) | Gesture::Window(WindowOperation::Raise))
}

impl Attempt<'_> {
    pub(super) async fn carry_out(&mut self, element: Element<'_>, action: &Action) -> Result<Proof> {
        if self.control.holds(element.snapshot, action) == Some(true) {
            return Ok(EXACT);
        }
        match (&action.gesture, &action.text) {
            (Gesture::OpenApp(name), _) => {
                *self.target = self.control.find(&Selector::app(name), IfClosed::Launch, self.deadline).await?;
                self.moved().await
            }
            (Gesture::SwitchWindow(id), _) => {
                let window = element.snapshot.others.iter().find(|window| window.id == *id);
                self.target
                    .switch_to(window.ok_or_else(|| Stop::new(Reason::Stale, "That window has closed."))?.clone());
                self.moved().await
            }
            (Gesture::Keypad, _) => self.compute(element, action).await,
            (Gesture::Choose | Gesture::Menu, Some(text)) => {
                self.open_and_pick(element, action.gesture.clone(), text.shown()).await
            }
            _ if element.is(States::OFFSCREEN) && !element.is(States::FOLDED) => {
                let revealed = self.reveal(element).await?;
                let gone = || Stop::new(Reason::Stale, format!("{} went away when scrolled to.", element.describe()));
                let now = revealed
                    .successor(element)
                    .filter(|now| now.context() == element.context() || now.within(Role::Row).is_none());
                self.single(now.filter(|now| now.label() == element.label()).ok_or_else(gone)?, action).await
            }
            _ => {
                let released = self.await_release(element).await?;
                self.single(released.as_ref().and_then(|now| now.get(element.id())).unwrap_or(element), action).await
            }
        }
    }

    async fn moved(&mut self) -> Result<Proof> {
        self.control.watch(self.target, self.deadline).await?;
        self.control.look(self.target, self.deadline).await?;
        Ok(Proof { exact: false, contained: false })
    }

    /// Scrolls an element into view first, so that the scrolling is not taken for the action's effect.
    async fn reveal(&mut self, element: Element<'_>) -> Result<Arc<Snapshot>> {
        self.send(element, Operation::Reveal(element.node())).await?;
        self.sent = Sent::No;
        let in_view = |now: &Snapshot| now.successor(element).filter(|now| now.showing()).map(drop);
        Ok(self.control.look_until(self.target, super::effect::PATIENCE, self.deadline, in_view).await?.0)
    }

    pub(super) async fn single(&mut self, element: Element<'_>, action: &Action) -> Result<Proof> {
        let mut route = route(action, element, &self.control.rules.redactor)?;
        if let Err(stop) = self.send(element, route.operation).await {
            // Return on a default button can be had without the keyboard.
            let focus = (element != element.snapshot.surface()).then_some(element).or(element.snapshot.focused());
            let is_return = action.gesture == Gesture::Press(Key::Return.into());
            let button = return_button(element.snapshot, focus)
                .filter(|_| is_return && matches!(stop.reason, Reason::ForegroundRequired | Reason::Unsupported));
            route.witness = button.ok_or(stop)?;
            self.send(route.witness, Operation::Press(route.witness.node())).await?;
        }
        let proof = self.confirm(&route, action.text.as_ref().map(|text| text.shown())).await?;
        if self.sent == Sent::Maybe && matches!(action.gesture, Gesture::Drag { .. }) {
            return Err(Stop::new(Reason::Unverified, "The drag was cut short, so it may have ended anywhere."));
        }
        if takes_front(action) {
            self.await_front().await?;
        }
        Ok(proof)
    }

    /// A window is its app's active one also in the background, so only the desktop can say that it is in front.
    async fn await_front(&mut self) -> Result<()> {
        let until = Instant::now() + super::effect::PATIENCE;
        while self
            .control
            .desktop
            .session(self.deadline)
            .await?
            .front
            .is_some_and(|front| front.pid != self.target.app.pid)
        {
            if Instant::now() >= until {
                return Err(Stop::new(Reason::NoEffect, "It was sent, but another app is still in front."));
            }
            self.target.next_cue(until, self.deadline).await?;
        }
        Ok(())
    }

    /// Sends one operation, in the background if there is a way.
    pub(super) async fn send(&mut self, element: Element<'_>, operation: Operation<'_>) -> Result<()> {
        let (desktop, window) = (&self.control.desktop, &element.snapshot.window);
        self.deadline.check("the next action")?;
        let mut delivery = desktop.perform(window, operation, Reach::Background, self.deadline).await?;
        if delivery == Delivery::NotSent(Refusal::NeedsForeground)
            && (self.control.rules.foreground || self.session.private)
        {
            if !self.took_foreground && !self.session.private {
                let waited = Instant::now();
                self.control.await_idle(self.deadline).await?;
                if waited.elapsed() > STILL_FRESH {
                    // The user was busy, perhaps in this very window.
                    let now = self.control.look(self.target, self.deadline).await?;
                    // Where a window is does not matter for restoring or raising it, and minimizing may be animated.
                    let whole = matches!(operation, Operation::Window(_) | Operation::App(_));
                    let moved = !whole && now.window.bounds != element.snapshot.window.bounds;
                    if moved || now.surface().id() != element.snapshot.surface().id() || now.get(element.id()).is_none()
                    {
                        return Err(Stop::new(
                            Reason::Stale,
                            "The window changed while waiting for the user to pause.",
                        ));
                    }
                    self.session = self.control.guard_session(self.deadline).await?;
                }
            }
            self.took_foreground = true;
            delivery = desktop.perform(window, operation, Reach::Foreground, self.deadline).await?;
        }
        let (sent, route) = match delivery {
            Delivery::Sent(route) => (Sent::Yes, route),
            Delivery::Unknown(route) => (Sent::Maybe, route),
            Delivery::NotSent(refusal) => return Err(refused(element, &refusal)),
        };
        self.sent = self.sent.max(sent);
        self.route = Some(route);
        self.target.acted = true;
        Ok(())
    }

    /// Reads again on every cue until the check is settled.
    pub(super) async fn confirm(&mut self, route: &Route<'_>, entered: Option<&str>) -> Result<Proof> {
        let before = route.witness.snapshot;
        let values = before.all().filter(|field| field.is_editable()).filter_map(|field| field.node().value.as_deref());
        let mut check =
            Check::new(route.witness, &route.expected, route.or_any_change, values.chain(entered).collect());
        loop {
            let read_at = Instant::now();
            let after = self.control.look(self.target, self.deadline).await?;
            let verdict = check.judge(&after, read_at, &mut self.control.ambient());
            match verdict {
                Verdict::Settled(effect) => return effect,
                Verdict::Pending { .. } if self.is_as_foreseen(before, &after) => {
                    return Ok(super::effect::SOME_CHANGE);
                }
                Verdict::Pending { until, otherwise } if read_at >= until => {
                    let unknown = otherwise.reason == Reason::NoEffect && (self.sent == Sent::Maybe || after.truncated);
                    return Err(if unknown {
                        Stop::new(Reason::Unverified, "It may have reached the app, but no effect can be seen.")
                    } else {
                        otherwise
                    });
                }
                Verdict::Pending { until, .. } => self.target.next_cue(until, self.deadline).await?,
            }
        }
    }

    /// Returns the keyboard to whoever had it, and says so if the app had taken it unasked.
    pub(super) async fn give_focus_back(&self, action: &Action) -> Option<String> {
        let asked = takes_front(action);
        let app = &self.target.app;
        let front = self
            .session
            .front
            .filter(|front| !self.session.private && !asked && (front.pid != app.pid || self.took_foreground))?;
        // Its own deadline, since this matters most when the run was interrupted.
        let deadline = Deadline::after(Duration::from_secs(1));
        let now = self
            .control
            .desktop
            .session(&deadline)
            .await
            .ok()?
            .front
            .filter(|now| now.pid == app.pid && *now != front)?;
        // A menu closes when its app loses the keyboard, and the next action needs it.
        let menu_open = self.target.latest.as_ref().is_some_and(|(_, after)| after.surface().is_open_menu());
        if menu_open
            || (now.pid == front.pid && self.target.latest.as_ref().is_some_and(|(_, after)| after.window.modal))
        {
            return None;
        }
        let restored = self.control.desktop.refocus(front, &deadline).await.is_ok();
        let outcome = if restored { "it was given back" } else { "it could not be given back" };
        (!self.took_foreground || !restored).then(|| format!("{} took the focus; {outcome}.", quoted(&app.name)))
    }
}

fn refused(element: Element<'_>, refusal: &Refusal) -> Stop {
    let (reason, next) = match refusal {
        Refusal::NeedsForeground => {
            (Reason::ForegroundRequired, " Add --foreground to let it take the focus for a moment.")
        }
        Refusal::Gone => (Reason::Stale, ""),
        Refusal::Disabled => (Reason::Disabled, ""),
        Refusal::Covered(_) => (Reason::Covered, ""),
        Refusal::UserActive => (Reason::UserActive, ""),
        Refusal::Unsupported(_) => (Reason::Unsupported, ""),
    };
    Stop::new(
        reason,
        format!("Nothing was sent to {}: {}.{next}", element.describe(), refusal.to_string().trim_end_matches('.')),
    )
}
