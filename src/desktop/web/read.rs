//! Reads a tab: one call for each frame, stitched into one tree.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::link::{Answer, Fault};
use super::tab::Tab;
use super::world::{Element, Frame, World};
use crate::deadline::{Deadline, Expired};
use crate::desktop::Detail;
use crate::screen::{Handle, MAX_DEPTH, MAX_NODES, Node, Role, States, Tree};

/// A frame that is slower than this is left out, so that one hung advertisement does not hide the page.
const FRAME_PATIENCE: Duration = Duration::from_secs(3);
const MAX_FRAME_NESTING: usize = 8;
/// How often a read starts again because its document went away or a closed shadow root turned up.
const ATTEMPTS: usize = 6;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a> {
    reachable: bool,
    place: &'a Value,
    max_nodes: usize,
    max_depth: usize,
}

#[derive(Deserialize)]
struct Reading {
    /// In document order, each with its depth.
    nodes: Vec<(usize, Node)>,
    truncated: bool,
    frames: Vec<InnerFrame>,
    /// Custom elements that may have a closed shadow root.
    hosts: Vec<u64>,
}

#[derive(Deserialize)]
struct InnerFrame {
    key: u64,
    /// Where it lies in the tab. Passed on to the script in that frame.
    place: Value,
}

pub async fn read(tab: &Tab, title: &str, detail: Detail, deadline: &Deadline) -> Answer<Tree> {
    let reader = Reader { tab, detail, deadline };
    let mut root = Node::new(Role::Window, title);
    let mut truncated = false;
    match tab.guard(deadline, reader.frame(tab.target.clone(), None, Value::Null, 0)).await {
        Ok(page) => {
            tab.state.send_modify(|state| state.viewport = page.root.bounds);
            root.states |= page.root.states & States::BUSY;
            root.handle = page.root.handle.clone();
            root.children.push(page.root);
            truncated = page.truncated;
        }
        Err(Fault::Dialog) => root.children.extend(tab.state.borrow().dialog.as_ref().map(|dialog| dialog.node())),
        // The browser holds every call back while it waits for the next page's server.
        Err(Fault::Expired(Expired::TimedOut(_))) if tab.state.borrow().loading => truncated = true,
        Err(fault) => return Err(fault),
    }
    let state = tab.state.borrow();
    root.bounds = state.viewport;
    if state.dialog.is_none() && state.loading {
        root.states |= States::BUSY;
    }
    Ok(Tree { root, truncated })
}

struct Reader<'a> {
    tab: &'a Tab,
    detail: Detail,
    deadline: &'a Deadline,
}

impl Reader<'_> {
    fn frame(&self, id: String, owner: Option<Element>, place: Value, nesting: usize) -> BoxFuture<'_, Answer<Tree>> {
        async move {
            let (world, reading) = self.document(&id, owner.as_ref().map(|owner| &*owner.frame.world), &place).await?;
            let frame = Arc::new(Frame { world, owner });
            let inner = reading.frames.into_iter().map(|inner| {
                let owner = Element { frame: frame.clone(), key: inner.key };
                async move { (inner.key, self.inner_frame(owner, inner.place, nesting + 1).await) }
            });
            let mut inner = join_all(inner).await;
            let truncated = reading.truncated || inner.iter().any(|(_, tree)| tree.truncated);
            let nodes = reading.nodes.into_iter().map(|(depth, mut node)| {
                if let Some(at) = inner.iter().position(|(key, _)| *key == node.key) {
                    let content = inner.swap_remove(at).1.root;
                    node.states |= content.states;
                    node.children = content.children;
                    node.handle = content.handle;
                    if node.name.is_empty() && node.help.is_empty() {
                        node.name = content.name;
                    }
                } else {
                    node.handle = Handle::new(Element { frame: frame.clone(), key: node.key });
                }
                node.key |= frame.world.serial << 32;
                if let Some(value) = node.value.take() {
                    node.set_value(value);
                }
                (depth, node)
            });
            Ok(Tree { root: nest(nodes), truncated })
        }
        .boxed()
    }

    async fn inner_frame(&self, owner: Element, place: Value, nesting: usize) -> Tree {
        let unread = Tree { root: Node::default(), truncated: true };
        if nesting > MAX_FRAME_NESTING {
            return unread;
        }
        let read =
            async { self.frame(owner.frame.world.frame_in(owner.key).await?, Some(owner), place, nesting).await };
        let patience = self.deadline.within(FRAME_PATIENCE.min(self.deadline.remaining() / 2));
        patience.wait("a frame", read).await.ok().and_then(Result::ok).unwrap_or(unread)
    }

    async fn document(&self, id: &str, parent: Option<&World>, place: &Value) -> Answer<(Arc<World>, Reading)> {
        let reachable = self.detail == Detail::Reachable;
        let request = [Request { reachable, place, max_nodes: MAX_NODES, max_depth: MAX_DEPTH }];
        let mut attempts = 0;
        loop {
            attempts += 1;
            let attempt = async {
                let world = World::of(self.tab, id, parent).await?;
                let reading: Reading = world.call("read", &request).await?;
                Ok((world, reading))
            };
            match attempt.await {
                Ok((world, mut reading)) => {
                    let opened = join_all(reading.hosts.iter().map(|key| world.open_shadow(*key))).await;
                    let incomplete = opened.contains(&Ok(true));
                    if !incomplete || attempts == ATTEMPTS {
                        reading.truncated |= incomplete;
                        return Ok((world, reading));
                    }
                }
                Err(Fault::Rejected(_)) if attempts < ATTEMPTS => {
                    self.tab.state.send_modify(|state| drop(state.worlds.remove(id)));
                }
                Err(fault) => return Err(fault),
            }
        }
    }
}

/// Rebuilds a tree from its nodes in document order.
fn nest(nodes: impl Iterator<Item = (usize, Node)>) -> Node {
    fn close_to(open: &mut Vec<Node>, depth: usize) {
        while open.len() > depth.max(1) {
            if let (Some(child), Some(parent)) = (open.pop(), open.last_mut()) {
                parent.children.push(child);
            }
        }
    }
    let mut open = Vec::new();
    for (depth, node) in nodes {
        close_to(&mut open, depth);
        open.push(node);
    }
    close_to(&mut open, 1);
    open.pop().unwrap_or_default()
}
