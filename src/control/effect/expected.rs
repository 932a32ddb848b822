//! What each kind of action must leave on screen, and whether it did. Pure functions of two snapshots.

use crate::control::keypad::{self, Expression};
use crate::desktop::{AppOperation, Place, WindowOperation};
use crate::screen::words::{quoted, same_label};
use crate::screen::{Element, Role, Snapshot, States};

#[derive(Debug, Clone, PartialEq)]
pub enum Expected {
    /// `text` is as the redactor would show it.
    Text {
        text: String,
        at: Place,
    },
    SecretLength(usize),
    Checked(bool),
    /// The target, an item or a pop-up, stands at this label.
    Chosen(String),
    Number(f64),
    Result(Expression),
    Focused,
    FocusMoved,
    Tooltip,
    /// Something in the window has moved.
    Moved,
    Window(WindowOperation),
    App(AppOperation),
    /// Nothing in particular, so any change that the action caused will do.
    Change,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Finding {
    /// Reads back exactly.
    Holds,
    /// It changed, but not as asked. Says how.
    Wrong(String),
    /// It is as it was.
    Unchanged,
    /// There is nothing to read it from.
    Unreadable,
}

impl Expected {
    /// Whether this is a state, which may hold before anything is sent.
    pub fn is_state(&self) -> bool {
        matches!(self, Self::Text { at: Place::Replace, .. } | Self::Checked(_) | Self::Chosen(_) | Self::Number(_))
    }

    /// Compares `target`, as it was before the action, with what `after` shows.
    pub fn find(&self, target: Element<'_>, after: &Snapshot) -> Finding {
        let before = target.snapshot;
        let holds_if = |holds: bool| if holds { Finding::Holds } else { Finding::Unchanged };
        match self {
            Self::Change => return Finding::Unreadable,
            Self::Result(expression) => return result(expression, before, after),
            Self::Moved => return holds_if(has_moved(before, after)),
            Self::Window(operation) => return holds_if(window_holds(*operation, before, after)),
            Self::App(AppOperation::Activate) => return holds_if(after.window.active),
            Self::App(AppOperation::Hide) => return holds_if(after.window.minimized),
            Self::App(AppOperation::Quit) => return holds_if(after.closed && after.others.is_empty()),
            Self::FocusMoved => {
                return holds_if(
                    after.focused().is_some_and(|now| before.focused().is_none_or(|was| was.id() != now.id())),
                );
            }
            Self::Tooltip => {
                return holds_if(after.all().any(|tip| tip.role == Role::Tooltip && before.get(tip.id()).is_none()));
            }
            Self::Chosen(label) if !target.role.is_input() => return chosen(label, target, after),
            _ => {}
        }
        let Some(now) = after.successor(target) else { return Finding::Unreadable };
        let (was, reads) = (target.reading().unwrap_or_default(), now.reading());
        let (holds, wanted) = match self {
            Self::Focused => return holds_if(now.subtree().any(|inner| inner.is(States::FOCUSED))),
            Self::Checked(on) => {
                let is_on = now.checked().unwrap_or(now.is(States::SELECTED));
                return holds_if(is_on == *on && !now.is(States::MIXED));
            }
            Self::SecretLength(length) => {
                return match now.secret_length {
                    None => Finding::Unreadable,
                    Some(held) if held == *length => Finding::Holds,
                    held if held == target.secret_length => Finding::Unchanged,
                    Some(_) => Finding::Wrong(format!("{} did not take the whole secret", now.describe())),
                };
            }
            _ if reads.is_none() || now.is(States::CLIPPED) => return Finding::Unreadable,
            Self::Text { text, at } => text_holds(now, &was, text, *at),
            Self::Number(wanted) => {
                let number = now.range.map(|range| range.value).or_else(|| reads.as_ref()?.trim().parse().ok());
                (
                    number.is_some_and(|number| (number - wanted).abs() <= 1e-6 * wanted.abs().max(1.0)),
                    wanted.to_string(),
                )
            }
            Self::Chosen(label) => (reads.as_ref().is_some_and(|reads| same_label(reads, label)), label.clone()),
            _ => return Finding::Unreadable,
        };
        match reads.unwrap_or_default() {
            _ if holds => Finding::Holds,
            reads if reads == was => Finding::Unchanged,
            reads => {
                Finding::Wrong(format!("{} reads {} instead of {}", now.describe(), quoted(&reads), quoted(&wanted)))
            }
        }
    }
}

/// Whether the field now holds `text` where it was put, and what it should read.
fn text_holds(field: Element<'_>, was: &str, text: &str, at: Place) -> (bool, String) {
    let now = field.value.as_deref().unwrap_or_default();
    match at {
        // A sheet's cell shows what its formula comes to, and has the formula as its description.
        Place::Replace
            if field.role == Role::Cell && text.starts_with('=') && field.help.eq_ignore_ascii_case(text) =>
        {
            (true, text.to_owned())
        }
        _ if field.role == Role::Terminal => {
            (now.matches(text.trim()).count() > was.matches(text.trim()).count(), text.to_owned())
        }
        Place::Replace => {
            let same_number =
                || field.role == Role::Stepper && text.parse::<f64>().is_ok_and(|number| now.parse() == Ok(number));
            (now == text || same_number(), text.to_owned())
        }
        Place::End => (now.strip_prefix(was) == Some(text), format!("{was}{text}")),
        Place::Caret => (is_insertion(was.as_bytes(), now.as_bytes(), text.as_bytes()), format!("{was}{text}")),
    }
}

/// Whether `now` is `was` with `text` put in once, anywhere.
fn is_insertion(was: &[u8], now: &[u8], text: &[u8]) -> bool {
    let same_start = was.iter().zip(now).take_while(|(a, b)| a == b).count();
    let same_end = was.iter().rev().zip(now.iter().rev()).take_while(|(a, b)| a == b).count();
    now.len() == was.len() + text.len() && (was.len() - same_end..=same_start).any(|at| now[at..].starts_with(text))
}

/// An option, radio button, tab or row is chosen when its pop-up shows it or, lacking one, when it is marked.
fn chosen(label: &str, item: Element<'_>, after: &Snapshot) -> Finding {
    if let Some(popup) = item.within(Role::PopUp).filter(|popup| popup.value.is_some()) {
        return Expected::Chosen(label.to_owned()).find(popup, after);
    }
    let marked = |now: Element| {
        now.is(States::SELECTED | States::CHECKED)
            || (now.role == Role::Row && now.children().any(|cell| cell.is(States::SELECTED)))
    };
    let shows_it =
        |input: Element| input.role.is_input() && input.reading().is_some_and(|reads| same_label(&reads, label));
    match after.successor(item) {
        // In a list that floats over the window, the mark is only a highlight.
        Some(now)
            if marked(now) && !(now.role == Role::Option && after.surface().order() != 0 && !after.is_dialog()) =>
        {
            Finding::Holds
        }
        Some(now) if now.showing() => Finding::Unchanged,
        _ if after.all().any(shows_it) => Finding::Holds,
        _ => Finding::Unreadable,
    }
}

fn result(expression: &Expression, before: &Snapshot, after: &Snapshot) -> Finding {
    let (earlier, lines) = (keypad::lines(before), keypad::lines(after));
    let entry = keypad::displays(after).rfind(|display| display.is_editable());
    // Beside an entry, another line counts only if it is new: it may be the last sum's result.
    let shows = |line: &String| expression.is_shown_by(line) && (entry.is_none() || !earlier.contains(line));
    let is_number = |line: &&String| {
        line.contains(char::is_numeric) && !line.chars().skip(1).any(|c| c.is_alphabetic() || "+-−*×/÷^%()".contains(c))
    };
    match lines.iter().rfind(is_number) {
        _ if entry.is_some_and(|entry| expression.is_shown_by(entry.text())) || lines.iter().any(shows) => {
            Finding::Holds
        }
        Some(line) => Finding::Wrong(format!("The display reads {} instead of {}", quoted(line), expression.value)),
        // Some calculators draw their result without exposing it.
        None => Finding::Unreadable,
    }
}

fn has_moved(before: &Snapshot, after: &Snapshot) -> bool {
    before.all().any(|was| {
        let now = after.get(was.id());
        let scrolled = |now: Element| was.role == Role::ScrollBar && now.range != was.range;
        now.is_some_and(|now| {
            scrolled(now)
                || (was.role != Role::Tooltip
                    && was.bounds.is_some()
                    && now.bounds.is_some()
                    && was.bounds != now.bounds)
        })
    })
}

fn window_holds(operation: WindowOperation, before: &Snapshot, after: &Snapshot) -> bool {
    let (was, now) = (&before.window, &after.window);
    if after.closed || now.id != was.id {
        return operation == WindowOperation::Close && after.others.iter().all(|other| other.id != was.id);
    }
    match operation {
        WindowOperation::Place(bounds) => now.bounds == Some(bounds),
        WindowOperation::Minimize => now.minimized,
        WindowOperation::Restore => !now.minimized && (was.minimized || was.bounds != now.bounds),
        WindowOperation::Fullscreen => was.bounds != now.bounds,
        WindowOperation::Raise => now.active,
        WindowOperation::Close => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_insertion;

    #[test]
    fn typed_text_must_go_in_once_and_displace_nothing() {
        let inserted = |was: &str, now: &str, text: &str| is_insertion(was.as_bytes(), now.as_bytes(), text.as_bytes());
        assert!(
            inserted("ab", "aXb", "X")
                && inserted("", "X", "X")
                && inserted("aa", "aaa", "a")
                && inserted("abab", "ababab", "ba")
        );
        assert!(
            !inserted("ab", "X", "X")
                && !inserted("ab", "aXXb", "X")
                && !inserted("ab", "aYb", "X")
                && !inserted("ab", "Xba", "X")
        );
    }
}
