//! Reading a value by its label, and checking that the screen says what was expected.

use super::{Reason, Result, Rival, Stop};
use crate::screen::words::{quoted, same_label, tidy};
use crate::screen::{Element, Role, Snapshot};

/// The elements that hold the value called `label`, each with that value.
pub fn labelled<'a>(snapshot: &'a Snapshot, label: &str) -> Vec<(Element<'a>, String)> {
    let holders = || snapshot.all().filter_map(|element| Some((element, element.reading()?)));
    let is_named = |element: Element| {
        // A plain text's label is its content, which is no name for it.
        let own = usize::from(element.is_statement() && element.value.is_none());
        element.names().skip(own).chain([element.identifier.as_str()]).any(|name| same_label(name, label))
    };
    let mut found: Vec<_> = holders().filter(|(element, _)| is_named(*element)).collect();
    if found.iter().any(|(element, _)| element.showing()) {
        found.retain(|(element, _)| element.showing());
    }
    if !found.is_empty() {
        found.dedup_by(|(inner, _), (outer, _)| outer.holds(*inner));
        return found;
    }
    let texts = snapshot.all().filter(|text| text.showing() && (text.role.is_text() || text.role == Role::Cell));
    let captioned = texts.filter_map(|text| match text.text().split_once([':', '：']) {
        Some((caption, value)) if same_label(caption, label) && !value.trim().is_empty() => {
            Some((text, value.trim().to_owned()))
        }
        _ if same_label(text.text(), label) => value_beside(text),
        _ => None,
    });
    captioned.collect()
}

/// The value that a caption stands in front of: to its right, or else next in order.
fn value_beside(caption: Element<'_>) -> Option<(Element<'_>, String)> {
    let values = caption.snapshot.all().filter(|other| {
        other.showing() && !caption.holds(*other) && !other.holds(caption) && other.reading().is_some()
    });
    let to_the_right = |value: &Element| {
        let (own, other) = caption.bounds.zip(value.bounds)?;
        ((own.y..own.bottom()).contains(&other.centre().y) && other.x > own.x).then_some(other.x)
    };
    let beside = values.clone().filter(|value| to_the_right(value).is_some()).min_by_key(to_the_right);
    let value = beside.or_else(|| {
        values.clone().find(|value| {
            value.order() > caption.order() && caption.parent().is_some_and(|parent| parent.holds(*value))
        })
    })?;
    Some((value, value.reading()?))
}

fn near(snapshot: &Snapshot, wanted: &str) -> Vec<Rival> {
    let mut values: Vec<(f64, Element, String)> = snapshot
        .all()
        .filter(|element| element.showing())
        .filter_map(|element| {
            let reading = element.reading()?;
            let likeness = |text: &str| strsim::jaro_winkler(&crate::screen::words::shorten(text, 80), wanted);
            Some((likeness(element.label()).max(likeness(&reading)), element, reading))
        })
        .collect();
    values.sort_by(|a, b| b.0.total_cmp(&a.0));
    let rival = |(_, element, reading): (f64, Element, String)| {
        let label = if element.is_statement() {
            element.describe()
        } else {
            format!("{} = {}", element.describe(), quoted(&reading))
        };
        Rival { p: 0.0, verb: "read".to_owned(), label }
    };
    values.into_iter().take(5).map(rival).collect()
}

/// The value of the one element called `label`.
pub fn read(snapshot: &Snapshot, label: &str) -> Result<String> {
    let mut found = labelled(snapshot, label);
    if found.len() > 1 {
        let share = 1.0 / found.len() as f64;
        let rivals =
            found.iter().map(|(element, _)| Rival { p: share, verb: "read".to_owned(), label: element.describe() });
        return Err(Stop::new(Reason::Ambiguous, format!("More than one value is labelled {}.", quoted(label)))
            .among(rivals.collect()));
    }
    found.pop().map(|(_, value)| value).ok_or_else(|| {
        if snapshot.all().any(|field| field.role == Role::PasswordField && same_label(field.label(), label)) {
            return Stop::new(
                Reason::Forbidden,
                format!("{} is a password field, which is never read.", quoted(label)),
            );
        }
        Stop::new(Reason::NotFound, format!("No value in {} is labelled {}.", snapshot.title(), quoted(label)))
            .among(near(snapshot, label))
    })
}

/// Whether a reading is the wanted value, as a person would write that.
pub fn equals(element: Element<'_>, reading: &str, wanted: &str) -> bool {
    match (element.checked(), wanted.to_lowercase().as_str()) {
        (Some(_), "on" | "true" | "yes" | "checked" | "1") => reading == "on",
        (Some(_), "off" | "false" | "no" | "unchecked" | "0") => reading == "off",
        // Only a field's spaces are content. Around a label they are layout.
        _ if element.is_editable() && element.range.is_none() => reading == wanted,
        _ => {
            reading == wanted
                || reading.trim() == wanted
                || element.range.is_some_and(|range| wanted.parse() == Ok(range.value))
        }
    }
}

/// Checks `TEXT` or `LABEL=TEXT` against values and status texts. A control's label never counts.
pub fn expect(snapshot: &Snapshot, expectation: &str) -> Result<()> {
    let mut values = snapshot.all().filter(|element| element.showing() && element.checked().is_none());
    if values.any(|element| element.reading().is_some_and(|reading| equals(element, &reading, expectation))) {
        return Ok(());
    }
    let failed = |message: String| Stop::new(Reason::ExpectFailed, message);
    let mut wrong = None;
    for (at, _) in expectation.match_indices('=') {
        let (label, wanted) = (&expectation[..at], &expectation[at + 1..]);
        let found = labelled(snapshot, label);
        match found.iter().find(|(element, reading)| !equals(*element, reading, wanted)) {
            Some((_, reading)) => {
                wrong = Some(format!(
                    "Expected {} to read {}, but it reads {}.",
                    quoted(&tidy(label)),
                    quoted(wanted),
                    quoted(reading)
                ))
            }
            None if !found.is_empty() => return Ok(()),
            None => {}
        }
    }
    Err(match wrong {
        Some(message) => failed(message),
        None if snapshot.closed => {
            failed(format!("Expected {}, but {} has closed.", quoted(expectation), snapshot.title()))
        }
        None => failed(format!("Expected {}, but nothing in {} reads so.", quoted(expectation), snapshot.title()))
            .among(near(snapshot, expectation)),
    })
}
