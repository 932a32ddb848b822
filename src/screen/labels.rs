//! Giving each element the label that a person would use for it.

use std::collections::HashSet;

use super::words::{is_sentence, one_line, same_label, shorten, tidy, tooltip};
use super::{Element, Rect, Role, Snapshot, States};

const LONGEST_LABEL: usize = 200;
/// How far a label may stand from its control, in points: along its line, and above it.
const REACH_ACROSS: i32 = 400;
const REACH_UP: i32 = 40;
/// How far below the top of a tall control a label beside it may be.
const REACH_DOWN: i32 = 100;

pub(super) fn assign(snapshot: &mut Snapshot) {
    let texts: Vec<Element> = snapshot.all().filter(|text| is_free_text(*text)).collect();
    let controls: Vec<Element> =
        snapshot.all().filter(|control| control.role.is_control() && control.showing()).collect();
    let found: Vec<(String, Option<usize>)> = snapshot
        .all()
        .map(|element| {
            let beside = wants_neighbour(element).then(|| neighbour(element, &texts, &controls)).flatten();
            (label(element, beside), beside.map(Element::order))
        })
        .collect();
    for (index, (label, beside)) in found.into_iter().enumerate() {
        snapshot.entries[index].label = label;
        if let Some(text) = beside {
            snapshot.entries[index].beside = tidy(&snapshot.entries[text].node.name);
            snapshot.entries[text].is_label |= snapshot.entries[index].beside == snapshot.entries[index].label;
        }
    }
    mark_labels(snapshot);
}

/// Some toolkits name a pop-up after what it shows, which would change its id with every edit.
fn own_name<'a>(element: Element<'a>) -> &'a str {
    let echoes_value =
        element.role.is_input() && !element.role.is_field() && element.value.as_deref() == Some(&element.name);
    if echoes_value { "" } else { &element.node().name }
}

fn label(element: Element<'_>, beside: Option<Element<'_>>) -> String {
    if element.role.is_text() {
        return shorten(&one_line(&element.name), LONGEST_LABEL);
    }
    let declared = [own_name(element), &element.labelled_by, &element.placeholder];
    let inner = || named_by_content(element).then(|| inner_text(element));
    // A sentence stays a statement: it may be the status that an action changes. The control still answers to it.
    let beside = beside.map(|text| text.name.clone()).filter(|text| !is_sentence(text));
    // What is drawn says more than a tooltip, which is often a whole sentence.
    let tooltip = (element.role.is_control() || element.role == Role::Image || element.is(States::CLICKABLE))
        .then(|| tooltip(&element.help).to_owned());
    let label = declared
        .into_iter()
        .find(|text| !text.trim().is_empty())
        .map(str::to_owned)
        .or_else(|| inner().filter(|text| !text.is_empty()))
        .or(beside)
        .or(tooltip);
    shorten(&tidy(&label.unwrap_or_default()), LONGEST_LABEL)
}

fn named_by_content(element: Element<'_>) -> bool {
    let by_role = matches!(element.role, Role::Row | Role::Cell | Role::ColumnHeader);
    by_role || element.role.is_pressable() || element.is(States::CLICKABLE | States::DRAGGABLE | States::HOVERABLE)
}

/// The text drawn inside an element, leaving out values and whatever belongs to a nested row or menu.
pub(super) fn inner_text(element: Element<'_>) -> String {
    fn collect<'a>(element: Element<'a>, parts: &mut Vec<&'a str>) {
        for child in element.children() {
            let nested = matches!(child.role, Role::Row | Role::Menu | Role::Popover | Role::Tooltip);
            if parts.len() >= 24 || nested || child.role.is_input() {
                continue;
            }
            let name = child.node().name.trim();
            let drawn = child.role.is_text() || matches!(child.role, Role::Cell | Role::Link | Role::Image);
            if drawn && !name.is_empty() { parts.push(name) } else { collect(child, parts) }
        }
    }
    let mut parts = Vec::new();
    collect(element, &mut parts);
    parts.dedup();
    shorten(&one_line(&parts.join(" ")), LONGEST_LABEL)
}

fn is_toggle(element: Element<'_>) -> bool {
    matches!(element.role, Role::CheckBox | Role::Switch | Role::Radio)
}

fn wants_neighbour(element: Element<'_>) -> bool {
    let unnamed = own_name(element).trim().is_empty() && element.labelled_by.trim().is_empty();
    unnamed && !element.is(States::FOLDED) && (element.role.is_input() || is_toggle(element))
}

/// A tab may hold its whole page, whose text is not the tab's label.
fn inside_control(element: Element<'_>) -> bool {
    element.ancestors().any(|above| above.role == Role::Tooltip || (above.role.is_control() && above.role != Role::Tab))
}

fn is_free_text(element: Element<'_>) -> bool {
    let name = element.name.trim();
    element.role.is_text()
        && !element.is(States::FOLDED)
        && name.contains(char::is_alphanumeric)
        && name.len() <= LONGEST_LABEL
        && !inside_control(element)
}

fn neighbour<'a>(control: Element<'a>, texts: &[Element<'a>], controls: &[Element<'a>]) -> Option<Element<'a>> {
    let Some(bounds) = control.bounds.filter(|bounds| !bounds.is_empty()) else {
        let before = control.parent()?.children().take_while(|sibling| *sibling != control).last();
        return before.filter(|sibling| is_free_text(*sibling));
    };
    let layer = |element: Element<'a>| element.ancestors().find(|above| above.is(States::MODAL)).map(Element::order);
    let mut near: Vec<_> =
        texts.iter().filter_map(|&text| Some((distance(text.bounds?, bounds, is_toggle(control))?, text))).collect();
    near.sort_by_key(|((rank, _), _)| *rank);
    let clear = |gap: Rect| {
        let in_the_way =
            |other: &Element| !other.holds(control) && other.bounds.is_some_and(|other| other.overlaps(gap));
        gap.is_empty() || !controls.iter().any(in_the_way)
    };
    near.into_iter().find(|((_, gap), text)| layer(*text) == layer(control) && clear(*gap)).map(|(_, text)| text)
}

/// How well `text` is placed to label `control` (lower is better), and the space between the two.
fn distance(text: Rect, control: Rect, toggle: bool) -> Option<((u8, i32), Rect)> {
    const SLACK: i32 = 4;
    let middle = text.centre().y;
    // What stands halfway down beside a whole editor belongs to another pane.
    let same_line = (control.y..control.bottom().min(control.y.saturating_add(REACH_DOWN))).contains(&middle);
    let across = |from: i32, to: i32| Rect::new(from, middle, to.saturating_sub(from), 1);
    let (side, gap, limit) = if same_line && text.right() <= control.x.saturating_add(SLACK) {
        (1, across(text.right(), control.x), REACH_ACROSS)
    } else if same_line && toggle && text.x >= control.right().saturating_sub(SLACK) {
        (0, across(control.right(), text.x), REACH_UP)
    } else if !toggle
        && text.bottom() <= control.y.saturating_add(SLACK)
        && text.x < control.right()
        && control.x < text.right()
    {
        let gap = Rect::new(text.x.max(control.x), text.bottom(), 1, control.y.saturating_sub(text.bottom()));
        return (gap.height <= REACH_UP).then_some(((2, gap.height), gap));
    } else {
        return None;
    };
    (gap.width <= limit).then_some(((side, gap.width), gap))
}

/// Marks texts that only repeat a control's label, so that they are never taken for a status.
fn mark_labels(snapshot: &mut Snapshot) {
    let labelled = snapshot.all().filter(|element| element.role.is_input() || is_toggle(*element));
    let used: HashSet<String> =
        labelled.flat_map(|control| [control.label().to_owned(), tidy(&control.labelled_by)]).collect();
    let repeats = |text: &Element| {
        let echoes = |above: Element| {
            matches!(above.role, Role::Tab | Role::Cell | Role::ColumnHeader) && same_label(&above.name, &text.name)
        };
        text.role.is_text()
            && text.value.is_none()
            && (inside_control(*text) || used.contains(&tidy(&text.name)) || text.ancestors().take(2).any(echoes))
    };
    let labels: Vec<usize> = snapshot.all().filter(repeats).map(Element::order).collect();
    for index in labels {
        snapshot.entries[index].is_label = true;
    }
}
