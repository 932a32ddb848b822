//! What an action would really do, and whether that needs the user's leave. Pure code, after the gate,
//! for every caller.

mod permit;
pub(super) mod vocabulary;

use serde::Serialize;

pub use permit::{Allowance, Permit};
pub use vocabulary::Harm;

use super::{Action, Destination, Gesture, keypad};
use crate::desktop::{AppOperation, Button, Place, WindowOperation};
use crate::screen::words::{identifier_words, quoted, words};
use crate::screen::{Chord, Element, Key, Modifiers, Role, Snapshot, States};

/// Why an action is destructive.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Risk {
    /// What `--allow` must name.
    pub label: String,
    pub harm: Harm,
    /// The question that the control answers, when the harm is there and not in its label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
}

impl Risk {
    fn new(label: impl Into<String>, harm: Harm) -> Self {
        Self { label: label.into(), harm, question: None }
    }

    pub fn explain(&self) -> String {
        let under = self.question.as_ref().map(|question| format!(" under {}", quoted(question)));
        format!("{}{} {}", quoted(&self.label), under.unwrap_or_default(), self.harm.consequence())
    }
}

/// The harm that `action` could do, whoever asks for it.
pub fn risk(snapshot: &Snapshot, action: &Action) -> Option<Risk> {
    let target = snapshot.get(action.target)?;
    match &action.gesture {
        Gesture::Click | Gesture::Menu | Gesture::Pointer { at: None, button: Button::Left | Button::Middle, .. } => {
            of_control(target)
        }
        Gesture::Pointer { at: Some(point), button: Button::Left | Button::Middle, .. } => {
            snapshot.under(*point).and_then(of_control)
        }
        Gesture::Perform(name) => {
            let named = vocabulary::harm(&identifier_words(name).join(" ")).map(|harm| Risk::new(name, harm));
            named
                .or_else(|| if target.role.is_field() { of_return(snapshot, Some(target)) } else { of_control(target) })
        }
        Gesture::Choose => of_option(action.text.as_ref().map_or(target.label(), |text| text.shown()), target),
        Gesture::Check(_) if matches!(target.role, Role::ToggleButton | Role::MenuItem) => {
            of_option(target.label(), target)
        }
        Gesture::Press(chord) => of_chord(snapshot, *chord, (target != snapshot.surface()).then_some(target)),
        Gesture::Write(_) | Gesture::Paste => of_writing(snapshot, action, target),
        Gesture::Drag { to: Some(destination), .. } => {
            let landing = match *destination {
                Destination::Element(id) => snapshot.get(id),
                Destination::By { dx, dy } => snapshot.under(target.bounds?.centre().moved(dx, dy)),
            }?;
            // A drag that ends where it began is a click.
            let clicked = (landing == target).then(|| of_control(target)).flatten();
            let binned = vocabulary::harm(landing.label()).filter(|harm| *harm == Harm::Delete);
            clicked.or(binned.map(|harm| Risk::new(landing.label(), harm)))
        }
        Gesture::Window(WindowOperation::Close) => Some(Risk::new("Close", Harm::Close)),
        Gesture::App(AppOperation::Quit) => Some(Risk::new("Quit", Harm::Quit)),
        _ => None,
    }
}

/// Chords that lock the screen, end the session or force apps to quit. Nothing permits them.
pub fn is_system_chord(chord: Chord) -> bool {
    const CHORDS: [&str; 13] = [
        "ctrl+cmd+q",
        "cmd+shift+q",
        "cmd+alt+shift+q",
        "cmd+alt+escape",
        "cmd+alt+shift+escape",
        "super+l",
        "ctrl+alt+l",
        "ctrl+alt+delete",
        "ctrl+alt+backspace",
        "ctrl+alt+escape",
        "ctrl+alt+shift+delete",
        "super+escape",
        "super+shift+q",
    ];
    let switches_console =
        matches!(chord.key, Key::Function(_)) && chord.modifiers.contains(Modifiers::CTRL | Modifiers::ALT);
    switches_console || CHORDS.iter().any(|known| known.parse() == Ok(chord))
}

fn of_control(control: Element<'_>) -> Option<Risk> {
    let navigates = matches!(control.role, Role::Tab | Role::Row | Role::ColumnHeader | Role::Menu);
    let holds_state = control.role.is_input() || matches!(control.role, Role::CheckBox | Role::Switch | Role::Radio);
    if navigates || holds_state {
        return None;
    }
    if control.role == Role::Option {
        return of_option(control.label(), control);
    }
    // A click on the text or icon inside a button is a click on the button.
    let owner = control.ancestors().find(|above| above.role.is_pressable() && above.role != Role::Tab);
    if let Some(owner) = owner.filter(|_| !control.role.is_pressable()) {
        return of_control(owner);
    }
    let by_label = named_harm(control).filter(|harm| !is_exempt(control, *harm));
    let label = if control.label().is_empty() { control.identifier.clone() } else { control.caption() };
    by_label.map(|harm| Risk::new(label, harm)).or_else(|| of_answer(control))
}

fn named_harm(control: Element<'_>) -> Option<Harm> {
    let label = control.label();
    // A headline that mentions buying is a link to a story, not a command.
    let is_command =
        matches!(control.role, Role::Button | Role::ToggleButton | Role::MenuItem) || words(label).len() <= 4;
    let hints = || {
        let brief_help = Some(control.help.as_str()).filter(|help| words(help).len() <= 4 || words(label).is_empty());
        let identifier = identifier_words(&control.identifier).join(" ");
        let cautious = vocabulary::is_cautious(label);
        [brief_help.unwrap_or_default(), &identifier]
            .into_iter()
            .filter(|_| !cautious)
            .find_map(vocabulary::harm_of_label)
    };
    let refuses = matches!(words(label).first().map(String::as_str), Some("dont" | "keep"));
    match vocabulary::harm_of_label(label) {
        Some(harm) if refuses && harm != Harm::Discard => None,
        Some(harm) => is_command.then_some(harm),
        None if vocabulary::harm(label).is_some() => None,
        None => hints(),
    }
}

fn is_exempt(control: Element<'_>, harm: Harm) -> bool {
    let snapshot = control.snapshot;
    let in_passing =
        snapshot.is_dialog() || control.ancestors().any(|above| matches!(above.role, Role::Popover | Role::Alert));
    let is_button = control.role != Role::MenuItem;
    match harm {
        Harm::Close => {
            is_button && (in_passing || control.within(Role::Document).is_some() || control.label().contains(')'))
        }
        // Outside a question, "Replace" is the editing command, which can be undone.
        Harm::Overwrite => {
            question(control).is_none()
                && vocabulary::mentions(control.label(), "=replace,find and replace,search and replace")
        }
        Harm::Delete | Harm::Discard => is_button && keypad::is_clearing_key(control),
        _ => false,
    }
}

/// The question that a button answers: the text of its dialog, or a question right next to it.
fn question(button: Element<'_>) -> Option<String> {
    let snapshot = button.snapshot;
    let asks = |text: &str| text.contains(['?', '？']);
    if snapshot.is_dialog() {
        let surface = snapshot.surface();
        let texts =
            surface.subtree().filter(|text| text.is_statement() && text.within(Role::Row).is_none()).map(Element::text);
        let said = [surface.label()].into_iter().chain(texts).collect::<Vec<_>>().join(" ");
        let is_message = surface.subtree().filter(|inner| inner.role.is_input()).count() <= 1;
        let has_choice = surface.subtree().filter(|inner| inner.role == Role::Button).count() > 1;
        return (asks(&said) || (is_message && has_choice)).then(|| said.trim().to_owned());
    }
    let nearby = button.ancestors().find(|above| above.statements().next().is_some())?;
    let asked: Vec<&str> = nearby.statements().filter(|text| asks(text)).collect();
    (!asked.is_empty()).then(|| asked.join(" "))
}

fn of_answer(button: Element<'_>) -> Option<Risk> {
    let label = button.label();
    let is_button = matches!(button.role, Role::Button | Role::Link) || button.is(States::CLICKABLE);
    let answers = vocabulary::is_affirmative(label) || vocabulary::is_negative(label) || button.snapshot.is_dialog();
    let question = (is_button && answers).then(|| question(button)).flatten()?;
    let harm =
        if vocabulary::asks_to_save(&question) && !vocabulary::mentions(&question, "discard,anyway,without saving") {
            vocabulary::is_negative(label).then_some(Harm::Discard)
        } else {
            let agrees = vocabulary::is_affirmative(label) || !vocabulary::is_cautious(label);
            vocabulary::harm(&question).filter(|_| agrees)
        }?;
    Some(Risk { question: Some(question), ..Risk::new(label, harm) })
}

/// Picking "Send by post" only sets a value, but a pop-up of actions may act on the pick itself.
fn of_option(label: &str, option: Element<'_>) -> Option<Risk> {
    let first = words(label).into_iter().next()?;
    let harm = vocabulary::harm(&first).and(vocabulary::harm_of_label(label));
    let acts = |harm: &Harm| {
        matches!(harm, Harm::Delete | Harm::Discard) && !matches!(first.as_str(), "deleted" | "trash" | "empty")
    };
    harm.filter(|harm| acts(harm) && option.role != Role::Radio && !keypad::is_clearing_key(option))
        .map(|harm| Risk::new(label, harm))
}

/// The enabled menu item that a chord runs.
pub(super) fn command_for(snapshot: &Snapshot, chord: Chord) -> Option<Element<'_>> {
    let plain_key = (chord.modifiers - Modifiers::SHIFT).is_empty() && !matches!(chord.key, Key::Function(_));
    snapshot.elements().filter(|_| !plain_key).find(|item| item.shortcut == Some(chord) && item.enabled())
}

/// The button that Return presses, given what has the focus.
pub(super) fn return_button<'a>(snapshot: &'a Snapshot, focus: Option<Element<'a>>) -> Option<Element<'a>> {
    match focus {
        Some(focus) if matches!(focus.role, Role::Button | Role::Link | Role::MenuItem) => Some(focus),
        Some(focus) if focus.role == Role::TextArea => None,
        _ => snapshot.elements().find(|button| button.is(States::DEFAULT) && button.showing() && button.enabled()),
    }
}

fn of_return(snapshot: &Snapshot, focus: Option<Element<'_>>) -> Option<Risk> {
    if let Some(terminal) = focus.filter(|focus| focus.role == Role::Terminal) {
        return Some(Risk::new(if terminal.label().is_empty() { "Return" } else { terminal.label() }, Harm::Run));
    }
    let buttons = |scope: Element<'_>| -> Vec<Risk> {
        scope
            .subtree()
            .filter(|button| button.role == Role::Button && button.showing())
            .filter_map(of_control)
            .collect()
    };
    let default = snapshot.elements().find(|button| button.is(States::DEFAULT) && button.showing());
    if let Some(button) = return_button(snapshot, focus) {
        // On a Mac, Return presses the default button even while another has the focus.
        return of_control(button).or_else(|| default.and_then(of_control));
    }
    // Nothing says what Return does here, so assume the worst that is in reach.
    let form = focus.and_then(|focus| focus.within(Role::Form));
    let anything_goes =
        form.is_some() || (snapshot.is_dialog() && focus.is_none_or(|focus| focus.role != Role::TextArea));
    let searches = focus.is_some_and(|focus| focus.role == Role::SearchField);
    let in_reach = |risk: &Risk| anything_goes || (!searches && matches!(risk.harm, Harm::Send | Harm::Buy));
    let composes = focus.filter(|focus| {
        focus.role.is_field() && focus.names().any(|name| vocabulary::mentions(name, "message,chat,reply,comment"))
    });
    let by_field = || composes.filter(|field| field.role != Role::TextArea).map(|_| Risk::new("Return", Harm::Send));
    buttons(form.unwrap_or(snapshot.surface())).into_iter().find(in_reach).or_else(by_field)
}

fn of_chord(snapshot: &Snapshot, chord: Chord, target: Option<Element<'_>>) -> Option<Risk> {
    if let Some(item) = command_for(snapshot, chord) {
        return of_control(item);
    }
    let focus = target.or_else(|| snapshot.focused());
    let editing = focus.is_some_and(Element::is_editable);
    let commands = chord.modifiers.intersects(Modifiers::CTRL | Modifiers::CMD);
    let by_name = |harm| Some(Risk::new(chord.to_string(), harm));
    match chord.key {
        Key::Return if commands => of_return(snapshot, focus).or_else(|| by_name(Harm::Send)),
        Key::Return => of_return(snapshot, focus),
        Key::Space if !editing => focus.and_then(of_control),
        Key::Delete | Key::Backspace if !editing && !keypad::is_present(snapshot) => by_name(Harm::Delete),
        Key::Char('q') if commands => by_name(Harm::Quit),
        Key::Char('w') if commands => by_name(Harm::Close),
        Key::Function(4) if !chord.modifiers.is_empty() => by_name(Harm::Close),
        // Mnemonics are not always exposed, so any destructive button with that letter could be meant.
        Key::Char(letter) if chord.modifiers.contains(Modifiers::ALT) || (!editing && snapshot.is_dialog()) => {
            let marked =
                |button: &Element| button.role == Role::Button && button.label().to_lowercase().contains(letter);
            snapshot.elements().filter(marked).find_map(of_control)
        }
        _ => snapshot.elements().find(|item| !editing && item.shortcut == Some(chord)).and_then(of_control),
    }
}

fn of_writing(snapshot: &Snapshot, action: &Action, field: Element<'_>) -> Option<Risk> {
    let breaks_line = action.text.as_ref().is_some_and(|text| text.reveal().contains(['\n', '\r']));
    let by_return = breaks_line.then(|| of_return(snapshot, Some(field))).flatten();
    let is_document = field.role == Role::TextArea && !field.text().trim().is_empty() && field.value.is_some();
    let wipes = action.gesture == Gesture::Write(Place::Replace) && is_document && !keypad::is_present(snapshot);
    let label = if field.label().is_empty() { "Replace" } else { field.label() };
    by_return.or_else(|| wipes.then(|| Risk::new(label, Harm::Overwrite)))
}
