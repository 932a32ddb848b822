//! Getting a run into the right app: the one given, the one named, or the one that the decider picks.

use super::Pilot;
use super::naming::{self, Mention};
use crate::control::{IfClosed, Reason, Result, Selector, Stop, Target};
use crate::decide::{Instruction, Scored, Sighting};
use crate::desktop::{self, Platform};
use crate::screen::words::{has_phrase, quoted, same_label, words};
use crate::screen::{App, Snapshot};

/// Where a run is working.
pub(super) struct Stage {
    pub target: Target,
    /// The user named this app, as opposed to a model picking it.
    pub named: bool,
}

impl Pilot<'_> {
    fn if_closed(&self) -> IfClosed {
        if self.request.dry_run { IfClosed::Stop } else { IfClosed::Launch }
    }

    /// Moves to the app that the current instruction is for, and takes that app's name out of the instruction.
    /// False if nothing is left to do.
    pub(super) async fn enter(&mut self) -> Result<bool> {
        let Some(instruction) = self.plan.current().cloned() else { return Ok(false) };
        let mut selector = if self.stage.is_none() { self.request.selector.clone() } else { Selector::default() };
        let given = selector.app.is_some() || selector.pid.is_some();
        let is_web = self.control.desktop().platform() == Platform::Web;
        if self.stage.is_none() && (given || is_web) {
            self.go(&selector, true).await?;
        }
        let mut rest = Some(instruction.clone());
        if let Some(mention) = if is_web { None } else { self.named_app(&instruction).await? } {
            let here = self.stage.as_ref().is_some_and(|stage| stage.target.app.answers_to(&mention.name));
            // An explicit target wins over the goal's own words.
            if !here && !given {
                selector.app = Some(mention.name);
                self.go(&selector, true).await?;
            }
            rest = mention.rest;
        } else if self.stage.is_none() {
            let by_window = selector.window.is_some() || selector.open.is_some();
            selector.app = if by_window { None } else { Some(self.pick_app().await?) };
            let spoken = selector
                .app
                .as_ref()
                .is_some_and(|name| naming::speaks_of(&instruction, &App { name: name.clone(), ..App::default() }));
            self.go(&selector, by_window || spoken).await?;
        }
        let Some(rest) = rest else { return Ok(false) };
        self.plan.refine(vec![rest]);
        Ok(true)
    }

    async fn go(&mut self, selector: &Selector, named: bool) -> Result<()> {
        let wanted = |stage: &Stage| selector.app.as_ref().is_some_and(|name| stage.target.app.answers_to(name));
        let stage = match self.parked.iter().position(wanted) {
            Some(at) => self.parked.remove(at),
            None => Stage { target: self.control.find(selector, self.if_closed(), self.deadline).await?, named },
        };
        if let Some(left) = self.seen.take() {
            self.stage.iter().try_for_each(|stage| self.control.verify_entries(&stage.target, &left))?;
            self.remember(&left);
        }
        self.parked.extend(self.stage.replace(stage));
        Ok(())
    }

    /// Keeps a window's values, since a later instruction may want one of them in another app.
    pub(super) fn remember(&mut self, left: &Snapshot) {
        self.remembered.splice(0..0, Sighting::all(left).into_iter().take(20));
        self.remembered.truncate(30);
    }

    async fn named_app(&mut self, instruction: &Instruction) -> Result<Option<Mention>> {
        for mut mention in naming::mentions(instruction) {
            mention.name = self.request.values.show(&mention.name);
            if self.stage.is_some() {
                let snapshot = self.snapshot().await?;
                let here = snapshot.app.answers_to(&mention.name);
                let said = words(&mention.name).join(" ");
                let on_screen = |exactly: bool| {
                    let titles = snapshot
                        .others
                        .iter()
                        .chain([&snapshot.window])
                        .map(|window| window.title.as_str())
                        .filter(|_| !here);
                    let mut labels = snapshot
                        .elements()
                        .skip(1)
                        .filter(|one| !here || one.role.is_input())
                        .flat_map(|one| one.names())
                        .chain(titles.filter(|_| !exactly));
                    labels.any(|label| {
                        if exactly { same_label(label, &mention.name) } else { has_phrase(&words(label), &said) }
                    })
                };
                if here && !on_screen(true) {
                    return Ok(Some(mention));
                }
                // "in Name" is a field, although some app may be called that too.
                let could_be_app = mention.leading || mention.rest.is_none();
                if on_screen(!could_be_app)
                    && !(mention.leading && !on_screen(true) && self.is_known(&mention.name, false).await?)
                {
                    continue;
                }
                if self.is_known(&mention.name, could_be_app).await? {
                    return Ok(Some(mention));
                }
            } else if self.is_known(&mention.name, true).await? {
                return Ok(Some(mention));
            }
            // Acting in some other app instead would be worse than stopping.
            let is_place = words(&mention.name).iter().any(|word| PARTS_OF_WINDOWS.split(' ').any(|part| part == word));
            let must_be_app = (mention.leading && instruction.unquoted().starts_with("in "))
                || (mention.rest.is_none() && self.stage.is_none() && instruction.says("^open,^launch"));
            if must_be_app
                && !mention.with_article
                && !is_place
                && self.request.selector.open.is_none()
                && self.request.selector.window.is_none()
            {
                return Err(desktop::Error::NotInstalled(mention.name).into());
            }
        }
        Ok(None)
    }

    async fn is_known(&self, name: &str, or_installed: bool) -> Result<bool> {
        let desktop = self.control.desktop();
        let among = |apps: Vec<App>| apps.iter().any(|app| app.answers_to(name));
        Ok(among(desktop.apps(self.deadline).await?) || (or_installed && among(desktop.installed().await)))
    }

    /// Running apps, and installed ones that the goal speaks of. None that is refused.
    pub(super) async fn apps_on_offer(&self, spoken_only: bool) -> Result<Vec<String>> {
        let desktop = self.control.desktop();
        let goal = Instruction::new(&self.plan.goal);
        let mut apps = desktop.apps(self.deadline).await?;
        apps.retain(|app| !spoken_only || naming::speaks_of(&goal, app));
        // Listing what is installed reads many files, so it is done only when something is to be opened.
        if !spoken_only || goal.says("open,launch,start") {
            let is_new = |app: &App| apps.iter().all(|running| !app.names().any(|name| running.answers_to(name)));
            let installed: Vec<App> = desktop
                .installed()
                .await
                .into_iter()
                .filter(|app| naming::speaks_of(&goal, app) && is_new(app))
                .collect();
            apps.extend(installed);
        }
        let names = apps.into_iter().filter(|app| self.control.guard_app(app).is_ok()).map(|app| app.name);
        Ok(names.collect::<indexmap::IndexSet<_>>().into_iter().collect())
    }

    async fn pick_app(&mut self) -> Result<String> {
        let apps = self.apps_on_offer(false).await?;
        let ranking = if apps.is_empty() {
            Default::default()
        } else {
            self.decider.pick_app(&self.plan.goal, &apps, self.deadline).await?
        };
        if let Some(Scored { item: Some(name), .. }) = self.gate.sure(&ranking) {
            return Ok(name.clone());
        }
        let open = if apps.is_empty() {
            "No app is open.".to_owned()
        } else {
            format!("On offer: {}.", apps.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", "))
        };
        let message =
            format!("Not sure which app is meant. Name it with --app, or start the goal with \"in APP, \". {open}");
        Err(Stop::new(Reason::Ambiguous, message).among(ranking.rivals("open_app")))
    }
}

/// "In row 3, ..." names no app.
const PARTS_OF_WINDOWS: &str = "row column line field box tab dialog window section list table menu panel form page cell order case addition \
    general short settings preferences total it there here";
