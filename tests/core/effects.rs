//! No false success: what is and is not evidence that an action worked.

use std::time::{Duration, Instant};

use jev_pilot::control::Reason;
use jev_pilot::desktop::Delivery;
use jev_pilot::pilot::{Request, Status};
use jev_pilot::screen::{Node, Role, States};

use crate::scene::*;

/// Clicks Save in a form that reacts so, and checks that it was sent exactly once.
async fn save(react: impl Fn(&mut World, &str) + Send + Sync + 'static) -> Option<Reason> {
    let scene = Scene::new(form(), react);
    let outcome = scene.literally(&request("click Save")).await;
    assert_eq!(scene.received(), ["press Save"]);
    outcome.reason
}

fn on_save(react: fn(&mut World)) -> impl Fn(&mut World, &str) {
    move |world, what| {
        if what == "press Save" {
            react(world);
        }
    }
}

#[tokio::test]
async fn what_was_happening_anyway_is_no_evidence() {
    let ticking = |show: fn(u128) -> String| {
        let began = Instant::now();
        save(move |world, _| world.say(&show(began.elapsed().as_millis() / 300 + world.received.len() as u128)))
    };
    let verdicts = tokio::join!(
        save(|_, _| {}),
        ticking(|tick| format!("12:00:{tick:02}")),
        ticking(|tick| format!("Tick {tick}")),
        ticking(|tick| format!("Idle{}", ".".repeat(tick as usize % 3))),
        save(on_save(|world| world.root.children.push(group(Role::Tooltip, "", vec![text("Saves it")])))),
        save(on_save(|world| world.node("Save").states |= States::FOCUSED)),
    );
    let no = Some(Reason::NoEffect);
    assert_eq!(verdicts, (no, no, no, no, no, no));
}

#[tokio::test]
async fn a_count_that_then_holds_still_is_evidence() {
    assert_eq!(save(|world, _| world.say(&format!("count {}", world.received.len()))).await, None);
}

#[tokio::test]
async fn a_complaint_or_a_crash_is_no_success() {
    let mismatch = Some(Reason::Mismatch);
    assert_eq!(
        save(on_save(|world| world.root.children.push(dialog("Could not write the file.", &["OK"])))).await,
        mismatch
    );
    assert_eq!(save(on_save(|world| world.say("Save failed"))).await, mismatch);
    assert_eq!(save(on_save(|world| world.node("Email").states |= States::INVALID)).await, mismatch);
    assert_eq!(
        save(on_save(|world| world.root.children.push(with(States::ERROR, Node::new(Role::Alert, "Nope"))))).await,
        mismatch
    );
    assert_eq!(save(on_save(|world| world.closed = true)).await, Some(Reason::AppGone));
    assert_eq!(save(on_save(|world| world.say("Saved with no errors"))).await, None);
}

#[tokio::test]
async fn an_app_that_says_it_is_working_is_waited_for() {
    let slow = |end: &'static str| {
        save(move |world, _| match world.reads {
            _ if world.received.is_empty() => {}
            ..6 => world.say("Saving…"),
            _ => world.say(end),
        })
    };
    assert_eq!(tokio::join!(slow("Saved"), slow("Error: disk full")), (None, Some(Reason::Mismatch)));
}

#[tokio::test]
async fn a_button_that_greys_out_is_not_yet_a_result() {
    let greys_out_then_fails = save(|world, _| match world.reads {
        _ if world.received.is_empty() => {}
        ..6 => world.node("Save").states |= States::DISABLED,
        _ => world.say("Could not reach the server"),
    });
    assert_eq!(greys_out_then_fails.await, Some(Reason::Mismatch));
}

#[tokio::test]
async fn a_sum_is_done_only_when_its_result_can_be_read() {
    let compute = async |result: Option<&'static str>| {
        let keys = "0 1 2 3 4 5 6 7 8 9 add multiply result".split(' ').map(button);
        let scene = Scene::new([field("", ""), status("")].into_iter().chain(keys).collect(), move |world, what| {
            result.into_iter().filter(|_| what == "press result").for_each(|result| world.say(result));
        });
        scene.literally(&request("compute 6 * 7")).await.reason
    };
    let verdicts = tokio::join!(compute(Some("42")), compute(Some("41")), compute(None));
    assert_eq!(verdicts, (None, Some(Reason::Mismatch), Some(Reason::Unverified)));
}

#[tokio::test]
async fn a_prompt_is_no_complaint() {
    assert_eq!(
        save(on_save(|world| world.root.children.extend([text("Please enter your code"), field("Code", "")]))).await,
        None
    );
    for (said, reason) in [("Email is required", None), ("Name is invalid", Some(Reason::Mismatch))] {
        let scene = Scene::new(form(), move |world, what| {
            if what == "write Name" {
                world.say(said)
            }
        });
        assert_eq!(scene.literally(&request("set Name to Ada")).await.reason, reason);
    }
}

#[tokio::test]
async fn text_must_read_back_exactly_and_leave_other_fields_alone() {
    let fill = async |react: fn(&mut World)| {
        let scene = Scene::new(form(), move |world, what| {
            if what.starts_with("write") {
                react(world)
            }
        });
        scene
            .literally(&request("set Name to \" Ada \", then click Save"))
            .await
            .reason
            .filter(|_| scene.received() == ["write Name"])
    };
    let verdicts = tokio::join!(
        fill(|world| world.node("Name").value = Some("Ada".into())),
        fill(|world| world.node("Name").value = Some(String::new())),
        fill(|world| world.node("Search").value = Some(" Ada ".into())),
    );
    assert_eq!(verdicts, (Some(Reason::Mismatch), Some(Reason::NoEffect), Some(Reason::Mismatch)));
}

#[tokio::test]
async fn a_value_that_another_field_reset_is_noticed_before_saving_and_before_done() {
    for goal in ["set Name to Ada; choose Large in Size; click Save", "set Name to Ada; choose Large in Size"] {
        let scene = Scene::new(form(), |world, what| {
            if what == "choose Large" {
                world.node("Name").value = Some(String::new())
            }
        });
        assert_eq!(scene.literally(&request(goal)).await.reason, Some(Reason::Mismatch));
        assert_eq!(scene.received(), ["write Name", "choose Large"]);
    }
}

#[tokio::test]
async fn what_may_have_landed_is_never_sent_again() {
    let scene = Scene::new(form(), |_, _| {});
    scene.change(|world| world.answer = Some(Delivery::Unknown("scene")));
    let outcome = scene.literally(&request("click Save")).await;
    assert_eq!((outcome.reason, scene.received().len()), (Some(Reason::Unverified), 1));
}

#[tokio::test]
async fn a_state_that_holds_is_not_sent_and_a_failed_expectation_fails_the_run() {
    let scene = Scene::obliging(form());
    assert_eq!(scene.literally(&request("turn off newsletter; choose Small in Size")).await.status, Status::Done);
    assert_eq!(scene.received(), [""; 0]);
    let expecting = Request { expect: vec!["Name=Bob".into()], ..request("set Name to Ada") };
    assert_eq!(scene.literally(&expecting).await.reason, Some(Reason::ExpectFailed));
}

#[tokio::test]
async fn a_screen_that_is_still_loading_gets_another_look() {
    let scene = Scene::new(vec![status("Loading…")], |world, what| match what {
        "read" if world.reads == 8 => world.root.children = vec![status("Ready"), button("Go")],
        "press Go" => world.say("Gone"),
        _ => {}
    });
    assert_eq!(scene.literally(&request("click Go")).await.status, Status::Done);
    let hurried = Request { timeout: Duration::from_millis(300), ..request("click Go") };
    assert_eq!(Scene::obliging(vec![status("Loading…")]).literally(&hurried).await.reason, Some(Reason::OutOfTime));
}
