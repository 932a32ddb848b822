//! `act`: steps of one action each, taken by the goal loop so that they share its gate and its look-ahead.

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;

use super::asking::{on_offer, screen_text};
use super::intent::{Act, DragTo, Step};
use super::notation::held;
use super::reply::{Chain, Ending, Picked, Spending, StepView, Write};
use super::views::{CandidateView, Change};
use super::{Body, Job, Reply};
use crate::control::{
    Action, ActionStatus, Allowance, Destination, Reason, Report, Result, Risk, Selector, Stop, candidates,
};
use crate::decide::steps::{Given, Steps, widest};
use crate::decide::{Gate, Instruction};
use crate::desktop::Detail;
use crate::pilot::{Event, Host, Outcome, Pilot, Request, Status};
use crate::screen::Snapshot;

const MOST_LATER_STEPS: usize = 12;
const MOST_NEW_CANDIDATES: usize = 10;

/// A step that got as far as a decision.
struct Taken {
    view: StepView,
    action: Option<(Action, f64)>,
    report: Option<Report>,
}

/// Follows a run, and answers for the caller when it asks about a destructive step.
struct Follower {
    permitted: Vec<bool>,
    /// How many steps came before this run.
    offset: usize,
    position: usize,
    taken: Vec<Option<Taken>>,
}

#[async_trait]
impl Host for Follower {
    async fn event(&mut self, event: Event<'_>) -> Result<()> {
        if let Event::Began { position, .. } = event {
            self.position = self.offset + position;
        }
        let Some(slot) = self.taken.get_mut(self.position) else { return Ok(()) };
        match event {
            Event::Sending { decision, snapshot, .. } => {
                let view = StepView {
                    status: Ending::Planned,
                    action: Some(CandidateView::of_action(&decision.action, snapshot)),
                };
                *slot = Some(Taken { view, action: Some((decision.action.clone(), decision.p)), report: None });
            }
            Event::Stepped { step, report, .. } => slot.iter_mut().for_each(|taken| {
                taken.view.status = Ending::Action(step.status);
                taken.view.action.iter_mut().for_each(|action| action.route = report.and_then(|report| report.route));
                taken.report = report.cloned();
            }),
            Event::Rehearsed(rehearsal) => {
                let action = rehearsal.intent.as_ref().map(|intent| CandidateView::named(intent.verb, &intent.target));
                *slot = Some(Taken { view: StepView { status: Ending::Planned, action }, action: None, report: None });
            }
            _ => {}
        }
        Ok(())
    }

    async fn confirm(&mut self, _: &Risk) -> bool {
        self.permitted.get_mut(self.position).is_some_and(std::mem::take)
    }
}

fn destination(to: DragTo) -> Result<Destination> {
    match (to.candidate_id, to.dx.or(to.dy)) {
        (Some(id), None) => Ok(Destination::Element(id)),
        (None, Some(_)) => Ok(Destination::By { dx: to.dx.unwrap_or(0.0) as i32, dy: to.dy.unwrap_or(0.0) as i32 }),
        _ => Err(Stop::invalid("dragTo takes a candidateId, or dx and dy.")),
    }
}

impl Job<'_> {
    fn given(&self, step: &Step) -> Result<(String, Given)> {
        let instruction = step.instruction.clone().or(step.candidate_id.map(|id| format!("use {id}")));
        let instruction =
            instruction.ok_or_else(|| Stop::invalid("Each step needs an instruction or a candidateId."))?;
        let given = Given {
            text: step.text.as_deref().map(|text| self.text(text)).transpose()?,
            candidate: step.candidate_id,
            modifiers: held(&step.modifiers),
            drag_to: step.drag_to.map(destination).transpose()?,
        };
        Ok((self.control.rules().redactor.redact_prose(&instruction), given))
    }

    pub(super) async fn act(&self, act: &Act) -> Result<Reply> {
        if act.then.len() > MOST_LATER_STEPS {
            return Err(Stop::invalid(format!("`then` takes at most {MOST_LATER_STEPS} steps. Nothing was sent.")));
        }
        let steps = || [&act.first].into_iter().chain(&act.then);
        let (instructions, given): (Vec<String>, Vec<Given>) =
            steps().map(|step| self.given(step)).collect::<Result<_>>()?;
        let may = |step: &Step| {
            (step.allow_destructive || self.call.allowance.everything) && !self.toolbox.setup.no_destructive
        };
        let permitted = steps().map(|step| step.candidate_id.is_some() && may(step)).collect();
        let mut follower = Follower { permitted, offset: 0, position: 0, taken: steps().map(|_| None).collect() };
        let (decider, selector) = (self.toolbox.decider()?, self.pinned_selector().await?);
        let spending = Spending::from_now(decider);
        let outcome = loop {
            let rest = instructions[follower.offset..].to_vec();
            let request = Request {
                goals: rest.clone(),
                split: rest,
                selector: selector.clone(),
                dry_run: self.call.dry_run,
                allowance: Allowance { everything: false, ..self.call.allowance.clone() },
                ..self.toolbox.setup.base.clone()
            };
            request.validate()?;
            let steps = Steps { decider, given: &given[follower.offset..] };
            let outcome = Pilot::new(&request, &self.control, &steps, None, &mut follower, self.deadline).run().await;
            // As in beans-picker, a step whose effect cannot be seen does not hold up the next.
            if outcome.reason != Some(Reason::Unverified) || follower.position + 1 >= instructions.len() {
                break outcome;
            }
            follower.offset = follower.position + 1;
        };
        let reports = || follower.taken.iter().flatten().filter_map(|taken| taken.report.as_ref());
        if let (Some(Reason::NoDesktop), None) = (outcome.reason, reports().next()) {
            return Err(Stop::new(Reason::NoDesktop, outcome.message));
        }
        let mut last = reports().next_back().map(|report| report.after.clone());
        if last.is_none() || !outcome.candidates.is_empty() {
            // A plan only names its window, whereas candidates may lie in closed menus.
            let detail = if outcome.status == Status::Planned { Detail::Showing } else { Detail::Reachable };
            last = self.view_of(&selector, detail).await.ok().map(|view| view.snapshot).or(last);
        }
        Ok(Reply { jev: spending.so_far(), ..conclude(&follower, outcome, &instructions, last) })
    }

    /// Left to itself, the goal loop would have the decider pick an app.
    async fn pinned_selector(&self) -> Result<Selector> {
        if self.names_app() {
            return Ok(self.call.selector.clone());
        }
        let snapshot = self.view(Detail::Showing).await?.snapshot;
        self.guard_terminal(&snapshot)?;
        Ok(Selector {
            pid: Some(snapshot.app.pid),
            window: Some(snapshot.window.id.to_string()),
            ..Selector::default()
        })
    }
}

fn conclude(follower: &Follower, outcome: Outcome, instructions: &[String], last: Option<Arc<Snapshot>>) -> Reply {
    let reached = &follower.taken[..=follower.position.min(instructions.len() - 1)];
    let current = reached.last().and_then(Option::as_ref);
    let reports = || reached.iter().flatten().filter_map(|taken| taken.report.as_ref());
    let is_unseen = |taken: &Option<Taken>| {
        taken.as_ref().is_none_or(|taken| taken.view.status != Ending::Action(ActionStatus::Done))
    };
    let mut reply = match (outcome.reason, reached.iter().position(is_unseen)) {
        (Some(reason), _) => Stop::new(reason, outcome.message).among(outcome.candidates).into(),
        _ if outcome.status == Status::Planned => Reply::planned(outcome.message),
        (None, Some(at)) => {
            Stop::new(Reason::Unverified, format!("Nothing on screen confirms step {}.", at + 1)).into()
        }
        (None, None) => Reply::done(outcome.message),
    };
    let action = current.and_then(|taken| taken.view.action.clone());
    if reply.code == Some(Reason::NeedsConfirmation) {
        reply.message += " Or repeat the step with its candidateId and allowDestructive.";
        reply.candidates.extend(action.clone());
    }
    let mut write = Write::unsent(action);
    if let Some((first, report)) = reports().next().zip(reports().next_back()) {
        write = Write {
            action: write.action,
            sent: reports().map(|report| report.sent).max().unwrap_or(report.sent),
            verified: reply.code.is_none(),
            change: Some(Change::between(&first.before, &report.after)),
            ..Write::of(report)
        };
    }
    reply
        .message
        .extend(reports().filter_map(|report| report.notice.as_ref()).take(1).map(|notice| format!(" {notice}")));
    let pick = current
        .and_then(|taken| taken.action.as_ref())
        .map(|&(_, p)| Picked { p, rule: if p >= Gate::default().act { "strict" } else { "lead" } });
    let mut chain = Chain {
        write,
        pick,
        screen_text: Vec::new(),
        new_candidates: Vec::new(),
        new_total: 0,
        steps: Vec::new(),
        skipped: None,
    };
    if instructions.len() > 1 {
        let view = |(at, taken): (usize, &Option<Taken>)| {
            let unseen = if at + 1 == reached.len() { reply.status } else { Ending::Action(ActionStatus::Unverified) };
            taken.as_ref().map_or(StepView { status: unseen, action: None }, |taken| taken.view.clone())
        };
        chain.steps = reached.iter().enumerate().map(view).collect();
        chain.skipped = Some(instructions.len() - reached.len());
    }
    let Some(last) = last else { return reply.with(Body::Chain(Box::new(chain))) };
    chain.screen_text = screen_text(&last);
    if let Some(first) = reports().next() {
        let plain = Instruction::new("");
        let known: HashSet<_> = on_offer(&first.before, &plain).iter().map(|one| one.element.id()).collect();
        let mut new = on_offer(&last, &plain);
        new.retain(|one| !known.contains(&one.element.id()) && one.element != last.surface());
        chain.new_total = new.len();
        chain.new_candidates = new.iter().take(MOST_NEW_CANDIDATES).map(CandidateView::from).collect();
    }
    identify(&mut reply.candidates, &Instruction::new(&instructions[reached.len() - 1]), &last);
    reply.about(&last).with(Body::Chain(Box::new(chain)))
}

/// Gives the gate's runners-up the ids with which the caller can pick one.
fn identify(rivals: &mut [CandidateView], instruction: &Instruction, snapshot: &Snapshot) {
    let all = if rivals.is_empty() { Vec::new() } else { candidates(snapshot, &widest(instruction)) };
    for rival in rivals.iter_mut().filter(|rival| rival.id.is_none()) {
        let mut alike = all
            .iter()
            .filter(|one| one.verb().to_string() == rival.kind && one.action().object(snapshot) == rival.does);
        if let (Some(only), None) = (alike.next(), alike.next()) {
            *rival = CandidateView { p: rival.p, ..only.into() };
        }
    }
}
