//! Carries out one operation by the quietest route that the toolkit has.

mod input;
mod pick;
mod scroll;
mod write;

use std::time::Duration;

use atspi::{Role as Native, StateSet};
use tokio::time::Instant;
use zbus::zvariant::{DynamicType, Value};

use super::bus::{PROPERTIES, Remote, Toolkit, lock};
use super::element::{ACTION, Element, Target, VALUE, enabled};
use super::windows::answered;
use super::x11::Halt;
use super::{Linux, PATIENCE, POLL, process};
use crate::deadline::Deadline;
use crate::desktop::{Button, Delivery, Operation, Place, Reach, Refusal, Result, Spot};
use crate::screen::{Modifiers, Node, Role, States, Window};

/// A button fires 250 ms after it is pressed in GTK 4 and 100 ms after in Qt, and ignores presses until then.
const GTK4_BUTTON_DELAY: Duration = Duration::from_millis(260);
const QT_BUTTON_DELAY: Duration = Duration::from_millis(115);

/// What toolkits call an element's default action, best first.
const DEFAULT_ACTIONS: [&str; 13] = [
    "click",
    "press",
    "toggle",
    "check",
    "uncheck",
    "jump",
    "open",
    "select",
    "showmenu",
    "activate",
    "menu.popup",
    "dodefault",
    "clickancestor",
];

type Sending = Result<Delivery, Halt>;

struct Act<'a> {
    linux: &'a Linux,
    window: &'a Window,
    reach: Reach,
    deadline: &'a Deadline,
}

pub async fn perform(
    linux: &Linux,
    window: &Window,
    operation: Operation<'_>,
    reach: Reach,
    deadline: &Deadline,
) -> Result<Delivery> {
    deadline.check("the action")?;
    match (Act { linux, window, reach, deadline }).run(operation).await {
        Ok(delivery) => Ok(delivery),
        Err(Halt::Refused(refusal)) => Ok(Delivery::NotSent(refusal)),
        Err(Halt::Fault(error)) => Err(error),
    }
}

fn unsupported(reason: impl Into<String>) -> Halt {
    Refusal::Unsupported(reason.into()).into()
}

fn target(node: &Node) -> Result<&Target, Halt> {
    Ok(node.handle.get().ok_or(Refusal::Gone)?)
}

/// Whether the app turned a route down, so that the next may be tried.
fn declined(sending: &Sending) -> bool {
    matches!(sending, Err(Halt::Refused(Refusal::Unsupported(_))))
}

/// For the steps after one that changed something: failing is then no longer "not sent".
fn begun(sending: Sending, route: &'static str) -> Sending {
    sending.or(Ok(Delivery::Unknown(route)))
}

impl Act<'_> {
    async fn run(&self, operation: Operation<'_>) -> Sending {
        match operation {
            Operation::Press(node) => self.press(node).await,
            Operation::Select(node) => self.select(node).await,
            Operation::Include { item, included } => self.include(item, included).await,
            Operation::Choose { popup, option } => self.choose(popup, option).await,
            Operation::Dismiss(node) => self.dismiss(node).await,
            Operation::Write { field, text, at } => self.write(field, text, at).await,
            // X11's clipboard lives in the program that filled it, so what it held could not be put back.
            Operation::Paste { field, text } => self.write(field, text, Place::Caret).await,
            Operation::Keystrokes(text) => self.keystrokes(text).await,
            Operation::SetNumber { control, value } => {
                self.set_number(&self.usable(control).await?.element, value).await
            }
            Operation::Key { chord, focus } => self.key(chord, focus).await,
            Operation::Scroll { area, direction } => self.scroll(area, direction).await,
            Operation::Reveal(node) => self.reveal(node).await,
            Operation::ContextMenu(node) => self.context_menu(node).await,
            Operation::Click { at, button, count, modifiers } => self.click(at, button, count, modifiers).await,
            Operation::Hover(at) => self.hover(at).await,
            Operation::Drag { from, to, modifiers } => self.drag(from, to, modifiers).await,
            Operation::Named { node, action } => self.named(node, action).await,
            Operation::Window(operation) => self.manage_window(operation).await,
            Operation::App(operation) => self.manage_app(operation).await,
        }
    }

    /// Waits for the answer to a question.
    async fn ask<T>(&self, question: impl Future<Output = T>) -> Result<T, Halt> {
        Ok(answered(&process::name(self.window.pid), self.deadline, question).await?)
    }

    async fn states(&self, element: &Element) -> Result<StateSet, Halt> {
        Ok(self.ask(element.states()).await?.ok_or(Refusal::Gone)?)
    }

    /// Toolkits act on disabled controls when asked, and a stopped app would act whenever it woke.
    async fn usable<'n>(&self, node: &'n Node) -> Result<&'n Target, Halt> {
        let target = target(node)?;
        if !enabled(self.states(&target.element).await?) || node.is(States::DISABLED) {
            return Err(Refusal::Disabled.into());
        }
        Ok(target)
    }

    /// Makes a call that changes something. `false` for an answer means that the app did nothing.
    async fn send<B>(&self, element: &Element, route: &'static str, interface: &str, method: &str, body: &B) -> Sending
    where
        B: serde::Serialize + DynamicType + Sync,
    {
        self.await_buttons(element, method == "DoAction").await?;
        let own = match element.peer.direct.as_ref().filter(|_| !element.is_guest()) {
            Some(_) => Some(self.ask(element.peer.lane()).await?.ok_or(Refusal::Gone)?),
            None => None,
        };
        let remote =
            own.as_ref().map_or(element.on_bus(), |connection| Remote { connection, owner: None, path: &element.path });
        // A modal also holds back the reply. Calls are taken in order, so an answer to a later one shows delivery.
        let overtaken = async {
            tokio::time::sleep(POLL * if own.is_some() { 20 } else { 1 }).await;
            element.role().await
        };
        let answer = async {
            tokio::select! {
                biased;
                reply = remote.send(interface, method, body) => reply.map(|reply| reply.body().deserialize().unwrap_or(true)),
                _ = overtaken => Ok(true),
            }
        };
        self.deadline.check("the action")?;
        match self.deadline.within(PATIENCE).wait("the action", answer).await {
            Ok(Ok(true)) => Ok(Delivery::Sent(route)),
            Ok(Ok(false)) => Err(unsupported("the app declined it")),
            Ok(Err(zbus::Error::MethodError(name, ..))) if name.ends_with(".UnknownObject") => {
                Err(Refusal::Gone.into())
            }
            Ok(Err(zbus::Error::MethodError(name, ..)))
                if name.contains(".Unknown") || name.ends_with(".NotSupported") =>
            {
                Err(unsupported("the control does not offer that"))
            }
            _ => Ok(Delivery::Unknown(route)),
        }
    }

    /// Holds an operation back until pressed buttons have fired. A press of another button keeps its turn anyway.
    async fn await_buttons(&self, element: &Element, is_press: bool) -> Result<(), Halt> {
        let due = {
            let mut deaf = lock(&element.peer.deaf_until);
            deaf.retain(|_, at| at.elapsed() < PATIENCE);
            if is_press { deaf.remove(&*element.path) } else { deaf.drain().map(|(_, at)| at).max() }
        };
        if let Some(due) = due {
            self.deadline.wait("a button to fire", tokio::time::sleep_until(due)).await?;
            // The app runs its due timers before it takes a second call.
            self.ask(element.role()).await?;
        }
        Ok(())
    }

    /// Runs the first of `wanted` that the element offers.
    async fn do_action(&self, element: &Element, wanted: &[&str]) -> Sending {
        let offered = self.ask(element.actions()).await?;
        let find = |name: &&str| offered.iter().position(|offered| offered.eq_ignore_ascii_case(name));
        let Some(index) = wanted.iter().find_map(find) else {
            let names = if offered.is_empty() { "none".to_owned() } else { offered.join(", ") };
            return Err(unsupported(format!("it has no such action (it has: {names})")));
        };
        let delivery = self.send(element, "accessibility action", ACTION, "DoAction", &(index as i32)).await?;
        let delay = match (element.toolkit(), offered[index].as_str()) {
            (Toolkit::Gtk4, "click") => GTK4_BUTTON_DELAY,
            (Toolkit::Qt, "Press") => QT_BUTTON_DELAY,
            _ => return Ok(delivery),
        };
        lock(&element.peer.deaf_until).insert(element.path.to_string(), Instant::now() + delay);
        Ok(delivery)
    }

    async fn named(&self, node: &Node, action: &str) -> Sending {
        self.do_action(&self.usable(node).await?.element, &[action]).await
    }

    async fn press(&self, node: &Node) -> Sending {
        let element = &self.usable(node).await?.element;
        // A field's action is Return, and that of an item in Qt only selects it.
        let by_pointer =
            node.role.is_field() || (element.toolkit() == Toolkit::Qt && matches!(node.role, Role::Row | Role::Cell));
        if !by_pointer || element.toolkit() == Toolkit::Chromium {
            let wanted: &[&str] = if node.role == Role::Row && element.toolkit() == Toolkit::Gtk3 {
                &["activate"]
            } else {
                &DEFAULT_ACTIONS
            };
            let sending = self.do_action(&self.inner_button(element).await?, wanted).await;
            if !declined(&sending) {
                return sending;
            }
        }
        match node.role {
            Role::Tab => self.select(node).await,
            Role::Row | Role::Cell if element.toolkit() == Toolkit::Qt => {
                self.click(Spot::Node(node), Button::Left, 2, Modifiers::empty()).await
            }
            _ => self.plain_click(node).await,
        }
    }

    /// GTK 4 wraps the button that does the work in menu buttons and pop-ups that do none.
    async fn inner_button(&self, element: &Element) -> Result<Element, Halt> {
        let inner = async {
            if element.toolkit() != Toolkit::Gtk4 || DEFAULT_ACTIONS.contains(&element.action(0).await.as_str()) {
                return None;
            }
            matches!(element.role().await?, Native::Button | Native::ToggleButton | Native::ComboBox).then_some(())?;
            let mut inner = element.child(0).await?;
            if inner.role().await? == Native::Panel {
                inner = inner.children().await.pop()?;
            }
            matches!(inner.role().await?, Native::Button | Native::ToggleButton).then_some(inner)
        };
        Ok(self.ask(inner).await?.unwrap_or_else(|| element.clone()))
    }

    async fn set_number(&self, element: &Element, value: f64) -> Sending {
        if !self.ask(element.offers(VALUE)).await? {
            return Err(unsupported("it does not hold a number"));
        }
        self.send(element, "accessibility value", PROPERTIES, "Set", &(VALUE, "CurrentValue", Value::F64(value))).await
    }

    async fn context_menu(&self, node: &Node) -> Sending {
        let sending = self.do_action(&self.usable(node).await?.element, &["showContextMenu"]).await;
        if declined(&sending) {
            self.click(Spot::Node(node), Button::Right, 1, Modifiers::empty()).await
        } else {
            sending
        }
    }
}
