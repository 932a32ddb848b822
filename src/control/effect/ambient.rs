//! Telling what an action caused from what was happening anyway.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::control::policy::vocabulary::mentions;
use crate::screen::words::words;
use crate::screen::{Difference, Element, Role, Snapshot, States, digest};

/// Whatever ticks by itself does so at least once a second.
pub const STILLNESS: Duration = Duration::from_millis(1100);

const TIME_UNITS: &str = "ago,elapsed,remaining,uptime,s,sec,secs,second,seconds,min,mins,minute,minutes,ms";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    /// A clock, tooltip or spinner.
    Nothing,
    /// Could be a ticker, or only a sign of work. It counts once it has held still.
    Doubtful,
    Evidence,
}

/// What is known about the restlessness of the window last looked at.
#[derive(Default)]
pub struct Ambient {
    /// The first look since our last action.
    baseline: Option<(Instant, Arc<Snapshot>)>,
    /// Spots that changed with no action of ours.
    restless: HashSet<u64>,
    /// Spots that were seen to hold still after a change.
    steady: HashSet<u64>,
    /// The window was watched for long enough that anything not restless is steady.
    watched_long: bool,
}

impl Ambient {
    pub fn looked(&mut self, snapshot: &Arc<Snapshot>) {
        if self.baseline.as_ref().is_none_or(|(_, baseline)| baseline.window.id != snapshot.window.id) {
            *self = Self::default();
            self.acted(snapshot);
        }
    }

    pub fn acted(&mut self, after: &Arc<Snapshot>) {
        self.baseline = Some((Instant::now(), after.clone()));
    }

    pub fn about_to_act(&mut self, now: &Snapshot) {
        if let Some((since, baseline)) = &self.baseline {
            let showing = |difference: &Difference| difference.element().is_none_or(Element::showing);
            self.restless = baseline.diff(now).into_iter().filter(showing).map(spot).collect();
            self.watched_long = since.elapsed() >= STILLNESS;
        }
    }

    pub fn held_still(&mut self, difference: Difference<'_>) {
        self.steady.insert(spot(difference));
    }

    /// `cause` is the label of what was pressed.
    pub fn worth(&self, difference: Difference<'_>, cause: &str) -> Worth {
        let decoration = |element: Element| matches!(element.role, Role::Tooltip | Role::Progress | Role::ScrollBar);
        if difference.element().is_some_and(|element| decoration(element) || element.ancestors().any(decoration)) {
            return Worth::Nothing;
        }
        // Pressed text is drawn differently, and may then be misread or missed.
        if difference.element().is_some_and(|text| text.is(States::PICTURED) && text.label() == cause) {
            return Worth::Nothing;
        }
        let spot = spot(difference);
        let restless = self.restless.contains(&spot);
        // A form that greys out is being sent, and may yet come back with an error.
        if matches!(difference, Difference::Changed { before, after } if before.enabled() && !after.enabled() && after.showing())
        {
            return Worth::Doubtful;
        }
        let Some((was, now)) = difference.texts() else {
            let of_window = matches!(difference, Difference::WindowOpened(_) | Difference::WindowClosed(_));
            return if restless && !of_window && !self.steady.contains(&spot) {
                Worth::Doubtful
            } else {
                Worth::Evidence
            };
        };
        let without = |text: &str, dropped: fn(char) -> bool| text.chars().filter(|c| !dropped(*c)).collect::<String>();
        let same_but = |dropped| without(&was, dropped) == without(&now, dropped);
        let counts = same_but(|c| c.is_numeric() || matches!(c, '.' | ',' | ' '));
        let spins = !now.contains(char::is_numeric)
            && same_but(
                |c| matches!(c, '.' | '…' | '|' | '/' | '-' | '\\' | ' ' | '\u{2800}'..='\u{28ff}' | '◐'..='◓'),
            );
        let related = relates(&now, cause);
        let in_field = difference.element().is_some_and(|element| element.role.is_input());
        if (spins && !in_field) || (is_clock(&was) && is_clock(&now) && (counts || restless) && !related) {
            Worth::Nothing
        } else if self.steady.contains(&spot) || (!restless && (!counts || related || in_field || self.watched_long)) {
            Worth::Evidence
        } else {
            Worth::Doubtful
        }
    }
}

/// Where a difference is: the same for one label's every change, and for every row that one list gains.
pub fn spot(difference: Difference<'_>) -> u64 {
    let of = |element: Element| if element.key == 0 { digest((element.role, element.order())) } else { element.key };
    match difference {
        Difference::Changed { after, .. } if after.role.is_input() => of(after),
        // A page may replace a label's node with every tick, so its parent stands for it.
        Difference::Changed { after, .. } => {
            let position = after.parent().and_then(|parent| parent.children().position(|child| child == after));
            digest((after.parent().map(of), position))
        }
        Difference::Appeared(element) | Difference::Disappeared(element) => {
            element.within(Role::Row).unwrap_or(element).parent().map_or(0, of)
        }
        Difference::Reordered => 1,
        Difference::Title { .. } => 2,
        Difference::WindowOpened(window) | Difference::WindowClosed(window) => window.id,
    }
}

fn is_clock(text: &str) -> bool {
    let is_time = |four: &[u8]| four[1] == b':' && [four[0], four[2], four[3]].iter().all(u8::is_ascii_digit);
    let spaced: String = text.chars().map(|c| if c.is_numeric() { ' ' } else { c }).collect();
    text.as_bytes().windows(4).any(is_time) || (text.contains(char::is_numeric) && mentions(&spaced, TIME_UNITS))
}

/// Whether a text speaks of what was pressed: "Saved 2 times" after Save, "47" after 7.
fn relates(text: &str, cause: &str) -> bool {
    let said = words(text);
    words(cause).iter().any(|word| {
        let stem = word.trim_end_matches('e');
        let is_digit = word.len() == 1 && word.starts_with(char::is_numeric);
        (stem.len() >= 3 && said.iter().any(|said| said.starts_with(stem)))
            || (is_digit && said.len() == 1 && text.trim_end().ends_with(word))
    })
}
