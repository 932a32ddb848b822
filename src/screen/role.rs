//! What a node is, in terms that every platform can be translated to.

use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Role {
    Window,
    Dialog,
    /// A message that asks for attention: an alert box, an error banner, an info bar.
    Alert,
    Popover,
    /// The root of a web page or of a document view.
    Document,
    Form,
    #[default]
    Group,
    Toolbar,
    StatusBar,
    ScrollArea,
    ScrollBar,
    Button,
    /// A button that stays pressed. Some keypads are made of these.
    ToggleButton,
    /// A button that opens a menu or popover of commands.
    MenuButton,
    Link,
    CheckBox,
    Switch,
    Radio,
    TabList,
    Tab,
    /// One line of text.
    TextField,
    /// Several lines of text.
    TextArea,
    SearchField,
    PasswordField,
    /// Picks one of its `Option` descendants and shows it as its value. With `EDITABLE` it also takes text.
    PopUp,
    Option,
    Slider,
    Stepper,
    /// A progress bar or spinner.
    Progress,
    List,
    Table,
    /// An item of a list, tree or table. A table's cells always sit under one.
    Row,
    Cell,
    ColumnHeader,
    MenuBar,
    /// Holds `MenuItem`s. In a menu bar or another menu, its name is one level of a menu path.
    Menu,
    MenuItem,
    Text,
    Heading,
    Image,
    Tooltip,
    Terminal,
}

/// The name that flags and results use.
impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Role {
    /// The role as a person would say it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Window => "window",
            Self::Dialog => "dialog",
            Self::Alert => "alert",
            Self::Popover => "popover",
            Self::Document => "document",
            Self::Form => "form",
            Self::Group => "group",
            Self::Toolbar => "toolbar",
            Self::StatusBar => "status bar",
            Self::ScrollArea => "scroll area",
            Self::ScrollBar => "scroll bar",
            Self::Button => "button",
            Self::ToggleButton => "toggle button",
            Self::MenuButton => "menu button",
            Self::Link => "link",
            Self::CheckBox => "check box",
            Self::Switch => "switch",
            Self::Radio => "radio button",
            Self::TabList => "tab list",
            Self::Tab => "tab",
            Self::TextField => "text field",
            Self::TextArea => "text area",
            Self::SearchField => "search field",
            Self::PasswordField => "password field",
            Self::PopUp => "pop-up",
            Self::Option => "option",
            Self::Slider => "slider",
            Self::Stepper => "stepper",
            Self::Progress => "progress bar",
            Self::List => "list",
            Self::Table => "table",
            Self::Row => "row",
            Self::Cell => "cell",
            Self::ColumnHeader => "column header",
            Self::MenuBar => "menu bar",
            Self::Menu => "menu",
            Self::MenuItem => "menu item",
            Self::Text => "text",
            Self::Heading => "heading",
            Self::Image => "image",
            Self::Tooltip => "tooltip",
            Self::Terminal => "terminal",
        }
    }

    /// Holds text that a person may edit.
    pub fn is_field(self) -> bool {
        matches!(self, Self::TextField | Self::TextArea | Self::SearchField | Self::PasswordField)
    }

    /// Has a value that is set, as opposed to a label that is pressed.
    pub fn is_input(self) -> bool {
        self.is_field() || matches!(self, Self::PopUp | Self::Slider | Self::Stepper)
    }

    /// Does something when pressed, and is named by the text inside it.
    pub fn is_pressable(self) -> bool {
        matches!(
            self,
            Self::Button
                | Self::ToggleButton
                | Self::MenuButton
                | Self::Link
                | Self::CheckBox
                | Self::Switch
                | Self::Radio
                | Self::Tab
                | Self::Option
                | Self::MenuItem
        )
    }

    pub fn is_control(self) -> bool {
        self.is_input() || self.is_pressable()
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Heading)
    }
}
