//! Learned steps as they are stored, and turning one into an action and back.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::mark::{Mark, asks_the_same, question};
use super::signs::Sign;
use super::wording::{lasting_words, says_the_same, with_placeholders};
use crate::automation::store::checksum;
use crate::control::{Action, Destination, Gesture, Source, Text};
use crate::decide::{Instruction, Sighting, Situation, Values};
use crate::desktop::{Direction, Place};
use crate::pilot::Request;
use crate::screen::{Chord, Fingerprint, Modifiers, Role, Snapshot};

pub const FILE: (&str, u32) = ("learned.json", 1);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    pub version: u32,
    /// A checksum of the goal that it was learned for.
    pub goal: String,
    /// The goal as it was split, by code or by an LLM.
    pub instructions: Vec<String>,
    /// The app that the decider picked, if nobody named one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub app: Option<String>,
    /// Newest first.
    pub lessons: Vec<Lesson>,
}

impl Learned {
    pub fn nothing(request: &Request) -> Self {
        let redactor = request.redactor();
        let goals: Vec<String> = request.goals.iter().map(|goal| redactor.redact_prose(goal)).collect();
        Self { version: FILE.1, goal: checksum(&goals), ..Self::default() }
    }
}

/// How one instruction was carried out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub instruction: usize,
    /// Variables that the instruction uses and the steps do not show. A decider gave them their meaning,
    /// so the lesson holds only for these values.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub only_for: IndexMap<String, String>,
    /// Controls that the instruction speaks of and that needed no step, each with what it read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<Given>,
    pub steps: Vec<LearnedStep>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Given {
    pub control: Mark,
    pub reads: String,
}

impl Given {
    /// `None` if the control is not in view.
    pub fn holds(&self, snapshot: &Snapshot, values: &Values) -> Option<bool> {
        Some(self.control.find(snapshot, values)?.reading()? == values.show(&self.reads))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LearnedStep {
    #[serde(flatten)]
    pub motion: Motion,
    /// `None` for the window as a whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Mark>,
    /// What the dialog that it was taken in said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dialog: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Origin>,
    /// Empty where the wanted state is read back instead.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effect: Vec<Sign>,
}

/// A gesture without anything that lasts only as long as a process.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Motion {
    Click,
    DoubleClick,
    ContextMenu,
    Hover,
    Check,
    Uncheck,
    Choose,
    Fill,
    Type,
    Append,
    Set,
    Keypad,
    Menu,
    Press { keys: Chord },
    Scroll { direction: Direction },
    Drag { to: Box<Mark> },
    SwitchWindow { title: String },
    OpenApp { name: String },
}

const PLAIN: [(Motion, Gesture); 13] = [
    (Motion::Click, Gesture::Click),
    (Motion::DoubleClick, Gesture::DOUBLE_CLICK),
    (Motion::ContextMenu, Gesture::ContextMenu),
    (Motion::Hover, Gesture::Hover),
    (Motion::Check, Gesture::Check(true)),
    (Motion::Uncheck, Gesture::Check(false)),
    (Motion::Choose, Gesture::Choose),
    (Motion::Fill, Gesture::Write(Place::Replace)),
    (Motion::Type, Gesture::Write(Place::Caret)),
    (Motion::Append, Gesture::Write(Place::End)),
    (Motion::Set, Gesture::Set),
    (Motion::Keypad, Gesture::Keypad),
    (Motion::Menu, Gesture::Menu),
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum Origin {
    Goal {
        template: String,
    },
    /// It is read again each time.
    Screen {
        app: String,
        element: Fingerprint,
    },
}

impl Origin {
    fn text(&self, situation: &Situation<'_>) -> Option<Text> {
        let (app, wanted) = match self {
            Self::Goal { template } => return Some(situation.values.text(template)),
            Self::Screen { app, element } => (app, element),
        };
        // A plain text is its own label, so its numbers are the value and not its name.
        let is_it = |sighting: &&Sighting| {
            matches!(&sighting.text.source, Source::Screen { app: seen_in, element } if seen_in == app
                && Fingerprint { label: wanted.label.clone(), ..element.clone() } == *wanted
                && if wanted.role.is_input() { element.label == wanted.label } else { is_named_text(element, wanted) })
        };
        let here = Sighting::all(situation.snapshot);
        let mut texts = here.iter().chain(situation.remembered).filter(is_it).map(|sighting| &sighting.text);
        texts.next().filter(|first| texts.all(|other| other == *first)).cloned()
    }
}

fn is_named_text(now: &Fingerprint, wanted: &Fingerprint) -> bool {
    let has_name = !lasting_words(&wanted.label).is_empty() || !wanted.identifier.is_empty();
    has_name && says_the_same(&now.label, &wanted.label, &[])
}

impl LearnedStep {
    /// `None` for an action that was worked out for one screen. `vars` are those of its instruction.
    pub fn new(
        action: &Action,
        snapshot: &Snapshot,
        instruction: &Instruction,
        vars: &IndexMap<String, String>,
    ) -> Option<Self> {
        let element = snapshot.get(action.target)?;
        let mut naming = vars.clone();
        let text = match action.text.as_ref().map(|text| &text.source) {
            None => None,
            Some(Source::Supplied { template, .. }) => {
                naming.retain(|name, _| !template.contains(&format!("{{{name}}}")));
                Some(Origin::Goal { template: template.clone() })
            }
            Some(Source::Screen { app, element }) => {
                Some(Origin::Screen { app: app.clone(), element: element.clone() })
            }
            Some(Source::Derived) => return None,
        };
        let mark = |element| Mark::new(element, instruction, &naming);
        let is_blank_line = matches!(element.role, Role::TextField | Role::SearchField) && element.text().is_empty();
        let motion = match &action.gesture {
            // What was wanted is a field that reads so, also on a day when it does not start empty.
            Gesture::Write(place)
                if is_blank_line && (*place == Place::Caret || !instruction.says("append,add,end")) =>
            {
                Motion::Fill
            }
            Gesture::Press(keys) => Motion::Press { keys: *keys },
            Gesture::Scroll(direction) => Motion::Scroll { direction: *direction },
            Gesture::Drag { to: Some(Destination::Element(to)), modifiers } if modifiers.is_empty() => {
                Motion::Drag { to: Box::new(mark(snapshot.get(*to)?)) }
            }
            Gesture::SwitchWindow(id) => {
                let window = snapshot.others.iter().find(|window| window.id == *id)?;
                Motion::SwitchWindow { title: with_placeholders(&window.title, vars) }
            }
            Gesture::OpenApp(name) => Motion::OpenApp { name: name.clone() },
            gesture => PLAIN.into_iter().find(|(_, plain)| plain == gesture)?.0,
        };
        let target = (element != snapshot.surface()).then(|| mark(element));
        Some(Self {
            motion,
            target,
            dialog: question(snapshot).map(|said| with_placeholders(&said, vars)),
            text,
            effect: Vec::new(),
        })
    }

    /// The same action on today's screen, if everything that it needs is there beyond doubt.
    pub fn action(&self, situation: &Situation<'_>) -> Option<Action> {
        let (snapshot, values) = (situation.snapshot, situation.values);
        let gesture = match &self.motion {
            Motion::Press { keys } => Gesture::Press(*keys),
            Motion::Scroll { direction } => Gesture::Scroll(*direction),
            Motion::Drag { to } => Gesture::Drag {
                to: Some(Destination::Element(to.find(snapshot, values)?.id())),
                modifiers: Modifiers::empty(),
            },
            Motion::SwitchWindow { title } => {
                let mut titled = snapshot.others.iter().filter(|window| window.title == values.show(title));
                Gesture::SwitchWindow(titled.next().filter(|_| titled.next().is_none())?.id)
            }
            Motion::OpenApp { name } => Gesture::OpenApp(name.clone()),
            motion => PLAIN.into_iter().find(|(plain, _)| plain == motion)?.1,
        };
        let target = self.target.as_ref().map_or(Some(snapshot.surface()), |mark| mark.find(snapshot, values))?;
        let text = match &self.text {
            Some(origin) => Some(origin.text(situation)?),
            None => None,
        };
        asks_the_same(snapshot, self.dialog.as_deref(), values).then(|| Action { gesture, target: target.id(), text })
    }

    /// Whether the variable shows in what it does, so that another value would be followed.
    pub fn follows(&self, name: &str) -> bool {
        let mut templates: Vec<&String> = self.target.iter().flat_map(Mark::templates).collect();
        match &self.motion {
            Motion::Drag { to } => templates.extend(to.templates()),
            Motion::SwitchWindow { title } => templates.push(title),
            _ => {}
        }
        if let Some(Origin::Goal { template }) = &self.text {
            templates.push(template);
        }
        templates.iter().any(|template| template.contains(&format!("{{{name}}}")))
    }
}
