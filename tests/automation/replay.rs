//! What is learned, and when it may fire, on a scripted window.

use std::sync::Arc;

use jev_pilot::automation::replay::{Learned, Replay};
use jev_pilot::control::{Control, Reason, Result};
use jev_pilot::deadline::Deadline;
use jev_pilot::decide::Decider;
use jev_pilot::decide::literal::Literal;
use jev_pilot::pilot::{Outcome, Pilot, Request, Status};
use jev_pilot::screen::{Node, Role, States};

use crate::common::stand_in::{Pick, StandIn};
use crate::scene::*;

pub fn asking(goal: &str, vars: &[(&str, &str)]) -> Request {
    let mut request = request(goal);
    request.values.vars = vars.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect();
    request
}

/// A decider whose every question is an error.
pub fn nobody() -> Result<Box<dyn Decider>> {
    Err(jev_pilot::control::Stop::new(Reason::JevUnavailable, "It was asked."))
}

fn literal() -> Result<Box<dyn Decider>> {
    Ok(Box::new(Literal))
}

fn jev(stand_in: &StandIn) -> Result<Box<dyn Decider>> {
    Ok(Box::new(jev_at(&stand_in.url())))
}

pub async fn run(
    scene: &Arc<Scene>,
    request: &Request,
    learned: &mut Learned,
    decider: Result<Box<dyn Decider>>,
) -> Outcome {
    let request = &Request { split: learned.instructions.clone(), ..request.clone() };
    let control = Control::new(scene.clone(), request.rules().await);
    let replay = Replay::new(learned.clone(), &decider, request);
    let deadline = Deadline::after(request.timeout);
    let outcome = Pilot::new(request, &control, &replay, None, &mut replay.learner(&mut ()), &deadline).run().await;
    if outcome.status == Status::Done {
        // Through its stored form, as on another day.
        *learned = serde_json::from_value(serde_json::to_value(replay.finish()).unwrap()).unwrap();
    }
    outcome
}

async fn learn(scene: &Arc<Scene>, request: &Request, decider: Result<Box<dyn Decider>>) -> Learned {
    let mut learned = Learned::nothing(request);
    assert_done(run(scene, request, &mut learned, decider).await);
    learned
}

#[track_caller]
pub fn assert_done(outcome: Outcome) {
    assert_eq!(outcome.status, Status::Done, "{}", outcome.message);
}

#[track_caller]
fn assert_asked(outcome: Outcome, scene: &Scene) {
    assert_eq!((outcome.reason, scene.received()), (Some(Reason::JevUnavailable), vec![]), "{}", outcome.message);
}

/// Its status says this after any button.
pub fn answering(children: Vec<Node>, answer: &'static str) -> Arc<Scene> {
    Scene::new(children, move |world, what| {
        if what.strip_prefix("press ").is_some_and(|name| world.node(name).role == Role::Button) {
            world.say(answer);
        }
    })
}

fn people(names: &[&str]) -> Arc<Scene> {
    let rows =
        names.iter().map(|name| row(name, vec![Node::new(Role::Cell, format!("{name}@example.com")), button("Edit")]));
    answering(vec![group(Role::Table, "", rows.collect()), status("Ready")], "Editing")
}

#[tokio::test]
async fn a_state_that_held_on_the_first_day_is_set_on_the_next() {
    let request = asking("turn on Send newsletter, then choose {size} in Size", &[("size", "Small")]);
    let first = Scene::obliging(form());
    first.change(|world| world.node("Send newsletter").states |= States::CHECKED);
    let mut learned = learn(&first, &request, literal()).await;
    assert!(first.received().is_empty());
    let next = Scene::obliging(form());
    assert_done(run(&next, &asking(&request.goals[0], &[("size", "Large")]), &mut learned, nobody()).await);
    assert_eq!(next.value("Size"), "Large");
    assert!(next.world.lock().unwrap().node("Send newsletter").is(States::CHECKED));
}

#[tokio::test]
async fn a_state_that_jev_passed_over_is_not_taken_for_granted() {
    let request = request("I want the newsletter sent to Ada");
    let first = Scene::obliging(form());
    first.change(|world| world.node("Send newsletter").states |= States::CHECKED);
    let mut learned =
        learn(&first, &request, jev(&StandIn::picking(vec![Pick::new("fill", "Name").text("Ada")]))).await;
    assert_done(run(&first, &request, &mut learned, nobody()).await);
    let next = Scene::obliging(form());
    assert_asked(run(&next, &request, &mut learned, nobody()).await, &next);
}

#[tokio::test]
async fn a_value_that_jev_interpreted_holds_only_for_itself() {
    let with = |size| asking("make it size {size}", &[("size", size)]);
    let mut learned =
        learn(&Scene::obliging(form()), &with("L"), jev(&StandIn::picking(vec![Pick::new("choose", "Large")]))).await;
    let next = Scene::obliging(form());
    assert_asked(run(&next, &with("M"), &mut learned, nobody()).await, &next);
    assert_done(
        run(&next, &with("M"), &mut learned, jev(&StandIn::picking(vec![Pick::new("choose", "Medium")]))).await,
    );
    assert_done(run(&next, &with("L"), &mut learned, nobody()).await);
    assert_eq!(next.value("Size"), "Large");
}

#[tokio::test]
async fn a_value_that_happens_to_be_in_a_label_does_not_move_the_target() {
    let fields = || Scene::obliging(vec![field("Address 1", ""), field("Address 2", "")]);
    let with = |n| asking("set Address 1 to {n}", &[("n", n)]);
    let (mut learned, next) = (learn(&fields(), &with("1"), literal()).await, fields());
    assert_done(run(&next, &with("2"), &mut learned, nobody()).await);
    assert_eq!((next.value("Address 1"), next.value("Address 2")), ("2".into(), String::new()));
}

#[tokio::test]
async fn a_row_is_followed_by_name_and_never_by_rank() {
    let edit = || StandIn::picking(vec![Pick::new("click", r#""Edit" in row "Ada"#)]);
    let with = |who| asking("edit {who}", &[("who", who)]);
    let mut learned = learn(&people(&["Ada", "Grace"]), &with("Ada"), jev(&edit())).await;
    assert_done(run(&people(&["Alan", "Grace", "Ada"]), &with("Grace"), &mut learned, nobody()).await);
    for names in [&["Grace", "Alan"][..], &["Ada", "Ada"]] {
        let next = people(names);
        assert_asked(run(&next, &with("Ada"), &mut learned, nobody()).await, &next);
    }

    let first = request("edit the first one");
    let mut learned = learn(&people(&["Ada", "Grace"]), &first, jev(&edit())).await;
    assert_done(run(&people(&["Ada", "Grace"]), &first, &mut learned, nobody()).await);
    let swapped = people(&["Grace", "Ada"]);
    assert_asked(run(&swapped, &first, &mut learned, nobody()).await, &swapped);
}

#[tokio::test]
async fn ok_under_another_question_or_beside_a_twin_does_not_fire() {
    let under = |question| answering(vec![status("Ready"), dialog(question, &["OK", "Cancel"])], "Printed");
    let request = request("click OK");
    let mut learned = learn(&under("Print 1 page?"), &request, literal()).await;
    assert_done(run(&under("Print 3 pages?"), &request, &mut learned, nobody()).await);
    for next in
        [under("Share this page?"), answering(vec![status("Ready"), dialog("Print 1 page?", &["OK", "OK"])], "Printed")]
    {
        assert_asked(run(&next, &request, &mut learned, nobody()).await, &next);
    }
}

#[tokio::test]
async fn the_learned_effect_must_show_again_and_its_step_is_sent_once() {
    let with = |name| asking("set Name to {name}, then click Save", &[("name", name)]);
    let mut learned = learn(&answering(form(), "Saved Ada on 1 May"), &with("Ada"), literal()).await;
    assert_done(run(&answering(form(), "Saved Grace on 12 June"), &with("Grace"), &mut learned, nobody()).await);
    for answer in ["Quota reached", "Saved Ada on 12 June", "Ready"] {
        let next = answering(form(), answer);
        assert_ne!(run(&next, &with("Grace"), &mut learned, literal()).await.status, Status::Done, "{answer}");
        assert_eq!(next.received().iter().filter(|what| *what == "press Save").count(), 1);
    }
}

#[tokio::test]
async fn a_healed_step_owes_the_learned_effect() {
    let request = request("click Save");
    let mut learned = learn(&answering(form(), "Saved"), &request, literal()).await;
    let renamed = |answer| answering(vec![button("Store"), status("Ready")], answer);
    let healer = StandIn::picking(vec![Pick::new("click", "Store")]);
    assert_eq!(
        run(&renamed("Quota reached"), &request, &mut learned, jev(&healer)).await.reason,
        Some(Reason::Mismatch)
    );
    let healed = run(&renamed("Saved"), &request, &mut learned, jev(&healer)).await;
    assert!(healed.status == Status::Done && healed.jev_calls <= 2, "{healed:?}");
    assert_done(run(&renamed("Saved"), &request, &mut learned, nobody()).await);
}

#[tokio::test]
async fn a_replay_goes_through_the_policy() {
    let mut allowed = request("click Delete note");
    allowed.allowance.labels.push("Delete note".into());
    let mut learned = learn(&answering(form(), "Deleted"), &allowed, literal()).await;
    let next = answering(form(), "Deleted");
    let outcome = run(&next, &request("click Delete note"), &mut learned, nobody()).await;
    assert_eq!((outcome.reason, next.received()), (Some(Reason::NeedsConfirmation), vec![]));
}

#[tokio::test]
async fn a_toggle_is_decided_every_time() {
    let (request, scene) = (request("toggle Send newsletter"), Scene::obliging(form()));
    let mut learned = learn(&scene, &request, literal()).await;
    assert_done(run(&scene, &request, &mut learned, literal()).await);
    assert!(!scene.world.lock().unwrap().node("Send newsletter").is(States::CHECKED));
}

#[tokio::test]
async fn a_control_that_comes_late_costs_no_question() {
    let request = request("click Save");
    let mut learned = learn(&answering(form(), "Saved"), &request, literal()).await;
    let late = Scene::new(vec![status("Loading…")], |world, what| match what {
        "read" if world.reads == 3 => world.root.children = vec![button("Save"), status("Ready")],
        "press Save" => world.say("Saved"),
        _ => {}
    });
    assert_done(run(&late, &request, &mut learned, nobody()).await);
}
