//! The effect check: read again on every cue until the action's effect shows, or its time is up.

pub(super) mod alarm;
mod ambient;
mod expected;
pub(super) mod foreseen;

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

pub use ambient::Ambient;
pub use expected::{Expected, Finding};

use self::ambient::{STILLNESS, Worth, spot};
use super::policy::vocabulary::mentions;
use super::{Reason, Result, Stop};
use crate::screen::words::quoted;
use crate::screen::{Difference, Element, Role, Snapshot, States};

/// How long an effect may take to begin.
pub const PATIENCE: Duration = Duration::from_secs(2);
/// How long an app that says it is working is waited for.
const PATIENCE_WHEN_BUSY: Duration = Duration::from_secs(15);
/// A count that changes later than this after a click is as likely to be a slow ticker.
const PROMPT: Duration = Duration::from_millis(700);

/// Labels of controls that are expected to end a window.
const CLOSERS: &str = "=ok,=okay,=yes,=no,^close,^quit,^exit,^cancel,^done,^finish,^submit,^confirm,^accept,^continue,^discard,\
    dont save,without saving,and close,and quit,beenden,schließen,quitter,fermer,salir,cerrar,終了,閉じる";

/// How a confirmed effect was seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Proof {
    /// The very state that was asked for was read back, as opposed to some change.
    pub exact: bool,
    /// Nothing else changed that a decider would want to know about.
    pub contained: bool,
}

pub(super) const SOME_CHANGE: Proof = Proof { exact: false, contained: false };

pub enum Verdict {
    Settled(Result<Proof>),
    /// Keep looking until `until`; `otherwise` is the verdict if nothing more shows.
    Pending {
        until: Instant,
        otherwise: Stop,
    },
}

/// Judges successive snapshots against the one taken just before an action.
pub struct Check<'a> {
    target: Element<'a>,
    expected: &'a Expected,
    /// A change elsewhere will do if the expected state cannot be seen, as with a tab that marks nothing.
    or_any_change: bool,
    entered: Vec<&'a str>,
    sent: Instant,
    /// For each doubtful spot: what it first changed to, and from when that counts. `None` once it ticked again.
    doubts: HashMap<u64, Option<(String, Instant)>>,
}

impl<'a> Check<'a> {
    pub fn new(target: Element<'a>, expected: &'a Expected, or_any_change: bool, entered: Vec<&'a str>) -> Self {
        let or_any_change = or_any_change || *expected == Expected::Change;
        Self { target, expected, or_any_change, entered, sent: Instant::now(), doubts: HashMap::new() }
    }

    /// `read_at` is when the read of `after` began.
    pub fn judge(&mut self, after: &Snapshot, read_at: Instant, ambient: &mut Ambient) -> Verdict {
        let before = self.target.snapshot;
        let differences = before.diff(after);
        let fail = |reason, message: String| Verdict::Settled(Err(Stop::new(reason, message)));
        let filled = (self.is_writing() || self.expected.is_state())
            .then(|| self.target.within(Role::PopUp).unwrap_or(self.target));
        if let Some(complaint) = alarm::complaint(before, after, &differences, &self.entered, filled) {
            return fail(Reason::Mismatch, complaint);
        }
        let pending = |limit, reason, message: String| Verdict::Pending {
            until: self.sent + limit,
            otherwise: Stop::new(reason, message),
        };
        let finding = self.expected.find(self.target, after);
        let cause = self.target.label();
        let worth = |difference: &Difference| ambient.worth(*difference, cause);
        if finding == Finding::Holds {
            if let Some(message) = self.bystander(&differences, ambient) {
                return fail(Reason::Mismatch, message);
            }
            let contained = differences.iter().all(|one| self.is_part_of_it(*one) || worth(one) == Worth::Nothing);
            return Verdict::Settled(Ok(Proof { exact: self.expected.is_state() || self.is_writing(), contained }));
        }
        if after.closed && after.others.is_empty() && !self.ends_app() {
            return fail(Reason::AppGone, format!("{} closed, which this action does not explain.", before.title()));
        }
        if !self.or_any_change {
            return match finding {
                Finding::Wrong(how) => pending(PATIENCE, Reason::Mismatch, format!("{how}.")),
                Finding::Unchanged => pending(
                    PATIENCE,
                    Reason::NoEffect,
                    format!("It was sent, but {} stayed as it was.", self.target.describe()),
                ),
                _ => pending(
                    PATIENCE,
                    Reason::Unverified,
                    format!("It was sent, but {} cannot be read back.", self.target.describe()),
                ),
            };
        }
        let began_working = |one: &Difference| {
            !matches!(one, Difference::Disappeared(_)) && one.element().is_some_and(alarm::is_working)
        };
        if differences.iter().any(began_working)
            || (alarm::is_working(after.root()) && !alarm::is_working(before.root()))
        {
            return pending(
                PATIENCE_WHEN_BUSY,
                Reason::Unverified,
                "It was sent, but the app is still working on it.".to_owned(),
            );
        }
        let proven = Verdict::Settled(Ok(SOME_CHANGE));
        let worth = |one: &Difference| if self.is_menu_upkeep(*one) { Worth::Nothing } else { worth(one) };
        if differences.iter().any(|one| worth(one) == Worth::Evidence) {
            return proven;
        }
        let doubtful: Vec<Difference> =
            differences.iter().copied().filter(|one| worth(one) == Worth::Doubtful).collect();
        let no_effect = pending(
            PATIENCE,
            Reason::NoEffect,
            "It was sent, but nothing in the window changed because of it.".to_owned(),
        );
        match self.steadiest(&doubtful, read_at) {
            Some((difference, counts_from)) if read_at >= counts_from => {
                ambient.held_still(difference);
                proven
            }
            Some((_, until)) => Verdict::Pending {
                until,
                otherwise: Stop::new(
                    Reason::Unverified,
                    "It was sent, but its effect could not be told from a ticking number.",
                ),
            },
            None => no_effect,
        }
    }

    /// The doubtful change that will be the first to have held still, and when.
    fn steadiest<'d>(&mut self, doubtful: &[Difference<'d>], read_at: Instant) -> Option<(Difference<'d>, Instant)> {
        let delay = read_at.saturating_duration_since(self.sent);
        let mut spots: HashMap<u64, (Difference, String)> = HashMap::new();
        for &difference in doubtful {
            spots.entry(spot(difference)).or_insert((difference, String::new())).1 += &difference.to_string();
        }
        self.doubts.iter_mut().filter(|(spot, _)| !spots.contains_key(spot)).for_each(|(_, doubt)| *doubt = None);
        let waiting = spots.into_iter().filter_map(|(spot, (difference, state))| {
            let first = || (delay <= PROMPT).then(|| (state.clone(), Instant::now() + STILLNESS + delay * 2));
            let doubt = self.doubts.entry(spot).or_insert_with(first);
            doubt.take_if(|(first, _)| *first != state);
            Some((difference, doubt.as_ref()?.1))
        });
        waiting.min_by_key(|(_, counts_from)| *counts_from)
    }

    /// An app retitles and refills its closed menus whenever it comes to the front or they are read,
    /// so there only the chosen item itself is evidence, or one that became usable or unusable.
    fn is_menu_upkeep(&self, difference: Difference<'_>) -> bool {
        let in_closed_bar = |item: Element| item.is(States::FOLDED) && item.within(Role::MenuBar).is_some();
        match difference {
            Difference::Changed { before, after } => {
                before != self.target
                    && before.enabled() == after.enabled()
                    && in_closed_bar(before)
                    && in_closed_bar(after)
            }
            Difference::Disappeared(item) => item != self.target && in_closed_bar(item),
            other => other.element().is_some_and(in_closed_bar),
        }
    }

    fn is_writing(&self) -> bool {
        matches!(self.expected, Expected::Text { .. } | Expected::SecretLength(_))
    }

    /// Says which other field changed along with the one that was written.
    fn bystander(&self, differences: &[Difference], ambient: &Ambient) -> Option<String> {
        differences.iter().filter(|_| self.is_writing()).find_map(|difference| {
            let field = difference.element().filter(|field| field.role.is_field() && field.is_editable())?;
            let (was, now) = difference.texts()?;
            let counts =
                was != now && !self.is_part_of_it(*difference) && ambient.worth(*difference, "") == Worth::Evidence;
            counts.then(|| {
                format!(
                    "The text went in, but {} changed too, from {} to {}.",
                    field.describe(),
                    quoted(&was),
                    quoted(&now)
                )
            })
        })
    }

    /// Whether a difference is just the asked-for change, seen on the target or on what belongs to it.
    fn is_part_of_it(&self, difference: Difference<'_>) -> bool {
        let Difference::Changed { before, .. } = difference else {
            // Editors mark an edited document with a symbol in the title.
            let letters = |title: &str| title.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
            return difference.texts().is_some_and(|(was, now)| letters(&was) == letters(&now));
        };
        let owner = self.target.ancestors().find(|above| above.role.is_input()).unwrap_or(self.target);
        let same_group = self.target.role == before.role && matches!(before.role, Role::Radio | Role::Option);
        owner.holds(before) || same_group
    }

    /// Whether the app going away is this action's effect, and not a crash.
    fn ends_app(&self) -> bool {
        let before = self.target.snapshot;
        let whole_window = self.target == before.surface();
        self.or_any_change
            && (whole_window
                || mentions(self.target.label(), CLOSERS)
                || (before.is_dialog()
                    && (before.others.is_empty() || before.root().statements().any(|text| text.contains('?')))))
    }
}
