//! A stand-in for macOS behind the backend's seam, with the quirks that are documented of the real one.

pub mod apps;
mod load;
mod seam;
mod world;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jev_pilot::deadline::Deadline;
use jev_pilot::desktop::macos::{Holder, Mac};
use jev_pilot::desktop::{Delivery, Desktop, Detail, Operation, Reach};
use jev_pilot::screen::{App, Node, Role, Window};
pub use load::{Spec, fixture, outline, recording};
pub use world::{AZERTY, Id, RUSSIAN, USERS_APP, World, text};

#[derive(Default)]
pub struct Sim(Mutex<World>);

impl Sim {
    pub fn world(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn soon() -> Deadline {
    Deadline::after(Duration::from_secs(30))
}

pub fn holder() -> Holder {
    Holder::infer(|name| (name == "TERM_PROGRAM").then(|| "Apple_Terminal".into()), false, "jev-pilot")
}

/// One app in the background, while the user works in another.
pub struct Rig {
    pub sim: Arc<Sim>,
    pub mac: Arc<Mac>,
    pub pid: u32,
}

impl Rig {
    pub fn new(name: &str, tree: Vec<Spec>) -> Self {
        let sim = Arc::new(Sim::default());
        let pid = sim.world().start(name, tree);
        Self { mac: Arc::new(Mac::new(sim.clone(), holder()).unwrap()), sim, pid }
    }

    pub fn order() -> Self {
        Self::new("Shop", fixture("order"))
    }

    pub fn page() -> Self {
        Self::new("Browser", fixture("page"))
    }

    pub fn editor() -> Self {
        Self::new("TextEdit", fixture("textedit"))
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.sim.world()
    }

    pub async fn app(&self) -> App {
        self.mac.apps(&soon()).await.unwrap().into_iter().find(|app| app.pid == self.pid).unwrap()
    }

    pub async fn windows(&self) -> Vec<Window> {
        self.mac.windows(&self.app().await, &soon()).await.unwrap()
    }

    pub async fn window(&self) -> Window {
        self.windows().await.remove(0)
    }

    /// Every node of the first window, in document order.
    pub async fn nodes(&self, detail: Detail) -> Vec<Node> {
        let tree = self.mac.read(&self.window().await, detail, &soon()).await.unwrap();
        assert!(!tree.truncated);
        flatten(tree.root)
    }

    /// The nodes, and how many calls into the app it took to read them.
    pub async fn cost(&self, detail: Detail) -> (Vec<Node>, usize) {
        let window = self.window().await;
        self.world().calls.clear();
        let tree = self.mac.read(&window, detail, &soon()).await.unwrap();
        (flatten(tree.root), self.world().calls.len())
    }

    pub async fn find(&self, role: Role, name: &str) -> Node {
        named(&self.nodes(Detail::Reachable).await, role, name).clone()
    }

    pub async fn perform(&self, operation: Operation<'_>, reach: Reach) -> Delivery {
        self.mac.perform(&self.window().await, operation, reach, &soon()).await.unwrap()
    }

    pub async fn quietly(&self, operation: Operation<'_>) -> Delivery {
        let delivery = self.perform(operation, Reach::Background).await;
        self.assert_undisturbed();
        delivery
    }

    /// The user still has their focus, pointer and clipboard.
    pub fn assert_undisturbed(&self) {
        let world = self.world();
        assert_eq!((world.front, world.desktop_events().len(), world.clipboard_changes), (USERS_APP, 0, 0));
    }

    pub fn value(&self, tag: &str) -> String {
        let world = self.world();
        world.text(world.tagged(tag), "AXValue")
    }
}

pub fn flatten(mut node: Node) -> Vec<Node> {
    let children = std::mem::take(&mut node.children);
    std::iter::once(node).chain(children.into_iter().flat_map(flatten)).collect()
}

pub fn named<'a>(nodes: &'a [Node], role: Role, name: &str) -> &'a Node {
    let found = nodes.iter().find(|node| node.role == role && node.name == name);
    found.unwrap_or_else(|| {
        panic!("no {role:?} {name:?} in {:?}", nodes.iter().map(|node| (node.role, &node.name)).collect::<Vec<_>>())
    })
}
