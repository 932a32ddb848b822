//! AT-SPI's roles, states, names and key bindings in the screen model's terms.

use atspi::{Role as Native, State, StateSet};

use crate::desktop::linux::bus::Toolkit;
use crate::desktop::linux::element::enabled;
use crate::screen::{Chord, Key, Modifiers, Role, States};

/// `None` for what is only decoration.
pub fn role(native: Native, states: StateSet, name: &str, toolkit: Toolkit) -> Option<Role> {
    use Native as N;
    let has = |state| states.contains(state);
    let field = if has(State::MultiLine) { Role::TextArea } else { Role::TextField };
    Some(match native {
        N::Separator | N::TearoffMenuItem | N::Arrow | N::Ruler | N::RedundantObject => return None,

        N::Dialog => Role::Dialog,
        N::Alert | N::InfoBar | N::Notification => Role::Alert,
        N::Panel if toolkit == Toolkit::Gtk3 && has(State::Modal) => Role::Popover,
        N::Panel | N::Filler if toolkit == Toolkit::Gtk4 && name.ends_with("Popover") => Role::Popover,
        N::DocumentFrame | N::DocumentWeb | N::DocumentText | N::DocumentEmail => Role::Document,
        N::DocumentSpreadsheet | N::DocumentPresentation => Role::Document,
        N::Form => Role::Form,
        N::ToolBar => Role::Toolbar,
        N::StatusBar => Role::StatusBar,
        N::ScrollPane => Role::ScrollArea,
        N::ScrollBar => Role::ScrollBar,
        N::Button | N::ToggleButton if has(State::HasPopup) => Role::MenuButton,
        N::PushButtonMenu => Role::MenuButton,
        N::Button => Role::Button,
        N::ToggleButton => Role::ToggleButton,
        N::Link => Role::Link,
        N::CheckBox if name == "GtkSwitch" => Role::Switch,
        N::CheckBox => Role::CheckBox,
        N::RadioButton => Role::Radio,
        N::PageTabList => Role::TabList,
        N::PageTab => Role::Tab,
        N::PasswordText => Role::PasswordField,
        N::Text | N::Entry | N::Editbar => field,
        N::Paragraph if has(State::Editable) => Role::TextArea,
        N::Section if has(State::Editable) && has(State::Focusable) => field,
        N::ComboBox => Role::PopUp,
        N::Slider | N::Dial => Role::Slider,
        N::SpinButton => Role::Stepper,
        N::ProgressBar | N::LevelBar | N::Animation => Role::Progress,
        N::List | N::ListBox | N::DescriptionList => Role::List,
        N::LayeredPane if toolkit == Toolkit::Gtk3 => Role::List,
        N::Table | N::Tree | N::TreeTable => Role::Table,
        N::ListItem | N::TableRow | N::TreeItem => Role::Row,
        N::Icon | N::Canvas if has(State::Selectable) => Role::Row,
        N::TableCell | N::RowHeader | N::TableRowHeader => Role::Cell,
        N::ColumnHeader | N::TableColumnHeader => Role::ColumnHeader,
        N::MenuBar => Role::MenuBar,
        N::Menu | N::PopupMenu => Role::Menu,
        N::MenuItem | N::CheckMenuItem | N::RadioMenuItem => Role::MenuItem,
        N::Label | N::Static | N::AcceleratorLabel | N::Caption => Role::Text,
        N::Heading => Role::Heading,
        N::Image | N::Icon => Role::Image,
        N::ToolTip => Role::Tooltip,
        N::Terminal => Role::Terminal,
        _ => Role::Group,
    })
}

/// Whether its words are in its text, and not in its name.
pub fn holds_prose(native: Native) -> bool {
    use Native as N;
    matches!(native, N::Paragraph | N::Section | N::Heading | N::Label | N::Caption | N::BlockQuote | N::StatusBar)
        || matches!(native, N::ListItem | N::TableCell | N::ColumnHeader | N::RowHeader | N::Link)
        || matches!(native, N::DescriptionTerm | N::DescriptionValue)
}

pub fn states(native_states: StateSet, native: Native, role: Role, toolkit: Toolkit) -> States {
    const PLAIN: [(State, States); 12] = [
        (State::Focused, States::FOCUSED),
        (State::Checked, States::CHECKED),
        (State::Indeterminate, States::MIXED),
        (State::Selectable, States::SELECTABLE),
        (State::Selected, States::SELECTED),
        (State::Multiselectable, States::MULTI_SELECT),
        (State::Expandable, States::EXPANDABLE),
        (State::Expanded, States::EXPANDED),
        (State::Modal, States::MODAL),
        (State::IsDefault, States::DEFAULT),
        (State::InvalidEntry, States::INVALID),
        (State::Busy, States::BUSY),
    ];
    let has = |state| native_states.contains(state);
    let mut states: States = PLAIN.iter().filter(|(state, _)| has(*state)).map(|(_, ours)| *ours).collect();
    let can_disable = role.is_control() || matches!(role, Role::Menu | Role::Row | Role::Cell);
    states.set(States::DISABLED, can_disable && !enabled(native_states));
    states.set(
        States::EDITABLE,
        role.is_input() && (has(State::Editable) || role == Role::Stepper) && !has(State::ReadOnly),
    );
    // GTK 4 calls a toggle button a button. In Qt, a button is pressed only while it waits to fire.
    if has(State::Pressed) && (role == Role::ToggleButton || (role == Role::Button && toolkit == Toolkit::Gtk4)) {
        states |= States::CHECKED;
    }
    if matches!(role, Role::MenuItem | Role::Row | Role::Cell | Role::Button) {
        let by_role = matches!(native, Native::CheckMenuItem | Native::RadioMenuItem);
        states.set(States::CHECKABLE, by_role || has(State::Checkable) || states.contains(States::CHECKED));
    }
    states
}

/// The name without what the toolkit made up.
pub fn name(name: &str, role: Role, toolkit: Toolkit) -> String {
    if role == Role::Text {
        return name.to_owned();
    }
    let name = name.trim();
    // An icon's file name is no name.
    if name.ends_with("-symbolic") {
        return String::new();
    }
    if toolkit != Toolkit::Gtk4 {
        // Qt appends a menu item's shortcut after a tab.
        return name.split('\t').next().unwrap_or(name).to_owned();
    }
    // GTK 4 falls back on the widget's class, and says a button's label twice.
    let humps = name.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let camel =
        humps.count() > 0 && name.starts_with(char::is_uppercase) && name.chars().all(|c| c.is_ascii_alphanumeric());
    if camel && (!role.is_pressable() || name.starts_with("Gtk") || name.starts_with("Adw") || name.ends_with("Button"))
    {
        return String::new();
    }
    // Its labels have the right words: without the mark of a mnemonic, and not just "Tab".
    if role.is_pressable() && (name.contains('_') || role == Role::Tab) {
        return String::new();
    }
    let doubled = name.split_at_checked(name.len() / 2).filter(|(first, rest)| rest.strip_prefix(' ') == Some(first));
    doubled.map_or(name, |(first, _)| first).to_owned()
}

/// Reads GTK's `mnemonic;path;<Primary>s` and Qt's `Ctrl+S`.
pub fn shortcut(binding: &str, role: Role) -> Option<Chord> {
    const SYMBOLS: [(&str, char); 10] = [
        ("comma", ','),
        ("period", '.'),
        ("equal", '='),
        ("slash", '/'),
        ("backslash", '\\'),
        ("question", '?'),
        ("semicolon", ';'),
        ("bracketleft", '['),
        ("bracketright", ']'),
        ("asterisk", '*'),
    ];
    let fields: Vec<_> = binding.split(';').collect();
    let mut rest = match fields[..] {
        [_, _, accelerator] => accelerator,
        [mnemonic, ..] if role != Role::MenuItem => mnemonic,
        _ => binding,
    };
    let mut modifiers = Modifiers::empty();
    while let Some((modifier, tail)) = rest.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        modifiers |= Modifiers::named(modifier)?;
        rest = tail;
    }
    let symbol = SYMBOLS.iter().find(|(name, _)| *name == rest).map(|(_, symbol)| Chord::from(Key::Char(*symbol)));
    let chord = symbol.or_else(|| rest.parse().ok())?;
    Some(Chord { modifiers: (modifiers | chord.modifiers).for_keyboard(false), ..chord })
}

/// A1 notation, from a row and column that count from zero.
pub fn cell_address(row: i32, column: i32) -> String {
    let columns = std::iter::successors(Some(column), |rest| Some(rest / 26 - 1).filter(|rest| *rest >= 0));
    let letters: Vec<char> = columns.map(|rest| char::from(b'A' + rest.rem_euclid(26) as u8)).collect();
    format!("{}{}", letters.iter().rev().collect::<String>(), i64::from(row) + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_only_what_gtk_4_made_up() {
        let cases = [
            ("7 7", Role::Button, "7"),
            ("Save As Save As", Role::Button, "Save As"),
            ("÷ ÷", Role::Button, "÷"),
            ("GtkMenuButton", Role::Button, ""),
            ("HistoryView", Role::Group, ""),
            ("YouTube", Role::Button, "YouTube"),
            ("_Open Open", Role::Button, ""),
            ("7 7", Role::Text, "7 7"),
        ];
        for (given, role, wanted) in cases {
            assert_eq!(name(given, role, Toolkit::Gtk4), wanted);
        }
        assert_eq!(name("Bora Bora", Role::Button, Toolkit::Gtk3), "Bora Bora");
    }

    #[test]
    fn shortcuts_are_accelerators_and_never_menu_mnemonics() {
        let cases = [
            ("a;<Alt>f:a;<Primary><Shift>s", Role::MenuItem, Some("Ctrl+Shift+S")),
            ("a;<Alt>h:a;", Role::MenuItem, None),
            (";;<Control>comma", Role::MenuItem, Some("Ctrl+,")),
            ("Ctrl+Shift+P", Role::MenuItem, Some("Ctrl+Shift+P")),
            ("<Alt>d", Role::Button, Some("Alt+D")),
            ("", Role::Button, None),
        ];
        for (binding, role, wanted) in cases {
            assert_eq!(shortcut(binding, role).map(|chord| chord.to_string()).as_deref(), wanted, "{binding}");
        }
    }

    #[test]
    fn cell_addresses_roll_over_like_a_sheet() {
        assert_eq!([(0, 0), (9, 25), (0, 26), (1, 702)].map(|(r, c)| cell_address(r, c)), ["A1", "Z10", "AA1", "AAA2"]);
    }
}
