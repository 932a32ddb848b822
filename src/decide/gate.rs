//! The gate: a decision is as sure as its weakest answer, and below the bar nothing is done.

use super::{Choice, Judgement, Ranking, Scored};
use crate::control::{Action, Gesture, Reason, Rival, Stop, Verb};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Gate {
    /// A choice passes from here on.
    pub act: f64,
    /// Or from here on, if it has `lead` times the runner-up's probability.
    pub act_with_lead: f64,
    pub lead: f64,
    /// A noul is yes from `yes` on and no up to `no`.
    pub yes: f64,
    pub no: f64,
}

impl Default for Gate {
    fn default() -> Self {
        Self { act: 0.8, act_with_lead: 0.5, lead: 2.0, yes: 0.7, no: 0.3 }
    }
}

#[derive(Debug, Clone)]
pub struct Decision {
    pub action: Action,
    /// The probability of its weakest choice.
    pub p: f64,
    pub ranking: Vec<Rival>,
}

#[derive(Debug, Clone)]
pub enum Verdict {
    Satisfied,
    Act(Decision),
    Stop(Stop),
}

impl Gate {
    /// No choice passes below `floor`, whatever its lead.
    pub fn with_min_confidence(floor: f64) -> Self {
        let usual = Self::default();
        Self { act: usual.act.max(floor), act_with_lead: floor, ..usual }
    }

    pub fn is_yes(&self, noul: f64) -> bool {
        noul >= self.yes
    }

    pub fn is_no(&self, noul: f64) -> bool {
        noul <= self.no
    }

    fn passes(&self, p: f64, runner_up: f64) -> bool {
        // Answers have two decimals, and sums of them must not miss the bar by a rounding error.
        let p = p + 1e-9;
        (p >= self.act && p > runner_up + 1e-6) || (p >= self.act_with_lead && p >= self.lead * runner_up)
    }

    /// The chosen answer and its probability, if it passes.
    pub fn sure<'a, T>(&self, ranking: &'a Ranking<T>) -> Option<&'a Scored<T>> {
        let (leader, others) = ranking.0.split_first()?;
        self.passes(leader.p, others.iter().map(|other| other.p).fold(0.0, f64::max)).then_some(leader)
    }

    /// `may_be_done` is false when code knows better than any answer that the instruction is not yet carried out.
    pub fn weigh(&self, judgement: &Judgement, may_be_done: bool) -> Verdict {
        if may_be_done && self.is_yes(judgement.satisfied) {
            return Verdict::Satisfied;
        }
        self.decide(judgement, may_be_done).map_or_else(Verdict::Stop, Verdict::Act)
    }

    fn decide(&self, judgement: &Judgement, may_be_done: bool) -> Result<Decision, Stop> {
        if let Some(stop) = &judgement.abstention {
            return Err(stop.clone());
        }
        let verbs = pooled(judgement);
        let unsure = |reason, message: &str, rivals| Stop::new(reason, message).among(rivals);
        let lacks_text = |field: Option<&Scored<Choice>>| {
            let field = field.map_or("it".to_owned(), |field| field.label.clone());
            Stop::new(
                Reason::NeedsText,
                format!("Nobody supplied the text for {field}. Put it in the goal in quotes, or pass it with --var."),
            )
        };
        let leading_pick = verbs.leader().and_then(|verb| judgement.picks.get(verb));
        let writes = leading_pick.is_some_and(|pick| pick.targets.leader().is_some_and(|choice| choice.needs_text));
        if self.is_yes(judgement.needs_text) && (writes || self.sure(&verbs).is_none_or(|verb| verb.item.is_none())) {
            let field = leading_pick
                .filter(|_| writes)
                .or(judgement.picks.get(&Verb::Fill))
                .and_then(|pick| pick.targets.0.first());
            return Err(lacks_text(field));
        }
        let Some(Scored { p: verb_p, item, .. }) = self.sure(&verbs) else {
            return Err(unsure(Reason::LowConfidence, "Not sure what to do next", with_targets(judgement, &verbs)));
        };
        let Some(verb) = item.filter(|_| !may_be_done || self.is_no(judgement.satisfied)) else {
            let why =
                if may_be_done { "Not sure whether it is achieved" } else { "Nothing shows that it was carried out" };
            return Err(unsure(Reason::NotConfirmed, why, with_targets(judgement, &verbs)));
        };
        let pick =
            judgement.picks.get(&verb).ok_or_else(|| Stop::new(Reason::LowConfidence, "No target was picked"))?;
        let ranking = pick.targets.rivals(&verb.to_string());
        if !self.is_yes(pick.fits) || pick.targets.leader().is_none() {
            return Err(unsure(Reason::NotFound, "Found no control that fits", ranking));
        }
        let Some(target @ Scored { item: Some(choice), .. }) = self.sure(&pick.targets) else {
            return Err(unsure(Reason::Ambiguous, "Not sure which control is meant", ranking));
        };
        let (mut action, mut p) = (choice.action.clone(), verb_p.min(target.p));
        if choice.needs_text {
            match self.sure(&judgement.text).filter(|_| self.is_no(judgement.needs_text)) {
                Some(Scored { item: Some(text), p: text_p, .. }) => {
                    (action, p) = (action.with_text(text.clone()), p.min(*text_p))
                }
                None if !judgement.text.0.is_empty() => {
                    return Err(unsure(
                        Reason::Ambiguous,
                        "Not sure which text is meant",
                        judgement.text.rivals("text"),
                    ));
                }
                _ => return Err(lacks_text(Some(target))),
            }
        }
        if let Gesture::Drag { to: to @ None, .. } = &mut action.gesture {
            let Some(Scored { item: Some(landing), p: landing_p, .. }) = self.sure(&judgement.destination) else {
                return Err(unsure(
                    Reason::Ambiguous,
                    "Not sure where to drop it",
                    judgement.destination.rivals("drop"),
                ));
            };
            (*to, p) = (Some(*landing), p.min(*landing_p));
        }
        if let Some((_, objection)) = judgement.objections.iter().find(|(p, _)| choice.risky && self.is_yes(*p)) {
            return Err(unsure(
                Reason::LowConfidence,
                &format!("Held back {}, since {objection},", target.label),
                ranking,
            ));
        }
        Ok(Decision { action, p, ranking })
    }
}

/// Adds up verbs whose picks would do the same, such as `fill` and `type` on an empty field: that is no doubt.
fn pooled(judgement: &Judgement) -> Ranking<Verb> {
    let outcome = |scored: &Scored<Verb>| Some(judgement.picks.get(&scored.item?)?.targets.leader()?.outcome);
    let mut pools: Vec<Scored<Verb>> = Vec::new();
    for scored in &judgement.verbs.0 {
        match pools.iter_mut().find(|pool| outcome(pool).is_some() && outcome(pool) == outcome(scored)) {
            Some(pool) => pool.p = (pool.p + scored.p).min(1.0),
            None => pools.push(scored.clone()),
        }
    }
    Ranking(pools)
}

/// The verbs' distribution, each with the target that it would take.
fn with_targets(judgement: &Judgement, verbs: &Ranking<Verb>) -> Vec<Rival> {
    let mut rivals = verbs.rivals("");
    for (rival, scored) in rivals.iter_mut().zip(&verbs.0) {
        let target = scored.item.and_then(|verb| judgement.picks.get(&verb)?.targets.0.first());
        rival.verb = std::mem::replace(&mut rival.label, target.map(|target| target.label.clone()).unwrap_or_default());
    }
    rivals
}
