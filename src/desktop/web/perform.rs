//! Carries out one operation on a page.

use serde::Deserialize;
use serde_json::{Value, json};

use super::link::{Answer, Fault};
use super::pointer::{self, Aim};
use super::tab::{Gesture, Tab};
use super::world::{Element, World};
use super::{formats, keyboard};
use crate::deadline::Deadline;
use crate::desktop::{Button, Delivery, Direction, Operation, Place, Refusal, Spot};
use crate::screen::{Chord, Key, Modifiers, Node, States, colour_code};

pub const ROUTE: &str = "devtools";
/// How long a scripted pop-up may take to show its options.
const OPENING_MILLISECONDS: u32 = 1500;
/// The most arrow presses spent on a slider that takes no number.
const MAX_NUDGES: usize = 2000;

/// The native controls that need a route of their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Option,
    Select,
    Line,
    Lines,
    Number,
    Range,
    Date,
    Time,
    DatetimeLocal,
    Month,
    Week,
    Color,
    File,
    Other,
}

pub fn unsupported<T>(reason: impl Into<String>) -> Answer<T> {
    Err(Refusal::Unsupported(reason.into()).into())
}

pub async fn perform(tab: &Tab, operation: Operation<'_>, may_press: bool, deadline: &Deadline) -> Answer<Delivery> {
    let gesture = Gesture::new(tab, may_press);
    let dialog = tab.state.borrow().dialog.clone();
    let outcome = match dialog {
        Some(dialog) => {
            deadline.wait("the dialog", dialog.perform(&gesture, operation)).await.unwrap_or_else(|end| Err(end.into()))
        }
        None => tab.guard(deadline, operate(&gesture, operation)).await,
    };
    match (outcome, gesture.is_committed()) {
        // A page that opens a dialog or closes its tab in answer has plainly received the input.
        (Ok(()), _) | (Err(Fault::Dialog | Fault::TabGone), true) => Ok(Delivery::Sent(ROUTE)),
        (Err(_), true) => Ok(Delivery::Unknown(ROUTE)),
        (Err(Fault::Refused(refusal)), false) => Ok(Delivery::NotSent(refusal)),
        (Err(Fault::Rejected(_)), false) => Ok(Delivery::NotSent(Refusal::Gone)),
        (Err(Fault::Dialog), false) => Ok(Delivery::NotSent(Refusal::Covered("a dialog of the page".to_owned()))),
        (Err(fault), false) => Err(fault),
    }
}

async fn operate(gesture: &Gesture<'_>, operation: Operation<'_>) -> Answer<()> {
    match operation {
        Operation::Press(node) | Operation::Select(node) => press(gesture, node).await,
        Operation::Include { item, included } => include(gesture, item, included).await,
        Operation::Choose { popup, option } => choose(gesture, popup, option).await,
        Operation::Dismiss(_) => keyboard::press(gesture, Key::Escape.into()).await,
        Operation::Write { field, text, at } => write(gesture, Element::of(field)?, text, at).await,
        Operation::Paste { .. } => unsupported("a page takes text directly, without the clipboard"),
        Operation::Keystrokes(text) => keystrokes(gesture, text).await,
        Operation::SetNumber { control, value } => set_number(gesture, Element::of(control)?, value).await,
        Operation::Key { chord, focus } => key(gesture, chord, focus).await,
        Operation::Scroll { area, direction } => {
            let (across, down) = match direction {
                Direction::Up => (0, -1),
                Direction::Down => (0, 1),
                Direction::Left => (-1, 0),
                Direction::Right => (1, 0),
            };
            change(gesture, Element::of(area)?, "scrollPage", [across.into(), down.into()]).await
        }
        Operation::Reveal(node) => change(gesture, Element::of(node)?, "reveal", []).await,
        Operation::ContextMenu(node) => {
            pointer::click(gesture, Spot::Node(node), Button::Right, 1, Modifiers::empty()).await
        }
        Operation::Click { at, button, count, modifiers } => {
            pointer::click(gesture, at, button, count, modifiers).await
        }
        Operation::Hover(spot) => pointer::approach(gesture, spot, Aim::TOUCH).await.map(drop),
        Operation::Drag { from, to, modifiers } => pointer::drag(gesture, from, to, modifiers).await,
        Operation::Named { action: "click", .. } if !gesture.may_press => Err(Refusal::NeedsForeground.into()),
        Operation::Named { node, action: "click" } => press(gesture, node).await,
        Operation::Named { node, action: "focus" } => change(gesture, Element::of(node)?, "focus", []).await,
        Operation::Named { action, .. } => {
            unsupported(format!("a page has no action \"{action}\", only click and focus"))
        }
        Operation::Window(_) | Operation::App(_) => unsupported("a tab can only be raised or closed"),
    }
}

async fn change<const N: usize>(gesture: &Gesture<'_>, element: &Element, name: &str, more: [Value; N]) -> Answer<()> {
    gesture.change(element.ask_with(name, more)).await
}

async fn press(gesture: &Gesture<'_>, node: &Node) -> Answer<()> {
    let element = Element::of(node)?;
    // The last three open a window of the browser's own, which takes the focus and which a page read cannot see.
    match element.ask("kindOf").await? {
        Kind::Option => change(gesture, element, "pickOption", [Value::Null]).await,
        Kind::Select => unsupported("its list opens outside the page; choose one of its options instead"),
        Kind::Color => unsupported("its picker opens outside the page; fill it with a colour instead"),
        Kind::File => unsupported("it opens a file chooser outside the page"),
        _ => pointer::press(gesture, node).await,
    }
}

async fn include(gesture: &Gesture<'_>, item: &Node, included: bool) -> Answer<()> {
    let element = Element::of(item)?;
    match element.ask("kindOf").await? {
        Kind::Option => change(gesture, element, "pickOption", [included.into()]).await,
        _ if item.is(States::SELECTED) == included => Ok(()),
        _ => pointer::click(gesture, Spot::Node(item), Button::Left, 1, Modifiers::CMD).await,
    }
}

async fn choose(gesture: &Gesture<'_>, popup: &Node, option: &Node) -> Answer<()> {
    let element = Element::of(option)?;
    if option.is(States::FOLDED) && element.ask::<Kind>("kindOf").await? != Kind::Option {
        pointer::press(gesture, popup).await?;
        element.ask_with::<bool, 1>("appears", [OPENING_MILLISECONDS.into()]).await?;
    }
    press(gesture, option).await
}

async fn write(gesture: &Gesture<'_>, field: &Element, text: &str, at: Place) -> Answer<()> {
    let kind = field.ask("kindOf").await?;
    match kind {
        Kind::Option | Kind::Select | Kind::File | Kind::Other => return unsupported("it takes no text"),
        // The browser would submit the form.
        Kind::Line | Kind::Number if text.contains(['\n', '\r']) => {
            return unsupported("the field holds one line only");
        }
        Kind::Number if at == Place::Replace && !text.is_empty() && text.parse::<f64>().is_err() => {
            return unsupported("the field takes only a number");
        }
        _ => pointer::locate(field, Aim::TOUCH).await?,
    };
    if !matches!(kind, Kind::Line | Kind::Lines | Kind::Number) {
        return pick(gesture, field, kind, text).await;
    }
    let place = match at {
        Place::Replace => "replace",
        Place::Caret => "caret",
        Place::End => "end",
    };
    if field.ask_with("placeCaret", [place.into()]).await? {
        keyboard::press(gesture, Key::End.into()).await?;
    }
    if text.is_empty() && at == Place::Replace {
        return keyboard::press(gesture, Key::Delete.into()).await;
    }
    keyboard::enter(gesture, text).await
}

/// Gives a value to an input that has a picker in place of a caret.
async fn pick(gesture: &Gesture<'_>, field: &Element, kind: Kind, text: &str) -> Answer<()> {
    let day_first = field.ask("writesDayFirst").await?;
    let (value, example) = match kind {
        _ if text.is_empty() => (Some(String::new()), ""),
        Kind::Date => (formats::date(text, day_first), "a date such as 2027-03-04"),
        Kind::Time => (formats::time(text), "a time such as 14:05"),
        Kind::DatetimeLocal => (formats::date_and_time(text, day_first), "a date and time such as 2027-03-04 14:05"),
        Kind::Month => (formats::month(text), "a month such as March 2027"),
        Kind::Color => (colour_code(text), "a colour such as #ff8800"),
        Kind::Range => (text.trim().parse().ok().map(|number: f64| number.to_string()), "a number"),
        _ => (Some(text.trim().to_uppercase()), ""),
    };
    let Some(value) = value else { return unsupported(format!("the field takes {example}")) };
    change(gesture, field, "setValue", [value.into(), text.into()]).await
}

async fn set_number(gesture: &Gesture<'_>, control: &Element, wanted: f64) -> Answer<()> {
    if control.ask::<Kind>("kindOf").await? != Kind::Other {
        return write(gesture, control, &wanted.to_string(), Place::Replace).await;
    }
    pointer::locate(control, Aim::TOUCH).await?;
    let Some(mut value) = control.ask::<Option<f64>>("numberOf").await? else {
        return unsupported("it shows no number");
    };
    control.ask::<()>("focus").await?;
    let rising = wanted > value;
    for _ in 0..MAX_NUDGES {
        if value == wanted || (wanted > value) != rising {
            break;
        }
        keyboard::press(gesture, if rising { Key::Up } else { Key::Down }.into()).await?;
        match control.ask::<Option<f64>>("numberOf").await? {
            Some(next) if next != value && (next > value) == rising => value = next,
            _ => break,
        }
    }
    Ok(())
}

async fn key(gesture: &Gesture<'_>, chord: Chord, focus: Option<&Node>) -> Answer<()> {
    if let Some(node) = focus {
        Element::of(node)?.ask::<()>("focus").await?;
    }
    keyboard::press(gesture, chord).await
}

async fn keystrokes(gesture: &Gesture<'_>, text: &str) -> Answer<()> {
    let page = World::of(gesture.tab, &gesture.tab.target, None).await?;
    if text.contains(['\n', '\r']) && !page.call::<bool>("takesLines", json!([])).await? {
        return unsupported("what has the focus takes one line only");
    }
    keyboard::type_keys(gesture, text).await
}
