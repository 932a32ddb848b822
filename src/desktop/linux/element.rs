//! One accessible object, and the questions that can be put to it. One that has gone answers `None`.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use atspi::{Role as Native, State, StateSet};
use futures_util::future::join_all;
use zbus::zvariant::{DynamicDeserialize, DynamicType};

use super::bus::{ACCESSIBLE, Peer, ROOT, Reference, Remote, Toolkit};
use crate::screen::{MAX_VALUE_CHARS, Point, Range, Rect};

pub const ACTION: &str = "org.a11y.atspi.Action";
pub const COMPONENT: &str = "org.a11y.atspi.Component";
pub const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
pub const SELECTION: &str = "org.a11y.atspi.Selection";
pub const TABLE: &str = "org.a11y.atspi.Table";
pub const TEXT: &str = "org.a11y.atspi.Text";
pub const VALUE: &str = "org.a11y.atspi.Value";

const LABELLED_BY: u32 = 2;
const MAX_ACTIONS: i32 = 200;
/// Children are listed outright only up to this many.
pub const MAX_LISTED: i32 = 5_000;

#[derive(Clone)]
pub struct Element {
    pub peer: Arc<Peer>,
    /// The owner of an object that another process embeds in this app, as a web view does.
    guest: Option<Arc<str>>,
    pub path: Arc<str>,
}

impl Element {
    pub fn root(peer: &Arc<Peer>) -> Self {
        Self { peer: peer.clone(), guest: None, path: ROOT.into() }
    }

    pub fn at(&self, owner: &str, path: &str) -> Option<Self> {
        let guest = (!owner.is_empty() && owner != self.peer.owner).then(|| owner.into());
        (!path.ends_with("/null")).then(|| Self { peer: self.peer.clone(), guest, path: path.into() })
    }

    pub fn is_guest(&self) -> bool {
        self.guest.is_some()
    }

    pub fn toolkit(&self) -> Toolkit {
        if self.is_guest() { Toolkit::Other } else { self.peer.toolkit }
    }

    /// The same number in every process, small enough for JSON.
    pub fn key(&self) -> u64 {
        self.key_of(())
    }

    /// A key for a part that has no lasting object of its own.
    pub fn key_of(&self, part: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.guest.as_deref().unwrap_or(&self.peer.owner), &*self.path, part).hash(&mut hasher);
        (hasher.finish() >> 12) | 1 << 52
    }

    pub fn remote(&self) -> Remote<'_> {
        match &self.peer.direct {
            Some((_, connection)) if !self.is_guest() => Remote { connection, owner: None, path: &self.path },
            _ => self.on_bus(),
        }
    }

    pub fn on_bus(&self) -> Remote<'_> {
        Remote::new(&self.peer.bus, self.guest.as_deref().unwrap_or(&self.peer.owner), &self.path)
    }

    pub async fn ask<R, B>(&self, interface: &str, method: &str, body: &B) -> Option<R>
    where
        B: serde::Serialize + DynamicType,
        R: for<'d> DynamicDeserialize<'d>,
    {
        self.remote().call(interface, method, body).await.ok()
    }

    /// Asks a question whose answer is another element.
    pub async fn follow<B: serde::Serialize + DynamicType>(
        &self,
        interface: &str,
        method: &str,
        body: &B,
    ) -> Option<Self> {
        let (owner, path): Reference = self.ask(interface, method, body).await?;
        self.at(&owner, &path)
    }

    pub async fn states(&self) -> Option<StateSet> {
        let words: Vec<u32> = self.ask(ACCESSIBLE, "GetState", &()).await?;
        Some(state_set(&words)).filter(|states| !states.contains(State::Defunct))
    }

    pub async fn is(&self, state: State) -> bool {
        self.states().await.is_some_and(|states| states.contains(state))
    }

    pub async fn role(&self) -> Option<Native> {
        self.ask(ACCESSIBLE, "GetRole", &()).await.map(native_role)
    }

    pub async fn string(&self, property: &str) -> String {
        self.remote().property(ACCESSIBLE, property).await.unwrap_or_default()
    }

    pub async fn name(&self) -> String {
        self.string("Name").await
    }

    pub async fn number(&self, interface: &str, property: &str) -> Option<i32> {
        self.remote().property(interface, property).await
    }

    pub async fn offers(&self, interface: &str) -> bool {
        let offered: Vec<String> = self.ask(ACCESSIBLE, "GetInterfaces", &()).await.unwrap_or_default();
        offered.iter().any(|name| name == interface)
    }

    pub async fn attributes(&self) -> HashMap<String, String> {
        self.ask(ACCESSIBLE, "GetAttributes", &()).await.unwrap_or_default()
    }

    pub async fn parent(&self) -> Option<Self> {
        let (owner, path): Reference = self.remote().property(ACCESSIBLE, "Parent").await?;
        self.at(&owner, &path)
    }

    pub async fn index(&self) -> Option<i32> {
        self.ask(ACCESSIBLE, "GetIndexInParent", &()).await.filter(|index| *index >= 0)
    }

    pub async fn child_count(&self) -> i32 {
        self.number(ACCESSIBLE, "ChildCount").await.unwrap_or(0)
    }

    pub async fn child(&self, index: i32) -> Option<Self> {
        self.follow(ACCESSIBLE, "GetChildAtIndex", &index).await
    }

    /// Only for an element whose count is known to be modest: an app would try to list two billion.
    pub async fn all_children(&self) -> Vec<Self> {
        let listed: Vec<Reference> = self.ask(ACCESSIBLE, "GetChildren", &()).await.unwrap_or_default();
        listed.iter().filter_map(|(owner, path)| self.at(owner, path)).collect()
    }

    /// Its children, or none if there are too many to list.
    pub async fn children(&self) -> Vec<Self> {
        if (1..=MAX_LISTED).contains(&self.child_count().await) { self.all_children().await } else { Vec::new() }
    }

    pub async fn labels(&self) -> Vec<Self> {
        let relations: Vec<(u32, Vec<Reference>)> =
            self.ask(ACCESSIBLE, "GetRelationSet", &()).await.unwrap_or_default();
        let targets = relations.iter().filter(|(kind, _)| *kind == LABELLED_BY).flat_map(|(_, targets)| targets);
        targets.filter_map(|(owner, path)| self.at(owner, path)).collect()
    }

    /// GTK 4 does not know where its window is, so it is asked for places within it.
    fn coordinates(&self) -> u32 {
        u32::from(self.peer.toolkit == Toolkit::Gtk4)
    }

    /// In the toolkit's own units. `None` for what has no place on screen.
    pub async fn extents(&self) -> Option<Rect> {
        let (x, y, width, height) = self.ask(COMPONENT, "GetExtents", &self.coordinates()).await?;
        Some(Rect::new(x, y, width, height)).filter(|rect| !rect.is_empty() && x.min(y) > i32::MIN / 2)
    }

    pub async fn child_at(&self, point: Point) -> Option<Self> {
        self.follow(COMPONENT, "GetAccessibleAtPoint", &(point.x, point.y, self.coordinates())).await
    }

    pub async fn length(&self) -> Option<i32> {
        self.number(TEXT, "CharacterCount").await
    }

    /// Up to one character past the limit on values. Only Chromium takes an end that lies beyond the text.
    pub async fn text(&self) -> Option<String> {
        let limit = MAX_VALUE_CHARS as i32 + 1;
        let length = if self.toolkit() == Toolkit::Chromium { limit } else { self.length().await? };
        match length {
            ..=0 => Some(String::new()),
            length => self.ask(TEXT, "GetText", &(0, length.min(limit))).await,
        }
    }

    pub async fn range(&self) -> Option<Range> {
        let get = |name| async move { self.remote().property::<f64>(VALUE, name).await.filter(|n| n.is_finite()) };
        let (value, min, max) = tokio::join!(get("CurrentValue"), get("MinimumValue"), get("MaximumValue"));
        // Chromium gives a number field without limits a maximum of 0.
        let unlimited = max == Some(0.0) && min.is_none_or(|min| min >= 0.0);
        Some(Range { value: value?, min: min.filter(|min| !unlimited || *min > 0.0), max: max.filter(|_| !unlimited) })
    }

    pub async fn action(&self, index: i32) -> String {
        self.ask(ACTION, "GetName", &index).await.unwrap_or_default()
    }

    /// Named one by one, because `GetActions` gives translated names, and in Chromium blank ones.
    pub async fn actions(&self) -> Vec<String> {
        let count = self.number(ACTION, "NActions").await.unwrap_or(0);
        join_all((0..count.min(MAX_ACTIONS)).map(|index| self.action(index))).await
    }
}

pub fn native_role(number: u32) -> Native {
    // Switch is newer than the list of roles that we link.
    const SWITCH: u32 = 130;
    Native::try_from(number).unwrap_or(if number == SWITCH { Native::ToggleButton } else { Native::Unknown })
}

/// States that are newer than we know are dropped.
pub fn state_set(words: &[u32]) -> StateSet {
    let word = |index: usize| u64::from(words.get(index).copied().unwrap_or(0));
    let known = (State::ReadOnly as u64) * 2 - 1;
    StateSet::from_bits((word(0) | word(1) << 32) & known).unwrap_or_default()
}

/// GTK 4 sets only `Sensitive`, and LibreOffice's documents only `Enabled`.
pub fn enabled(states: StateSet) -> bool {
    states.intersects(State::Sensitive | State::Enabled)
}

/// A cell's place in a table that lists its cells without rows.
#[derive(Clone)]
pub struct Seat {
    pub table: Element,
    pub row: i32,
    pub column: i32,
}

/// What a node's handle holds.
#[derive(Clone)]
pub struct Target {
    pub element: Element,
    pub seat: Option<Seat>,
    /// How far from its reported place it really is.
    pub drift: Point,
    /// The entry inside a pop-up that also takes text.
    pub editor: Option<Element>,
}
