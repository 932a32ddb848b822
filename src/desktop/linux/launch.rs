//! Starts an app and waits until its window can be read.

use std::collections::HashSet;
use std::time::Duration;

use tokio::process::Child;
use tokio::time::Instant;

use super::bus::Toolkit;
use super::entries::{Entries, argument};
use super::windows::View;
use super::{Linux, pause, process, search_path, tree};
use crate::deadline::Deadline;
use crate::desktop::web::THROWAWAY_PROFILE;
use crate::desktop::{Desktop, Detail, Document, Error, Launch, Result, child};
use crate::screen::{App, Node, Role, States};

/// How long a new window may go without its tree, or without the document's name, before it is taken as it is.
const SETTLING: Duration = Duration::from_secs(4);

/// Each toolkit's switch for accessibility.
pub const ACCESSIBILITY_ON: [(&str, &str); 3] =
    [("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"), ("ACCESSIBILITY_ENABLED", "1"), ("GNOME_ACCESSIBILITY", "1")];
pub const ACCESSIBILITY_OFF: [&str; 2] = ["NO_AT_BRIDGE", "GTK_A11Y"];

/// What tells the launched app's window from those that were there before.
struct Awaited<'a> {
    wanted: Option<App>,
    document: Option<&'a Document>,
    child: u32,
    before: HashSet<(u64, String)>,
}

impl Linux {
    pub(super) async fn start(&self, launch: &Launch, deadline: &Deadline) -> Result<App> {
        let document = launch.document.as_ref();
        let (wanted, command) = match (&launch.app, document) {
            (Some(name), _) => {
                let entry = Entries::load()
                    .launchable(name, &search_path())
                    .ok_or_else(|| Error::NotInstalled(name.clone()))?;
                (Some(entry.app.clone()), entry.command(document))
            }
            (None, Some(document)) => (None, vec!["xdg-open".to_owned(), argument(document)]),
            (None, None) => return Err(Error::Failed("Name an app or a document to open".to_owned())),
        };
        let mut awaited = Awaited { wanted, document, child: 0, before: HashSet::new() };
        let before = self.candidates(&awaited, deadline).await?;
        awaited.before = before.iter().map(|(_, view)| (view.window.id, view.window.title.clone())).collect();
        let front = self.session(deadline).await?.front;

        let mut child = self.spawn(&command)?;
        awaited.child = child.id().unwrap_or_default();
        let app = self.arrival(&awaited, &mut child, &command[0], deadline).await?;

        let taken = self.session(deadline).await?.front.is_some_and(|now| now.pid == app.pid && Some(now) != front);
        if let Some(front) = front.filter(|_| taken && self.sandbox.is_none()) {
            self.refocus(front, deadline).await?;
        }
        Ok(app)
    }

    fn spawn(&self, words: &[String]) -> Result<Child> {
        let (program, arguments) =
            words.split_first().ok_or_else(|| Error::Failed("The app has no command".to_owned()))?;
        let mut command = match &self.sandbox {
            Some(sandbox) => sandbox.command(program),
            None => {
                let mut command = child::command(program);
                // In a group of its own, it outlives us and does not hear our Ctrl-C.
                command.process_group(0).envs(ACCESSIBILITY_ON);
                ACCESSIBILITY_OFF.iter().for_each(|name| _ = command.env_remove(name));
                command
            }
        };
        if program
            .rsplit('/')
            .next()
            .is_some_and(|name| name.starts_with("chromium") || name.starts_with("google-chrome"))
        {
            command.arg("--force-renderer-accessibility");
            command.args(self.sandbox.iter().flat_map(|_| THROWAWAY_PROFILE.into_iter().chain(["--disable-gpu"])));
            // It refuses to start as root otherwise.
            command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        }
        command.args(arguments).spawn().map_err(|error| Error::Failed(format!("Could not start {program}: {error}")))
    }

    /// The windows that could be the awaited one. A single-instance app shows it from another process.
    async fn candidates(&self, awaited: &Awaited<'_>, deadline: &Deadline) -> Result<Vec<(App, View)>> {
        let mut found = Vec::new();
        for app in self.running(deadline).await? {
            let named = awaited.wanted.as_ref().is_none_or(|wanted| wanted.names().any(|name| app.answers_to(name)));
            if (named || (awaited.child != 0 && process::descends_from(app.pid, awaited.child)))
                && !process::is_stopped(app.pid)
            {
                // An app that is starting may be too busy to answer, or replace its process.
                let views = self.views(app.pid, &app.name, deadline).await.unwrap_or_default();
                found.extend(views.into_iter().map(|view| (app.clone(), view)));
            }
        }
        Ok(found)
    }

    async fn arrival(
        &self,
        awaited: &Awaited<'_>,
        child: &mut Child,
        program: &str,
        deadline: &Deadline,
    ) -> Result<App> {
        let mut first_sign = None;
        loop {
            let exit = child.try_wait().ok().flatten();
            let settled = first_sign.is_some_and(|since: Instant| since.elapsed() > SETTLING);
            for (app, view) in self.candidates(awaited, deadline).await? {
                let window = &view.window;
                let new = !awaited.before.iter().any(|(id, _)| *id == window.id);
                let changed = !awaited.before.contains(&(window.id, window.title.clone()));
                let handed_over = exit.is_some_and(|status| status.success());
                let titled = awaited.document.is_some_and(|document| names_document(&window.title, document));
                // With no app named, a title that changes by itself elsewhere must not pass for the document.
                let ours = if awaited.wanted.is_some() {
                    changed || handed_over
                } else {
                    new || (titled && (changed || handed_over))
                };
                if ours {
                    first_sign.get_or_insert_with(Instant::now);
                    if settled || self.is_ready(&view, awaited.document.is_none() || titled, changed, deadline).await {
                        return Ok(app);
                    }
                }
            }
            if let Some(status) = exit.filter(|status| !status.success()) {
                return Err(Error::Failed(format!("{program} ended before it showed a window ({status})")));
            }
            pause(deadline).await.or_else(|_| deadline.check(&format!("a window of {program}")))?;
        }
    }

    async fn is_ready(&self, view: &View, has_document: bool, changed: bool, deadline: &Deadline) -> bool {
        fn page_loaded(node: &Node) -> bool {
            (node.role == Role::Document && !node.is(States::BUSY) && !node.children.is_empty())
                || node.children.iter().any(page_loaded)
        }
        let Some(top) = &view.top else { return has_document && !process::has_toolkit(view.window.pid) };
        if view.client.is_none() && !self.wayland {
            return false;
        }
        let Ok(tree) = tree::read(view, Detail::Showing, deadline).await else { return false };
        // A page goes by its own title, and not by its file's name.
        match top.toolkit() {
            Toolkit::Chromium => (changed || has_document) && page_loaded(&tree.root),
            _ => has_document && !tree.root.children.is_empty(),
        }
    }
}

fn names_document(title: &str, document: &Document) -> bool {
    let name = match document {
        Document::File(path) => path.file_name().and_then(|name| name.to_str()),
        Document::Url(url) => url.host_str(),
    };
    name.is_some_and(|name| title.contains(name))
}
