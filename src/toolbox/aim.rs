//! From an id, or a role and a label, to the one element that is meant. It never guesses.

use super::command::Aim;
use super::outline::{is_listed, line};
use super::{Job, View};
use crate::control::{Reason, Result, Rival, Selector, Stop};
use crate::decide::steps::{element_of, gone};
use crate::desktop::Detail;
use crate::screen::words::{has_phrase, quoted, same_label, shorten, symbol, words};
use crate::screen::{Element, Id, Role, Snapshot, States};

const MOST_RIVALS: usize = 6;

/// Says whether an element is of the kind that a command is for. Such elements win over others with their label.
pub type Suits = fn(Element<'_>) -> bool;

pub fn is_clickable(element: Element<'_>) -> bool {
    element.role.is_control() || element.role == Role::Row || element.is(States::CLICKABLE)
}

impl Aim {
    pub fn at(target: &str) -> Self {
        Self { target: Some(target.to_owned()), ..Self::default() }
    }

    pub fn id(&self) -> Option<Id> {
        self.target.as_ref()?.parse().ok()
    }

    pub fn is_empty(&self) -> bool {
        self.target.is_none() && self.role.is_none() && self.within.is_none()
    }

    pub fn describe(&self) -> String {
        let label = self.target.as_ref().map(|target| format!(" {}", quoted(target)));
        let within = self.within.as_ref().map(|within| format!(" within {}", quoted(within)));
        format!(
            "{}{}{}",
            self.role.map_or("element", Role::noun),
            label.unwrap_or_default(),
            within.unwrap_or_default()
        )
    }

    fn admits(&self, element: Element<'_>) -> bool {
        let is_within = |text: &String| {
            let phrase = words(text).join(" ");
            element.place().into_iter().chain([element.context()]).any(|around| has_phrase(&words(around), &phrase))
        };
        element.order() != 0
            && self.role.is_none_or(|role| role == element.role)
            && self.within.as_ref().is_none_or(is_within)
    }

    /// The elements that have exactly this id or label.
    pub fn exactly<'a>(&self, snapshot: &'a Snapshot) -> Vec<Element<'a>> {
        if let Some(id) = self.id() {
            return snapshot.get(id).into_iter().collect();
        }
        let named = |test: &dyn Fn(Element, &str) -> bool| -> Vec<Element> {
            let fits = |element: &Element| self.target.as_ref().is_none_or(|label| test(*element, label));
            snapshot.all().filter(|element| fits(element) && self.admits(*element)).collect()
        };
        let by_label = named(&|element, label| same_label(element.label(), label));
        if !by_label.is_empty() {
            return by_label;
        }
        named(&|element, label| {
            let same_symbol = symbol(label).is_some_and(|wanted| symbol(element.label()) == Some(wanted));
            same_symbol
                || element.identifier == label && !label.is_empty()
                || element.names().any(|name| same_label(name, label))
        })
    }

    /// The elements whose label or value holds this text.
    pub fn loosely<'a>(&self, snapshot: &'a Snapshot) -> Vec<Element<'a>> {
        if self.id().is_some() {
            return self.exactly(snapshot);
        }
        let wanted = self.target.as_deref().unwrap_or_default().to_lowercase();
        let holds = |element: Element| {
            element.names().chain([element.text()]).any(|text| text.to_lowercase().contains(&wanted))
        };
        let counts = |element: Element| self.role.is_some() || is_listed(element);
        snapshot.all().filter(|element| counts(*element) && self.admits(*element) && holds(*element)).collect()
    }

    pub fn one<'a>(&self, snapshot: &'a Snapshot, suits: Suits) -> Result<Element<'a>> {
        let mut found = self.exactly(snapshot);
        let same_case = |element: Element| self.target.as_deref() == Some(element.label());
        let preferences: [&dyn Fn(Element) -> bool; 4] =
            [&suits, &|element| snapshot.surface().holds(element), &|element| element.showing(), &same_case];
        for preferred in preferences {
            if found.iter().any(|element| preferred(*element)) {
                found.retain(|element| preferred(*element));
            }
        }
        // A row and the cell that gives it its label are one thing, but a button in it is not.
        found.dedup_by(|inner, outer| outer.holds(*inner) && !inner.role.is_control());
        match found[..] {
            [element] => Ok(element),
            [] => Err(self.miss(snapshot)),
            _ => {
                let message = format!("There is more than one {}. Name one by its id.", self.describe());
                Err(Stop::new(Reason::Ambiguous, message).among(rivals(found)))
            }
        }
    }

    pub fn miss(&self, snapshot: &Snapshot) -> Stop {
        if let Some(id) = self.id() {
            return gone(id);
        }
        let wanted = self.target.as_deref().unwrap_or_default().to_lowercase();
        let likeness = |element: Element| {
            let label = shorten(element.label(), 80).to_lowercase();
            let bonus = |holds: bool, worth: f64| if holds { worth } else { 0.0 };
            strsim::jaro_winkler(&label, &wanted)
                + bonus(label.contains(&wanted), 0.5)
                + bonus(self.role == Some(element.role), 0.2)
        };
        let mut near: Vec<(f64, Element)> = snapshot
            .elements()
            .filter(|element| is_listed(*element))
            .map(|element| (likeness(element), element))
            .collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let partly = if snapshot.truncated { " The window could not be read to its end." } else { "" };
        Stop::new(Reason::NotFound, format!("There is no {} in {}.{partly}", self.describe(), snapshot.title()))
            .among(rivals(near.into_iter().map(|(_, element)| element)))
    }
}

pub fn rivals<'a>(elements: impl IntoIterator<Item = Element<'a>>) -> Vec<Rival> {
    let rival = |element: Element| {
        let within = Some(element.context()).filter(|context| !context.is_empty() && *context != element.label());
        let within = within.map(|context| format!(" within {}", quoted(context))).unwrap_or_default();
        Rival { p: 0.0, verb: "element".to_owned(), label: line(element) + &within }
    };
    elements.into_iter().take(MOST_RIVALS).map(rival).collect()
}

impl Job<'_> {
    /// The window that holds what is aimed at, and its id there. What is showing is tried before what is not.
    pub(super) async fn locate(&self, aim: &Aim, suits: Suits) -> Result<(View, Id)> {
        if aim.is_empty() {
            return Err(Stop::invalid("Name the element: by an id from a snapshot, by its label, or by its role."));
        }
        let here = |snapshot: &Snapshot| match aim.id() {
            Some(id) => element_of(id, snapshot).ok_or_else(|| gone(id)),
            None => aim.one(snapshot, suits).map(Element::id),
        };
        let within = async |selector: &Selector| {
            let mut view = self.view_of(selector, Detail::Showing).await?;
            let mut found = here(&view.snapshot);
            if found.as_ref().is_err_and(|stop| stop.reason != Reason::Ambiguous) {
                view.target.detail = Detail::Reachable;
                view.snapshot = self.control.look(&mut view.target, self.deadline).await?;
                found = here(&view.snapshot);
            }
            found.map(|id| (view, id))
        };
        match (within(&self.call.selector).await, aim.id()) {
            // An id says which window it is from, but only by being found there.
            (Err(stop), Some(id))
                if matches!(stop.reason, Reason::Stale | Reason::Ambiguous) && self.call.selector.window.is_none() =>
            {
                let windows = self.open_windows().await?;
                for (app, window) in windows.iter().filter(|_| windows.len() > 1) {
                    let selector =
                        Selector { pid: Some(app.pid), window: Some(window.id.to_string()), ..Selector::default() };
                    if let Ok(found) = within(&selector).await {
                        return Ok(found);
                    }
                }
                self.deadline.check("the window of that id")?;
                Err(gone(id))
            }
            (found, _) => found,
        }
    }

    /// Reads menus and options too. A look-alike that this brings in may change an element's id, so that is returned.
    pub(super) async fn look_further(&self, view: &mut View, id: Id) -> Result<Id> {
        view.target.detail = Detail::Reachable;
        let earlier = std::mem::replace(&mut view.snapshot, self.control.look(&mut view.target, self.deadline).await?);
        let same = earlier.get(id).and_then(|was| {
            let same_row = |now: &Element| now.context() == was.context() || was.within(Role::Row).is_none();
            view.snapshot.successor(was).filter(|now| now.label() == was.label() && same_row(now))
        });
        same.map(Element::id).ok_or_else(|| gone(id))
    }
}
