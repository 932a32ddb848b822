//! A command's reply for people: what was asked for on stdout, remarks on stderr.

use super::output::{print, tell};
use crate::screen::words::quoted;
use crate::toolbox::views::{CandidateView, ElementView, MenuItemView, WindowView};
use crate::toolbox::{Body, Reply};

fn marked(holds: bool, word: &str) -> String {
    if holds { format!("  {word}") } else { String::new() }
}

fn window(window: &WindowView) -> String {
    let WindowView { app, pid, window_id, title, .. } = window;
    let frame = window.frame.map(|frame| format!("  --frame {}", String::from(frame))).unwrap_or_default();
    let states = marked(window.modal, "modal") + &marked(window.minimized, "minimized");
    format!("{app} {}  --pid {pid} --window {window_id}{frame}{states}", quoted(title))
}

fn element(element: &ElementView) -> String {
    let value =
        element.value.as_ref().filter(|value| **value != element.label).map(|value| format!(" = {}", quoted(value)));
    let within = marked(
        !element.within.is_empty() && element.within != element.label,
        &format!("within {}", quoted(&element.within)),
    );
    let states = marked(!element.states.is_empty(), &element.states.join(" "));
    format!("{} {} {}{}{within}{states}", element.id, element.role, quoted(&element.label), value.unwrap_or_default())
}

fn menu_item(item: &MenuItemView) -> String {
    let shortcut = item.shortcut.map(|chord| format!("  {chord}")).unwrap_or_default();
    format!("{}{shortcut}{}{}", item.path, marked(item.checked == Some(true), "on"), marked(item.disabled, "disabled"))
}

fn candidate(candidate: &CandidateView) -> String {
    let p = candidate.p.map(|p| format!("{p:.2}  ")).unwrap_or_default();
    let id = candidate.id.map(|id| format!("{id} ")).unwrap_or_default();
    format!("  {p}{id}{}{}", candidate.does, marked(candidate.destructive, "destructive"))
}

fn lines(reply: &Reply, body: &Body) -> Vec<String> {
    match body {
        Body::Apps { apps } => {
            apps.iter().map(|app| format!("{:>7}  {}{}", app.pid, app.name, marked(app.refused, "refused"))).collect()
        }
        Body::Windows { windows } => windows.iter().map(window).collect(),
        Body::Outline { text, .. } => reply.window.iter().map(window).chain(text.lines().map(str::to_owned)).collect(),
        Body::Elements { elements, total } => {
            let more = (*total > elements.len()).then(|| format!("and {} more", total - elements.len()));
            elements.iter().map(element).chain(more).collect()
        }
        Body::Menus { items } => items.iter().map(menu_item).collect(),
        Body::Write(write) => {
            let route = write.action.iter().filter_map(|action| action.route).map(|route| format!("sent by {route}"));
            route.chain(write.change.iter().flat_map(|change| change.lines())).map(|line| format!("  {line}")).collect()
        }
    }
}

pub fn show(reply: &Reply) {
    if !reply.message.is_empty() {
        tell(&reply.message);
    }
    let lines = reply.body.as_ref().map(|body| lines(reply, body)).unwrap_or_default();
    if !lines.is_empty() {
        print(&lines.join("\n"));
    }
    let out = if reply.code.is_some() { tell } else { print };
    reply.candidates.iter().for_each(|one| out(&candidate(one)));
}
