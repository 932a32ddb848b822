//! Everything that can be done on a snapshot, each verb bound to a target.

use super::policy::command_for;
use super::{Action, Gesture, Verb, keypad};
use crate::desktop::{Direction, Place};
use crate::screen::words::same_label;
use crate::screen::{Chord, Element, Id, Key, Modifiers, Role, Snapshot, States, digest};

/// Keys that are always on offer. Any other chord is offered when an instruction names it.
const COMMON_KEYS: [Key; 8] =
    [Key::Return, Key::Escape, Key::Tab, Key::Space, Key::Down, Key::Up, Key::Left, Key::Right];

/// Select all, save and undo, for an editor whose menus do not offer them.
const EDITING_KEYS: [char; 3] = ['a', 's', 'z'];

/// An action that still lacks its text or destination, if it takes one.
#[derive(Clone)]
pub struct Candidate<'a> {
    pub gesture: Gesture,
    pub element: Element<'a>,
}

impl<'a> Candidate<'a> {
    pub fn verb(&self) -> Verb {
        self.gesture.verb()
    }

    /// Works from one process to the next, like the id of its element.
    pub fn id(&self) -> Id {
        Id::of((self.element.id(), digest(format!("{:?}", self.gesture))))
    }

    pub fn action(&self) -> Action {
        Action::new(self.gesture.clone(), self.element.id())
    }

    pub fn takes_text(&self) -> bool {
        match self.gesture {
            Gesture::Write(_) | Gesture::Set | Gesture::Keypad => true,
            Gesture::Choose => self.element.role == Role::PopUp,
            _ => false,
        }
    }

    /// The menu item or button among `others` that runs the same command as this button or menu item.
    pub fn other_route<'o>(&self, others: &'o [Candidate<'a>]) -> Option<&'o Candidate<'a>> {
        let is_route = |one: &Candidate, verb: Verb| {
            let role = if verb == Verb::Menu { Role::MenuItem } else { Role::Button };
            one.verb() == verb && one.element.role == role && one.element.context().is_empty()
        };
        let only = |verb: Verb| {
            let mut alike = others
                .iter()
                .filter(|one| is_route(one, verb) && same_label(one.element.label(), self.element.label()));
            alike.next().filter(|_| alike.next().is_none())
        };
        let (button, item) = (only(Verb::Click)?, only(Verb::Menu)?);
        [(button, item), (item, button)]
            .into_iter()
            .find(|(own, _)| own.element == self.element)
            .map(|(_, other)| other)
    }
}

/// What an instruction mentions, which widens the offer to things that would otherwise only be noise.
#[derive(Debug, Clone, Default)]
pub struct Hints {
    /// Verbs that apply to nearly everything.
    pub verbs: Vec<Verb>,
    pub chords: Vec<Chord>,
    pub apps: Vec<String>,
}

/// The candidates on the surface, in screen order. Disabled ones are included, so that a decider can tell
/// "disabled" from "not there"; filter on [`Element::enabled`] before offering them.
pub fn candidates<'a>(snapshot: &'a Snapshot, hints: &Hints) -> Vec<Candidate<'a>> {
    let surface = snapshot.surface();
    let on_surface = |gesture| Candidate { gesture, element: surface };
    let mut found = Vec::new();
    if !snapshot.closed {
        let is_calculator = keypad::is_present(snapshot);
        for element in snapshot.elements() {
            found.extend(
                gestures(element, hints, is_calculator).into_iter().map(|gesture| Candidate { gesture, element }),
            );
        }
        found.extend(is_calculator.then(|| on_surface(Gesture::Keypad)));
        let editing =
            snapshot.elements().any(|area| area.role == Role::TextArea && area.is_editable()) && !is_calculator;
        let modifiers = Modifiers::CMD.for_keyboard(cfg!(target_os = "macos"));
        let edits = EDITING_KEYS.map(|key| Chord { modifiers, key: Key::Char(key) }).into_iter();
        let edits = edits.filter(|chord| editing && command_for(snapshot, *chord).is_none());
        let common =
            COMMON_KEYS.into_iter().map(Chord::from).chain(edits).filter(|chord| !hints.chords.contains(chord));
        found.extend(hints.chords.iter().copied().chain(common).map(|chord| on_surface(Gesture::Press(chord))));
    }
    if !snapshot.window.modal {
        found.extend(snapshot.others.iter().map(|window| on_surface(Gesture::SwitchWindow(window.id))));
    }
    found.extend(hints.apps.iter().map(|name| on_surface(Gesture::OpenApp(name.clone()))));
    found
}

/// Where something could be dropped.
pub fn destinations(snapshot: &Snapshot) -> impl Iterator<Item = Element<'_>> {
    snapshot.elements().filter(|element| {
        let container = matches!(element.role, Role::List | Role::Table | Role::TextArea);
        element.showing() && element.bounds.is_some() && (container || is_item(*element) || is_named_thing(*element))
    })
}

fn is_item(element: Element<'_>) -> bool {
    let listed = element.role == Role::Row || (element.role == Role::Option && element.within(Role::PopUp).is_none());
    listed || element.is(States::DRAGGABLE)
}

fn is_named_thing(element: Element<'_>) -> bool {
    let visible =
        element.role.is_control() || element.is_statement() || element.is(States::CLICKABLE | States::HOVERABLE);
    (visible || matches!(element.role, Role::Image | Role::Group)) && !element.label().is_empty()
}

fn gestures(element: Element<'_>, hints: &Hints, is_calculator: bool) -> Vec<Gesture> {
    let hinted = |verb| hints.verbs.contains(&verb);
    let role = element.role;
    let folded = element.is(States::FOLDED);
    let mut found = Vec::new();
    let mut offer = |applies: bool, gesture: Gesture| found.extend(applies.then_some(gesture));

    // The text field inside an editable pop-up or a stepper is offered through its owner.
    let part_of_input = element.parent().is_some_and(|owner| owner.role.is_input() && owner.is_editable());
    let writable = (element.is_editable() || (role.is_field() && !element.enabled())) && !part_of_input;
    offer(writable && role != Role::Terminal, Gesture::Write(Place::Replace));
    let takes_more = role != Role::PasswordField && role != Role::Stepper;
    offer((writable && takes_more) || role == Role::Terminal, Gesture::Write(Place::Caret));
    offer(writable && takes_more && role != Role::Terminal, Gesture::Write(Place::End));
    offer(matches!(role, Role::Slider | Role::Stepper), Gesture::Set);

    let in_multiple = is_item(element) && element.ancestors().take(2).any(|list| list.is(States::MULTI_SELECT));
    let is_key = is_calculator && role == Role::ToggleButton;
    let two_state = (element.checked().is_some() && role != Role::Radio && !is_key) || in_multiple;
    offer(two_state, Gesture::Check(true));
    offer(two_state, Gesture::Check(false));

    let lists_options = || element.subtree().any(|inner| inner.role == Role::Option);
    offer(matches!(role, Role::Option | Role::Radio) || (role == Role::PopUp && !lists_options()), Gesture::Choose);
    offer(
        role == Role::MenuItem
            && !element.label().is_empty()
            && element.children().all(|inner| inner.role != Role::Menu || !folded),
        Gesture::Menu,
    );

    // Some menus are filled only when they open.
    let in_bar = element.parent().is_some_and(|bar| bar.role == Role::MenuBar);
    offer(role == Role::Menu && in_bar && element.children().next().is_none(), Gesture::Menu);

    let pressed = matches!(
        role,
        Role::Button | Role::ToggleButton | Role::MenuButton | Role::Link | Role::Tab | Role::ColumnHeader
    );
    let in_open_menu = matches!(role, Role::MenuItem | Role::Menu)
        && !element.is(States::MODAL)
        && element.within(Role::MenuBar).is_none();
    let selectable = role == Role::Row
        && (element.is(States::SELECTABLE | States::EXPANDABLE)
            || element.subtree().any(|cell| cell.is(States::SELECTABLE)));
    let shows_picker = role.is_field() && !element.is_editable() && role != Role::TextArea;
    let on_request = hinted(Verb::Click)
        && (role.is_input() || matches!(role, Role::CheckBox | Role::Switch | Role::Radio | Role::Option));
    let clickable =
        pressed || in_open_menu || selectable || shows_picker || on_request || element.is(States::CLICKABLE);
    let wraps_its_twin = !role.is_control()
        && element.subtree().skip(1).any(|inner| inner.role.is_pressable() && inner.label() == element.label());
    offer(clickable && !folded && !wraps_its_twin, Gesture::Click);

    if element.showing() {
        let pointable = is_item(element) || role.is_field() || (is_named_thing(element) && role != Role::Group);
        offer((role == Role::Row && selectable) || (hinted(Verb::DoubleClick) && pointable), Gesture::DOUBLE_CLICK);
        offer((role == Role::Row && selectable) || (hinted(Verb::ContextMenu) && pointable), Gesture::ContextMenu);
        offer(element.is(States::HOVERABLE) || (hinted(Verb::Hover) && pointable), Gesture::Hover);
        let drag = Gesture::Drag { to: None, modifiers: Modifiers::empty() };
        offer(element.is(States::DRAGGABLE) || (hinted(Verb::Drag) && pointable), drag);
        let scrolls = element.is(States::SCROLLABLE) || (hinted(Verb::Scroll) && element.role == Role::ScrollArea);
        offer(scrolls, Gesture::Scroll(Direction::Down));
        offer(scrolls, Gesture::Scroll(Direction::Up));
        offer(scrolls && hinted(Verb::Scroll), Gesture::Scroll(Direction::Right));
        offer(scrolls && hinted(Verb::Scroll), Gesture::Scroll(Direction::Left));
    }
    found
}
