//! One run for each row of a CSV file, with no row committed twice and none lost without a word.

mod clerk;
mod ledger;
mod table;

use std::path::Path;
use std::time::Instant;

use indexmap::IndexMap;
use serde::Serialize;

pub use ledger::State;
pub use table::{Row, Table};

use self::clerk::Clerk;
use self::ledger::{Key, Ledger};
use super::{Runner, Store};
use crate::control::{Reason, Result, Selector, Stop};
use crate::desktop::Venue;
use crate::pilot::{Host, Outcome, Request, Status};

/// After this many rows have failed one after another, the fault is not the rows'.
const MOST_FAILURES: usize = 3;

/// Where one row stands.
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename = "row")]
pub struct Standing<'a> {
    pub row: usize,
    pub line: usize,
    pub state: State,
    pub values: &'a IndexMap<String, String>,
    /// Of its run, if it had one just now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<&'a Outcome>,
}

/// A host that is also told about rows.
pub trait RowHost: Host {
    fn row(&mut self, standing: &Standing<'_>);
}

pub struct Batch {
    pub table: Table,
    keys: Vec<Key>,
    ledger: Ledger,
}

impl Batch {
    pub fn open(store: &Store, request: &Request, path: &Path, encoding: Option<&str>) -> Result<Self> {
        let values = &request.values;
        let texts = request.goals.iter().chain(&request.expect).chain(request.read.values());
        let usable: Vec<&str> =
            texts.flat_map(|text| values.names_in(text)).filter(|name| !values.secrets.contains_key(*name)).collect();
        if usable.is_empty() {
            return Err(Stop::invalid("The goal has no {NAME} for a column to fill, so every row would do the same."));
        }
        let needed: Vec<&str> = usable.iter().copied().filter(|name| !values.vars.contains_key(*name)).collect();
        let table = Table::read(path, encoding, &needed, &usable)?;
        let ledger = Ledger::open(store, &table)?;
        Ok(Self { keys: ledger.keys(&table.rows), table, ledger })
    }

    /// The numbers of the rows in this state.
    pub fn rows_that_are(&self, state: State) -> Vec<usize> {
        (1..).zip(&self.keys).filter(|(_, key)| self.ledger.state(key) == state).map(|(number, _)| number).collect()
    }

    /// Takes a person's word on rows that were set aside: all of it, or none.
    pub fn resolve(&mut self, verdicts: &[(usize, State)]) -> Result<()> {
        let aside = self.rows_that_are(State::Unknown);
        if let Some((number, _)) = verdicts.iter().find(|(number, _)| !aside.contains(number)) {
            let those = if aside.is_empty() { "None is".to_owned() } else { format!("Set aside: {}", listed(&aside)) };
            return Err(Stop::invalid(format!(
                "Row {number} is not set aside, so there is nothing to resolve. {those}."
            )));
        }
        verdicts.iter().try_for_each(|(number, state)| self.ledger.record(&self.keys[number - 1], *state))
    }

    fn tell(&self, number: usize, result: Option<&Outcome>, host: &mut impl RowHost) {
        let (row, state) = (&self.table.rows[number - 1], self.ledger.state(&self.keys[number - 1]));
        host.row(&Standing { row: number, line: row.line, state, values: &row.values, result });
    }

    fn request_for(&self, number: usize, request: &Request) -> Request {
        let mut request = request.clone();
        let texts = request.goals.iter().chain(&request.expect).chain(request.read.values());
        let used: Vec<&str> = texts.flat_map(|text| request.values.names_in(text)).collect();
        let values =
            self.table.rows[number - 1].values.clone().into_iter().filter(|(name, _)| used.contains(&name.as_str()));
        let values: Vec<(String, String)> = values.collect();
        request.values.vars.extend(values);
        request.origin = request.origin.map(|file| format!("{file}, row {number}"));
        request
    }

    /// Shows every row, and rehearses the first that is still to do.
    pub async fn rehearse(&self, runner: &mut Runner<'_>, request: &Request, host: &mut impl RowHost) -> Outcome {
        (1..=self.keys.len()).for_each(|number| self.tell(number, None, host));
        let [pending, done, aside] =
            [State::Pending, State::Done, State::Unknown].map(|state| self.rows_that_are(state));
        let outcome = match pending.first() {
            Some(&first) => runner.run(&self.request_for(first, request), host).await,
            None => Outcome { status: Status::Planned, ..Outcome::default() },
        };
        let counts =
            format!("Rows to enter: {}. Done before: {}. Set aside: {}.", pending.len(), done.len(), aside.len());
        Outcome { message: format!("{counts} {}", outcome.message).trim_end().to_owned(), ..outcome }
    }

    pub async fn run(&mut self, runner: &mut Runner<'_>, request: &Request, host: &mut impl RowHost) -> Outcome {
        let (began, done_before) = (Instant::now(), self.rows_that_are(State::Done).len());
        self.rows_that_are(State::Unknown).into_iter().for_each(|number| self.tell(number, None, host));
        let (mut request, mut total) = (request.clone(), Outcome::default());
        let (mut failure, mut in_a_row, mut halted) = (None, 0, false);
        for number in self.rows_that_are(State::Pending) {
            let (for_row, key) = (self.request_for(number, &request), &self.keys[number - 1]);
            let mut clerk = Clerk::new(&mut self.ledger, key, host);
            let mut outcome = runner.run(&for_row, &mut clerk).await;
            if let Venue::Url(_) = request.venue {
                // Each run starts on the page, wherever the last one ended.
                runner.close().await;
            } else if let (Some((pid, window)), Some(_)) = (clerk.began_in, &request.selector.open) {
                // Opening the file again could lose what is not saved yet.
                request.selector = Selector { pid: Some(pid), window: Some(window.to_string()), ..Selector::default() };
            }
            if outcome.status == Status::Done
                && let Err(stop) = self.ledger.record(key, State::Done)
            {
                outcome = stop.into();
            }
            total.actions += outcome.actions;
            total.jev_calls += outcome.jev_calls;
            total.llm_calls += outcome.llm_calls;
            total.input_tokens += outcome.input_tokens;
            self.tell(number, Some(&outcome), host);
            in_a_row = if outcome.status == Status::Done { 0 } else { in_a_row + 1 };
            halted = in_a_row >= MOST_FAILURES || concerns_every_row(&outcome);
            if outcome.status != Status::Done && (halted || failure.is_none()) {
                failure = Some((number, outcome));
            }
            if halted {
                break;
            }
        }
        self.sum_up(Outcome { ms: began.elapsed().as_millis() as u64, ..total }, done_before, failure, halted)
    }

    fn sum_up(&self, total: Outcome, done_before: usize, failure: Option<(usize, Outcome)>, halted: bool) -> Outcome {
        let [pending, done, aside] =
            [State::Pending, State::Done, State::Unknown].map(|state| self.rows_that_are(state));
        let mut message = format!("Rows done: {} of {}", done.len(), self.keys.len());
        message += &if done_before > 0 { format!(" ({done_before} before this run).") } else { ".".to_owned() };
        if let Some((number, outcome)) = &failure {
            message += &format!(
                " {} row {number}: {}",
                if halted { "Stopped at" } else { "The first to fail was" },
                outcome.message
            );
        }
        if !pending.is_empty() {
            message += &format!(" Not entered, and tried by the next run: {}.", listed(&pending));
        }
        if let Some(first) = aside.first() {
            message += &format!(
                " Set aside, since the app may or may not have them: {}. Look in the app, then add --resolve {first}=done or --resolve {first}=retry.",
                listed(&aside)
            );
        }
        let (status, reason, run) = match failure {
            Some((_, outcome)) => (outcome.status, outcome.reason, outcome.run),
            None if aside.is_empty() => (Status::Done, None, None),
            None => (Status::Unverified, Some(Reason::Unverified), None),
        };
        Outcome { status, reason, message, run, ..total }
    }
}

fn concerns_every_row(outcome: &Outcome) -> bool {
    use Reason::*;
    matches!(outcome.status, Status::Interrupted | Status::Blocked | Status::Invalid)
        || matches!(outcome.reason, Some(Storage | AppNotFound | AppGone | AppNotResponding | ForegroundRequired))
}

/// `row 3`, or `rows 3, 7-9`.
fn listed(numbers: &[usize]) -> String {
    let spans = numbers.chunk_by(|a, b| a + 1 == *b).map(|span| match span {
        [first, .., last] => format!("{first}-{last}"),
        _ => span[0].to_string(),
    });
    format!("{} {}", if numbers.len() == 1 { "row" } else { "rows" }, spans.collect::<Vec<_>>().join(", "))
}
