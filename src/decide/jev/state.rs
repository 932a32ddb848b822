//! The `state` of a request. Screen text goes here, in labelled fields, and never into a question's wording.

use indexmap::IndexMap;
use serde::Serialize;

use super::describe::{Describer, Relevance};
use super::prompts::PROMPTS;
use super::wire::estimate_tokens;
use crate::control::{Candidate, Gesture};
use crate::decide::Situation;
use crate::screen::words::{one_line, quoted, shorten};
use crate::screen::{Element, Role, Snapshot, States};

const HISTORY: usize = 10;

#[derive(Debug, Default, Serialize)]
pub struct State {
    pub goal: String,
    pub instruction: String,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub variables: IndexMap<String, String>,
    pub app: String,
    pub window: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_front: Option<String>,
    /// Controls and texts in reading order.
    pub screen: Vec<String>,
    /// Each menu with its items.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub menus: IndexMap<String, Vec<String>>,
    /// Keys, windows and apps: the targets that are not on screen.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_targets: Vec<String>,
    /// Values that earlier windows of this run showed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub seen_earlier: Vec<String>,
    pub history: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub already_tried_on_this_screen: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub irreversible: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub left_out: usize,
}

impl State {
    /// What one window shows, within `budget` tokens. `wanted` are the words by which to rank if it must be cut.
    pub fn of_screen(snapshot: &Snapshot, wanted: &str, describer: &Describer, budget: usize) -> Self {
        let surface = snapshot.surface();
        let mut lines: Vec<(Element, String)> =
            snapshot.elements().filter_map(|element| Some((element, line(element, describer)?))).collect();
        let mut left_out = 0;
        if lines.iter().map(|(_, line)| line.len()).sum::<usize>() > budget * 2 {
            let mut room = budget;
            let fits =
                |at: &usize| room.checked_sub(estimate_tokens(&lines[*at].1) + 1).map(|left| room = left).is_some();
            let mut kept: Vec<usize> = Relevance::new(snapshot, wanted)
                .order(lines.iter().map(|(element, _)| *element))
                .into_iter()
                .filter(fits)
                .collect();
            kept.sort_unstable();
            left_out = lines.len() - kept.len();
            lines = kept.into_iter().map(|at| lines[at].clone()).collect();
        }
        let mut state = Self {
            app: snapshot.app.name.clone(),
            window: shorten(&snapshot.window.title, 200),
            left_out,
            ..Self::default()
        };
        state.in_front =
            (surface.order() != 0).then(|| surface.describe()).or(snapshot.window.dialog.then(|| "dialog".to_owned()));
        for (element, line) in lines {
            match element.path().split_last().filter(|_| element.role == Role::MenuItem && element.is(States::FOLDED)) {
                Some((_, menu)) => state.menus.entry(menu.join(" > ")).or_default().push(line),
                None => state.screen.push(line),
            }
        }
        let notes = &PROMPTS.state;
        state.notes.extend(snapshot.closed.then(|| notes.closed.clone()));
        state.notes.extend(snapshot.truncated.then(|| notes.truncated.clone()));
        state.notes.extend((left_out > 0).then(|| notes.left_out.replace("{count}", &left_out.to_string())));
        state
    }

    pub fn new(
        situation: &Situation,
        wanted: &str,
        candidates: &[Candidate],
        describer: &Describer,
        budget: usize,
    ) -> Self {
        let Situation { snapshot, values, history, .. } = *situation;
        let mut state = Self::of_screen(snapshot, wanted, describer, budget);
        state.goal = shorten(situation.goal, 6000);
        state.instruction = shorten(&situation.instruction.text, 6000);
        for name in values.names_in(situation.goal) {
            let shown = values.vars.get(name).filter(|_| !values.secrets.contains_key(name));
            state.variables.insert(
                format!("{{{name}}}"),
                shown.map_or("(a secret that the user supplied)".to_owned(), |value| shorten(value, 400)),
            );
        }
        let off_screen = |one: &&Candidate| {
            matches!(one.gesture, Gesture::Press(_) | Gesture::SwitchWindow(_) | Gesture::OpenApp(_))
        };
        state.other_targets = candidates.iter().filter(off_screen).map(|one| describer.candidate(one)).collect();
        state.seen_earlier = situation
            .remembered
            .iter()
            .take(12)
            .map(|seen| format!("{}: {}", seen.place, quoted(seen.text.shown())))
            .collect();
        let recent = &history[history.len().saturating_sub(HISTORY.max(situation.unconfirmed.len() + 1))..];
        state.history = recent.iter().map(|deed| format!("{}: {}", deed.description, deed.effect)).collect();
        let here = snapshot.digest();
        state.already_tried_on_this_screen =
            situation.deeds().filter(|deed| deed.screen == here).map(|deed| deed.description.clone()).collect();
        let not_started = situation.instruction.is_command() && situation.deeds().next().is_none();
        state.notes.extend(not_started.then(|| PROMPTS.state.not_started.clone()));
        state
    }
}

fn line(element: Element<'_>, describer: &Describer) -> Option<String> {
    let folded = element.is(States::FOLDED);
    let acts = element.role.is_control() || element.is(States::CLICKABLE | States::DRAGGABLE | States::HOVERABLE);
    match element.role {
        Role::MenuItem if folded => {
            let state = element.checked().map(|on| if on { " (on)" } else { " (off)" }).unwrap_or_default();
            (!element.label().is_empty())
                .then(|| format!("{}{state}{}", element.label(), if element.enabled() { "" } else { " (disabled)" }))
        }
        Role::Option if folded => Some(element.describe()),
        _ if folded => None,
        Role::Row => {
            let cells: Vec<&str> =
                element.children().filter(|cell| cell.role == Role::Cell).map(Element::label).collect();
            let described = describer.element(element);
            Some(if cells.len() > 1 {
                described.replacen(&quoted(element.label()), &quoted(&cells.join(" | ")), 1)
            } else {
                described
            })
        }
        // The end of a document is where an edit shows.
        Role::TextArea | Role::Terminal if element.text().len() > 160 => {
            Some(format!("{}, text {:?}", describer.element(element), shorten(element.text(), 1200)))
        }
        Role::ColumnHeader | Role::Progress | Role::Terminal => Some(describer.element(element)),
        Role::Image if !element.label().is_empty() && element.parent().is_none_or(|owner| !owner.role.is_control()) => {
            Some(describer.element(element))
        }
        _ if acts => Some(describer.element(element)),
        _ if element.is(States::SCROLLABLE) => Some(describer.element(element)),
        _ if element.is_statement() && element.within(Role::Row).is_none() => {
            Some(format!("{} {:?}", element.role.noun(), shorten(&one_line(element.text()), 600)))
        }
        _ => None,
    }
}
