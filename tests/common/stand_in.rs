//! A stand-in for Jev on loopback. It is no model: it replays picks, and sees only the HTTP request.
//!
//! ```text
//! let jev = StandIn::picking(vec![Pick::new("fill", "Name").text("Ada").during("set Name"), Pick::new("click", "Save").during("Save")]);
//! // run with TYPESAFE_BASE_URL = jev.url(), then look at jev.requests()
//! ```

use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::runtime::Runtime;
use wiremock::matchers::{method, path};
use wiremock::{Mock, MockServer, Respond, ResponseTemplate};

use super::contract::{Question, Request, validate};

pub type Answers = Map<String, Value>;

/// One action, as somebody who saw only the request would name it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pick {
    /// Words of the instruction that it belongs to. Empty means any.
    pub instruction: String,
    pub verb: String,
    /// An option's label, or any part of its description.
    pub target: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drop: Option<String>,
}

impl Pick {
    pub fn new(verb: &str, target: &str) -> Self {
        Self { verb: verb.to_owned(), target: target.to_owned(), ..Self::default() }
    }

    pub fn text(self, text: &str) -> Self {
        Self { text: Some(text.to_owned()), ..self }
    }

    pub fn during(self, instruction: &str) -> Self {
        Self { instruction: instruction.to_owned(), ..self }
    }
}

/// A loopback server that works in plain and in async tests.
pub struct Server(MockServer);

/// On a thread of its own, since the caller may be inside another runtime.
pub fn block_on<T: Send>(work: impl Future<Output = T> + Send) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    std::thread::scope(|scope| scope.spawn(|| RUNTIME.block_on(work)).join().unwrap())
}

impl Server {
    pub fn start(route: &str, responder: impl Respond + 'static) -> Self {
        block_on(async {
            let server = MockServer::builder().start().await;
            Mock::given(method("POST")).and(path(route)).respond_with(responder).mount(&server).await;
            Self(server)
        })
    }

    pub fn url(&self) -> String {
        self.0.uri()
    }

    pub fn received(&self) -> Vec<wiremock::Request> {
        block_on(self.0.received_requests()).unwrap()
    }
}

pub struct StandIn {
    server: Server,
    violations: Arc<Mutex<Vec<String>>>,
}

impl StandIn {
    pub fn picking(picks: Vec<Pick>) -> Self {
        Self::answering(move |request| answer(&picks, request))
    }

    pub fn answering(answers: impl Fn(&Request) -> Answers + Send + Sync + 'static) -> Self {
        Self::responding(move |request| reply(request, answers(request)))
    }

    pub fn delayed(picks: Vec<Pick>, delay: Duration) -> Self {
        Self::responding(move |request| reply(request, answer(&picks, request)).set_delay(delay))
    }

    /// Every request is checked against the contract first. One that breaks it fails the test.
    pub fn responding(respond: impl Fn(&Request) -> ResponseTemplate + Send + Sync + 'static) -> Self {
        let violations = Arc::new(Mutex::new(Vec::new()));
        let noted = violations.clone();
        let server = Server::start("/v1/systemone", move |http: &wiremock::Request| match validate(&http.body) {
            Ok(request) => respond(&request),
            Err(rule) => {
                noted.lock().unwrap().push(rule);
                ResponseTemplate::new(400)
                    .set_body_json(json!({"detail": {"error_type": "api_usage_error", "message": "Invalid request."}}))
            }
        });
        Self { server, violations }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn received(&self) -> Vec<wiremock::Request> {
        self.server.received()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.received().iter().filter_map(|http| validate(&http.body).ok()).collect()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        let violations = self.violations.lock().unwrap();
        assert!(violations.is_empty() || std::thread::panicking(), "requests broke Jev's contract: {violations:?}");
    }
}

pub fn reply(request: &Request, answers: Answers) -> ResponseTemplate {
    let usage = json!({"input_tokens": request.tokens(), "output_tokens": null});
    ResponseTemplate::new(200).set_body_json(json!({"model": "stand-in", "answers": answers, "usage": usage}))
}

pub fn noul(p: f64) -> Value {
    json!({"type": "noul", "noul": p})
}

/// As the real service writes it: two decimals, keys in another order, and a sum that may be 0.99.
pub fn choice(request: &Request, id: &str, chosen: &str, p: f64) -> Value {
    let options = request.options(id);
    let rest = ((1.0 - p) / (options.len() - 1) as f64 * 100.0).floor() / 100.0;
    let each: Answers = options
        .iter()
        .rev()
        .map(|(name, _)| ((*name).to_owned(), json!(if *name == chosen { p } else { rest })))
        .collect();
    json!({"type": "choice", "choice": chosen, "confidence": p, "probabilities": each})
}

/// Every option equally likely.
pub fn flat(request: &Request, id: &str) -> Value {
    let options = request.options(id);
    choice(request, id, options[0].0, (100.0 / options.len() as f64).floor() / 100.0)
}

/// The option with that label or, failing that, with those words in its description.
fn find<'a>(request: &'a Request, id: &str, target: &str) -> Option<&'a str> {
    let described = |words: &str| {
        request.options(id).into_iter().find(|(_, text)| text.as_str().is_some_and(|text| text.contains(words)))
    };
    let labelled = request
        .options(id)
        .into_iter()
        .find(|(_, text)| text.as_str().and_then(|text| text.split('"').nth(1)) == Some(target));
    labelled.or_else(|| described(&format!("> {target}\""))).or_else(|| described(target)).map(|(name, _)| name)
}

/// How many picks the request's history shows as taken. It lists only the latest actions.
fn taken(picks: &[Pick], request: &Request) -> usize {
    let mut next = 0;
    for line in request.lines("history") {
        let is_it = |pick: &Pick| line.starts_with(&format!("{} ", pick.verb)) && line.contains(&pick.target);
        next += picks[next..].iter().position(is_it).map_or(0, |at| at + 1);
    }
    next
}

/// Answers every question of a request from `picks`, which are in the order of the goal.
pub fn answer(picks: &[Pick], request: &Request) -> Answers {
    let to_do = &picks[taken(picks, request)..];
    let answers = request.questions.iter().map(|(id, question)| {
        let (prefix, name) =
            id.rsplit_once('.').map_or((String::new(), id.as_str()), |(prefix, name)| (format!("{prefix}."), name));
        let belongs = |pick: &&Pick| {
            question.instructions().lines().next().unwrap().contains(&pick.instruction)
                || question.instructions().contains(&format!("{}\n", pick.instruction))
        };
        let pick = if name.ends_with("open_app") && request.state.get("apps").is_some() {
            picks.first()
        } else {
            to_do.iter().find(belongs)
        };
        let verb = pick.map_or("done", |pick| &pick.verb);
        let found = |id: &str| pick.and_then(|pick| find(request, id, &pick.target));
        let text = pick.and_then(|pick| pick.text.as_deref());
        let yes = |holds: bool| noul(if holds { 0.97 } else { 0.02 });
        let answer = match question {
            Question::Noul { .. } if name == "goal_satisfied" => yes(pick.is_none()),
            Question::Noul { .. } if name == "needs_text" => {
                yes(matches!(verb, "fill" | "type" | "append") && text.is_none())
            }
            Question::Noul { .. } if name == "compound" => yes(picks.iter().filter(belongs).count() > 1),
            Question::Noul { .. } => {
                let mut targets =
                    request.questions.keys().filter(|other| other.starts_with(&format!("{prefix}target_{verb}")));
                yes(name == format!("fits_{verb}") && targets.any(|target| found(target).is_some()))
            }
            Question::Choice { criteria, .. } => {
                let chosen = match name {
                    "action" => Some(verb).filter(|verb| criteria.contains_key(*verb)),
                    "text" => criteria
                        .iter()
                        .find(|(_, option)| text.is_some() && option["text"].as_str() == text)
                        .map(|(name, _)| name.as_str()),
                    "drop" => pick.and_then(|pick| find(request, id, pick.drop.as_ref()?)),
                    _ if name.starts_with(&format!("target_{verb}")) => found(id),
                    _ => None,
                };
                let none = criteria.contains_key("none_of_these").then_some("none_of_these");
                chosen.or(none).map_or_else(|| flat(request, id), |chosen| choice(request, id, chosen, 0.95))
            }
        };
        (id.clone(), answer)
    });
    answers.collect()
}
