//! Splitting by an LLM, against a mock of its endpoint.

use std::time::Duration;

use jev_pilot::control::Reason;
use jev_pilot::decide::literal::Literal;
use jev_pilot::decide::service::Endpoint;
use jev_pilot::pilot::{Splitter, Status};
use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use crate::common::stand_in::{Pick, Server, StandIn};
use crate::scene::*;

const GOAL: &str = "I need \"Ada\" as the name, with the big size";

fn saying(message: Value) -> ResponseTemplate {
    let choice = json!({"index": 0, "message": message, "finish_reason": "stop"});
    ResponseTemplate::new(200).set_body_json(
        json!({"id": "1", "object": "chat.completion", "created": 0, "model": "mock", "choices": [choice]}),
    )
}

fn content(text: &str) -> ResponseTemplate {
    saying(json!({"role": "assistant", "content": text}))
}

fn splitting(instructions: &[&str]) -> ResponseTemplate {
    content(&json!({"instructions": instructions}).to_string())
}

fn llm(response: ResponseTemplate) -> (Server, Splitter) {
    let server = Server::start("/chat/completions", response);
    let endpoint = Endpoint::parse("the test", &server.url()).unwrap();
    (server, Splitter { endpoint, key: None, model: "mock".into(), patience: Duration::from_secs(3) })
}

fn jev() -> StandIn {
    StandIn::picking(vec![
        Pick::new("fill", "Name").text("Ada").during("Ada"),
        Pick::new("choose", "Large").during("size"),
    ])
}

#[tokio::test]
async fn a_compound_goal_is_split_once_by_a_model_that_sees_no_screen() {
    let parts = ["set the name to \"Ada\"", "choose the big size"];
    let ((server, splitter), scene, jev) = (llm(splitting(&parts)), Scene::obliging(form()), jev());
    let (outcome, told) = scene.run(&request(GOAL), &jev_at(&jev.url()), Some(&splitter)).await;
    assert_eq!((outcome.status, outcome.llm_calls, outcome.jev_calls), (Status::Done, 1, 3), "{}", outcome.message);
    assert_eq!(told.plans, [parts]);
    let sent: Value = server.received()[0].body_json().unwrap();
    assert!(sent.get("tools").is_none() && !sent.to_string().contains("newsletter"));
    assert_eq!(sent["messages"][1]["content"], GOAL);
    assert_eq!(sent["response_format"]["json_schema"]["schema"]["required"], json!(["instructions"]));
}

#[tokio::test]
async fn a_simple_goal_calls_no_llm() {
    let ((server, splitter), jev) = (llm(splitting(&["x"])), StandIn::picking(vec![Pick::new("click", "Save")]));
    let (outcome, _) = Scene::obliging(form()).run(&request("store it"), &jev_at(&jev.url()), Some(&splitter)).await;
    assert_eq!((outcome.status, server.received().len()), (Status::Done, 0));
}

#[tokio::test]
async fn a_bad_split_is_dropped_and_the_goal_is_pursued_whole() {
    let replies = [
        (splitting(&["set the name to \"Ada Lovelace\"", "choose the big size"]), "altered or dropped"),
        (splitting(&["set the name to \"Ada\"", "set the email to \"a@example.com\""]), "made up"),
        (splitting(&["set the name to \"Ada\"", "type {PASSWORD}"]), "{PASSWORD}"),
        (splitting(&["set the name to \"Ada\""; 100]), "100 instructions"),
        (splitting(&["set the name to \"Ada\"", "Thank you for your time."]), "not an instruction"),
        (splitting(&["in Messages, type \"Ada\""]), "made up the app"),
        (splitting(&[]), "0 instructions"),
        (content(&"x".repeat(100_000)), "longer than"),
        (content("Sure! Here is the plan"), "not a list"),
        (saying(json!({"role": "assistant", "refusal": "No."})), "refused"),
        (ResponseTemplate::new(200).set_body_string("<html>"), "not a chat completion"),
        (ResponseTemplate::new(401).set_body_json(json!({"error": {"message": "Bad key"}})), "Bad key"),
        (splitting(&["x"]).set_delay(Duration::from_secs(60)), "in time"),
    ];
    for (response, why) in replies {
        let ((_server, splitter), scene, jev) = (llm(response), Scene::obliging(form()), jev());
        let (outcome, told) = scene.run(&request(GOAL), &jev_at(&jev.url()), Some(&splitter)).await;
        assert_eq!(
            (outcome.status, told.plans),
            (Status::Done, vec![vec![GOAL.to_owned()]]),
            "{why}: {}",
            outcome.message
        );
        assert!(told.notes[0].contains(why), "{}", told.notes[0]);
    }
}

#[tokio::test]
async fn text_that_is_asked_for_is_written_by_the_llm_or_else_named_as_missing() {
    let (goal, scene) = (request("type a two-line thank-you into Note"), Scene::obliging(form()));
    let outcome = scene.literally(&goal).await;
    assert!(outcome.reason == Some(Reason::NeedsText) && outcome.message.contains("\"Note\""), "{}", outcome.message);
    let (_server, splitter) = llm(splitting(&[r#"type "Thanks!\nSee you." into Note"#]));
    assert_eq!(scene.run(&goal, &Literal, Some(&splitter)).await.0.status, Status::Done);
    assert_eq!(scene.value("Note"), "todo:\nThanks!\nSee you.");
}
