//! Fills in a node, asking only what its role needs.

use atspi::Role as Native;
use futures_util::future::join_all;

use super::visit::Context;
use super::{Reader, translate};
use crate::desktop::Detail;
use crate::desktop::linux::bus::Toolkit;
use crate::desktop::linux::element::{ACTION, Element, SELECTION};
use crate::screen::{Node, Role, States};

/// Stands in a text for a child that is embedded there.
const EMBEDDED: char = '\u{fffc}';

#[derive(Default)]
pub struct Described {
    /// Its children would only repeat its text.
    pub is_leaf: bool,
    pub scrolls: bool,
}

impl Reader<'_> {
    pub(super) async fn describe(
        &self,
        node: &mut Node,
        element: &Element,
        native: Native,
        context: Context,
    ) -> Described {
        let toolkit = element.toolkit();
        let mut described = Described::default();
        match node.role {
            Role::PasswordField => node.secret_length = element.length().await.and_then(|n| n.try_into().ok()),
            Role::TextField | Role::TextArea | Role::Terminal => {
                if let Some(mut text) = element.text().await {
                    // Chromium holds an empty last line open with a line break of its own.
                    if toolkit == Toolkit::Chromium && (text.ends_with("\n\n") || text == "\n") {
                        text.pop();
                    }
                    node.set_value(text);
                }
            }
            Role::Stepper => (node.range, node.value) = tokio::join!(element.range(), element.text()),
            Role::Slider | Role::ScrollBar => node.range = element.range().await,
            Role::Progress if native != Native::Animation => node.range = element.range().await,
            // Qt 5 marks the current tab only as focused.
            Role::Tab if toolkit == Toolkit::Qt && node.is(States::FOCUSED) => {
                node.states = (node.states - States::FOCUSED) | States::SELECTED
            }
            Role::PopUp => popup_value(node, element).await,
            Role::Cell if toolkit == Toolkit::Gtk3 && node.name.is_empty() => {
                node.states.set(States::CHECKABLE, element.action(0).await == "toggle");
            }
            _ if translate::holds_prose(native) && !matches!(toolkit, Toolkit::Gtk4 | Toolkit::Qt) => {
                // Firefox names a label after the control inside it as well.
                if context.in_page && native == Native::Label {
                    node.name.clear();
                }
                described = prose(node, element, native).await;
            }
            _ => {}
        }
        if node.role.is_control() || matches!(node.role, Role::Image | Role::Alert) {
            self.identify(node, element, context).await;
        }
        let has_shortcut = node.role == Role::MenuItem && !context.in_popup
            || (node.role.is_pressable() && !context.in_popup && self.detail == Detail::Reachable);
        if has_shortcut
            && matches!(toolkit, Toolkit::Gtk3 | Toolkit::Qt)
            && !node.is(States::DISABLED)
            && node.role != Role::Tab
        {
            let binding: String = element.ask(ACTION, "GetKeyBinding", &0).await.unwrap_or_default();
            node.shortcut = translate::shortcut(&binding, node.role);
        }
        described
    }

    /// Gathers what the core may label a control with.
    async fn identify(&self, node: &mut Node, element: &Element, context: Context) {
        let toolkit = element.toolkit();
        node.help = match self.cache.item(element) {
            Some(item) => item.description.clone(),
            None if node.is(States::FOLDED) && toolkit == Toolkit::Qt => String::new(),
            None => element.string("Description").await,
        };
        if !node.role.is_input() && (!node.name.is_empty() || !node.role.is_control()) {
            return;
        }
        let labels = async {
            // Chromium has already put the label's text into the name.
            let labels = if toolkit == Toolkit::Chromium { Vec::new() } else { element.labels().await };
            join_all(labels.iter().filter(|label| label.path != element.path).map(Element::name)).await
        };
        let (labels, mut attributes, id) = tokio::join!(labels, element.attributes(), element.string("AccessibleId"));
        let labels: Vec<_> = labels.iter().map(|label| translate::name(label, Role::Group, toolkit)).collect();
        node.labelled_by = labels.join(" ").trim().to_owned();
        let mut take = |name: &str| attributes.remove(name);
        node.placeholder = take("placeholder-text").or_else(|| take("placeholder")).unwrap_or_default();
        let id = if context.in_page { take("id").unwrap_or_default() } else { id };
        // Generated ids count upwards, and differ from one start to the next.
        if !id.contains(|c: char| c.is_ascii_digit() || c == ':') {
            node.identifier = id.rsplit('.').next().unwrap_or_default().to_owned();
        }
        let search =
            [take("text-input-type"), take("xml-roles")].iter().flatten().any(|kind| kind.starts_with("search"));
        if search && node.role == Role::TextField {
            node.role = Role::SearchField;
        }
    }
}

/// GTK 3 and Qt name a pop-up after its value.
async fn popup_value(node: &mut Node, element: &Element) {
    async fn chosen(list: &Element) -> Option<String> {
        Some(list.follow(SELECTION, "GetSelectedChild", &0).await?.name().await)
    }
    node.value = match element.toolkit() {
        Toolkit::Qt => Some(node.name.clone()),
        Toolkit::Gtk4 => None,
        Toolkit::Gtk3 => chosen(element).await,
        _ if node.is(States::EDITABLE) => element.text().await,
        _ => match element.child(0).await {
            Some(list) if list.offers(SELECTION).await => chosen(&list).await,
            _ => element.text().await.map(|text| text.replace(EMBEDDED, "")),
        },
    };
    if matches!(element.toolkit(), Toolkit::Qt | Toolkit::Gtk3) && node.value.as_ref() == Some(&node.name) {
        node.name.clear();
    }
}

/// A block that holds nothing but text is read in one piece, however many runs it is styled in.
async fn prose(node: &mut Node, element: &Element, native: Native) -> Described {
    let chromium = element.toolkit() == Toolkit::Chromium;
    if !chromium && !node.name.is_empty() {
        return Described::default();
    }
    let may_act = chromium && !node.role.is_control() && native != Native::Label;
    let clickable = async { may_act && element.action(0).await == "click" };
    // Every block has a default action and a context menu. Only scrolling adds to those.
    let scrolls = async { may_act && native == Native::Section && element.number(ACTION, "NActions").await > Some(2) };
    let (text, clickable, scrolls) = tokio::join!(element.text(), clickable, scrolls);
    node.states.set(States::CLICKABLE, clickable);
    node.states.set(States::SCROLLABLE, scrolls);

    let text = text.unwrap_or_default();
    let whole = !text.contains(EMBEDDED);
    // Chromium repeats the words between embedded children as children of their own.
    let words = if whole || !chromium { text.replace(EMBEDDED, "") } else { String::new() };
    if words.trim().is_empty() || !(node.name.is_empty() || node.name == words) {
        if node.role == Role::Text && node.name.is_empty() {
            node.role = Role::Group;
        }
        return Described { is_leaf: false, scrolls };
    }
    node.name = words;
    if node.role == Role::Group {
        node.role = Role::Text;
    }
    Described { is_leaf: whole && chromium, scrolls }
}
