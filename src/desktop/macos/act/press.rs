//! Pressing, selecting, menus and pop-ups.

use std::time::Duration;

use super::{ACTION, ATTRIBUTE, Act, SETTLE, Step, Stop, target, unsupported};
use crate::desktop::macos::facts::Facts;
use crate::desktop::macos::link::unless_gone;
use crate::desktop::macos::system::{Element, Value};
use crate::desktop::macos::translate;
use crate::desktop::{Button, Place, Refusal, Spot, WindowOperation};
use crate::screen::{Key, Modifiers, Node, Role, States};

const MENU: &[&str] = &["AXRole", "AXTitle", "AXDescription", "AXEnabled", "AXPosition", "AXSize", "AXChildren"];
/// Menus fade in and out, and flash the item that was picked.
const MENU_ANIMATION: Duration = Duration::from_millis(1500);

impl Act<'_> {
    pub(super) async fn press(&self, node: &Node) -> Step {
        if node.role == Role::MenuItem && node.is(States::FOLDED) {
            return self.run_command(&target(node)?.element).await;
        }
        let element = &self.usable(node).await?.of;
        // Confirming a field is Return, and opening a row is a double click. Neither is what a click does.
        if node.role.is_field() {
            self.commit(ATTRIBUTE)?;
            return self.focus(element).await;
        }
        let opens_menu = matches!(node.role, Role::PopUp | Role::MenuButton);
        let selects = node.is(States::SELECTABLE) || matches!(node.role, Role::Row | Role::Cell);
        let wanted: &[_] = match () {
            () if opens_menu => &["AXPress", "AXShowMenu"],
            () if selects => &["AXPress", "AXPick"],
            () => &["AXPress", "AXPick", "AXConfirm", "AXOpen"],
        };
        match self.offered(element, wanted).await? {
            Some(action) => match self.send_action(element, action).await {
                Err(Stop::Doubt) if opens_menu && self.open_menu(element).await?.is_some() => Ok(()),
                outcome => outcome,
            },
            None if selects => self.select(node).await,
            None => self.click(Spot::Node(node), Button::Left, 1, Modifiers::empty()).await,
        }
    }

    /// Presses an item of a closed menu, which acts on whichever window the app has in mind.
    async fn run_command(&self, item: &Element) -> Step {
        self.aim().await?;
        if self.live(item).await?.is_disabled() {
            if !self.in_front() {
                self.bring_forward().await?;
            }
            if !self.settles(item, "AXEnabled", |enabled| enabled.flag() == Some(true)).await? {
                return Err(Refusal::Disabled.into());
            }
        }
        self.send_action(item, "AXPress").await
    }

    /// The selectable item that `node` stands for, its container, and the container's name for its selection.
    async fn membership(&self, node: &Node) -> Step<(Element, Option<Element>, &'static str)> {
        let mut item = self.usable(node).await?;
        if let Some(row) = item.element("AXParent").filter(|_| item.role() == "AXCell") {
            item = self.live(&row.clone()).await?;
        }
        let selection = if item.role() == "AXRow" { "AXSelectedRows" } else { "AXSelectedChildren" };
        let mut container = item.element("AXParent").cloned();
        if let Some(parent) = &container
            && !self.link.settable(parent, selection).await?
        {
            container = None;
        }
        Ok((item.of, container, selection))
    }

    pub(super) async fn select(&self, node: &Node) -> Step {
        let element = &target(node)?.element;
        if (node.role.is_pressable() || target(node)?.web) && self.offered(element, &["AXPress"]).await?.is_some() {
            return self.send_action(&self.usable(node).await?.of, "AXPress").await;
        }
        // Through the container if possible, since selecting the item itself may only add it.
        match self.membership(node).await? {
            (item, Some(container), selection) => {
                self.send_value(&container, selection, Value::Elements(vec![item])).await
            }
            (item, ..) if self.link.settable(&item, "AXSelected").await? => {
                self.send_value(&item, "AXSelected", Value::Flag(true)).await
            }
            _ => self.click(Spot::Node(node), Button::Left, 1, Modifiers::empty()).await,
        }
    }

    pub(super) async fn include(&self, node: &Node, included: bool) -> Step {
        match self.membership(node).await? {
            (item, Some(container), selection) if !target(node)?.web => {
                let mut items = self.link.get(&container, selection).await?.elements().to_vec();
                items.retain(|other| *other != item);
                items.extend(included.then_some(item));
                self.send_value(&container, selection, Value::Elements(items)).await
            }
            (item, ..) if self.link.get(&item, "AXSelected").await?.flag() == Some(included) => Ok(()),
            _ => self.click(Spot::Node(node), Button::Left, 1, Modifiers::CMD).await,
        }
    }

    /// The open menu that `owner` is, or holds.
    async fn open_menu(&self, owner: &Element) -> Step<Option<Facts>> {
        let Some(facts) = unless_gone(self.link.facts(owner, MENU).await)? else { return Ok(None) };
        if facts.role() == "AXMenu" {
            return Ok(facts.is_open_menu().then_some(facts));
        }
        for child in facts.elements("AXChildren") {
            if let Some(menu) = unless_gone(self.link.facts(child, MENU).await)?.filter(Facts::is_open_menu) {
                return Ok(Some(menu));
            }
        }
        Ok(None)
    }

    /// A web pop-up keeps a menu of full size while it is closed.
    async fn shown_menu(&self, popup: &Node) -> Step<Option<Facts>> {
        let popup = target(popup)?;
        let expanded = if popup.web { unless_gone(self.link.get(&popup.element, "AXExpanded").await)? } else { None };
        if expanded.and_then(|expanded| expanded.flag()) == Some(false) {
            Ok(None)
        } else {
            self.open_menu(&popup.element).await
        }
    }

    /// Waits for the pop-up's menu to be open, or closed, and returns it as last seen.
    async fn await_menu(&self, popup: &Node, open: bool, limit: Duration) -> Step<Option<Facts>> {
        let (mut patience, mut menu) = (self.link.patience(limit), None);
        while patience.lasts().await? {
            menu = self.shown_menu(popup).await?;
            if menu.is_some() == open {
                break;
            }
        }
        Ok(menu)
    }

    pub(super) async fn choose(&self, popup: &Node, option: &Node) -> Step {
        let control = self.usable(popup).await?;
        if control.role() == "AXComboBox" && !target(popup)?.web {
            return self.write(popup, &option.name, Place::Replace).await;
        }
        let mut menu = self.shown_menu(popup).await?;
        if menu.is_none() && !option.is(States::FOLDED) {
            // The option shows somewhere else, as the lists of custom pop-ups do.
            return self.select(option).await;
        }
        if menu.is_none() {
            self.trigger(&control.of, "AXPress").await?;
            menu = self.await_menu(popup, true, MENU_ANIMATION).await?;
        }
        let menu = menu.ok_or(Stop::Doubt)?;
        // Never by Return, which would take whatever is highlighted.
        let picked = match self.item_for(&menu, option).await {
            Ok(item) => self.send_action(&item, "AXPress").await,
            Err(stop) => Err(stop),
        };
        let closing = if self.route.get().is_some() { MENU_ANIMATION } else { Duration::ZERO };
        if let Some(menu) = self.await_menu(popup, false, closing).await? {
            self.close_menu(popup, &menu.of).await?;
        }
        picked
    }

    /// A menu is built anew each time it opens, so an option from an earlier read is found by its title.
    async fn item_for(&self, menu: &Facts, option: &Node) -> Step<Element> {
        let (known, mut matches) = (&target(option)?.element, Vec::new());
        if unless_gone(self.link.is_within(known, &menu.of).await)? == Some(true) {
            matches.push(self.link.facts(known, MENU).await?);
        } else {
            for item in menu.elements("AXChildren") {
                matches.extend(unless_gone(self.link.facts(item, MENU).await)?);
            }
        }
        matches.retain(|item| translate::caption(item) == option.name);
        match matches.as_slice() {
            [] => Err(Refusal::Gone.into()),
            [item] if item.is_disabled() => Err(Refusal::Disabled.into()),
            [item] => Ok(item.of.clone()),
            _ => Err(unsupported("several options have that title")),
        }
    }

    /// Escape comes last, and only while the menu is still open: otherwise it would cancel the dialog around it.
    async fn close_menu(&self, owner: &Node, menu: &Element) -> Step {
        self.trigger(menu, "AXCancel").await?;
        if self.await_menu(owner, false, SETTLE).await?.is_some() {
            self.keyboard().await?.tap(self.stroke(Key::Escape.into())?).await?;
        }
        Ok(())
    }

    pub(super) async fn dismiss(&self, node: &Node) -> Step {
        let element = &self.live(&target(node)?.element).await?.of;
        if let Some(menu) = self.shown_menu(node).await? {
            self.commit(ACTION)?;
            return self.close_menu(node, &menu.of).await;
        }
        match self.offered(element, &["AXCancel"]).await? {
            _ if !node.is(States::MODAL | States::EXPANDED) => Ok(()),
            Some(action) => self.send_action(element, action).await,
            None => self.key(Key::Escape.into(), None).await,
        }
    }

    pub(super) async fn context_menu(&self, node: &Node) -> Step {
        let element = &self.live(&target(node)?.element).await?.of;
        // Only the element's own: a table's menu is for the rows that are selected, which may be others.
        match self.offered(element, &["AXShowMenu"]).await? {
            Some(action) => self.send_action(element, action).await,
            None => self.click(Spot::Node(node), Button::Right, 1, Modifiers::empty()).await,
        }
    }

    pub(super) async fn named(&self, node: &Node, wanted: &str) -> Step {
        let element = &self.usable(node).await?.of;
        let actions = self.link.actions(element).await?;
        // A custom action is named "Name:reply\nTarget:0x0\nSelector:(null)".
        fn short(action: &str) -> &str {
            action.strip_prefix("Name:").and_then(|rest| rest.lines().next()).unwrap_or(action)
        }
        match actions.iter().find(|action| short(action).eq_ignore_ascii_case(wanted)) {
            Some(action) if action == "AXRaise" => self.on_window(WindowOperation::Raise).await,
            Some(action) => self.send_action(element, action).await,
            None if actions.is_empty() => Err(unsupported("it has no actions")),
            None => {
                let names: Vec<_> = actions.iter().map(|action| short(action)).collect();
                Err(unsupported(format!("its actions are {}", names.join(", "))))
            }
        }
    }
}
