//! Installed apps. A name in a goal may start only what is evidently a desktop app.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use freedesktop_desktop_entry::{DesktopEntry, desktop_entries, get_languages_from_env};

use crate::desktop::Document;
use crate::screen::{App, same_app_name};

/// A program's list of libraries is near its start.
const PROGRAM_HEAD: u64 = 2 << 20;
const TOOLKITS: [&str; 5] = ["libgtk-3.so", "libgtk-4.so", "libgtk-x11-2.0.so", "libQt5Widgets.so", "libQt6Widgets.so"];
/// These start some other program, so their own name says nothing about the app.
const LAUNCHERS: [&str; 8] = ["env", "sh", "bash", "flatpak", "snap", "python3", "java", "pkexec"];

#[derive(Clone)]
pub struct Entry {
    pub app: App,
    /// Names that belong to this entry alone, unlike its program, which others may share.
    own_names: Vec<String>,
    command: Vec<String>,
    source: Option<DesktopEntry>,
}

impl Entry {
    fn from_desktop_entry(entry: DesktopEntry, languages: &[String]) -> Option<Self> {
        let launchable =
            entry.type_() == Some("Application") && !entry.hidden() && !entry.no_display() && !entry.terminal();
        let command = entry.parse_exec().ok().filter(|_| launchable)?;
        let program = Path::new(command.first()?).file_name()?.to_str()?;
        let name = entry.name(languages)?.into_owned();
        let names = [
            Some(entry.id()),
            entry.id().rsplit('.').next(),
            entry.startup_wm_class(),
            entry.desktop_entry("Name"),
            Some(&name),
        ];
        let own_names: Vec<String> = names.into_iter().flatten().map(str::to_owned).collect();
        let mut app = App { pid: 0, name, aliases: Vec::new() };
        add_aliases(
            &mut app,
            own_names.iter().map(String::as_str).chain((!LAUNCHERS.contains(&program)).then_some(program)),
        );
        Some(Self { app, own_names, command, source: Some(entry) })
    }

    /// A program on `path` that has no entry, but is linked with a widget toolkit.
    fn from_program(name: &str, path: &str) -> Option<Self> {
        (!name.contains('/')).then_some(())?;
        let program = which::which_in(name, Some(path), "/")
            .or_else(|_| which::which_in(name.to_lowercase(), Some(path), "/"))
            .ok()?;
        let mut head = Vec::new();
        std::fs::File::open(&program).ok()?.take(PROGRAM_HEAD).read_to_end(&mut head).ok()?;
        let mut strings = head.split(|byte| *byte == 0);
        let linked = head.starts_with(b"\x7fELF")
            && strings.any(|text| TOOLKITS.iter().any(|library| text.starts_with(library.as_bytes())));
        let app = App { name: name.to_owned(), ..App::default() };
        linked.then(|| Self {
            app,
            own_names: Vec::new(),
            command: vec![program.to_string_lossy().into_owned()],
            source: None,
        })
    }

    /// The program and its arguments.
    pub fn command(&self, document: Option<&Document>) -> Vec<String> {
        let Some(document) = document.map(argument) else { return self.command.clone() };
        let filled =
            self.source.as_ref().and_then(|entry| entry.parse_exec_with_uris(&[&document], &[] as &[&str]).ok());
        let mut command = filled.unwrap_or_else(|| self.command.clone());
        if !command.contains(&document) {
            command.push(document);
        }
        command
    }
}

pub fn argument(document: &Document) -> String {
    match document {
        Document::File(path) => path.to_string_lossy().into_owned(),
        Document::Url(url) => url.to_string(),
    }
}

pub fn add_aliases<'a>(app: &mut App, names: impl IntoIterator<Item = &'a str>) {
    for name in names {
        if !name.is_empty() && !app.answers_to(name) {
            app.aliases.push(name.to_owned());
        }
    }
}

/// The ids of the apps in one of the desktop menu's categories.
pub fn in_category(category: &str) -> Vec<String> {
    let sources = Entries::load().0.into_iter().filter_map(|entry| entry.source);
    let listed = sources.filter(|source| source.categories().is_some_and(|all| all.contains(&category)));
    let mut ids: Vec<String> = listed.map(|source| source.id().to_owned()).collect();
    ids.sort();
    ids
}

pub struct Entries(Vec<Entry>);

impl Entries {
    pub fn load() -> Self {
        // The library panics without a home directory.
        if dirs::home_dir().is_none() {
            return Self(Vec::new());
        }
        let languages = get_languages_from_env();
        let mut ids = HashSet::new();
        // The first entry with an id overrides the rest.
        let entries = desktop_entries(&languages).into_iter().filter(|entry| ids.insert(entry.id().to_owned()));
        Self(entries.filter_map(|entry| Entry::from_desktop_entry(entry, &languages)).collect())
    }

    pub fn apps(&self) -> Vec<App> {
        let mut apps: Vec<App> = self.0.iter().map(|entry| entry.app.clone()).collect();
        apps.sort_by(|a, b| a.name.cmp(&b.name));
        apps
    }

    /// The entry of that very name, or else the plainest one that runs a program of that name.
    pub fn named(&self, name: &str) -> Option<&Entry> {
        let fitting = self.0.iter().filter(|entry| entry.app.answers_to(name));
        fitting.min_by_key(|entry| {
            (!entry.own_names.iter().any(|own| same_app_name(own, name)), entry.command.len(), entry.app.name.clone())
        })
    }

    pub fn launchable(&self, name: &str, path: &str) -> Option<Entry> {
        self.named(name).cloned().or_else(|| Entry::from_program(name, path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(id: &str, lines: &str) -> Option<Entry> {
        let text = format!("[Desktop Entry]\nType=Application\n{lines}\n");
        Entry::from_desktop_entry(
            DesktopEntry::from_str(format!("/{id}.desktop"), &text, None::<&[&str]>).unwrap(),
            &[],
        )
    }

    #[test]
    fn only_desktop_apps_can_be_launched() {
        let entries = [
            entry("files-rename", "Name=Bulk Rename\nExec=filer --rename %F"),
            entry("org.example.Files", "Name=File Browser\nExec=filer %U"),
            entry("edit", "Name=Edit\nExec=edit\nTerminal=true"),
            entry("wrapped", "Name=Wrapped\nExec=env A=1 wrapped"),
        ];
        let entries = Entries(entries.into_iter().flatten().collect());
        let document = Document::File("/a b.txt".into());
        for name in ["filer", "file browser", "org.example.Files", "Files"] {
            assert_eq!(entries.launchable(name, "").unwrap().command(Some(&document)), ["filer", "/a b.txt"]);
        }
        for name in ["edit", "env", "true", "/bin/true", ""] {
            assert!(entries.launchable(name, "/usr/bin:/bin").is_none(), "{name}");
        }
    }
}
