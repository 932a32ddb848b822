//! The wording in `prompts/jev.toml`, typed.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

pub static PROMPTS: LazyLock<Prompts> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../prompts/jev.toml")).expect("the compiled-in prompts are valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prompts {
    pub current: String,
    pub current_by_reference: String,
    pub later: String,
    pub action: String,
    pub target: String,
    pub fits: String,
    pub text: String,
    pub destination: String,
    pub goal_satisfied: String,
    pub needs_text: String,
    pub compound_goal: String,
    pub compound_step: String,
    pub app: String,
    pub app_fits: String,
    pub nudge: String,
    pub none_target: String,
    pub none_text: String,
    pub with_text: String,
    pub read: String,
    pub read_fits: String,
    pub derived: Origins,
    pub state: StateNotes,
    pub guards: Vec<Guard>,
    pub verbs: HashMap<String, String>,
}

#[derive(Deserialize)]
pub struct Origins {
    pub word: String,
    pub sum: String,
    pub case: String,
    pub caption: String,
    pub colour: String,
    pub number: String,
}

#[derive(Deserialize)]
pub struct StateNotes {
    pub not_started: String,
    pub closed: String,
    pub left_out: String,
    pub truncated: String,
}

#[derive(Deserialize)]
pub struct Guard {
    pub id: String,
    pub question: String,
    pub objection: String,
}
