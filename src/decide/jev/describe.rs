//! Elements in words for Jev, with the facts that it is bad at working out, and how much each matters.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::control::{Candidate, Gesture};
use crate::screen::words::{identifier_words, quoted, shorten, symbol, tooltip, words};
use crate::screen::{Element, Point, Range, Role, Snapshot, States, digest};

const ORDER_WORDS: &str = "first,second,third,fourth,fifth,sixth,seventh,eighth,ninth,tenth,last,top,bottom,topmost,1st,2nd,3rd,4th,5th,6th,7th,8th,9th,10th";

/// How many siblings are searched for a look-alike.
const NEAR: usize = 50;

pub struct Describer<'a> {
    snapshot: &'a Snapshot,
    /// Each element's place among those of its role, and how many there are. Rows count within their list.
    ordinals: HashMap<usize, (usize, usize)>,
    /// Row and column, for the cells of a board or grid.
    cells: HashMap<usize, String>,
    /// An instruction counts things, so every control gets its ordinal.
    counting: bool,
}

impl<'a> Describer<'a> {
    pub fn new(snapshot: &'a Snapshot, instructions: &str) -> Self {
        let mut groups: HashMap<(Role, Option<usize>), Vec<Element>> = HashMap::new();
        for element in snapshot.elements().filter(|element| element.role.is_control() || element.role == Role::Row) {
            let listed = matches!(element.role, Role::Row | Role::Option | Role::Tab | Role::MenuItem);
            groups
                .entry((element.role, element.parent().filter(|_| listed).map(Element::order)))
                .or_default()
                .push(element);
        }
        let mut ordinals = HashMap::new();
        for mut group in groups.into_values().filter(|group| group.len() > 1) {
            if group.iter().all(|element| element.showing() && element.bounds.is_some()) {
                group.sort_by_key(|element| element.bounds.map(|bounds| (bounds.centre().y / 10, bounds.x)));
            }
            ordinals.extend(group.iter().enumerate().map(|(at, element)| (element.order(), (at + 1, group.len()))));
        }
        Self {
            snapshot,
            ordinals,
            cells: grid_cells(snapshot),
            counting: crate::control::mentions(instructions, ORDER_WORDS),
        }
    }

    /// Label, role, value and place, on one line.
    pub fn element(&self, element: Element<'_>) -> String {
        let mut text = element.describe();
        let mut add = |applies: bool, fact: &str| text.extend(applies.then(|| format!(", {fact}")));
        match (element.checked(), element.reading(), element.secret_length) {
            (_, _, Some(length)) => add(true, if length == 0 { "empty" } else { "filled" }),
            (Some(false), ..) if element.role == Role::ToggleButton => {}
            (Some(_), Some(state), _) => add(true, &state),
            (_, Some(value), _) if element.role.is_input() => {
                add(true, &if value.is_empty() { "empty".to_owned() } else { format!("value {}", quoted(&value)) })
            }
            _ => {}
        }
        if let Some((min, max)) =
            element.range.and_then(|range| range.min.zip(range.max)).filter(|_| element.role.is_input())
        {
            add(true, &format!("range {min} to {max}"));
        }
        let states = [
            (States::DISABLED, "disabled"),
            (States::SELECTED, "selected"),
            (States::EXPANDED, "expanded"),
            (States::INVALID, "invalid"),
            (States::DEFAULT, "default"),
        ];
        states.into_iter().for_each(|(state, word)| add(element.is(state), word));
        add(
            element.is(States::EXPANDABLE) && !element.is(States::EXPANDED) && element.role != Role::PopUp,
            "collapsed",
        );
        add(element.role.is_field() && element.is(States::FOCUSED), "focused");
        add(element.role.is_field() && !element.is_editable(), "read-only");
        let label = words(element.label());
        let adds_to_label = |hint: &&str| words(hint).iter().any(|word| !label.contains(word));
        let speaks_for_itself = element.role == Role::MenuItem
            || label.first().is_some_and(|digit| symbol(digit).is_some() && label.len() == 1);
        if let Some(hint) = element.names().skip(1).map(tooltip).find(|hint| adds_to_label(hint) && !speaks_for_itself)
        {
            add(true, &format!("hint {}", quoted(&shorten(hint, 60))));
        }
        let cell = self.cells.get(&element.order());
        add(cell.is_some(), cell.map_or("", String::as_str));
        if element.is(States::SCROLLABLE) {
            add(true, &scroll_position(element));
        }
        let alike = |other: Element| other != element && other.role == element.role && other.label() == element.label();
        let is_one_of_many = element.role == Role::Image
            && element.context().is_empty()
            && element.parent().is_some_and(|parent| parent.children().take(NEAR).any(alike));
        let cryptic = is_one_of_many || !element.label().contains(char::is_alphanumeric);
        add(
            cryptic && symbol(element.label()).is_none() && !element.identifier.is_empty(),
            &format!("id {}", quoted(&element.identifier)),
        );
        if let Some(place) = element
            .place()
            .last()
            .filter(|_| !matches!(element.role, Role::MenuItem) && element.within(Role::PopUp).is_none())
        {
            add(
                *place != self.snapshot.surface().label() && *place != element.label(),
                &format!("in {}", quoted(&shorten(place, 40))),
            );
        }
        let counted = element.within(Role::Row).unwrap_or(element);
        if let Some((at, of)) = self.ordinals.get(&counted.order()) {
            add(self.counting, &format!("{} {at} of {of}", counted.role.noun()));
        }
        text
    }

    pub fn candidate(&self, candidate: &Candidate<'_>) -> String {
        match candidate.gesture {
            Gesture::Press(_)
            | Gesture::Keypad
            | Gesture::Scroll(_)
            | Gesture::OpenApp(_)
            | Gesture::SwitchWindow(_) => candidate.action().object(self.snapshot),
            _ => self.element(candidate.element),
        }
    }
}

fn scroll_position(area: Element<'_>) -> String {
    match area.children().find(|bar| bar.role == Role::ScrollBar).and_then(|bar| bar.range) {
        Some(Range { value, min: Some(min), .. }) if value <= min => "scrolls, now at the start".to_owned(),
        Some(Range { value, min: Some(min), max: Some(max) }) => match (value - min) / (max - min) * 100.0 {
            99.5.. => "scrolls, now at the end".to_owned(),
            percent => format!("scrolls, now {percent:.0}% of the way"),
        },
        _ => "scrolls".to_owned(),
    }
}

/// Things of one size that fill the rows and columns of a grid, where their place is what tells them apart.
fn grid_cells(snapshot: &Snapshot) -> HashMap<usize, String> {
    let mut alike: HashMap<(i32, i32), Vec<(Element, Point)>> = HashMap::new();
    for element in snapshot.elements() {
        let tile = element.is(States::DRAGGABLE | States::CLICKABLE) && !element.role.is_control();
        let blank = element.role.is_control() && element.label().is_empty();
        if let Some(bounds) = element.bounds.filter(|_| tile || blank) {
            alike.entry((bounds.width, bounds.height)).or_default().push((element, bounds.centre()));
        }
    }
    let mut cells = HashMap::new();
    for group in alike.into_values() {
        let lines =
            |along: fn(Point) -> i32| Vec::from_iter(group.iter().map(|(_, at)| along(*at)).collect::<BTreeSet<_>>());
        let (rows, columns) = (lines(|at| at.y), lines(|at| at.x));
        let labels: HashSet<&str> = group.iter().map(|(element, _)| element.label()).collect();
        // The buttons of a list's entries line up too, but those are told by their entry.
        let in_entries = group.iter().all(|(element, _)| !element.context().is_empty() && element.role != Role::Row);
        let is_grid = rows.len() > 1 || (labels.len() < group.len() && !labels.contains(""));
        if is_grid && columns.len() > 1 && rows.len() * columns.len() == group.len() && !in_entries {
            let rank =
                |lines: &[i32], at: i32| format!("{} of {}", lines.partition_point(|line| *line <= at), lines.len());
            let place = |at: Point| match rows.len() {
                1 => format!("position {} from the left", rank(&columns, at.x)),
                _ => format!("grid row {} and column {}", rank(&rows, at.y), rank(&columns, at.x)),
            };
            cells.extend(group.iter().map(|&(element, at)| (element.order(), place(at))));
        }
    }
    cells
}

/// A short name made of a text's words. The model reads it, so it should mean something.
pub fn slug(text: &str) -> String {
    let own = words(text);
    let own = if own.is_empty() { words(symbol(text).unwrap_or_default()) } else { own };
    own.iter().take(5).map(|word| word.chars().take(24).collect::<String>()).collect::<Vec<_>>().join("_")
}

pub fn option_name(candidate: &Candidate<'_>) -> String {
    let element = candidate.element;
    let kind = element.role.noun().rsplit(' ').next().unwrap_or_default().replace('-', "");
    let parts = match &candidate.gesture {
        Gesture::Press(chord) => vec![slug(&chord.to_string()), "key".to_owned()],
        Gesture::Keypad => vec!["keypad".to_owned()],
        Gesture::OpenApp(name) => vec![slug(name), "app".to_owned()],
        Gesture::SwitchWindow(_) => vec![slug(&candidate.action().object(element.snapshot))],
        Gesture::Scroll(direction) => vec![slug(element.label()), format!("{direction:?}").to_lowercase()],
        _ if element.role == Role::MenuItem => vec![slug(&element.caption())],
        _ if element.context() != element.label() => {
            vec![slug(element.label()), kind, slug(&shorten(element.context(), 30))]
        }
        _ => vec![slug(element.label()), kind],
    };
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_")
}

/// Ranks elements for when not all fit in a request.
pub struct Relevance {
    /// The instruction's words, each weighted by how rare it is on screen.
    weights: HashMap<String, f64>,
    /// How many elements share a label but for its numbers.
    families: HashMap<u64, usize>,
}

fn family(element: Element<'_>) -> u64 {
    digest((element.role, element.label().chars().filter(|c| !c.is_numeric()).collect::<String>()))
}

fn stem(word: &str) -> String {
    if word.contains(char::is_numeric) { word.to_owned() } else { word.chars().take(5).collect() }
}

fn stems(text: &str) -> HashSet<String> {
    words(text).iter().map(|word| stem(word)).collect()
}

impl Relevance {
    pub fn new(snapshot: &Snapshot, instructions: &str) -> Self {
        let mut counts: HashMap<String, usize> = stems(instructions).into_iter().map(|stem| (stem, 0)).collect();
        let mut families = HashMap::new();
        for element in snapshot.elements() {
            *families.entry(family(element)).or_default() += 1;
            stems(element.label()).into_iter().for_each(|stem| _ = counts.entry(stem).and_modify(|count| *count += 1));
        }
        Self {
            weights: counts.into_iter().map(|(stem, count)| (stem, 1.0 / (1.0 + (count.max(1) as f64).ln()))).collect(),
            families,
        }
    }

    /// How much of the instruction an element's words match. From 1 on, it has a word that few others have.
    pub fn overlap(&self, element: Element<'_>) -> f64 {
        let weight = |text: &str| stems(text).iter().filter_map(|stem| self.weights.get(stem)).sum::<f64>();
        let other = element
            .names()
            .skip(1)
            .map(weight)
            .fold(weight(&identifier_words(&element.identifier).join(" ")), f64::max);
        2.0 * weight(element.label())
            + 2.0 * weight(element.context())
            + other
            + weight(&element.place().join(" ")) / 2.0
    }

    /// With no word in common, one of a kind is likelier meant than one of hundreds.
    pub fn score(&self, element: Element<'_>) -> f64 {
        let rarity = 0.5 / self.families.get(&family(element)).copied().unwrap_or(1) as f64;
        self.overlap(element)
            + rarity
            + if element.showing() { 0.05 } else { 0.0 }
            + if element.is(States::FOCUSED) { 0.5 } else { 0.0 }
    }

    /// The positions of `items` from most to least relevant.
    pub fn order<'e>(&self, items: impl Iterator<Item = Element<'e>>) -> Vec<usize> {
        let mut scored: Vec<(usize, f64)> = items.map(|element| self.score(element)).enumerate().collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored.into_iter().map(|(at, _)| at).collect()
    }
}
