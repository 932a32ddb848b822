//! Carries out one operation: by an accessibility action if there is one, else by events for the process,
//! else, where allowed, by the real keyboard and pointer.

mod focus;
mod keyboard;
pub(super) mod keymap;
mod number;
mod pointer;
mod press;
mod scroll;
mod text;
mod window;

use std::sync::OnceLock;
use std::time::Duration;

pub(super) use focus::activate;
pub(super) use pointer::end_hover;

use super::facts::Facts;
use super::idle::Traces;
use super::link::{Fault, Link};
use super::system::{AxResult, Element, System, Value};
use super::translate::Target;
use crate::desktop::{Delivery, Operation, Reach, Refusal};
use crate::screen::Node;

/// An action that opens a menu or a dialog may not answer until that closes.
const ACTION_TIMEOUT: Duration = Duration::from_millis(700);
/// How long an app gets to show a preparatory step, such as a moved focus.
const SETTLE: Duration = Duration::from_millis(500);

const ACTION: &str = "accessibility action";
const ATTRIBUTE: &str = "accessibility attribute";

const CONTROL: &[&str] = &["AXRole", "AXSubrole", "AXTitle", "AXEnabled", "AXParent", "AXPosition", "AXSize"];

pub(super) struct Act<'a> {
    link: Link,
    traces: &'a Traces,
    pid: u32,
    window: &'a Element,
    reach: Reach,
    /// Set just before the first thing that cannot be taken back.
    route: OnceLock<&'static str>,
}

/// Why an operation went no further.
enum Stop {
    Refused(Refusal),
    Fault(Fault),
    /// The app answered with an error, which it also does after having acted.
    Doubt,
}

type Step<T = ()> = Result<T, Stop>;

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

fn unsupported(reason: impl Into<String>) -> Stop {
    Refusal::Unsupported(reason.into()).into()
}

fn target(node: &Node) -> Step<&Target> {
    Ok(node.handle.get().ok_or(Refusal::Gone)?)
}

impl<'a> Act<'a> {
    pub(super) fn new(link: Link, traces: &'a Traces, pid: u32, window: &'a Element, reach: Reach) -> Self {
        Self { link, traces, pid, window, reach, route: OnceLock::new() }
    }

    pub(super) async fn perform(&self, operation: Operation<'_>) -> Result<Delivery, Fault> {
        match (self.dispatch(operation).await, self.route.get()) {
            // Without a route, things were already as asked.
            (Ok(()), route) => Ok(Delivery::Sent(route.unwrap_or(&ATTRIBUTE))),
            (Err(_), Some(route)) => Ok(Delivery::Unknown(route)),
            (Err(Stop::Doubt), None) => Ok(Delivery::Unknown(ACTION)),
            (Err(Stop::Refused(refusal)), None) => Ok(Delivery::NotSent(refusal)),
            (Err(Stop::Fault(Fault::Gone)), None) => Ok(Delivery::NotSent(Refusal::Gone)),
            (Err(Stop::Fault(fault)), None) => Err(fault),
        }
    }

    async fn dispatch(&self, operation: Operation<'_>) -> Step {
        match operation {
            Operation::Press(node) => self.press(node).await,
            Operation::Select(node) => self.select(node).await,
            Operation::Include { item, included } => self.include(item, included).await,
            Operation::Choose { popup, option } => self.choose(popup, option).await,
            Operation::Dismiss(node) => self.dismiss(node).await,
            Operation::Write { field, text, at } => self.write(field, text, at).await,
            Operation::Paste { field, text } => self.paste(field, text).await,
            Operation::Keystrokes(text) => self.keystrokes(text).await,
            Operation::SetNumber { control, value } => self.set_number(control, value).await,
            Operation::Key { chord, focus } => self.key(chord, focus).await,
            Operation::Scroll { area, direction } => self.scroll(area, direction).await,
            Operation::Reveal(node) => self.reveal(node).await,
            Operation::ContextMenu(node) => self.context_menu(node).await,
            Operation::Click { at, button, count, modifiers } => self.click(at, button, count, modifiers).await,
            Operation::Hover(at) => self.hover(at).await,
            Operation::Drag { from, to, modifiers } => self.drag(from, to, modifiers).await,
            Operation::Named { node, action } => self.named(node, action).await,
            Operation::Window(operation) => self.on_window(operation).await,
            Operation::App(operation) => self.on_app(operation).await,
        }
    }

    fn system(&self) -> &dyn System {
        &*self.link.system
    }

    fn app(&self) -> Element {
        self.system().application(self.pid)
    }

    fn need_foreground(&self) -> Step {
        if self.reach == Reach::Foreground { Ok(()) } else { Err(Refusal::NeedsForeground.into()) }
    }

    async fn live(&self, element: &Element) -> Step<Facts> {
        let facts = self.link.facts(element, CONTROL).await?;
        if facts.role().is_empty() { Err(Refusal::Gone.into()) } else { Ok(facts) }
    }

    /// A disabled control accepts an action and does nothing, so that is checked first.
    async fn usable(&self, node: &Node) -> Step<Facts> {
        let facts = self.live(&target(node)?.element).await?;
        if facts.is_disabled() && node.role.is_control() { Err(Refusal::Disabled.into()) } else { Ok(facts) }
    }

    /// The first of `wanted` that the element offers. Trying one after another could act twice.
    async fn offered(&self, element: &Element, wanted: &[&'static str]) -> Step<Option<&'static str>> {
        let offered = self.link.actions(element).await?;
        Ok(wanted.iter().copied().find(|wanted| offered.iter().any(|action| action == wanted)))
    }

    fn commit(&self, route: &'static str) -> Step {
        self.link.deadline.check("the operation to be sent").map_err(Fault::from)?;
        self.route.get_or_init(|| route);
        Ok(())
    }

    /// Says whether the app confirmed it. No answer does not mean no effect.
    async fn trigger(&self, element: &Element, action: &str) -> Step<bool> {
        let (element, action) = (element.clone(), action.to_owned());
        let perform = move |system: &dyn System, timeout: Duration| -> AxResult<()> {
            system.perform(&element, &action, timeout.min(ACTION_TIMEOUT))
        };
        Ok(self.link.call(perform).await.map_err(Fault::from)?.is_ok())
    }

    async fn send_action(&self, element: &Element, action: &str) -> Step {
        self.commit(ACTION)?;
        if self.trigger(element, action).await? { Ok(()) } else { Err(Stop::Doubt) }
    }

    async fn send_value(&self, element: &Element, name: &'static str, value: Value) -> Step {
        self.commit(ATTRIBUTE)?;
        if self.link.try_set(element, name, value).await? { Ok(()) } else { Err(Stop::Doubt) }
    }

    /// Waits a moment for an attribute to be as `wanted`. Browsers apply changes only after they have answered.
    async fn settles(&self, element: &Element, name: &'static str, wanted: impl Fn(&Value) -> bool) -> Step<bool> {
        let mut patience = self.link.patience(SETTLE);
        while patience.lasts().await? {
            if wanted(&self.link.get(element, name).await?) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
