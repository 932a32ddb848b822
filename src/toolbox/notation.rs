//! Small values that are written the same way in a flag and in JSON.

use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::pilot::parse_duration;
use crate::screen::{Modifiers, Rect};

fn numbers<const N: usize>(text: &str) -> Result<[i32; N], String> {
    let parsed: Option<Vec<i32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    parsed
        .and_then(|parsed| parsed.try_into().ok())
        .ok_or_else(|| format!("write {N} whole numbers with commas between"))
}

/// `x,y`.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Pair(pub i32, pub i32);

impl FromStr for Pair {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        numbers(text).map(|[x, y]| Self(x, y))
    }
}

impl TryFrom<String> for Pair {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// `x,y,width,height`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Frame(pub Rect);

impl FromStr for Frame {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        numbers(text).map(|[x, y, width, height]| Self(Rect::new(x, y, width, height)))
    }
}

impl TryFrom<String> for Frame {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Frame> for String {
    fn from(Frame(Rect { x, y, width, height }): Frame) -> Self {
        format!("{x},{y},{width},{height}")
    }
}

#[derive(Clone, Copy, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Modifier {
    Shift,
    Cmd,
    #[value(alias = "alt")]
    #[serde(alias = "alt")]
    Option,
    Ctrl,
}

pub fn held(modifiers: &[Modifier]) -> Modifiers {
    let flag = |modifier: &Modifier| match modifier {
        Modifier::Shift => Modifiers::SHIFT,
        Modifier::Cmd => Modifiers::CMD,
        Modifier::Option => Modifiers::ALT,
        Modifier::Ctrl => Modifiers::CTRL,
    };
    modifiers.iter().map(flag).collect()
}

/// A time as the flags take it, or a number of seconds.
pub fn duration<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Text(String),
        Seconds(f64),
    }
    let parse = |written| match written {
        Written::Text(text) => parse_duration(&text),
        Written::Seconds(seconds) => parse_duration(&seconds.to_string()),
    };
    Option::deserialize(from)?.map(parse).transpose().map_err(serde::de::Error::custom)
}
