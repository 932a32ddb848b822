//! Enters text so that the app notices it.
//!
//! Setting `AXValue` can change what a field shows without telling the app, and it then reads back as if it had
//! worked. So it is never used for text.

use std::sync::Arc;
use std::time::Duration;

use super::keyboard::{Keyboard, typeable};
use super::{Act, Step, Stop, target, unsupported};
use crate::desktop::Place;
use crate::desktop::macos::facts::Facts;
use crate::desktop::macos::system::{ClipboardItem, Element, System, Value};
use crate::screen::{Chord, Key, Modifiers, Node, Role};

const SELECTION: &str = "AXSelectedTextRange";
const CONTENT: &[&str] = &["AXRole", "AXSubrole", "AXValue", SELECTION];
/// If the clipboard were restored before the app had read it, the user's own content would be pasted.
const PASTING: Duration = Duration::from_secs(3);
/// Clipboard managers keep no history of content with these types beside it.
const NOT_FOR_HISTORY: [&str; 2] = ["org.nspasteboard.TransientType", "org.nspasteboard.ConcealedType"];

fn length(content: &Facts) -> usize {
    match content.get("AXValue") {
        // It may hide even whether it is empty.
        _ if content.is_secure() => content.secret_length.unwrap_or(0).max(1),
        Value::Number(number) => number.to_string().len(),
        other => other.text().unwrap_or_default().encode_utf16().count(),
    }
}

/// The selection that makes inserted text land at `place`, given the content from before the field was focused.
fn selection(content: &Facts, place: Place, had_focus: bool) -> Value {
    let end = length(content);
    match (place, content.get(SELECTION)) {
        (Place::Replace, _) => Value::Span(0, end),
        (Place::Caret, &Value::Span(start, selected)) if had_focus => {
            Value::Span(start.saturating_add(selected).min(end), 0)
        }
        _ => Value::Span(end, 0),
    }
}

impl Act<'_> {
    pub(super) async fn write(&self, field: &Node, text: &str, place: Place) -> Step {
        if field.role == Role::Terminal {
            return self.type_at_prompt(field, text).await;
        }
        let control = self.usable(field).await?;
        let (element, web) = (&control.of, target(field)?.web);
        let content = self.link.facts(element, CONTENT).await?;
        let range = selection(&content, place, self.has_focus(element).await?);
        // In a native field this goes through the text system as typing does, but with no smart quotes or autocorrect.
        if !web
            && !control.is_secure()
            && self.focus_quietly(element).await?
            && self.link.settable(element, "AXSelectedText").await?
            && self.select_range(&content, &range).await?
        {
            return self.send_value(element, "AXSelectedText", Value::Text(text.to_owned())).await;
        }
        if !typeable(text) {
            return self.paste_at(&content, text, &range).await;
        }
        let keyboard = self.place_caret(&content, &range).await?;
        if text.is_empty() && matches!(range, Value::Span(_, 1..)) {
            return keyboard.send(self.stroke(Key::Backspace.into())?).await;
        }
        keyboard.type_text(text).await
    }

    pub(super) async fn paste(&self, field: &Node, text: &str) -> Step {
        if field.role == Role::Terminal {
            return self.type_at_prompt(field, text).await;
        }
        let element = self.usable(field).await?.of;
        let content = self.link.facts(&element, CONTENT).await?;
        self.paste_at(&content, text, &selection(&content, Place::Caret, self.has_focus(&element).await?)).await
    }

    /// A terminal's selection is not its caret, keys that move a caret go to its program, and a line break would run.
    async fn type_at_prompt(&self, terminal: &Node, text: &str) -> Step {
        if !typeable(text) {
            return Err(unsupported("a terminal takes one short line at a time, without tabs"));
        }
        let element = self.usable(terminal).await?.of;
        if element == *self.window {
            return self.keystrokes(text).await;
        }
        self.ready_for_keys().await?;
        self.focus(&element).await?;
        self.keyboard().await?.type_text(text).await
    }

    /// Says whether the selection reads back as asked.
    async fn select_range(&self, content: &Facts, range: &Value) -> Step<bool> {
        if length(content) == 0 && content.has("AXValue") {
            return Ok(true);
        }
        Ok(self.link.try_set(&content.of, SELECTION, range.clone()).await?
            && self.settles(&content.of, SELECTION, |now| now == range).await?)
    }

    async fn place_caret(&self, content: &Facts, range: &Value) -> Step<Keyboard<'_>> {
        self.ready_for_keys().await?;
        self.focus(&content.of).await?;
        let selected = !content.is_secure() && self.select_range(content, range).await?;
        let keyboard = self.keyboard().await?;
        if !selected {
            // These work in the text system itself, whereas Cmd+A needs a menu item that may be disabled.
            let chord = |modifiers, key| self.stroke(Chord { modifiers, key });
            match *range {
                Value::Span(_, 1..) => {
                    keyboard.tap(chord(Modifiers::CMD, Key::Down)?).await?;
                    keyboard.tap(chord(Modifiers::CMD | Modifiers::SHIFT, Key::Up)?).await?;
                }
                Value::Span(start, 0) if start < length(content) => {
                    if *content.get(SELECTION) != *range {
                        keyboard.tap(chord(Modifiers::empty(), Key::Right)?).await?;
                    }
                }
                _ => keyboard.tap(chord(Modifiers::CMD, Key::Down)?).await?,
            }
        }
        Ok(keyboard)
    }

    async fn paste_at(&self, content: &Facts, text: &str, range: &Value) -> Step {
        // Any app can read the clipboard.
        if content.is_secure() {
            return Err(unsupported("a password is never pasted, so it must be one line, without tabs"));
        }
        self.need_foreground()?;
        let paste = self.stroke(Chord { modifiers: Modifiers::CMD, key: Key::Char('v') })?;
        let keyboard = self.place_caret(content, range).await?;
        let saved = self.link.ask(|system, _| Ok(system.clipboard())).await?;
        let saved = saved.ok_or_else(|| unsupported("the clipboard could not be saved"))?;
        let _loan = Loan::take(&self.link.system, saved, text)?;
        keyboard.send(paste).await?;
        let mut patience = self.link.patience(PASTING);
        while patience.lasts().await? {
            let now = self.link.facts(&content.of, CONTENT).await?;
            let caret_moved = now.has(SELECTION) && now.get(SELECTION) != range;
            if caret_moved || now.get("AXValue") != content.get("AXValue") {
                return Ok(());
            }
        }
        Err(Stop::Doubt)
    }

    /// Focuses a field for a route that needs no keys. Stops short of taking the keyboard from the user.
    async fn focus_quietly(&self, element: &Element) -> Step<bool> {
        if !self.has_focus(element).await? {
            self.aim().await?;
        }
        self.try_focus(element).await
    }
}

/// The user's clipboard, put back when this is dropped.
struct Loan {
    system: Arc<dyn System>,
    saved: Vec<ClipboardItem>,
    /// The change count of our own content.
    ours: Option<isize>,
}

impl Loan {
    fn take(system: &Arc<dyn System>, saved: Vec<ClipboardItem>, text: &str) -> Step<Self> {
        let mut item = vec![("public.utf8-plain-text".to_owned(), text.as_bytes().to_vec())];
        item.extend(NOT_FOR_HISTORY.map(|kind| (kind.to_owned(), Vec::new())));
        let loan = Self { ours: system.set_clipboard(&[item]), system: Arc::clone(system), saved };
        if loan.ours.is_some() { Ok(loan) } else { Err(unsupported("the clipboard could not be written")) }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // What the user has copied since is newer than what was saved.
        if self.ours.is_none_or(|ours| ours == self.system.clipboard_changes()) {
            self.system.set_clipboard(&self.saved);
        }
    }
}
