//! The arguments of the commands that take an instruction. The names are beans-picker's.

use std::str::FromStr;
use std::time::Duration;

use clap::Args;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::command::Aim;
use super::notation::{Modifier, Pair, duration};
use crate::screen::Id;

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Observe {
    /// Rank the candidates for this
    pub instruction: Option<String>,
    /// Most candidates to return [default: 80, or 10 when ranked]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Act {
    #[command(flatten)]
    #[serde(flatten)]
    pub first: Step,
    /// Up to 12 more steps, run in order until one fails
    #[arg(long, value_name = "INSTRUCTION|JSON")]
    #[serde(default)]
    pub then: Vec<Step>,
}

#[derive(Clone, Default, Args, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Step {
    /// One action, such as "click Save" or "set Name"
    pub instruction: Option<String>,
    /// The exact text to enter, option to choose or sum to compute
    #[arg(long, allow_hyphen_values = true)]
    pub text: Option<String>,
    /// A candidate from observe or from an earlier result
    #[arg(long, value_name = "ID")]
    #[schemars(with = "Option<String>")]
    pub candidate_id: Option<Id>,
    /// Counts only with candidateId
    #[arg(skip)]
    #[serde(default)]
    pub allow_destructive: bool,
    /// Keys to hold
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    #[serde(default)]
    pub modifiers: Vec<Modifier>,
    /// Where to drop
    #[arg(long, value_name = "ID|DX,DY", allow_hyphen_values = true)]
    pub drag_to: Option<DragTo>,
}

/// On the command line, a later step is an instruction, or the same JSON as over MCP.
impl FromStr for Step {
    type Err = serde_json::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim_start().starts_with('{') {
            return serde_json::from_str(text);
        }
        Ok(Self { instruction: Some(text.to_owned()), ..Self::default() })
    }
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DragTo {
    #[schemars(with = "Option<String>")]
    pub candidate_id: Option<Id>,
    pub dx: Option<f64>,
    pub dy: Option<f64>,
}

impl FromStr for DragTo {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let by =
            || text.parse().map(|Pair(dx, dy)| Self { dx: Some(dx.into()), dy: Some(dy.into()), ..Self::default() });
        text.parse().map(|id| Self { candidate_id: Some(id), ..Self::default() }).or_else(|_| by())
    }
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Extract {
    /// What to read, such as "the total" or "the orders table"
    pub instruction: String,
}

#[derive(Clone, Args, Deserialize, JsonSchema)]
pub struct Guard {
    #[command(flatten)]
    #[serde(flatten)]
    pub aim: Aim,
    /// What the step is for, with exact values in quotes
    #[arg(long, value_name = "TEXT")]
    pub goal: String,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Goal {
    /// What to do, with exact text in quotes
    pub goal: String,
    /// TEXT or LABEL=TEXT that must show at the end
    #[serde(default)]
    pub expect: Vec<String>,
    /// Output names, each with the label to read at the end
    #[serde(default)]
    #[schemars(with = "std::collections::HashMap<String, String>")]
    pub read: IndexMap<String, String>,
    /// Values for {NAME} in the goal
    #[serde(default)]
    #[schemars(with = "std::collections::HashMap<String, String>")]
    pub vars: IndexMap<String, String>,
    pub max_steps: Option<u32>,
    /// [default: 90s]
    #[serde(default, deserialize_with = "duration")]
    #[schemars(with = "Option<String>")]
    pub timeout: Option<Duration>,
}
