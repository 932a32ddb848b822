//! Switches on the trees of Chromium and Electron, which stay empty until someone asks.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::link::{Answer, Link};
use super::system::{Element, Value};
use super::{bundles, walk};
use crate::desktop::Detail;
use crate::screen::{Node, Role, Tree};

const MANUAL: &str = "AXManualAccessibility";
/// Also makes the app animate its windows, which upsets whatever moves them.
pub(super) const ENHANCED: &str = "AXEnhancedUserInterface";
/// Chromium waits two seconds before it believes the request.
const ENGINE_START: Duration = Duration::from_secs(3);
const OTHER_START: Duration = Duration::from_millis(350);
const BETWEEN_READS: Duration = Duration::from_millis(100);

/// The apps that were asked, and whether [`ENHANCED`] was set for each.
#[derive(Default)]
pub(super) struct Awakened(Mutex<HashMap<u32, bool>>);

impl Awakened {
    fn apps(&self) -> MutexGuard<'_, HashMap<u32, bool>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn read(&self, link: &Link, pid: u32, window: &Element, detail: Detail) -> Answer<Tree> {
        let mut tree = walk::read(link, pid, window, detail).await?;
        if tree.truncated || has_page(&tree.root) || self.apps().contains_key(&pid) {
            return Ok(tree);
        }
        self.apps().insert(pid, false);
        let engine =
            link.system.process(pid).and_then(|app| app.bundle).is_some_and(|app| bundles::embeds_chromium(&app));
        if !engine && has_content(&tree.root) {
            return Ok(tree);
        }
        let app = link.system.application(pid);
        let manual = link.try_set(&app, MANUAL, Value::Flag(true)).await?;
        if !manual {
            if link.get(&app, ENHANCED).await?.flag() == Some(true) {
                return Ok(tree);
            }
            // Apps answer "not implemented" to this and still act on it.
            link.try_set(&app, ENHANCED, Value::Flag(true)).await?;
            self.apps().insert(pid, true);
        }
        let limit = if engine || manual { ENGINE_START } else { OTHER_START };
        let mut patience = link.patience(limit.min(link.deadline.remaining() / 2));
        while !has_page(&tree.root) && patience.lasts().await? {
            link.pause(BETWEEN_READS).await?;
            tree = walk::read(link, pid, window, detail).await?;
        }
        Ok(tree)
    }

    pub(super) async fn restore(&self, link: &Link) {
        let enhanced: Vec<u32> = self.apps().drain().filter_map(|(pid, enhanced)| enhanced.then_some(pid)).collect();
        for pid in enhanced {
            let _ = link.try_set(&link.system.application(pid), ENHANCED, Value::Flag(false)).await;
        }
    }
}

fn has_page(node: &Node) -> bool {
    (node.role == Role::Document && !node.children.is_empty()) || node.children.iter().any(has_page)
}

/// Whether there is more than a title bar's three buttons and title.
fn has_content(root: &Node) -> bool {
    fn weight(node: &Node) -> usize {
        match node.role {
            Role::MenuBar => 0,
            role if role.is_input() || role == Role::Dialog => TITLE_BAR + 1,
            role => usize::from(role.is_control() || role.is_text()) + node.children.iter().map(weight).sum::<usize>(),
        }
    }
    const TITLE_BAR: usize = 4;
    weight(root) > TITLE_BAR
}
