//! App bundles on disk.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::system::{Process, System};
use crate::screen::App;

/// Vendors put their apps in a folder of their own, as Apple does with Utilities.
const FOLDER_DEPTH: usize = 2;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Info {
    #[serde(rename = "CFBundleIdentifier")]
    id: Option<String>,
    #[serde(rename = "CFBundleName")]
    name: Option<String>,
    #[serde(rename = "CFBundleDocumentTypes")]
    document_types: Vec<plist::Dictionary>,
}

fn info(bundle: &Path) -> Info {
    plist::from_file(bundle.join("Contents/Info.plist")).unwrap_or_default()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn find(path: &Path, depth: usize) -> Vec<PathBuf> {
    match depth {
        _ if path.extension().is_some_and(|extension| extension == "app") => vec![path.to_owned()],
        0 => Vec::new(),
        _ => entries(path).iter().flat_map(|entry| find(entry, depth - 1)).collect(),
    }
}

/// A bundle's file name is its English name, whatever the user's language.
fn file_name(bundle: &Path) -> Option<String> {
    Some(bundle.file_stem()?.to_string_lossy().into_owned())
}

fn app(pid: u32, names: impl IntoIterator<Item = Option<String>>) -> App {
    let mut distinct: Vec<String> = Vec::new();
    for name in names.into_iter().flatten() {
        if !name.is_empty() && !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    let mut names = distinct.into_iter();
    App { pid, name: names.next().unwrap_or_default(), aliases: names.collect() }
}

pub(super) fn running(process: &Process) -> App {
    app(
        process.pid,
        [Some(process.name.clone()), process.bundle.as_deref().and_then(file_name), process.bundle_id.clone()],
    )
}

pub(super) fn installed(system: &dyn System) -> Vec<(App, PathBuf)> {
    let describe = |bundle: PathBuf| {
        let (info, shown) = (info(&bundle), system.display_name(&bundle));
        let shown = shown.strip_suffix(".app").unwrap_or(&shown).to_owned();
        (app(0, [Some(shown), file_name(&bundle), info.id, info.name]), bundle)
    };
    system.app_locations().iter().flat_map(|location| find(location, FOLDER_DEPTH)).map(describe).collect()
}

pub(super) fn identifier(bundle: &Path) -> Option<String> {
    info(bundle).id
}

/// Whether it is built on AppKit's document classes.
pub(super) fn has_documents(bundle: &Path) -> bool {
    info(bundle).document_types.iter().any(|kind| kind.contains_key("NSDocumentClass"))
}

pub(super) fn embeds_chromium(bundle: &Path) -> bool {
    entries(&bundle.join("Contents/Frameworks"))
        .iter()
        .any(|framework| framework.join("Resources/resources.pak").exists())
}
