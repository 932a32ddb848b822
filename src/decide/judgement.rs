//! What a decider says about one instruction: answers with probabilities, and no decision yet.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::control::{Action, Candidate, Destination, Foreseen, Gesture, Rival, Stop, Text, Verb};
use crate::screen::{Role, digest};

/// One answer to a choice. `None` is "none of these", or for the verb, "done".
#[derive(Debug, Clone)]
pub struct Scored<T> {
    pub p: f64,
    pub item: Option<T>,
    pub label: String,
}

/// The answer that was chosen, then the others from likeliest down.
#[derive(Debug, Clone)]
pub struct Ranking<T>(pub Vec<Scored<T>>);

impl<T> Default for Ranking<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Ranking<T> {
    pub fn certain(item: Option<T>, label: impl Into<String>) -> Self {
        Self(vec![Scored { p: 1.0, item, label: label.into() }])
    }

    pub fn leader(&self) -> Option<&T> {
        self.0.first()?.item.as_ref()
    }

    pub fn rivals(&self, verb: &str) -> Vec<Rival> {
        let likely = self.0.iter().enumerate().filter(|(at, scored)| *at < 2 || scored.p >= 0.02).take(6);
        likely.map(|(_, scored)| Rival { p: scored.p, verb: verb.to_owned(), label: scored.label.clone() }).collect()
    }
}

/// A candidate that outlives its snapshot.
#[derive(Debug, Clone)]
pub struct Choice {
    pub action: Action,
    pub needs_text: bool,
    /// Equal for choices under different verbs that would do just the same.
    pub outcome: u64,
    pub risky: bool,
}

impl From<&Candidate<'_>> for Choice {
    fn from(candidate: &Candidate<'_>) -> Self {
        let element = candidate.element;
        let same_as = match candidate.gesture {
            Gesture::Write(_) if element.reading().is_none_or(|text| text.is_empty()) => Verb::Fill,
            Gesture::Set => Verb::Fill,
            Gesture::Check(on) if element.checked() != Some(on) => Verb::Click,
            Gesture::Menu => Verb::Click,
            Gesture::Choose if element.role != Role::PopUp => Verb::Click,
            _ => candidate.verb(),
        };
        let detail = (element == element.snapshot.surface()).then(|| candidate.id());
        Self {
            action: candidate.action(),
            needs_text: candidate.takes_text(),
            outcome: digest((element.id(), same_as, detail)),
            risky: false,
        }
    }
}

/// The target for one verb, assuming that verb.
#[derive(Debug, Clone, Default)]
pub struct Pick {
    /// Whether the needed control is on offer at all.
    pub fits: f64,
    pub targets: Ranking<Choice>,
}

#[derive(Debug, Clone, Default)]
pub struct Judgement {
    pub satisfied: f64,
    pub needs_text: f64,
    /// Whether it asks for more than one thing, if that was asked.
    pub compound: Option<f64>,
    pub verbs: Ranking<Verb>,
    pub picks: BTreeMap<Verb, Pick>,
    pub text: Ranking<Text>,
    pub destination: Ranking<Destination>,
    /// Reasons to hold back an irreversible step, each with its probability.
    pub objections: Vec<(f64, String)>,
    /// The decider has no answers, and says why.
    pub abstention: Option<Stop>,
}

/// What a judgement owes to an earlier run.
#[derive(Debug, Clone, Default)]
pub struct Recall {
    /// The action is the one taken then.
    pub replayed: bool,
    /// Its control is not there. The question is put again once the screen has had its time to change.
    pub awaits_control: bool,
    /// The action counts only with this effect.
    pub effect: Option<Arc<dyn Foreseen>>,
}

impl Judgement {
    pub fn satisfied() -> Self {
        Self { satisfied: 1.0, verbs: Ranking::certain(None, "done"), ..Self::default() }
    }

    pub fn abstain(why: Stop) -> Self {
        Self { abstention: Some(why), ..Self::default() }
    }

    /// One verb for sure, with these targets.
    pub fn of(verb: Verb, fits: f64, targets: Ranking<Choice>) -> Self {
        Self {
            verbs: Ranking::certain(Some(verb), verb.to_string()),
            picks: [(verb, Pick { fits, targets })].into(),
            ..Self::default()
        }
    }
}
