//! Jev's error replies, retries and recorded answers.

use std::collections::HashSet;
use std::io::{Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use jev_pilot::control::Reason;
use jev_pilot::decide::jev::wire::Reply;
use jev_pilot::decide::jev::{Jev, Settings};
use jev_pilot::decide::service::Endpoint;
use jev_pilot::pilot::Status;
use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use crate::common::contract::validate;
use crate::common::stand_in::{Pick, StandIn, answer, reply};
use crate::scene::*;

fn typed(kind: &str, message: &str) -> String {
    json!({"detail": {"error_type": kind, "message": message}}).to_string()
}

#[tokio::test]
async fn each_error_has_its_own_message_and_only_passing_ones_are_retried() {
    let rows = [
        (400, json!({"detail": {"error_type": "max_tokens_exceeded"}}).to_string(), 2, "token limit"),
        (400, typed("api_usage_error", "Unknown model: x"), 1, "TYPESAFE_DEFAULT_MODEL"),
        (400, typed("api_usage_error", "Invalid request."), 1, "invalid"),
        (400, json!({"detail": "Too many choices. Must have at most 255 choices."}).to_string(), 1, "fewer options"),
        (401, typed("authentication_error", "Bad key key-for-the-stand-in"), 1, "rejected the API key"),
        (402, typed("billing_error", "None left"), 1, "credit"),
        (403, typed("authentication_error", "Must supply an API key!"), 1, "no API key"),
        (403, "<html>Blocked</html>".to_owned(), 1, "firewall"),
        (404, String::new(), 1, "without /v1"),
        (405, String::new(), 1, "POST"),
        (413, String::new(), 2, "too large"),
        (415, String::new(), 1, "encoding"),
        (
            422,
            json!({"detail": [{"type": "missing", "loc": ["body", 0], "msg": "Field required", "input": "ECHOED"}]})
                .to_string(),
            1,
            "body.0",
        ),
        (429, String::new(), 3, "rate limit"),
        (500, String::new(), 3, "server error"),
        (503, typed("model_unavailable", "Down"), 3, "unavailable"),
        (529, typed("system_overloaded", "Busy"), 3, "overloaded"),
        (307, String::new(), 1, "redirect"),
        (200, "{\"answers\": {".to_owned(), 1, "not whole JSON"),
        (200, "{}".to_owned(), 1, "no `answers`"),
        (200, "{\"answers\": {}}".to_owned(), 1, "no choice for `action`"),
        (200, " ".repeat(9 << 20), 1, "larger than"),
    ];
    let total = rows.len();
    let messages = join_all(rows.into_iter().map(|(code, body, attempts, words)| async move {
        let response = ResponseTemplate::new(code)
            .set_body_string(body)
            .insert_header("retry-after-ms", "1")
            .insert_header("location", "/v1/systemone");
        let (scene, jev) = (Scene::obliging(form()), StandIn::responding(move |_| response.clone()));
        let outcome = scene.asking(&request("click Save"), &jev).await;
        assert_eq!(
            (outcome.status, jev.received().len(), scene.received().len()),
            (Status::Failed, attempts, 0),
            "{code} {}",
            outcome.message
        );
        let message = outcome.message;
        assert!(
            message.contains(words) && !message.contains("ECHOED") && !message.contains("key-for"),
            "{code}: {message}"
        );
        message.split("(HTTP").next().unwrap().to_owned()
    }));
    assert_eq!(messages.await.into_iter().collect::<HashSet<_>>().len(), total);
}

#[tokio::test]
async fn a_passing_failure_is_ridden_out() {
    let calls = AtomicUsize::new(0);
    let jev = StandIn::responding(move |request| match calls.fetch_add(1, Ordering::Relaxed) {
        0 => ResponseTemplate::new(429).insert_header("retry-after", "0.01"),
        1 => ResponseTemplate::new(503).insert_header("retry-after", "Thu, 01 Jan 2015 00:00:00 GMT"),
        _ => {
            let mut answers = answer(&[Pick::new("click", "Save")], request);
            answers.insert("novel".into(), json!({"type": "box", "box": {}}));
            reply(request, answers)
        }
    });
    let outcome = Scene::obliging(form()).asking(&request("click Save"), &jev).await;
    assert_eq!((outcome.status, outcome.jev_calls), (Status::Done, 2));
    let sent = &jev.received()[0];
    assert_eq!(sent.headers["authorization"], "Bearer key-for-the-stand-in");
    assert!(sent.headers["user-agent"].to_str().unwrap().starts_with("jev-pilot/"));
}

#[tokio::test]
async fn a_hang_and_a_cut_off_body_end_in_time() {
    let hung = StandIn::responding(|_| ResponseTemplate::new(200).set_delay(Duration::from_secs(60)));
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let cut = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take(3) {
            _ = stream.read(&mut [0; 1 << 16]);
            _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 900\r\n\r\n{\"answers\":");
        }
    });
    for url in [hung.url(), cut] {
        let settings = Settings {
            patience: Duration::from_secs(1),
            ..Settings::new(Endpoint::parse("the test", &url).unwrap(), None)
        };
        let (outcome, _) = Scene::obliging(form()).run(&request("click Save"), &Jev::new(settings), None).await;
        assert_eq!((outcome.reason, outcome.actions), (Some(Reason::JevUnavailable), 0), "{}", outcome.message);
    }
}

#[test]
fn plain_http_is_for_loopback_only() {
    for address in ["http://127.0.0.1:8/", "http://localhost", "http://[::1]:8", "https://jev.example"] {
        assert!(Endpoint::parse("X", address).is_ok(), "{address}");
    }
    for address in [
        "http://jev.example",
        "http://localhost.example",
        "http://127.0.0.1@jev.example",
        "ftp://localhost",
        "jev.example",
    ] {
        assert!(Endpoint::parse("X", address).is_err(), "{address}");
    }
}

/// The recordings are not ours to ship, so this runs wherever their folder lies beside the checkout.
fn recording(name: &str) -> Option<String> {
    std::fs::read_to_string(format!("{}/../shared/data/jev/{name}", env!("CARGO_MANIFEST_DIR"))).ok()
}

#[test]
fn recorded_replies_parse() {
    let Some(pairs) = recording("wire-pairs.json") else { return };
    let pairs: Vec<Value> = serde_json::from_str(&pairs).unwrap();
    let replies: Vec<Reply> = pairs
        .iter()
        .filter(|pair| pair["status"] == 200)
        .map(|pair| serde_json::from_value(pair["response"].clone()).unwrap())
        .collect();
    let offered = ["run", "ask", "reject"].map(String::from);
    assert_eq!(replies[0].noul("irreversible"), Ok(0.65));
    assert_eq!(replies[0].choice("verdict", offered.iter()), Ok((1, vec![0.12, 0.74, 0.14])));
    assert!(replies[1].noul("clarity").is_err());
}

#[tokio::test]
async fn our_requests_have_what_the_published_schema_requires_and_nothing_else() {
    let jev = StandIn::picking(vec![Pick::new("click", "Save")]);
    Scene::obliging(form()).asking(&request("click Save"), &jev).await;
    let body = &jev.received()[0].body;
    assert!(validate(body).is_ok());
    let Some(schema) = recording("openapi.json") else { return };
    let schemas = &serde_json::from_str::<Value>(&schema).unwrap()["components"]["schemas"];
    let conforms = |value: &Value, name: &str| {
        let known = value.as_object().unwrap().keys().all(|key| schemas[name]["properties"].get(key).is_some());
        known
            && schemas[name]["required"]
                .as_array()
                .unwrap()
                .iter()
                .all(|key| value.get(key.as_str().unwrap()).is_some())
    };
    let sent: Value = serde_json::from_slice(body).unwrap();
    assert!(conforms(&sent, "SystemOneRequest"));
    for question in sent["questions"].as_object().unwrap().values() {
        assert!(
            conforms(question, if question["type"] == "choice" { "ChoiceQuestion" } else { "NoulQuestion" }),
            "{question}"
        );
    }
    assert_eq!(
        schemas["ChoiceQuestion"]["properties"]["criteria"]["maxProperties"],
        jev_pilot::decide::jev::wire::MOST_OPTIONS
    );
}
