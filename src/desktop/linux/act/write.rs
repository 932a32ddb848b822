//! Puts text into a field: through accessibility where the toolkit allows that, else by keys.

use atspi::State;

use super::input::Need;
use super::{Act, Sending, begun, unsupported};
use crate::desktop::linux::bus::Toolkit;
use crate::desktop::linux::element::{EDITABLE_TEXT, Element, TEXT};
use crate::desktop::linux::x11::Halt;
use crate::desktop::{Delivery, Place};
use crate::screen::{Chord, Key, Modifiers, Node, Role, States};

const ROUTE: &str = "accessibility text";

impl Act<'_> {
    pub(super) async fn write(&self, field: &Node, text: &str, at: Place) -> Sending {
        let target = self.usable(field).await?;
        let element = target.editor.as_ref().unwrap_or(&target.element);
        if !field.is(States::EDITABLE) && field.role != Role::Terminal {
            return Err(unsupported("it is read-only"));
        }
        // D-Bus cannot carry one.
        if text.contains('\0') {
            return Err(unsupported("the text holds a NUL character"));
        }
        if field.role != Role::TextArea && text.contains(['\n', '\r']) {
            return Err(unsupported("it holds one line, and the text has a line break"));
        }
        let number = text.parse::<f64>().ok().filter(|number| number.to_string() == text && number.is_finite());
        match (field.role, number.filter(|_| at == Place::Replace)) {
            // Text in a stepper counts only once the focus leaves it.
            (Role::Stepper | Role::Cell, Some(number)) if element.toolkit() != Toolkit::Chromium => {
                self.set_number(element, number).await
            }
            (Role::Terminal, _) => self.type_into(field, element, text, at).await,
            // It offers to edit text, and then does not.
            _ if element.toolkit() == Toolkit::Firefox => self.type_into(field, element, text, at).await,
            (Role::Cell, _) => self.type_into_cell(field, element, text, at).await,
            _ if element.toolkit() == Toolkit::Qt && field.role != Role::TextArea => {
                self.edit_focused(field, element, text, at).await
            }
            _ if self.ask(element.offers(EDITABLE_TEXT)).await? => self.edit(element, text, at).await,
            _ => self.type_into(field, element, text, at).await,
        }
    }

    async fn offset(&self, element: &Element, at: Place) -> Result<i32, Halt> {
        let (length, caret) =
            self.ask(async { tokio::join!(element.length(), element.number(TEXT, "CaretOffset")) }).await?;
        let length = length.ok_or_else(|| unsupported("it does not say how much text it holds"))?;
        Ok(caret.filter(|caret| at == Place::Caret && (0..=length).contains(caret)).unwrap_or(length))
    }

    async fn edit(&self, element: &Element, text: &str, at: Place) -> Sending {
        if at == Place::Replace {
            return self.send(element, ROUTE, EDITABLE_TEXT, "SetTextContents", &text).await;
        }
        // Qt counts in UTF-16; the others give the length in bytes and offsets in characters.
        let utf16 = (element.toolkit() == Toolkit::Qt).then(|| text.encode_utf16().count());
        let (length, advance) = (utf16.unwrap_or(text.len()) as i32, utf16.unwrap_or(text.chars().count()) as i32);
        let offset = self.offset(element, at).await?;
        let delivery = self.send(element, ROUTE, EDITABLE_TEXT, "InsertText", &(offset, text, length)).await?;
        // As after typing, the next text goes after this one.
        _ = self.send(element, ROUTE, TEXT, "SetCaretOffset", &offset.saturating_add(advance)).await;
        Ok(delivery)
    }

    /// Qt's forms take a field's text as the user's only while it has the focus, and commit it when that leaves.
    async fn edit_focused(&self, field: &Node, element: &Element, text: &str, at: Place) -> Sending {
        let Ok(channel) = self.channel(Need::Keys).await else { return self.edit(element, text, at).await };
        let edit = async {
            _ = self.focus(&channel, field, element).await;
            self.edit(element, text, at).await
        };
        self.with_keyboard(&channel, edit).await
    }

    async fn type_into(&self, field: &Node, element: &Element, text: &str, at: Place) -> Sending {
        if text.contains(|c: char| c.is_control() && c != '\n' && c != '\r') {
            return Err(unsupported(
                "it takes text only as keys, and a tab or control character would act as a command",
            ));
        }
        let channel = self.channel(Need::Keys).await?;
        let had_caret = field.is(States::FOCUSED);
        let text = text.to_owned();
        let keys = async {
            self.focus(&channel, field, element).await?;
            let selections: i32 = self.ask(element.ask(TEXT, "GetNSelections", &())).await?.unwrap_or(0);
            let control = |key| Chord { modifiers: Modifiers::CTRL, key };
            let first = match at {
                _ if field.role == Role::Terminal => Vec::new(),
                Place::Replace if text.is_empty() => vec![control(Key::Char('a')), Key::Backspace.into()],
                Place::Replace => vec![control(Key::Char('a'))],
                Place::Caret if had_caret && selections == 0 => Vec::new(),
                Place::Caret if had_caret => vec![Key::Right.into()],
                Place::Caret | Place::End => vec![control(Key::End)],
            };
            self.with_hands(&channel, move |hands| {
                first.into_iter().try_for_each(|chord| hands.chord(chord))?;
                hands.text(&text)
            })
            .await
        };
        self.with_keyboard(&channel, keys).await
    }

    /// A sheet's cell takes typing in place of what it holds, and keeps it on Return.
    async fn type_into_cell(&self, cell: &Node, element: &Element, text: &str, at: Place) -> Sending {
        if text.contains(char::is_control) {
            return Err(unsupported("a tab or control character would leave the cell"));
        }
        let channel = self.channel(Need::Pointer).await?;
        let text = text.to_owned();
        let Delivery::Sent(route) = self.plain_click(cell).await? else { return Ok(Delivery::Unknown("real input")) };
        if !self.comes_true(|| element.is(State::Focused)).await {
            return Err(unsupported("it does not take the keyboard focus"));
        }
        let typed = self.with_hands(&channel, move |hands| {
            match at {
                Place::Replace if text.is_empty() => return hands.chord(Key::Delete.into()),
                Place::Replace => {}
                Place::Caret | Place::End => hands.chord(Key::Function(2).into())?,
            }
            hands.text(&text)?;
            // This drops the rest of a word that the sheet offers to complete.
            hands.chord(Key::Delete.into())?;
            hands.chord(Key::Return.into())
        });
        begun(typed.await, route)
    }
}
