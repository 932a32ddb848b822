//! The official MCP Python SDK as the client of `jev-pilot mcp`.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{BINARY, Desk};

/// Every result must leave an agent's context to its work.
const LONGEST_RESULT: usize = 4096;

pub struct Client {
    bridge: Child,
    answers: BufReader<ChildStdout>,
}

fn python() -> PathBuf {
    let cache =
        std::env::var_os("XDG_CACHE_HOME").map_or_else(|| dirs::home_dir().unwrap().join(".cache"), PathBuf::from);
    cache.join("jev-pilot/mcp-sdk/bin/python")
}

impl Client {
    pub fn on(desk: &Desk, flags: &[&str]) -> Self {
        Self::with(desk, flags, |_| {})
    }

    pub fn with(desk: &Desk, flags: &[&str], adjust: impl FnOnce(&mut Command)) -> Self {
        let mut command = desk.command(python());
        command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp/bridge.py"), BINARY, "mcp"]).args(flags);
        adjust(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::inherit()));
        let mut bridge = command.spawn().expect("scripts/test installs the MCP SDK");
        Self { answers: BufReader::new(bridge.stdout.take().unwrap()), bridge }
    }

    /// Sends all requests at once, and returns the SDK's results.
    pub fn exchange(&mut self, requests: Value) -> Vec<Value> {
        writeln!(self.bridge.stdin.as_ref().unwrap(), "{requests}").unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("the client has stopped")
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.exchange(json!([null]))[0]["tools"].as_array().unwrap().clone()
    }

    pub fn raw(&mut self, tool: &str, arguments: Value) -> Value {
        self.exchange(json!([{"tool": tool, "arguments": arguments}])).remove(0)
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        reply(&self.raw(tool, arguments))
    }

    #[track_caller]
    pub fn done(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments);
        assert_eq!(reply["status"], "done", "{reply}");
        reply
    }

    /// The server is the bridge's only child.
    pub fn server_pid(&self) -> u32 {
        let bridge = self.bridge.id();
        std::fs::read_to_string(format!("/proc/{bridge}/task/{bridge}/children")).unwrap().trim().parse().unwrap()
    }
}

#[track_caller]
pub fn reply(result: &Value) -> Value {
    let text = result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}"));
    assert!(text.len() < LONGEST_RESULT, "{} bytes: {text}", text.len());
    serde_json::from_str(text).unwrap()
}

impl Drop for Client {
    fn drop(&mut self) {
        self.bridge.stdin.take();
        self.bridge.wait().ok();
    }
}
