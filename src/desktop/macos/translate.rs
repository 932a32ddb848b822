//! One element's attributes as a [`Node`].

use super::facts::Facts;
use super::system::{Element, Value};
use crate::screen::{Handle, Node, Range, Role, States};

/// Everything that is read of a node, in one call. `AXChildren` is last, so that it can be left off.
pub(super) const NODE: &[&str] = &[
    "AXRole",
    "AXSubrole",
    "AXTitle",
    "AXDescription",
    "AXValue",
    "AXMinValue",
    "AXMaxValue",
    "AXPlaceholderValue",
    "AXHelp",
    "AXIdentifier",
    "AXDOMIdentifier",
    "AXTitleUIElement",
    "AXPosition",
    "AXSize",
    "AXEnabled",
    "AXFocused",
    "AXSelected",
    "AXExpanded",
    "AXModal",
    "AXInvalid",
    "AXElementBusy",
    "AXIsMultiSelectable",
    "AXDefaultButton",
    "AXHeader",
    "AXColumnHeaderUIElements",
    "AXVisibleRows",
    "AXShownMenuUIElement",
    "AXChildren",
];

/// What a node's handle holds.
#[derive(Debug, Clone)]
pub(super) struct Target {
    pub(super) element: Element,
    /// Inside a web page, whose scripts notice only real input.
    pub(super) web: bool,
}

/// Where an element sits, as far as that changes what it is.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Context {
    pub(super) parent: Role,
    pub(super) web: bool,
    pub(super) in_popup: bool,
}

/// Nothing for parts that only repeat or decorate other nodes.
pub(super) fn role(facts: &Facts, context: Context) -> Option<Role> {
    if facts.is_secure() {
        return Some(Role::PasswordField);
    }
    let (listed, in_row) = (context.parent == Role::List, matches!(context.parent, Role::Row | Role::Cell));
    Some(match (facts.role(), facts.subrole()) {
        ("AXColumn" | "AXSplitter" | "AXGrowArea" | "AXValueIndicator" | "AXRuler" | "AXListMarker", _) => return None,
        ("AXWindow", "AXDialog" | "AXSystemDialog") | ("AXSheet", _) | (_, "AXApplicationDialog") => Role::Dialog,
        ("AXWindow", _) => Role::Window,
        (_, "AXApplicationAlert" | "AXApplicationAlertDialog") => Role::Alert,
        (_, "AXApplicationStatus") => Role::StatusBar,
        (_, "AXLandmarkForm") => Role::Form,
        (_, "AXUserInterfaceTooltip") | ("AXHelpTag", _) => Role::Tooltip,
        (_, "AXSortButton") => Role::ColumnHeader,
        (_, "AXSwitch") => Role::Switch,
        (_, "AXTabButton") => Role::Tab,
        (_, "AXSearchField") => Role::SearchField,
        ("AXCheckBox" | "AXButton", "AXToggle") => Role::ToggleButton,
        ("AXStaticText" | "AXTextField" | "AXMenuItem", _) if context.in_popup && listed => Role::Option,
        ("AXStaticText", _) if listed && context.web && facts.has("AXSelected") => Role::Row,
        ("AXGroup", _) if listed => Role::Row,
        // AppKit draws a row's text with fields, which take text only once editing has begun.
        ("AXTextField", _) if in_row && !facts.text("AXValue").is_empty() && !context.web && !facts.is("AXFocused") => {
            Role::Text
        }
        ("AXPopover", _) => Role::Popover,
        ("AXWebArea", _) => Role::Document,
        ("AXToolbar", _) => Role::Toolbar,
        ("AXScrollArea", _) => Role::ScrollArea,
        ("AXScrollBar", _) => Role::ScrollBar,
        ("AXButton" | "AXDisclosureTriangle" | "AXColorWell" | "AXDockItem", _) => Role::Button,
        ("AXMenuButton", _) => Role::MenuButton,
        ("AXLink", _) => Role::Link,
        ("AXCheckBox", _) => Role::CheckBox,
        ("AXRadioButton", _) => Role::Radio,
        ("AXTabGroup", _) => Role::TabList,
        ("AXTextField" | "AXDateField" | "AXTimeField", _) => Role::TextField,
        ("AXTextArea", _) => Role::TextArea,
        ("AXPopUpButton" | "AXComboBox", _) => Role::PopUp,
        ("AXSlider", _) => Role::Slider,
        ("AXIncrementor", _) => Role::Stepper,
        ("AXProgressIndicator" | "AXBusyIndicator" | "AXLevelIndicator", _) => Role::Progress,
        ("AXList", _) => Role::List,
        ("AXTable" | "AXOutline" | "AXGrid", _) => Role::Table,
        ("AXRow", _) => Role::Row,
        ("AXCell", _) => Role::Cell,
        ("AXMenuBar", _) => Role::MenuBar,
        ("AXMenu", _) => Role::Menu,
        ("AXMenuItem", _) if context.in_popup => Role::Option,
        ("AXMenuItem" | "AXMenuBarItem", _) => Role::MenuItem,
        ("AXStaticText", _) => Role::Text,
        // SwiftUI merges a run of labels into one element without a role.
        ("AXUnknown", _) if !name(facts).is_empty() && facts.elements("AXChildren").is_empty() => Role::Text,
        ("AXHeading", _) => Role::Heading,
        ("AXImage", _) => Role::Image,
        _ => Role::Group,
    })
}

/// A node that has only its role, name and identity.
pub(super) fn bare(facts: &Facts, role: Role, web: bool) -> Node {
    Node {
        identifier: identifier(facts).to_owned(),
        key: facts.of.key(),
        handle: Handle::new(Target { element: facts.of.clone(), web }),
        ..Node::new(role, name(facts))
    }
}

pub(super) fn node(facts: &Facts, role: Role, context: Context) -> Node {
    let mut node = Node {
        placeholder: facts.text("AXPlaceholderValue").to_owned(),
        help: facts.text("AXHelp").to_owned(),
        secret_length: facts.secret_length,
        states: states(facts, role, context),
        bounds: facts.frame(),
        ..bare(facts, role, context.web)
    };
    let shown = match facts.get("AXValue") {
        Value::Text(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    };
    match (role, shown) {
        (Role::Text | Role::Row | Role::Option, Some(text)) if !text.is_empty() && facts.role() != "AXMenuItem" => {
            // Beside a text of its own, a description says what that text is.
            let caption = std::mem::replace(&mut node.name, without_marks(&text));
            if caption != node.name {
                node.labelled_by = caption;
            }
        }
        (Role::Slider | Role::Stepper | Role::Progress | Role::ScrollBar, _) => {
            let number = |name| facts.get(name).number();
            let (min, max) = (number("AXMinValue"), number("AXMaxValue"));
            // A web number input without limits reports both as zero.
            let (min, max) = if min == max { (None, None) } else { (min, max) };
            node.range = number("AXValue").map(|value| Range { value, min, max });
        }
        // An empty field may have no value at all.
        (Role::TextField | Role::TextArea | Role::SearchField, text) => node.set_value(text.unwrap_or_default()),
        (Role::PopUp | Role::Cell, Some(text)) if role == Role::PopUp || !text.is_empty() => node.set_value(text),
        _ => {}
    }
    node
}

/// What an element says when it serves as another's label.
pub(super) fn caption(facts: &Facts) -> String {
    let value = facts.text("AXValue");
    if facts.role() == "AXStaticText" && !value.is_empty() { without_marks(value) } else { name(facts) }
}

fn name(facts: &Facts) -> String {
    let given = [facts.text("AXTitle"), facts.text("AXDescription")].into_iter().find(|text| !text.trim().is_empty());
    // These have no text anywhere, and would be labelled by whatever is beside them.
    let standard = || match (facts.role(), facts.subrole()) {
        (_, "AXCloseButton") => "Close window",
        (_, "AXMinimizeButton") => "Minimize window",
        (_, "AXZoomButton") => "Zoom window",
        (_, "AXFullScreenButton") => "Full screen",
        (_, "AXIncrementArrow") => "Increase",
        (_, "AXDecrementArrow") => "Decrease",
        _ => "",
    };
    without_marks(given.unwrap_or_else(standard))
}

fn identifier(facts: &Facts) -> &str {
    // AppKit numbers its views anew in each build, and SwiftUI writes state and addresses into some identifiers.
    let stable = |id: &&str| !id.is_empty() && !id.starts_with('_') && !id.contains(": ");
    [facts.text("AXIdentifier"), facts.text("AXDOMIdentifier")].into_iter().find(stable).unwrap_or_default()
}

fn states(facts: &Facts, role: Role, context: Context) -> States {
    let value = facts.get("AXValue").number();
    let toggles = matches!(role, Role::CheckBox | Role::Switch | Role::ToggleButton | Role::Radio);
    let discloses = facts.role() == "AXDisclosureTriangle";
    // Browsers answer AXSelected and AXExpanded for every element, so there the mere attribute means nothing.
    let selectable = matches!(role, Role::Tab | Role::Option)
        || (facts.has("AXSelected") && (role == Role::Row || (role == Role::Image && !context.web)));
    let modal = matches!(facts.role(), "AXSheet" | "AXPopover")
        || facts.subrole() == "AXApplicationAlertDialog"
        || (role == Role::Dialog && context.web && facts.is("AXModal"));
    let holds = [
        // Native containers call themselves disabled for no reason that a person could see.
        (States::DISABLED, facts.is_disabled() && (role.is_control() || role == Role::ScrollBar || context.web)),
        (States::FOCUSED, facts.is("AXFocused")),
        (States::EDITABLE, role.is_field() || facts.role() == "AXComboBox" || (role == Role::Stepper && context.web)),
        (States::CHECKED, toggles && value == Some(1.0)),
        (States::MIXED, toggles && value == Some(2.0)),
        (States::SELECTABLE, selectable),
        (States::SELECTED, selectable && (facts.is("AXSelected") || (role == Role::Tab && value == Some(1.0)))),
        (States::MULTI_SELECT, facts.is("AXIsMultiSelectable")),
        (States::EXPANDABLE, discloses || facts.is("AXExpanded")),
        (States::EXPANDED, (discloses && value == Some(1.0)) || facts.is("AXExpanded")),
        (States::MODAL, modal),
        (States::INVALID, facts.text("AXInvalid") == "true"),
        (States::BUSY, facts.is("AXElementBusy") || facts.role() == "AXBusyIndicator"),
        (States::CLICKABLE, role == Role::ColumnHeader),
    ];
    holds.into_iter().filter_map(|(state, holds)| holds.then_some(state)).collect()
}

/// Drops invisible direction marks. Between two digits they are all that parts a base from its raised
/// exponent, so there they become a space: 2 to the 10th must not read as 210.
fn without_marks(text: &str) -> String {
    let (mut clean, mut parted) = (String::with_capacity(text.len()), false);
    for c in text.chars() {
        if matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            parted = true;
            continue;
        }
        if std::mem::take(&mut parted) && c.is_numeric() && clean.ends_with(char::is_numeric) {
            clean.push(' ');
        }
        clean.push(c);
    }
    clean
}
