//! A page's alert, confirm or prompt box, shown as an ordinary dialog.

use std::sync::atomic::{AtomicU64, Ordering};

use super::link::Answer;
use super::protocol::{AnswerDialog, DialogInfo};
use super::tab::Gesture;
use crate::desktop::{Operation, Place, Refusal, Spot};
use crate::screen::{Handle, Key, Node, Role, States};

static DIALOGS: AtomicU64 = AtomicU64::new(1);

#[derive(Debug, Clone)]
pub struct Dialog {
    serial: u64,
    kind: String,
    message: String,
    /// A prompt's text. The browser takes it only along with OK, so it is held here until then.
    entry: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Part {
    Frame,
    Message,
    Field,
    Accept,
    Cancel,
}

impl Dialog {
    pub fn new(info: DialogInfo) -> Self {
        let serial = DIALOGS.fetch_add(1, Ordering::Relaxed);
        Self { serial, kind: info.r#type, message: info.message, entry: info.default_prompt }
    }

    pub fn node(&self) -> Node {
        let part = |part: Part, role, name: &str, states| Node {
            key: self.serial << 3 | part as u64,
            handle: Handle::new((self.serial, part)),
            states,
            ..Node::new(role, name)
        };
        let (message, accept) = match self.kind.as_str() {
            "beforeunload" => ("Leave this page? Unsaved changes will be lost.", "Leave"),
            _ => (self.message.as_str(), "OK"),
        };
        let mut dialog = part(Part::Frame, Role::Dialog, "", States::MODAL);
        dialog.children.push(part(Part::Message, Role::Text, message, States::empty()));
        if self.kind == "prompt" {
            let mut field = part(Part::Field, Role::TextField, "", States::EDITABLE | States::FOCUSED);
            field.labelled_by = message.to_owned();
            field.set_value(self.entry.clone());
            dialog.children.push(field);
        }
        dialog.children.push(part(Part::Accept, Role::Button, accept, States::DEFAULT));
        if self.kind != "alert" {
            dialog.children.push(part(Part::Cancel, Role::Button, "Cancel", States::empty()));
        }
        dialog
    }

    fn part(&self, node: &Node) -> Option<Part> {
        node.handle.get::<(u64, Part)>().filter(|(serial, _)| *serial == self.serial).map(|(_, part)| *part)
    }

    pub async fn perform(mut self, gesture: &Gesture<'_>, operation: Operation<'_>) -> Answer<()> {
        let covered = || Refusal::Covered("a dialog of the page".to_owned());
        let accept = match operation {
            Operation::Press(node) | Operation::Click { at: Spot::Node(node), .. } => match self.part(node) {
                Some(Part::Accept) => true,
                Some(Part::Cancel) => false,
                _ => return Err(covered().into()),
            },
            Operation::Dismiss(node) if self.part(node).is_some() => false,
            Operation::Key { chord, .. } if chord == Key::Return.into() => true,
            Operation::Key { chord, .. } if chord == Key::Escape.into() => false,
            Operation::Write { field, text, at } if self.part(field) == Some(Part::Field) => {
                if at == Place::Replace {
                    self.entry.clear();
                }
                self.entry.push_str(text);
                gesture.tab.state.send_modify(|state| {
                    if let Some(open) = state.dialog.as_mut().filter(|open| open.serial == self.serial) {
                        *open = self;
                    }
                });
                gesture.tab.cue.give();
                return Ok(());
            }
            _ => return Err(covered().into()),
        };
        gesture.send(AnswerDialog { accept, prompt_text: self.entry }).await.map(drop)
    }
}
