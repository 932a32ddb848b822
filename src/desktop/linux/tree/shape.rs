//! Puts the nodes of a walk together, in the one shape that the core expects from every toolkit.

use std::mem::take;

use atspi::Role as Native;

use super::visit::Found;
use crate::desktop::linux::bus::Toolkit;
use crate::desktop::linux::element::Target;
use crate::screen::{Handle, Node, Rect, Role, States};

/// Every node comes after its parent, so going backwards finishes each before it is needed.
pub fn assemble(mut found: Vec<Found>) -> Option<Node> {
    let mut children: Vec<Vec<(usize, Node)>> = vec![Vec::new(); found.len()];
    while let (Some(mut one), Some(mut own)) = (found.pop(), children.pop()) {
        own.reverse();
        own.sort_by_key(|(order, _)| *order);
        let popups = own.split_off(own.partition_point(|(order, _)| *order != Found::POPUP));
        one.node.children = own.into_iter().map(|(_, node)| node).collect();
        let (parent, order) = (one.parent, one.order);
        let mut node = shape(one);
        node.children.extend(popups.into_iter().map(|(_, node)| as_popup(node)));
        let Some(parent) = parent else { return Some(node) };
        if !is_void(&node) {
            children.get_mut(parent)?.push((order, node));
        }
    }
    None
}

fn is_void(node: &Node) -> bool {
    let blank = node.children.is_empty() && node.name.is_empty() && !node.is(States::CLICKABLE | States::SCROLLABLE);
    blank
        && (matches!(node.role, Role::Group | Role::Text)
            || (node.role == Role::Image && node.help.is_empty())
            || (node.is(States::OFFSCREEN) && !node.role.is_control()))
}

fn shape(Found { mut node, native, mut target, in_page, parent, .. }: Found) -> Node {
    let toolkit = target.element.toolkit();
    match node.role {
        Role::Menu | Role::MenuItem => menu(&mut node, native, in_page),
        Role::PopUp => popup(&mut node, &mut target, toolkit),
        Role::Table | Role::List => rows(&mut node),
        Role::Cell if toolkit == Toolkit::Gtk3 => merge_renderers(&mut node, &mut target),
        Role::Alert => node.states.set(States::ERROR, is_error(&node)),
        Role::Popover => node.states |= States::MODAL,
        // A widget that an app paints itself says what it shows in its name.
        Role::Group if toolkit == Toolkit::Qt && node.children.is_empty() && parent.is_some() => node.role = Role::Text,
        Role::StatusBar if !node.name.is_empty() && first_text(&node).is_none() => {
            let message = Node {
                key: node.key.rotate_left(1),
                bounds: node.bounds,
                ..Node::new(Role::Text, take(&mut node.name))
            };
            node.children.push(message);
        }
        // A page's cell is named after the controls in it, which speak for themselves.
        Role::Cell | Role::Row if in_page && !node.children.is_empty() && toolkit == Toolkit::Chromium => {
            node.name.clear()
        }
        role if toolkit == Toolkit::Gtk4 && role.is_pressable() => name_after_labels(&mut node),
        Role::ScrollArea if node.children.iter().any(has_travel) => node.states |= States::SCROLLABLE,
        _ => {}
    }
    if toolkit == Toolkit::Chromium && !matches!(node.role, Role::Row | Role::List) {
        join_runs(&mut node.children);
    } else if !in_page && node.role == Role::Group && native != Native::Section {
        reading_order(&mut node.children);
    }
    node.bounds = node.bounds.or_else(|| span(&node.children));
    node.handle = Handle::new(target);
    match node.role {
        Role::TabList if toolkit == Toolkit::Gtk3 => pages_beside_tabs(node),
        Role::Button | Role::MenuButton | Role::ToggleButton if toolkit == Toolkit::Gtk4 => unwrap_button(node),
        _ => node,
    }
}

fn group(children: Vec<Node>) -> Node {
    Node { bounds: span(&children), children, ..Node::default() }
}

fn span(nodes: &[Node]) -> Option<Rect> {
    nodes.iter().filter_map(|node| node.bounds).reduce(|a, b| {
        let (x, y) = (a.x.min(b.x), a.y.min(b.y));
        Rect::new(x, y, a.right().max(b.right()).saturating_sub(x), a.bottom().max(b.bottom()).saturating_sub(y))
    })
}

fn any(node: &Node, test: &impl Fn(&Node) -> bool) -> bool {
    test(node) || node.children.iter().any(|child| any(child, test))
}

fn first_text(node: &Node) -> Option<&str> {
    let own = (node.role.is_text() || node.role == Role::Cell).then_some(node.name.as_str());
    own.filter(|name| !name.is_empty()).or_else(|| node.children.iter().find_map(first_text))
}

fn has_travel(bar: &Node) -> bool {
    bar.role == Role::ScrollBar && bar.range.is_none_or(|range| range.max > range.min)
}

/// GTK names an error's dialog or bar after its kind, and gives it this icon.
fn is_error(alert: &Node) -> bool {
    alert.name == "Error"
        || any(alert, &|node| node.role == Role::Image && matches!(node.name.as_str(), "Error" | "dialog-error"))
}

/// A top-level window that is only a menu, list or tooltip over the real one.
fn as_popup(mut node: Node) -> Node {
    if node.role == Role::Group && !any(&node, &|inner| inner.is(States::MODAL) || inner.role == Role::Tooltip) {
        let interactive = any(&node, &|inner| inner.role.is_control() || inner.role == Role::Row);
        node.role = if interactive { Role::Popover } else { Role::Tooltip };
        node.states.set(States::MODAL, interactive);
    }
    node
}

/// Qt and Chromium hang a submenu under an item; GTK makes the two one.
fn menu(node: &mut Node, native: Native, in_page: bool) {
    if let Some(submenu) = node.children.iter_mut().find(|child| child.role == Role::Menu && native == Native::MenuItem)
    {
        node.children = take(&mut submenu.children);
        node.role = Role::Menu;
        node.shortcut = None;
    }
    let open =
        |child: &Node| any(child, &|item| matches!(item.role, Role::MenuItem | Role::Menu) && !item.is(States::FOLDED));
    // A page may use a menu for navigation that is always there.
    if node.role == Role::Menu && !node.is(States::FOLDED) && !in_page && node.children.iter().any(open) {
        node.states |= States::MODAL | States::EXPANDED;
    }
}

/// Leaves a pop-up with nothing but its options, and takes over what its inner entry or label shows.
fn popup(node: &mut Node, target: &mut Target, toolkit: Toolkit) {
    fn gather(nodes: Vec<Node>, in_list: bool, folded: bool, options: &mut Vec<Node>, rest: &mut Vec<Node>) {
        for mut node in nodes {
            let folded = folded || node.is(States::FOLDED);
            let is_item = matches!(node.role, Role::MenuItem | Role::Row);
            if is_item && node.name.is_empty() {
                node.name = first_text(&node).unwrap_or_default().to_owned();
            }
            if is_item && in_list {
                node.states.set(States::FOLDED, folded);
                options.push(Node { role: Role::Option, children: Vec::new(), ..node });
            } else {
                gather(take(&mut node.children), in_list || node.role == Role::Popover, folded, options, rest);
                rest.push(node);
            }
        }
    }
    let mut rest = Vec::new();
    // In GTK 4, a row outside the popover is the pop-up's face.
    gather(take(&mut node.children), toolkit != Toolkit::Gtk4, false, &mut node.children, &mut rest);
    let open =
        |inner: &Node| matches!(inner.role, Role::Option | Role::Menu | Role::Popover) && !inner.is(States::FOLDED);
    if node.children.iter().chain(&rest).any(open) {
        node.states |= States::MODAL | States::EXPANDED;
    }
    if let Some(entry) = rest.iter_mut().find(|inner| inner.role == Role::TextField && inner.is(States::EDITABLE)) {
        node.value = entry.value.take();
        node.placeholder = take(&mut entry.placeholder);
        node.states |= entry.states & (States::EDITABLE | States::FOCUSED);
        if node.help.is_empty() {
            node.help = take(&mut entry.help);
        }
        target.editor = entry.handle.get::<Target>().map(|entry| entry.element.clone());
    } else if toolkit == Toolkit::Gtk4 {
        node.value = rest
            .iter()
            .find(|inner| matches!(inner.role, Role::Button | Role::Row) && !inner.name.is_empty())
            .map(|face| face.name.clone());
    }
}

/// Gives the cells of a flat table the rows that they lack.
fn rows(table: &mut Node) {
    let mut current = None;
    for cell in take(&mut table.children) {
        let seat =
            cell.handle.get::<Target>().and_then(|target| target.seat.as_ref()).filter(|_| cell.role == Role::Cell);
        let Some(seat) = seat else {
            table.children.push(cell);
            continue;
        };
        if current.replace(seat.row) != Some(seat.row) {
            let shared = States::SELECTABLE | States::SELECTED | States::OFFSCREEN | States::FOLDED | States::DISABLED;
            let (states, key) = (cell.states & shared, cell.key.rotate_left(1));
            table.children.push(Node { role: Role::Row, states, key, handle: cell.handle.clone(), ..Node::default() });
        }
        if let Some(row) = table.children.last_mut() {
            row.states -= (States::SELECTED | States::OFFSCREEN) - cell.states;
            row.states |= cell.states & (States::EXPANDABLE | States::EXPANDED);
            row.children.push(cell);
        }
    }
    for row in table.children.iter_mut().filter(|row| row.bounds.is_none()) {
        row.bounds = span(&row.children);
    }
}

/// A GTK 3 cell that draws an icon, a box and a text has a cell inside it for each.
fn merge_renderers(cell: &mut Node, target: &mut Target) {
    for part in take(&mut cell.children) {
        if part.is(States::CHECKABLE) {
            cell.states |= part.states & (States::CHECKABLE | States::CHECKED | States::MIXED);
            target.element = part.handle.get::<Target>().map_or(target.element.clone(), |part| part.element.clone());
        } else if !cell.name.contains(part.name.trim()) {
            cell.name = format!("{} {}", cell.name, part.name).trim().to_owned();
        }
    }
}

/// GTK 3 puts a page inside its tab, where it would pass for the tab's label.
fn pages_beside_tabs(mut tabs: Node) -> Node {
    let pages: Vec<Node> =
        tabs.children.iter_mut().filter(|tab| tab.role == Role::Tab).flat_map(|tab| take(&mut tab.children)).collect();
    tabs.bounds = span(&tabs.children).or(tabs.bounds);
    group(std::iter::once(tabs).chain(pages).collect())
}

fn name_after_labels(control: &mut Node) {
    fn words(node: &Node) -> Vec<&str> {
        if node.role == Role::Text { vec![&node.name] } else { node.children.iter().flat_map(words).collect() }
    }
    if !control.children.iter().any(|child| any(child, &|inner| inner.role.is_control() || inner.is(States::MODAL))) {
        if control.name.is_empty() {
            control.name = words(control).join(" ");
        }
        control.children.retain(|child| any(child, &|inner| inner.role == Role::Image && !inner.name.is_empty()));
    }
}

/// A GTK 4 menu button is a button around the real one and its popover.
fn unwrap_button(mut outer: Node) -> Node {
    let Some(index) = outer.children.iter().position(|child| child.role.is_pressable()) else { return outer };
    let inner = outer.children.remove(index);
    let mut beside = std::mem::replace(&mut outer.children, inner.children);
    if outer.name.is_empty() {
        outer.name = inner.name;
    }
    outer.handle = inner.handle;
    for popover in beside.iter_mut().filter(|popover| popover.role == Role::Group) {
        popover.role = Role::Popover;
        popover.states |= States::MODAL;
    }
    if beside.is_empty() { outer } else { group(std::iter::once(outer).chain(beside).collect()) }
}

/// Chromium cuts a sentence wherever its style changes.
fn join_runs(children: &mut Vec<Node>) {
    children.dedup_by(|next, run| {
        let plain = |node: &Node| node.role == Role::Text && node.children.is_empty() && node.states.is_empty();
        let touching = run
            .bounds
            .zip(next.bounds)
            .is_some_and(|(a, b)| a.right().abs_diff(b.x) <= 1 && b.y < a.bottom() && a.y < b.bottom());
        let spaced = run.name.ends_with(' ') || next.name.starts_with(' ');
        let join = plain(run) && plain(next) && touching && spaced;
        if join {
            run.name.push_str(&next.name);
            run.bounds = span(&[Node { bounds: run.bounds, ..Node::default() }, take(next)]);
        }
        join
    });
}

/// Native containers list their children as they were added, and a GTK 3 grid lists them backwards.
fn reading_order(children: &mut [Node]) {
    if children.iter().any(|child| child.bounds.is_none()) {
        return;
    }
    let bounds = |node: &Node| node.bounds.unwrap_or_default();
    children.sort_by_key(|child| bounds(child).y);
    let mut rest = children;
    while let Some(first) = rest.first().map(bounds) {
        let level = rest.iter().take_while(|child| bounds(child).y <= first.centre().y).count();
        let (line, below) = rest.split_at_mut(level.max(1));
        line.sort_by_key(|child| bounds(child).x);
        rest = below;
    }
}
