//! The bodies of `POST /v1/systemone`. Maps keep their order, since the model reads it.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::control::{Reason, Result, Stop};

pub const MOST_OPTIONS: usize = 255;

#[derive(Debug, Serialize)]
pub struct Request<'a, S> {
    pub model: &'a str,
    pub state: &'a S,
    pub questions: &'a Questions,
}

pub type Questions = IndexMap<String, Question>;

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Question {
    Choice { instructions: String, criteria: IndexMap<String, Description> },
    Noul { instructions: String },
}

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Description {
    Words(String),
    /// Text to enter, in a field of its own so that its spaces and line breaks are plain to see.
    Text {
        text: String,
        from: String,
    },
}

/// Lenient: unknown fields and kinds of answer are passed over, and only an answer that is needed must be sound.
#[derive(Debug, Deserialize)]
pub struct Reply {
    #[serde(default)]
    pub model: Option<String>,
    pub answers: HashMap<String, Answer>,
    #[serde(default)]
    pub usage: Option<TokenCount>,
}

#[derive(Debug, Deserialize)]
pub struct TokenCount {
    pub input_tokens: Option<u64>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Answer {
    Choice { choice: String, probabilities: HashMap<String, f64> },
    Noul { noul: f64 },
    Other(serde::de::IgnoredAny),
}

pub fn unsound(what: impl std::fmt::Display) -> Stop {
    Stop::new(Reason::JevBadResponse, format!("Jev's reply cannot be used: {what}."))
}

fn probability(id: &str, p: f64) -> Result<f64> {
    if (0.0..=1.0).contains(&p) { Ok(p) } else { Err(unsound(format_args!("`{id}` has the probability {p}"))) }
}

impl Reply {
    pub fn noul(&self, id: &str) -> Result<f64> {
        match self.answers.get(id) {
            Some(Answer::Noul { noul }) => probability(id, *noul),
            _ => Err(unsound(format_args!("it has no yes-or-no answer for `{id}`"))),
        }
    }

    /// The position of the chosen option among `offered`, and each option's probability. Sums are not checked,
    /// nor that the choice is the largest: every number is rounded to two decimals.
    pub fn choice<'o>(&self, id: &str, offered: impl Iterator<Item = &'o String> + Clone) -> Result<(usize, Vec<f64>)> {
        let Some(Answer::Choice { choice, probabilities }) = self.answers.get(id) else {
            return Err(unsound(format_args!("it has no choice for `{id}`")));
        };
        let quoted = crate::screen::words::quoted(choice);
        let chosen = offered.clone().position(|name| name == choice);
        let chosen =
            chosen.ok_or_else(|| unsound(format_args!("it answers `{id}` with {quoted}, which was not on offer")))?;
        if !probabilities.contains_key(choice) {
            return Err(unsound(format_args!("it gives no probability for its answer to `{id}`")));
        }
        let each = offered.map(|name| probability(id, probabilities.get(name).copied().unwrap_or(0.0)));
        Ok((chosen, each.collect::<Result<_>>()?))
    }
}

/// About three bytes a token, and more tokens than that for scripts outside ASCII.
pub fn estimate_tokens(value: &impl Serialize) -> usize {
    let body = serde_json::to_vec(value).unwrap_or_default();
    (body.len() + body.iter().filter(|byte| !byte.is_ascii()).count() / 2).div_ceil(3)
}
