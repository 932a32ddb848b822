//! A command's reply for people: what was asked for on stdout, remarks on stderr.

use super::output::{print, tell};
use crate::screen::words::quoted;
use crate::toolbox::reply::Write;
use crate::toolbox::views::{CandidateView, ElementView, FieldView, MenuItemView, WindowView};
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
        Body::Picture { path, marks, .. } => {
            let marks = marks.iter().map(|mark| format!("{:>3}  {}", mark.number, mark.element));
            path.iter().map(|path| path.display().to_string()).chain(marks).collect()
        }
        Body::Text { lines } => lines.iter().map(|line| format!("{:>9}  {}", line.at, line.text)).collect(),
        Body::Observed { screen_text, fields, .. } => {
            let field = |field: &FieldView| {
                format!("{} = {}", quoted(&field.label), quoted(field.value.as_deref().unwrap_or_default()))
            };
            reply.window.iter().map(window).chain(screen_text.iter().cloned()).chain(fields.iter().map(field)).collect()
        }
        Body::Extracted { element } => {
            let rows = [&element.columns]
                .into_iter()
                .filter(|columns| !columns.is_empty())
                .chain(element.rows.iter().flatten());
            element.value.iter().cloned().chain(rows.map(|row| row.join("\t"))).collect()
        }
        Body::Unsure { elements } => {
            elements.iter().map(|one| format!("  {:.2}  {} {}", one.p, one.role, quoted(&one.label))).collect()
        }
        Body::Guarded { decision, checks } => [(*decision).to_owned()]
            .into_iter()
            .chain(checks.iter().map(|check| format!("  {:.2}  {}", check.p, check.id)))
            .collect(),
        Body::Write(write) => written(write.action.iter(), write),
        Body::Chain(chain) if chain.steps.is_empty() => written(chain.write.action.iter(), &chain.write),
        Body::Chain(chain) => written(chain.steps.iter().flat_map(|step| &step.action), &chain.write),
        Body::Run(run) => run.steps.clone(),
    }
}

fn written<'a>(actions: impl Iterator<Item = &'a CandidateView>, write: &Write) -> Vec<String> {
    let sent = actions.filter_map(|action| Some(format!("{}: sent by {}", action.does, action.route?)));
    sent.chain(write.change.iter().flat_map(|change| change.lines())).map(|line| format!("  {line}")).collect()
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
