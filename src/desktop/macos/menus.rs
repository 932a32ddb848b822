//! The menu bar, open menus and pop-ups' options.

use futures_util::future::BoxFuture;

use super::act::keymap;
use super::facts::Facts;
use super::system::Element;
use super::translate;
use super::walk::{Position, Walk};
use crate::desktop::Detail;
use crate::screen::{Chord, Key, Modifiers, Node, Role, States};

/// Bookmark, history and font menus can hold thousands of items.
const MAX_FOLDED_ITEMS: usize = 300;
/// The identifier of each entry of the Services menu, which is the same in every app.
const SERVICE: &str = "_processRequest:";

const ITEM: &[&str] = &[
    "AXRole",
    "AXTitle",
    "AXDescription",
    "AXIdentifier",
    "AXEnabled",
    "AXPosition",
    "AXSize",
    "AXMenuItemMarkChar",
    "AXMenuItemCmdChar",
    "AXMenuItemCmdVirtualKey",
    "AXMenuItemCmdModifiers",
    "AXChildren",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Bar,
    PopUp,
    Other,
}

impl Walk<'_> {
    /// The bar with its folded menus if those are wanted, and beside it the one that is open, if any.
    pub(super) async fn menu_bar(&mut self, bar: &Element) -> Vec<Node> {
        let Some(bar) = self.facts(bar, &["AXChildren", "AXSelectedChildren"]).await else { return Vec::new() };
        let titles = if self.detail == Detail::Reachable { "AXChildren" } else { "AXSelectedChildren" };
        let mut menus = Vec::new();
        for title in bar.elements(titles) {
            // The Apple menu is not the app's: it lists recent files, and restarts, locks and force-quits.
            if let Some(title) = self.facts(title, ITEM).await.filter(|title| title.text("AXTitle") != "Apple") {
                menus.extend(self.item(&title, Owner::Bar, true, 2).await);
            }
        }
        let (mut nodes, folded): (Vec<_>, Vec<_>) = menus.into_iter().partition(|menu| menu.is(States::MODAL));
        if self.detail == Detail::Reachable {
            nodes.push(Node { children: folded, ..translate::bare(&bar, Role::MenuBar, false) });
        }
        nodes
    }

    /// An `AXMenu` inside the window.
    pub(super) async fn menu(&mut self, menu: &Facts, at: Position) -> Option<Node> {
        let open = menu.is_open_menu() && !at.collapsed;
        if !open && self.detail == Detail::Showing {
            return None;
        }
        let owner = if at.context.in_popup { Owner::PopUp } else { Owner::Other };
        let mut node = translate::bare(menu, Role::Menu, at.context.web);
        node.states = if open { States::MODAL } else { States::FOLDED };
        node.bounds = menu.frame().filter(|_| open);
        node.children = self.items(menu, owner, !open, at.depth + 1).await;
        (!node.children.is_empty()).then_some(node)
    }

    async fn items(&mut self, menu: &Facts, owner: Owner, folded: bool, depth: usize) -> Vec<Node> {
        let items = menu.elements("AXChildren");
        let limit = if folded { MAX_FOLDED_ITEMS } else { items.len() };
        self.truncated |= items.len() > limit;
        let mut nodes = Vec::new();
        for item in items.iter().take(limit) {
            let Some(item) = self.facts(item, ITEM).await else { continue };
            if folded && item.text("AXIdentifier") == SERVICE {
                return Vec::new();
            }
            nodes.extend(self.item(&item, owner, folded, depth).await);
        }
        nodes
    }

    /// An item with a submenu becomes one `Menu`, named after the item.
    fn item<'s>(
        &'s mut self,
        item: &'s Facts,
        owner: Owner,
        folded: bool,
        depth: usize,
    ) -> BoxFuture<'s, Option<Node>> {
        Box::pin(async move {
            let role = if owner == Owner::PopUp { Role::Option } else { Role::MenuItem };
            let mut node = translate::bare(item, role, false);
            // Separators are items without a title.
            if node.name.is_empty() || !self.admit(&item.of, depth) {
                return None;
            }
            node.states = states(item, owner, folded);
            node.bounds = item.frame().filter(|frame| !folded && !frame.is_empty());
            node.shortcut = shortcut(item);
            let Some(child) = item.element("AXChildren") else { return Some(node) };
            let menu = self.facts(child, ITEM).await?;
            if menu.role() != "AXMenu" {
                return Some(node);
            }
            let open = menu.is_open_menu();
            node.role = Role::Menu;
            if open && folded {
                (node.states, node.bounds) = (States::MODAL, menu.frame());
            }
            if open || self.detail == Detail::Reachable {
                node.children = self.items(&menu, owner, !open, depth + 1).await;
            }
            (!folded || !node.children.is_empty()).then_some(node)
        })
    }
}

fn states(item: &Facts, owner: Owner, folded: bool) -> States {
    let mut states = match (owner, item.text("AXMenuItemMarkChar")) {
        (Owner::PopUp, "") => States::SELECTABLE,
        (Owner::PopUp, _) => States::SELECTABLE | States::SELECTED,
        (_, "") => States::empty(),
        (_, "-" | "–") => States::CHECKABLE | States::MIXED,
        _ => States::CHECKABLE | States::CHECKED,
    };
    states.set(States::FOLDED, folded);
    // Much of the bar is disabled merely while its app is behind another. Passing that on would hide commands,
    // and make a change of focus look like an effect. Pressing an item checks it.
    states.set(States::DISABLED, item.is_disabled() && !(folded && owner == Owner::Bar));
    states
}

fn shortcut(item: &Facts) -> Option<Chord> {
    let number = |name| item.get(name).number().map(|number| number as u16);
    let by_code = number("AXMenuItemCmdVirtualKey").and_then(keymap::named_key);
    let key = by_code.or_else(|| {
        Some(match item.text("AXMenuItemCmdChar") {
            "\u{8}" | "\u{7f}" | "⌫" => Key::Backspace,
            "\r" | "\u{3}" | "↩" => Key::Return,
            "\t" | "⇥" => Key::Tab,
            "\u{1b}" | "⎋" => Key::Escape,
            other => Key::named(other)?,
        })
    })?;
    // `AXMenuItemModifiers`: Command is implied unless bit 3 takes it away.
    let mask = number("AXMenuItemCmdModifiers").unwrap_or(0) ^ 8;
    let bits = [(1, Modifiers::SHIFT), (2, Modifiers::ALT), (4, Modifiers::CTRL), (8, Modifiers::CMD)];
    let modifiers: Modifiers = bits.into_iter().filter(|(bit, _)| mask & bit != 0).map(|(_, held)| held).collect();
    // The mask has no bit for the Globe key, so Globe+F would pass for a plain F.
    (!modifiers.is_empty() || !matches!(key, Key::Char(_))).then_some(Chord { modifiers, key })
}

/// The first item in `menus` that `chord` triggers.
pub(super) fn triggered_by(menus: &[Node], chord: Chord) -> Option<&Node> {
    menus
        .iter()
        .find_map(|node| if node.shortcut == Some(chord) { Some(node) } else { triggered_by(&node.children, chord) })
}
