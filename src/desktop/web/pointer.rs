//! Pointer input, sent to the page and never through the user's own pointer.

use std::time::Duration;

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::keyboard::modifier_bits;
use super::link::{Answer, Fault};
use super::protocol::{DragEvent, InterceptDrags, MouseEvent};
use super::tab::Gesture;
use super::world::Element;
use crate::deadline::Deadline;
use crate::desktop::{Button, Refusal, Spot};
use crate::screen::{Modifiers, Node, States};

/// How long a control may go on moving before a click on it is given up.
const TIME_TO_REST: Duration = Duration::from_secs(2);
/// Pages tell a drag from a click, and reorder lists, by the moves on the way.
const DRAG_STEPS: u8 = 12;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Position {
    x: f64,
    y: f64,
}

impl Position {
    fn towards(self, end: Self, share: f64) -> Self {
        Self { x: self.x + (end.x - self.x) * share, y: self.y + (end.y - self.y) * share }
    }

    fn event(self, kind: &'static str, held: Option<Button>, modifiers: Modifiers) -> MouseEvent {
        let (button, bit) = match held {
            None => ("none", 0),
            Some(Button::Left) => ("left", 1),
            Some(Button::Right) => ("right", 2),
            Some(Button::Middle) => ("middle", 4),
        };
        let buttons = if kind == "mouseReleased" { 0 } else { bit };
        let (modifiers, click_count) = (modifier_bits(modifiers), u8::from(kind != "mouseMoved"));
        MouseEvent { r#type: kind, x: self.x, y: self.y, modifiers, button, buttons, click_count }
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Aim {
    /// A point over a control inside the element will do, since nothing is clicked.
    anywhere: bool,
    scroll: bool,
}

impl Aim {
    pub const CLICK: Self = Self { anywhere: false, scroll: true };
    pub const TOUCH: Self = Self { anywhere: true, scroll: true };
    const DROP: Self = Self { anywhere: true, scroll: false };
}

/// Where in the tab the element can be reached. Refuses one that is covered, in its own frame or any outer one.
pub async fn locate(element: &Element, aim: Aim) -> Answer<Position> {
    let attempt = async || {
        let mut position: Position = element.ask_with("aim", [json!(aim)]).await?;
        let mut owner = &element.frame.owner;
        while let Some(frame) = owner {
            position = frame.ask_with("aimThrough", [json!(position)]).await?;
            owner = &frame.frame.owner;
        }
        Ok(position)
    };
    match (attempt().await, &element.frame.owner) {
        (Err(Fault::Refused(Refusal::Covered(_))), Some(_)) if aim.scroll => {
            element.ask::<()>("reveal").await?;
            // Another process scrolls the outer frames, by the next frame.
            element.ask::<bool>("isSteady").await?;
            attempt().await
        }
        (located, _) => located,
    }
}

async fn position_of(spot: Spot<'_>, aim: Aim) -> Answer<Position> {
    match spot {
        Spot::Point(point) => Ok(Position { x: point.x.into(), y: point.y.into() }),
        Spot::Node(node) => locate(Element::of(node)?, aim).await,
    }
}

/// Moves onto a spot. The move itself can shift or cover a control, so it is aimed at until it stays put.
pub async fn approach(gesture: &Gesture<'_>, spot: Spot<'_>, aim: Aim) -> Answer<Position> {
    let patience = Deadline::after(TIME_TO_REST);
    let mut position = position_of(spot, aim).await?;
    loop {
        let moved = gesture.prepare(position.event("mouseMoved", None, Modifiers::empty()));
        let Spot::Node(node) = spot else { return moved.await.map(|_| position) };
        moved.await?;
        let steady: bool = Element::of(node)?.ask("isSteady").await?;
        let aimed = std::mem::replace(&mut position, position_of(spot, aim).await?);
        if steady && aimed == position {
            return Ok(position);
        }
        if patience.remaining().is_zero() {
            return Err(Refusal::Unsupported("it keeps moving".to_owned()).into());
        }
    }
}

pub async fn click(
    gesture: &Gesture<'_>,
    spot: Spot<'_>,
    button: Button,
    count: u8,
    modifiers: Modifiers,
) -> Answer<()> {
    let aim = if button == Button::Left { Aim::CLICK } else { Aim::TOUCH };
    if !gesture.may_press {
        let Spot::Node(node) = spot else { return Err(Refusal::NeedsForeground.into()) };
        approach(gesture, spot, aim).await?;
        let bits = modifier_bits(modifiers);
        let keys = json!({ "altKey": bits & 1 != 0, "ctrlKey": bits & 2 != 0, "metaKey": bits & 4 != 0, "shiftKey": bits & 8 != 0 });
        let number = match button {
            Button::Left => 0,
            Button::Middle => 1,
            Button::Right => 2,
        };
        return gesture.change(Element::of(node)?.tap(number, count, keys)).await;
    }
    let position = approach(gesture, spot, aim).await?;
    // Sent together, so that no interruption can leave the button down.
    let events = (1..=count).flat_map(|click_count| {
        ["mousePressed", "mouseReleased"]
            .map(|kind| MouseEvent { click_count, ..position.event(kind, Some(button), modifiers) })
    });
    try_join_all(events.map(|event| gesture.send(event)).collect::<Vec<_>>()).await.map(drop)
}

pub async fn press(gesture: &Gesture<'_>, node: &Node) -> Answer<()> {
    click(gesture, Spot::Node(node), Button::Left, 1, Modifiers::empty()).await
}

/// Lets go of the button when dropped, also if the drag was cut short.
struct Grip<'a> {
    gesture: &'a Gesture<'a>,
    at: Position,
    modifiers: Modifiers,
}

impl Drop for Grip<'_> {
    fn drop(&mut self) {
        drop(self.gesture.send(self.at.event("mouseReleased", Some(Button::Left), self.modifiers)));
        drop(self.gesture.send(InterceptDrags { enabled: false }));
    }
}

pub async fn drag(gesture: &Gesture<'_>, from: Spot<'_>, to: Spot<'_>, modifiers: Modifiers) -> Answer<()> {
    if !gesture.may_press {
        return Err(Refusal::NeedsForeground.into());
    }
    position_of(to, Aim::TOUCH).await?;
    let start = approach(gesture, from, Aim::CLICK).await?;
    let end = landing(start, position_of(to, Aim::DROP).await?, from, to);
    gesture.tab.state.send_modify(|state| state.drag = None);
    // Otherwise the browser would hand a native drag to the window system, which follows the real pointer.
    let mut grip = Grip { gesture, at: start, modifiers };
    gesture.prepare(InterceptDrags { enabled: true }).await?;
    gesture.send(start.event("mousePressed", Some(Button::Left), modifiers)).await?;
    for step in 1..=DRAG_STEPS {
        grip.at = start.towards(end, f64::from(step) / f64::from(DRAG_STEPS));
        gesture.send(grip.at.event("mouseMoved", Some(Button::Left), modifiers)).await?;
        let native = gesture.tab.state.borrow().drag.clone();
        if let Some(data) = native {
            for kind in ["dragEnter", "dragOver", "drop"] {
                let modifiers = modifier_bits(modifiers);
                gesture.send(DragEvent { r#type: kind, x: end.x, y: end.y, modifiers, data: data.clone() }).await?;
            }
            break;
        }
    }
    drop(grip);
    gesture.send(end.event("mouseMoved", None, Modifiers::empty())).await.map(drop)
}

/// Where to let go. An item takes the place of another of its size only once it has passed that one's middle.
fn landing(start: Position, end: Position, from: Spot<'_>, to: Spot<'_>) -> Position {
    if let (Spot::Node(Node { bounds: Some(item), .. }), Spot::Point(_)) = (from, to) {
        // The point is meant for the item's centre, which need not be where it was gripped.
        let centre = item.centre();
        return Position { x: end.x + start.x - f64::from(centre.x), y: end.y + start.y - f64::from(centre.y) };
    }
    let (Spot::Node(Node { bounds: Some(item), .. }), Spot::Node(other @ Node { bounds: Some(place), .. })) =
        (from, to)
    else {
        return end;
    };
    if !other.is(States::DRAGGABLE) || item.height.abs_diff(place.height) > 2 {
        return end;
    }
    let nudge = |from: f64, to: f64, size: i32| {
        if (to - from).abs() < 2.0 { to } else { to + (f64::from(size) / 5.0).copysign(to - from) }
    };
    Position { x: nudge(start.x, end.x, place.width), y: nudge(start.y, end.y, place.height) }
}
