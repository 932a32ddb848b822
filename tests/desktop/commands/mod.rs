//! The direct commands and `observe`, `act`, `extract` and `guard`, each as a process of its own.

mod instructed;
mod managing;
mod operating;
mod pictures;
mod reading;

use serde_json::Value;

use crate::support::Desk;

/// One app, and commands aimed at it.
struct In<'a>(&'a Desk, &'a str);

impl In<'_> {
    #[track_caller]
    fn exits(&self, code: i32, arguments: &[&str]) -> Value {
        self.0.pilot(&[&arguments[..1], &["--app", self.1], &arguments[1..]].concat()).assert_exit(code).result()
    }

    #[track_caller]
    fn ok(&self, arguments: &[&str]) -> Value {
        self.exits(0, arguments)
    }

    /// The id on the snapshot's line that holds these words.
    #[track_caller]
    fn id(&self, words: &str) -> String {
        let text = text(&self.ok(&["snapshot"])["text"]);
        let line = text.lines().find(|line| line.contains(words)).unwrap_or_else(|| panic!("no {words} in\n{text}"));
        line.split_whitespace().next().unwrap().to_owned()
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}")).to_owned()
}

/// One field of each item of a list.
fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}
