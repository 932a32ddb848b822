//! The Linux backend on its own, aimed at one app.

use jev_pilot::desktop::linux::Linux;
use jev_pilot::desktop::{Delivery, Desktop, Detail, Operation, Reach};
use jev_pilot::screen::{App, Node, Role, Window};

use super::{Desk, block_on, deadline, eventually};

pub struct Driver {
    pub linux: Linux,
    pub app: App,
}

impl Desk {
    pub fn backend(&self) -> Linux {
        block_on(Linux::inside(self.sandbox.clone(), &deadline())).unwrap()
    }

    pub fn drive(&self, pid: u32) -> Driver {
        let linux = self.backend();
        let app = eventually("the app to be listed", || {
            let apps = block_on(linux.apps(&deadline())).unwrap();
            apps.iter().find(|app| app.pid == pid).cloned().ok_or(apps)
        });
        Driver { linux, app }
    }
}

impl Driver {
    pub fn windows(&self) -> Vec<Window> {
        block_on(self.linux.windows(&self.app, &deadline())).unwrap()
    }

    pub fn top(&self) -> Window {
        self.windows().remove(0)
    }

    /// Every node of the topmost window.
    pub fn nodes(&self, detail: Detail) -> Vec<Node> {
        fn flatten(node: &Node) -> Vec<Node> {
            std::iter::once(node.clone()).chain(node.children.iter().flat_map(flatten)).collect()
        }
        flatten(&eventually("a tree", || block_on(self.linux.read(&self.top(), detail, &deadline()))).root)
    }

    /// Waits for a node that fits.
    #[track_caller]
    pub fn find_by(&self, what: &str, fits: impl Fn(&Node) -> bool) -> Node {
        eventually(what, || {
            let nodes = self.nodes(Detail::Reachable);
            let describe = |node: &Node| {
                format!("{:?} {:?} {:?} {:?} {:?}", node.role, node.name, node.labelled_by, node.value, node.states)
            };
            nodes.iter().find(|node| fits(node)).cloned().ok_or_else(|| nodes.iter().map(describe).collect::<Vec<_>>())
        })
    }

    #[track_caller]
    pub fn find(&self, role: Role, label: &str) -> Node {
        self.find_by(label, |node| node.role == role && (node.name == label || node.labelled_by == label))
    }

    pub fn perform(&self, operation: Operation<'_>, reach: Reach) -> Delivery {
        block_on(self.linux.perform(&self.top(), operation, reach, &deadline())).unwrap()
    }

    #[track_caller]
    pub fn send(&self, operation: Operation<'_>, reach: Reach) {
        let delivery = self.perform(operation, reach);
        assert!(matches!(delivery, Delivery::Sent(_)), "{delivery:?} for {operation:?}");
    }
}
