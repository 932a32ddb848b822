//! Running apps: those with a window on the bus or on the display.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::join_all;

use super::bus::{ACCESSIBLE, Member, ROOT, Remote};
use super::entries::{Entries, add_aliases};
use super::{Linux, process};
use crate::deadline::Deadline;
use crate::desktop::Result;
use crate::screen::App;

/// An app that takes longer is listed under the names that the display and the kernel have for it.
const ROLL_CALL: Duration = Duration::from_millis(300);

impl Linux {
    pub(super) async fn running(&self, deadline: &Deadline) -> Result<Vec<App>> {
        let members = deadline.wait("the list of apps", self.bus.members());
        let (scene, members) = tokio::join!(self.scene(None, deadline), members);
        let (scene, members) = (scene?, members??);
        let roll_call = deadline.within(ROLL_CALL);
        let on_display = |member: &Member| scene.clients.iter().any(|client| client.pid == member.pid);
        let answers =
            join_all(members.iter().map(|member| self.introduce(member, on_display(member), &roll_call))).await;

        let mut names: BTreeMap<u32, Vec<String>> = BTreeMap::new();
        for (member, answer) in members.iter().zip(answers) {
            // Under Wayland only the app can say whether it has a window, so a silent one is kept.
            if on_display(member) || answer.as_ref().map_or(self.wayland, |(_, has_windows)| *has_windows) {
                names.entry(member.pid).or_default().extend(answer.map(|(name, _)| name));
            }
        }
        for client in scene.clients.iter().filter(|client| client.pid != 0) {
            names.entry(client.pid).or_default().extend(client.class.iter().cloned());
        }
        let entries = self.entries.get_or_init(Entries::load);
        Ok(names.into_iter().map(|(pid, names)| named(pid, names, entries)).collect())
    }

    /// What an app calls itself, and whether it has windows. One on the display is asked once, so a busy one delays no call.
    async fn introduce(&self, member: &Member, on_display: bool, deadline: &Deadline) -> Option<(String, bool)> {
        if let Some(name) = member.name.get().filter(|_| on_display) {
            return Some((name.clone(), true));
        }
        if process::is_stopped(member.pid) {
            return None;
        }
        let root = Remote::new(&self.bus.connection, &member.owner, ROOT);
        let asked = async { tokio::join!(root.property(ACCESSIBLE, "Name"), root.property(ACCESSIBLE, "ChildCount")) };
        let (name, windows): (Option<String>, Option<i32>) = deadline.wait("an app's name", asked).await.ok()?;
        let (name, windows) = name.zip(windows)?;
        if on_display && !name.is_empty() {
            member.name.get_or_init(|| name.clone());
        }
        Some((name, windows > 0))
    }
}

fn named(pid: u32, mut names: Vec<String>, entries: &Entries) -> App {
    names.push(process::name(pid));
    names.retain(|name| !name.is_empty());
    let mut app = App { pid, name: names.first().cloned().unwrap_or_default(), aliases: Vec::new() };
    let from_entries = names.iter().filter_map(|name| entries.named(name)).flat_map(|entry| entry.app.names());
    add_aliases(&mut app, names.iter().map(String::as_str).chain(from_entries));
    app
}
