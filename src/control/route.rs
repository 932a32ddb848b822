//! From an action to the operation that carries it out and the effect that must follow. Pure.

use super::effect::Expected;
use super::policy::command_for;
use super::{Action, Destination, Gesture, Reason, Redactor, Result, Stop, Text};
use crate::desktop::{Button, Operation, Place, Spot};
use crate::screen::words::{quoted, symbol};
use crate::screen::{Element, Key, Modifiers, Role, States};

pub(super) struct Route<'a> {
    pub operation: Operation<'a>,
    /// Whose state tells the effect.
    pub witness: Element<'a>,
    pub expected: Expected,
    /// Any change that it causes is as good as the expected one.
    pub or_any_change: bool,
}

pub(super) fn text_of<'a>(action: &'a Action, target: Element<'_>) -> Result<&'a Text> {
    let missing = || Stop::new(Reason::NeedsText, format!("{} needs a value, and none was given.", target.describe()));
    action.text.as_ref().ok_or_else(missing)
}

fn spot(element: Element<'_>) -> Spot<'_> {
    let pictured = element.bounds.filter(|_| element.is(States::PICTURED));
    pictured.map_or(Spot::Node(element.node()), |bounds| Spot::Point(bounds.centre()))
}

/// For every gesture that is a single operation.
pub(super) fn route<'a>(action: &'a Action, target: Element<'a>, redactor: &Redactor) -> Result<Route<'a>> {
    let snapshot = target.snapshot;
    let node = target.node();
    let exactly = |operation, expected| Route { operation, witness: target, expected, or_any_change: false };
    let loosely = |operation, expected| Route { or_any_change: true, ..exactly(operation, expected) };
    let chosen = || Expected::Chosen(target.label().to_owned());
    let unsuited = |what: &str| Err(Stop::new(Reason::Unsupported, format!("{} {what}.", target.describe())));
    let click = |button| Operation::Click { at: spot(target), button, count: 1, modifiers: Modifiers::empty() };
    Ok(match &action.gesture {
        Gesture::Click if target.is(States::PICTURED) => loosely(click(Button::Left), Expected::Change),
        Gesture::ContextMenu if target.is(States::PICTURED) => loosely(click(Button::Right), Expected::Change),
        Gesture::Write(Place::Caret) | Gesture::Paste if target.order() == 0 && snapshot.is_only_picture() => {
            let text = text_of(action, target)?.reveal();
            if text.contains(char::is_control) {
                return unsuited("shows no field, so a line break or tab could do anything. Press that key by itself");
            }
            loosely(Operation::Keystrokes(text), Expected::Change)
        }
        Gesture::Choose | Gesture::Click if matches!(target.role, Role::Option | Role::Radio) => match target
            .within(Role::PopUp)
        {
            Some(popup) => exactly(Operation::Choose { popup: popup.node(), option: node }, chosen()),
            None => Route { or_any_change: target.role == Role::Option, ..exactly(Operation::Select(node), chosen()) },
        },
        Gesture::Choose | Gesture::Click if matches!(target.role, Role::Tab | Role::Row | Role::Cell) => {
            let reacts = target.is(States::CLICKABLE) || (target.is(States::EXPANDABLE) && target.is(States::SELECTED));
            if reacts {
                loosely(Operation::Press(node), Expected::Change)
            } else {
                loosely(Operation::Select(node), chosen())
            }
        }
        Gesture::Choose => return unsuited("is not something that can be chosen"),
        Gesture::Click if matches!(target.role, Role::CheckBox | Role::Switch) => {
            exactly(Operation::Press(node), Expected::Checked(!target.is(States::CHECKED)))
        }
        Gesture::Click if target.role.is_field() => loosely(Operation::Press(node), Expected::Focused),
        Gesture::Click | Gesture::Menu => loosely(Operation::Press(node), Expected::Change),
        Gesture::Check(on) => match target.checked() {
            Some(_) if target.role == Role::Radio && !on => return unsuited("is turned off only by choosing another"),
            Some(_) if target.role == Role::Radio => exactly(Operation::Select(node), Expected::Checked(true)),
            Some(_) => exactly(Operation::Press(node), Expected::Checked(*on)),
            None if matches!(target.role, Role::Option | Role::Row) => {
                exactly(Operation::Include { item: node, included: *on }, Expected::Checked(*on))
            }
            None => return unsuited("cannot be turned on or off"),
        },
        Gesture::Write(_) | Gesture::Paste => {
            let text = text_of(action, target)?.reveal();
            let at = if let Gesture::Write(at) = action.gesture { at } else { Place::Caret };
            if !target.is_editable() && target.role != Role::Terminal {
                return unsuited("does not take text");
            }
            let expected = match (target.role, at) {
                (Role::PasswordField, Place::Replace) => Expected::SecretLength(text.chars().count()),
                (Role::PasswordField, _) => {
                    Expected::SecretLength(target.secret_length.unwrap_or(0) + text.chars().count())
                }
                _ => Expected::Text { text: redactor.redact(text), at },
            };
            let pastes = action.gesture == Gesture::Paste;
            exactly(
                if pastes {
                    Operation::Paste { field: node, text }
                } else {
                    Operation::Write { field: node, text, at }
                },
                expected,
            )
        }
        Gesture::Set => {
            let value = number_for(target, text_of(action, target)?.shown())?;
            exactly(Operation::SetNumber { control: node, value }, Expected::Number(value))
        }
        Gesture::Press(chord) => match command_for(snapshot, *chord) {
            // The menu item does the same without the keyboard, and whatever the layout.
            Some(item) => Route { witness: item, ..loosely(Operation::Press(item.node()), Expected::Change) },
            None => {
                let focus = (target != snapshot.surface()).then_some(node);
                let moves_focus = matches!(chord.key, Key::Tab | Key::Up | Key::Down | Key::Left | Key::Right);
                loosely(
                    Operation::Key { chord: *chord, focus },
                    if moves_focus { Expected::FocusMoved } else { Expected::Change },
                )
            }
        },
        Gesture::Pointer { button, count, modifiers, at } => {
            let witness = at.and_then(|point| snapshot.under(point)).unwrap_or(target);
            let spot = at.map_or(spot(target), Spot::Point);
            let click = Operation::Click { at: spot, button: *button, count: *count, modifiers: *modifiers };
            Route {
                witness,
                ..loosely(click, if witness.role.is_field() { Expected::FocusMoved } else { Expected::Change })
            }
        }
        Gesture::ContextMenu => loosely(Operation::ContextMenu(node), Expected::Change),
        Gesture::Hover => loosely(Operation::Hover(spot(target)), Expected::Tooltip),
        Gesture::Scroll(direction) => loosely(Operation::Scroll { area: node, direction: *direction }, Expected::Moved),
        Gesture::Drag { to, modifiers } => {
            let to = match to {
                Some(Destination::Element(id)) => snapshot.get(*id).map(spot),
                Some(Destination::By { dx, dy }) => {
                    target.bounds.map(|bounds| Spot::Point(bounds.centre().moved(*dx, *dy)))
                }
                None => None,
            };
            let to = to.ok_or_else(|| {
                Stop::new(Reason::NotFound, format!("There is nowhere to drag {} to.", target.describe()))
            })?;
            loosely(Operation::Drag { from: spot(target), to, modifiers: *modifiers }, Expected::Moved)
        }
        Gesture::Perform(name) => loosely(Operation::Named { node, action: name }, Expected::Change),
        Gesture::Window(operation) => exactly(Operation::Window(*operation), Expected::Window(*operation)),
        Gesture::App(operation) => exactly(Operation::App(*operation), Expected::App(*operation)),
        Gesture::Keypad | Gesture::SwitchWindow(_) | Gesture::OpenApp(_) => {
            return unsuited("cannot do that in one operation");
        }
    })
}

fn number_for(control: Element<'_>, text: &str) -> Result<f64> {
    let (min, max) = control.range.map_or((None, None), |range| (range.min, range.max));
    let text = text.trim().replace('−', "-");
    let value = match text.strip_suffix('%').and_then(|share| share.trim().parse::<f64>().ok()) {
        Some(share) if max == Some(1.0) => Some(share / 100.0),
        Some(share) => Some(share),
        None if matches!(text.to_lowercase().as_str(), "max" | "maximum") => max,
        None if matches!(text.to_lowercase().as_str(), "min" | "minimum") => min,
        None => text.parse().ok().or_else(|| symbol(&text)?.parse().ok()),
    };
    match value.filter(|value| value.is_finite()) {
        None => Err(Stop::invalid(format!("{} takes a number, and {} is not one.", control.describe(), quoted(&text)))),
        Some(value) if min.is_some_and(|min| value < min) || max.is_some_and(|max| value > max) => {
            let bound = |bound: Option<f64>| bound.map_or("any".to_owned(), |bound| bound.to_string());
            Err(Stop::invalid(format!(
                "{} goes from {} to {}, so it cannot be {value}.",
                control.describe(),
                bound(min),
                bound(max)
            )))
        }
        Some(value) => Ok(value),
    }
}
