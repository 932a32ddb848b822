//! Showing `--each` as it goes: a progress bar and the rows that need a look, or a JSON line for each row.

use async_trait::async_trait;
use indicatif::{ProgressBar, ProgressStyle};

use super::console::Console;
use super::output::{print, print_json, tell};
use crate::automation::rows::{RowHost, Standing, State};
use crate::control::{Result, Risk};
use crate::pilot::{Event, Host};
use crate::screen::words::quoted;

pub struct RowConsole<'a> {
    console: &'a mut Console,
    json: bool,
    /// `None` in a dry run, which lists every row.
    bar: Option<ProgressBar>,
}

impl<'a> RowConsole<'a> {
    pub fn listing(console: &'a mut Console, json: bool) -> Self {
        Self { console, json, bar: None }
    }

    pub fn working(console: &'a mut Console, json: bool, rows: usize) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} rows, {eta} left");
        let bar = ProgressBar::new(rows as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.tick();
        Self { console, json, bar: Some(bar) }
    }
}

fn describe(standing: &Standing<'_>) -> String {
    let values: Vec<String> = standing.values.iter().map(|(name, value)| format!("{name}={}", quoted(value))).collect();
    let state = match (standing.state, standing.result) {
        (State::Done, _) => "done",
        (State::Unknown, _) => "set aside",
        (State::Pending, Some(_)) => "not entered",
        (State::Pending, None) => "to do",
    };
    let why = standing.result.map(|outcome| format!("\n    {}", outcome.message));
    format!("Row {} (line {}), {state}: {}{}", standing.row, standing.line, values.join(" "), why.unwrap_or_default())
}

impl RowHost for RowConsole<'_> {
    fn row(&mut self, standing: &Standing<'_>) {
        match &self.bar {
            None if self.json => print_json(standing),
            None => print(&describe(standing)),
            Some(bar) if self.json => bar.suspend(|| print_json(standing)),
            Some(bar) if standing.state != State::Done => bar.suspend(|| tell(&describe(standing))),
            Some(_) => {}
        }
        self.bar.iter().filter(|_| standing.result.is_some()).for_each(|bar| bar.inc(1));
        let outputs = standing.result.iter().flat_map(|outcome| &outcome.outputs).filter(|_| !self.json);
        for ((name, value), bar) in outputs.zip(self.bar.iter().cycle()) {
            bar.suspend(|| print(&format!("{}.{name}={value}", standing.row)));
        }
    }
}

#[async_trait]
impl Host for RowConsole<'_> {
    async fn event(&mut self, event: Event<'_>) -> Result<()> {
        match (&self.bar, event) {
            (None, _) => self.console.event(event).await?,
            (Some(bar), Event::Note(note)) => bar.suspend(|| tell(note)),
            _ => {}
        }
        Ok(())
    }

    async fn confirm(&mut self, risk: &Risk) -> bool {
        self.console.confirm(risk).await
    }
}
