//! What each of Jev's error replies means, and what to do about it.

use reqwest::StatusCode;
use serde::Deserialize;

use crate::control::{Reason, Stop};
use crate::screen::words::quoted;

#[derive(Debug, Clone, PartialEq)]
pub enum Failure {
    /// The same request may succeed later.
    Passing(Stop),
    /// A smaller request may succeed.
    TooLarge(Stop),
    Final(Stop),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        let (Failure::Passing(stop) | Failure::TooLarge(stop) | Failure::Final(stop)) = failure;
        stop
    }
}

#[derive(Deserialize)]
struct Body {
    #[serde(alias = "error")]
    detail: Detail,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Detail {
    Words(String),
    /// An item's `input` may echo screen text, so it is never read.
    Items(Vec<Item>),
    Typed {
        error_type: Option<String>,
        message: Option<String>,
    },
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    loc: Vec<serde_json::Value>,
    msg: String,
}

pub fn classify(status: StatusCode, body: &[u8]) -> Failure {
    let detail = serde_json::from_slice::<Body>(body).ok().map(|body| body.detail);
    let (kind, said) = match &detail {
        Some(Detail::Words(words)) => ("", words.clone()),
        Some(Detail::Items(items)) => {
            let at = |item: &Item| {
                item.loc.iter().map(|part| part.to_string().replace('"', "")).collect::<Vec<_>>().join(".")
            };
            ("", items.iter().map(|item| format!("{} at {}", item.msg, at(item))).collect::<Vec<_>>().join("; "))
        }
        Some(Detail::Typed { error_type, message }) => {
            (error_type.as_deref().unwrap_or(""), message.clone().unwrap_or_default())
        }
        None => ("", String::new()),
    };
    let code = status.as_u16();
    let stop = |reason, meaning: &str| {
        let said = if said.is_empty() { String::new() } else { format!(": {}", quoted(&said)) };
        Stop::new(reason, format!("{meaning} (HTTP {code}{said})."))
    };
    let refused = |meaning: &str| Failure::Final(stop(Reason::JevRefused, meaning));
    let passing = |meaning: &str| Failure::Passing(stop(Reason::JevUnavailable, meaning));
    match code {
        400 if kind == "max_tokens_exceeded" => {
            Failure::TooLarge(stop(Reason::JevRefused, "The window has too much in it for Jev's token limit"))
        }
        413 => Failure::TooLarge(stop(Reason::JevRefused, "The request is too large for Jev")),
        400 if said.starts_with("Unknown model") => {
            refused("Jev does not know that model. Check TYPESAFE_DEFAULT_MODEL")
        }
        400 | 422 if said.starts_with("Too many") => {
            refused("Jev takes fewer options than were sent. If this is not TypeSafe's host, set JEV_PILOT_MAX_OPTIONS")
        }
        400 => refused("Jev refused the request as invalid, which is a fault in jev-pilot"),
        422 => refused("Jev found a field of the request missing or malformed, which is a fault in jev-pilot"),
        401 => refused("Jev rejected the API key. Check TYPESAFE_API_KEY"),
        402 => refused("The TypeSafe account is out of credit. Add some in its console"),
        403 if detail.is_some() => refused("Jev got no API key that it accepts. Set TYPESAFE_API_KEY"),
        403 => refused(
            "A firewall in front of Jev refused what the window says, as it may for shell commands or system paths. The key is not at fault",
        ),
        404 => refused("There is no Jev at that address. TYPESAFE_BASE_URL must be the root, without /v1"),
        405 => refused("The server does not take POST there. Check TYPESAFE_BASE_URL"),
        415 => refused("The server does not accept the request's encoding. Check for a proxy"),
        300..=399 => refused(
            "The server answered with a redirect, which is never followed since it would carry the key. Check TYPESAFE_BASE_URL",
        ),
        408 => passing("Jev timed out reading the request"),
        429 => passing("Jev's rate limit was reached. Try again shortly"),
        503 => passing("Jev's model is unavailable. Try again later"),
        529 => passing("Jev is overloaded. Try again later"),
        500..=599 => passing("Jev had a server error"),
        _ => refused("Jev answered with an unexpected status"),
    }
}
