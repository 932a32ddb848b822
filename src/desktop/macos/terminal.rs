//! Finds terminals, which macOS has no role for. The policy must know where Return runs a command.

use super::system::{Element, Process};
use super::translate::Target;
use crate::screen::{Handle, Node, Role, States};

/// How their bundle ids begin, since previews and nightly builds add to them.
const APPS: [&str; 8] = [
    "com.apple.terminal",
    "com.googlecode.iterm2",
    "com.mitchellh.ghostty",
    "net.kovidgoyal.kitty",
    "org.alacritty",
    "io.alacritty",
    "com.github.wez.wezterm",
    "dev.warp.warp",
];

pub(super) fn is_terminal(app: &Process) -> bool {
    let id = app.bundle_id.as_deref().unwrap_or_default().to_ascii_lowercase();
    APPS.iter().any(|known| id.starts_with(known))
}

/// Corrects the tree of a terminal app's window.
pub(super) fn mark(root: &mut Node, window: &Element) {
    // Some draw their screen and expose nothing of it, so the window stands in. Settings have inputs, and need none.
    if root.role == Role::Window && !any(root, |node| node.role.is_input()) {
        root.children.push(Node {
            key: !root.key,
            bounds: root.bounds,
            handle: Handle::new(Target { element: window.clone(), web: false }),
            ..Node::new(Role::TextArea, "")
        });
    }
    // An app tells where the focus is only in its key window, yet keys sent to another would reach its shell.
    let mut unclaimed = !any(root, |node| node.role.is_control() && node.is(States::FOCUSED));
    convert(root, &mut unclaimed);
}

fn any(node: &Node, wanted: fn(&Node) -> bool) -> bool {
    wanted(node) || node.children.iter().any(|child| any(child, wanted))
}

fn convert(node: &mut Node, unclaimed: &mut bool) {
    if node.role == Role::TextArea {
        node.role = Role::Terminal;
        if !node.is(States::OFFSCREEN) && std::mem::take(unclaimed) {
            node.states |= States::FOCUSED;
        }
    }
    node.children.iter_mut().for_each(|child| convert(child, unclaimed));
}
