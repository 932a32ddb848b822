//! One action from start to end: aim again, check the policy, send once, check the effect.

use super::attempt::{Attempt, STILL_FRESH};
use super::effect::{Expected, Finding};
use super::route::route;
use super::{Action, Control, Gesture, Permit, Reason, Report, Result, Sent, Stop, Target};
use crate::deadline::Deadline;
use crate::desktop::Platform;
use crate::screen::{Chord, Element, Role, Snapshot};

impl Control {
    /// Carries out an action that was decided on `seen`. An error means that nothing was sent.
    pub async fn act(
        &self,
        target: &mut Target,
        seen: &Snapshot,
        action: &Action,
        permit: &mut Permit,
        deadline: &Deadline,
    ) -> Result<Report> {
        let action = &self.for_platform(action);
        self.watch(target, deadline).await?;
        let fresh =
            target.latest.clone().filter(|(read, _)| read.elapsed() < STILL_FRESH && !target.may_have_changed());
        let look = async {
            match fresh {
                Some((_, snapshot)) => Ok(snapshot),
                None => self.look(target, deadline).await,
            }
        };
        let (session, before) = tokio::try_join!(self.guard_session(deadline), look)?;
        let element = aim(seen, &before, action)?;
        permit.check(&before, action)?;
        if commits(element, action) {
            target.entries.verify(&before)?;
        }
        self.ambient().about_to_act(&before);

        let mut attempt = Attempt {
            control: self,
            target,
            permit,
            deadline,
            session,
            sent: Sent::No,
            route: None,
            took_foreground: false,
        };
        let effect = attempt.carry_out(element, action).await;
        let effect = attempt.as_foreseen(&before, effect).await;
        if attempt.sent == Sent::No
            && let Err(stop) = effect
        {
            return Err(stop);
        }
        let notice = attempt.give_focus_back(action).await;
        let Attempt { sent, route, .. } = attempt;
        let after = target.latest.as_ref().map_or(&before, |(_, after)| after).clone();
        if sent != Sent::No {
            permit.spend(&before, action);
            self.ambient().acted(&after);
        }
        match after.successor(element).filter(|_| effect.as_ref().is_ok_and(|proof| proof.exact)) {
            Some(control) => {
                // Setting a value opens no window, so one that comes now is the user's.
                target.acted = false;
                target.entries.note(control);
            }
            None => target.entries.hand_over(&after, commits(element, action)),
        }
        Ok(Report {
            effect,
            sent,
            route,
            before: before.clone(),
            after,
            looks: std::mem::take(&mut target.looks),
            notice,
        })
    }

    /// What the policy and the target's state say about an action, without sending it. True if it holds already.
    pub fn rehearse(&self, snapshot: &Snapshot, action: &Action, permit: &Permit) -> Result<bool> {
        let action = &self.for_platform(action);
        aim(snapshot, snapshot, action)?;
        permit.check(snapshot, action)?;
        Ok(self.holds(snapshot, action) == Some(true))
    }

    /// Whether the state that `action` asks for holds. `None` for an action that is not about a state.
    pub fn holds(&self, snapshot: &Snapshot, action: &Action) -> Option<bool> {
        let target = snapshot.get(action.target)?;
        let expected = match (&action.gesture, &action.text) {
            (Gesture::Choose, Some(text)) => Expected::Chosen(text.shown().to_owned()),
            (Gesture::Click, _) => return None,
            _ => route(action, target, &self.rules.redactor).ok()?.expected,
        };
        expected.is_state().then(|| expected.find(target, snapshot) == Finding::Holds)
    }

    /// Fails if a value that was entered, and not yet handed to the app by a command, no longer reads back.
    pub fn verify_entries(&self, target: &Target, snapshot: &Snapshot) -> Result<()> {
        target.entries.verify(snapshot)
    }

    fn for_platform(&self, action: &Action) -> Action {
        let platform = self.desktop.platform();
        let mac = platform == Platform::MacOs || (platform == Platform::Web && cfg!(target_os = "macos"));
        let mut action = action.clone();
        if let Gesture::Press(Chord { modifiers, .. })
        | Gesture::Pointer { modifiers, .. }
        | Gesture::Drag { modifiers, .. } = &mut action.gesture
        {
            *modifiers = modifiers.for_keyboard(mac);
        }
        action
    }
}

/// Finds the action's target in the present snapshot, and refuses if the screen is no longer the one decided on.
fn aim<'a>(seen: &Snapshot, now: &'a Snapshot, action: &Action) -> Result<Element<'a>> {
    if matches!(action.gesture, Gesture::OpenApp(_) | Gesture::SwitchWindow(_)) {
        return Ok(now.root());
    }
    if now.closed {
        return Err(Stop::new(Reason::WindowGone, format!("{} has closed.", seen.title())));
    }
    let object = || action.object(seen);
    if now.surface().id() != seen.surface().id() {
        return Err(Stop::new(
            Reason::Stale,
            format!("A dialog or menu came or went before {} could be used.", object()),
        ));
    }
    let element = now
        .get(action.target)
        .ok_or_else(|| Stop::new(Reason::Stale, format!("{} is gone or has changed.", object())))?;
    // OK means something else once its question has changed.
    if super::risk(now, action) != super::risk(seen, action) {
        return Err(Stop::new(Reason::Stale, format!("What {} would do has changed since it was picked.", object())));
    }
    if !now.surface().holds(element) && !matches!(action.gesture, Gesture::Window(_) | Gesture::App(_)) {
        return Err(Stop::new(Reason::Covered, format!("{} is behind {}.", object(), now.surface().describe())));
    }
    let owner_disabled =
        element.ancestors().any(|above| matches!(above.role, Role::PopUp | Role::Menu) && !above.enabled());
    if (!element.enabled() || owner_disabled) && element.order() != 0 && action.gesture != Gesture::Hover {
        return Err(Stop::new(Reason::Disabled, format!("{} is disabled.", object())));
    }
    Ok(element)
}

/// Whether an action may hand the form's values to the app.
fn commits(target: Element<'_>, action: &Action) -> bool {
    match action.gesture {
        Gesture::Click | Gesture::Pointer { .. } | Gesture::Perform(_) => {
            !target.role.is_input() && target.role != Role::Tab && target.checked().is_none()
        }
        Gesture::Menu | Gesture::Press(_) | Gesture::Keypad => true,
        _ => false,
    }
}
