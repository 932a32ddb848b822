//! Reads our own trees, and the four formats of the recorded ones.

use std::path::Path;

use jev_pilot::desktop::macos::system::Value;
use regex_lite::Regex;
use serde_json::{Map, Value as Json, json};

/// An element to be, in the keys of `fixtures/macos/README.md`.
#[derive(Debug, Clone, Default)]
pub struct Spec {
    pub role: String,
    pub keys: Map<String, Json>,
    pub children: Vec<Spec>,
}

impl Spec {
    fn new(role: &str, keys: Json) -> Self {
        let Json::Object(mut keys) = keys else { panic!("{keys} is no table") };
        keys.retain(|_, value| !value.is_null());
        Self { role: role.into(), keys, children: Vec::new() }
    }
}

pub(super) fn scalar(json: &Json) -> Value {
    match json {
        Json::String(text) => Value::Text(text.clone()),
        Json::Bool(flag) => Value::Flag(*flag),
        other => other.as_f64().map_or(Value::Absent, Value::Number),
    }
}

fn nest(lines: impl IntoIterator<Item = (usize, Spec)>) -> Vec<Spec> {
    fn level(lines: &mut std::iter::Peekable<impl Iterator<Item = (usize, Spec)>>, least: usize) -> Vec<Spec> {
        let mut specs = Vec::new();
        while let Some((indent, spec)) = lines.next_if(|(indent, _)| *indent >= least) {
            specs.push(Spec { children: level(lines, indent + 1), ..spec });
        }
        specs
    }
    level(&mut lines.into_iter().peekable(), 0)
}

pub fn outline(text: &str) -> Vec<Spec> {
    nest(text.lines().filter(|line| !line.trim().is_empty()).map(|line| {
        let (role, keys) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        let mut table: Json = toml::from_str(&format!("keys = {{ {keys} }}")).unwrap();
        (line.len() - line.trim_start().len(), Spec::new(role, table["keys"].take()))
    }))
}

fn read(path: &str) -> std::io::Result<String> {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path))
}

pub fn fixture(name: &str) -> Vec<Spec> {
    outline(&read(&format!("fixtures/macos/{name}.tree")).unwrap())
}

/// Nothing where the recordings, which are other projects' files, are not beside the crate.
pub fn recording(file: &str) -> Option<Vec<Spec>> {
    if !Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").exists() {
        return None;
    }
    let text = read(&format!("../shared/data/macos/{file}")).unwrap();
    let json = || serde_json::from_str::<Json>(&text).unwrap();
    Some(match file.split_once('.').unwrap().1 {
        "window-state.json" => window_state(&json()),
        "tree.json" => vec![nested(&json())],
        "window-attrs.json" => vec![attributes(&json())],
        _ => dump(&text),
    })
}

fn capture(pattern: &Regex, line: &str) -> Option<String> {
    Some(pattern.captures(line)?[1].to_owned())
}

fn numbers(text: &str) -> Vec<f64> {
    text.split([';', ',', ' ', 'x']).map(|number| number.parse().unwrap()).collect()
}

/// An outline, whose numbered lines have more in a list beside it. Menu items without a number were disabled.
fn window_state(state: &Json) -> Vec<Spec> {
    let head = Regex::new(r#"^( *)- (?:\[(\d+)\] )?(AX\w+)(?: "([^"]*)")?(?: = "([^"]*)")?(?: \(([^)]*)\))?"#).unwrap();
    let [id, help] = [r"\[id=(.*?) (?:help|actions)=", r#"help="([^"]*)""#].map(|pattern| Regex::new(pattern).unwrap());
    nest(state["tree_markdown"].as_str().unwrap().lines().filter_map(|line| {
        let parts = head.captures(line)?;
        let part = |index| parts.get(index).map(|part| part.as_str());
        let more = part(2).map_or(&Json::Null, |index| &state["elements"][index.parse::<usize>().unwrap()]);
        let frame = more.get("frame").map(|frame| ["x", "y", "w", "h"].map(|key| frame[key].clone()));
        let keys = json!({
            "Title": part(4), "Value": part(5), "Description": part(6), "Identifier": capture(&id, line),
            "Help": capture(&help, line), "frame": frame, "actions": more["actions"],
            "needs_front": (&parts[3] == "AXMenuItem" && more.is_null()).then_some(true),
        });
        Some((parts[1].len(), Spec::new(&parts[3], keys)))
    }))
}

fn nested(node: &Json) -> Spec {
    let known = |key: &str| node[key].as_str().filter(|text| !text.is_empty());
    let frame = known("absolute_position").zip(known("size")).map(|(at, size)| numbers(&format!("{at};{size}")));
    let keys = json!({
        "Title": node["name"], "Description": node["description"], "Value": node["value"],
        "Enabled": node["enabled"], "frame": frame,
    });
    let children = node["children"].as_array().unwrap().iter().map(nested).collect();
    Spec { children, ..Spec::new(node["role"].as_str().unwrap(), keys) }
}

fn attributes(window: &Json) -> Spec {
    let number = Regex::new(r"[xywh]:(-?[\d.]+)").unwrap();
    let frame = window["AXFrame"]
        .as_str()
        .map(|frame| number.captures_iter(frame).map(|found| found[1].parse().unwrap()).collect::<Vec<f64>>());
    let mut keys = json!({ "frame": frame });
    for key in ["Title", "Subrole", "Identifier", "Modal", "Minimized", "Enabled"] {
        keys[key] = window[format!("AX{key}")].clone();
    }
    let buttons = ["AXCloseButton", "AXMinimizeButton", "AXZoomButton"].map(|key| &window[key]);
    let children = buttons.into_iter().filter(|button| button.is_object()).map(attributes).collect();
    Spec { children, ..Spec::new(window["AXRole"].as_str().unwrap(), keys) }
}

fn dump(text: &str) -> Vec<Spec> {
    let head = Regex::new(r#"^( +)(AX\w+) "([^"]*)" pid=\S+ \[([^\]]*)\]"#).unwrap();
    let [description, id, subrole, value, actions] =
        [r#"desc="([^"]*)"#, r#" id="([^"]*)""#, r"subrole=(\w+)", r#"value=("[^"]*"|[\d.]+)"#, r"actions=\[([^\]]*)"]
            .map(|pattern| Regex::new(pattern).unwrap());
    nest(text.lines().filter_map(|line| {
        let parts = head.captures(line)?;
        let keys = json!({
            "Title": &parts[3], "frame": numbers(&parts[4]), "Description": capture(&description, line),
            "Identifier": capture(&id, line), "Subrole": capture(&subrole, line), "Enabled": !line.contains(" DISABLED"),
            "Value": capture(&value, line).map(|value| serde_json::from_str::<Json>(&value).unwrap()),
            "actions": capture(&actions, line).map(|names| names.split_terminator(',').map(String::from).collect::<Vec<_>>()),
        });
        Some((parts[1].len(), Spec::new(&parts[2], keys)))
    }))
}
