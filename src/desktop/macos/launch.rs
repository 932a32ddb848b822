//! Starts apps and opens documents, in the background.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use url::Url;

use super::link::{Fault, Link};
use super::system::{Element, Process, Value};
use super::{act, bundles, windows};
use crate::desktop::{Document, Error, Launch, Result};
use crate::screen::{App, Window};

const FIRST_WINDOW: Duration = Duration::from_secs(20);
/// A page that is already open changes nothing, so there may be nothing to wait for.
const PAGE: Duration = Duration::from_secs(3);
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// Without this, a document app greets with a file picker instead of a new document.
const START_UNTITLED: [&str; 3] = ["--args", "-NSShowAppCentricOpenPanelInsteadOfUntitledFile", "NO"];

pub(super) async fn launch(link: &Link, launch: &Launch) -> Result<App> {
    let bundle = bundle(link, launch).await?;
    let (front, id) = (link.frontmost(), bundles::identifier(&bundle));
    let name = bundle.file_stem().unwrap_or_default().to_string_lossy();
    // By id as well, since macOS runs some apps from a copy elsewhere.
    let process = || {
        link.system.turn_run_loop();
        let same =
            |process: &Process| process.bundle.as_ref() == Some(&bundle) || (id.is_some() && process.bundle_id == id);
        link.system.processes().into_iter().find(same)
    };
    let before = match process() {
        Some(process) => windows::list(link, process.pid).await.unwrap_or_default(),
        None => Vec::new(),
    };
    let waiting_for = format!("{name} to open a window");
    let arguments = arguments(&bundle, launch);
    let opened = link.deadline.wait(&waiting_for, link.system.run("/usr/bin/open", &arguments)).await?;
    opened.map_err(|reason| Error::Failed(format!("Could not open {name}: {reason}")))?;

    let (first_window, page) = (link.deadline.within(FIRST_WINDOW), link.deadline.within(PAGE));
    let process = loop {
        if let Some(process) = process() {
            // An app that is still starting answers nothing.
            let now = windows::list(link, process.pid).await.unwrap_or_default();
            let ready = match &launch.document {
                None => !now.is_empty(),
                Some(Document::Url(_)) => changed(&before, &now) || (!now.is_empty() && page.remaining().is_zero()),
                Some(Document::File(file)) => shows(link, &before, &now, file).await.unwrap_or(false),
            };
            if ready {
                break process;
            }
        }
        first_window.wait(&waiting_for, tokio::time::sleep(BETWEEN_LOOKS)).await?;
    };
    // Some apps take the front although they were told not to.
    if let Some(front) = front.filter(|&front| front != process.pid && link.frontmost() == Some(process.pid)) {
        let _ = act::activate(link, front).await;
    }
    Ok(bundles::running(&process))
}

async fn bundle(link: &Link, launch: &Launch) -> Result<PathBuf> {
    let Some(name) = &launch.app else {
        let url = match &launch.document {
            Some(Document::File(file)) => Url::from_file_path(file).ok(),
            Some(Document::Url(url)) => Some(url.clone()),
            None => None,
        };
        let url = url.ok_or_else(|| Error::Failed("Name an app, an absolute path or a URL to open".into()))?;
        return link.system.opener(&url).ok_or_else(|| Error::Failed(format!("No installed app opens {url}")));
    };
    link.system.turn_run_loop();
    let mut processes = link.system.processes();
    processes.sort_by_key(|process| !process.regular);
    if let Some(bundle) =
        processes.into_iter().find(|app| bundles::running(app).answers_to(name)).and_then(|app| app.bundle)
    {
        return Ok(bundle);
    }
    let installed = link.call(|system, _| Ok(bundles::installed(system))).await?.unwrap_or_default();
    let found = installed.into_iter().find(|(app, _)| app.answers_to(name));
    found.map(|(_, bundle)| bundle).ok_or_else(|| Error::NotInstalled(name.clone()))
}

fn arguments(bundle: &Path, launch: &Launch) -> Vec<OsString> {
    let mut arguments = vec!["-g".into(), "-a".into(), bundle.into()];
    match &launch.document {
        Some(Document::File(file)) => arguments.push(file.into()),
        Some(Document::Url(url)) => arguments.extend(["-u".into(), url.as_str().into()]),
        None if bundles::has_documents(bundle) => arguments.extend(START_UNTITLED.map(OsString::from)),
        None => {}
    }
    arguments
}

fn changed(before: &[Window], now: &[Window]) -> bool {
    now.iter().any(|window| !before.iter().any(|old| old.id == window.id && old.title == window.title))
}

/// Whether a window has `file`, which is then made the app's main one. An app that is starting may first
/// restore the user's other documents, and those must not be taken for it.
async fn shows(link: &Link, before: &[Window], now: &[Window], file: &Path) -> Result<bool, Fault> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let mut any_document = false;
    for (window, element) in now.iter().filter_map(|window| Some((window, window.handle.get::<Element>()?))) {
        let document = link.get(element, "AXDocument").await?;
        let document = document.text().and_then(|url| Url::parse(url).ok()?.to_file_path().ok());
        any_document |= document.is_some();
        if document.map_or_else(|| window.title.contains(&*name), |document| real(&document) == real(file)) {
            link.try_set(element, "AXMain", Value::Flag(true)).await?;
            return Ok(true);
        }
    }
    // An app that never names its documents can only be judged by something new having appeared.
    Ok(!any_document && changed(before, now))
}
