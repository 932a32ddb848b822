//! A fixture page in a browser of its own, driven through the `Desktop` trait.

use jev_pilot::desktop::web::Web;
use jev_pilot::desktop::{Delivery, Desktop, Detail, Operation, Place, Reach, Refusal};
use jev_pilot::screen::{App, Node, Window};

use crate::site::{Site, deadline};

pub struct Page {
    pub site: Site,
    pub web: Web,
    pub app: App,
    pub window: Window,
}

pub fn all(node: &Node) -> Vec<&Node> {
    std::iter::once(node).chain(node.children.iter().flat_map(all)).collect()
}

/// The control called `label`, or else any node of that name.
pub fn find<'a>(root: &'a Node, label: &str) -> Option<&'a Node> {
    let named = all(root).into_iter().filter(|node| node.name == label || node.labelled_by == label);
    named.min_by_key(|node| node.role.is_text())
}

impl Page {
    pub async fn open(name: &str) -> Self {
        let site = Site::start().await;
        let web = Web::open(&site.url(name), &deadline()).await.unwrap();
        let app = web.apps(&deadline()).await.unwrap().remove(0);
        let window = web.windows(&app, &deadline()).await.unwrap().remove(0);
        Self { site, web, app, window }
    }

    pub async fn read(&self, detail: Detail) -> Node {
        self.web.read(&self.window, detail, &deadline()).await.unwrap().root
    }

    /// Reads again on every cue, and only then, until `pick` finds something.
    pub async fn until<T>(&self, what: &str, pick: impl Fn(&Node) -> Option<T>) -> T {
        let (deadline, mut changes) = (deadline(), self.web.watch(&self.app, &deadline()).await.unwrap());
        loop {
            let root = self.read(Detail::Reachable).await;
            if let Some(found) = pick(&root) {
                return found;
            }
            assert!(deadline.wait(what, changes.next()).await.is_ok(), "no {what} in {root:#?}");
        }
    }

    pub async fn node(&self, label: &str) -> Node {
        self.until(label, |root| find(root, label).cloned()).await
    }

    /// The scripted control whose content starts with these words.
    pub async fn holder(&self, words: &str) -> Node {
        let holds = |node: &&Node| node.children.first().is_some_and(|child| child.name == words);
        self.until(words, |root| all(root).into_iter().rfind(holds).cloned()).await
    }

    pub async fn send(&self, operation: Operation<'_>) {
        let delivery = self.web.perform(&self.window, operation, Reach::Background, &deadline()).await.unwrap();
        assert!(matches!(delivery, Delivery::Sent(_)), "{delivery:?} for {operation:?}");
    }

    pub async fn refusal(&self, operation: Operation<'_>) -> Refusal {
        match self.web.perform(&self.window, operation, Reach::Background, &deadline()).await.unwrap() {
            Delivery::NotSent(refusal) => refusal,
            other => panic!("{other:?} for {operation:?}"),
        }
    }

    pub async fn press(&self, label: &str) {
        self.send(Operation::Press(&self.node(label).await)).await;
    }

    pub async fn fill(&self, label: &str, text: &str) {
        self.send(Operation::Write { field: &self.node(label).await, text, at: Place::Replace }).await;
    }
}
