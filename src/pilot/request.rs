//! Everything that a run is asked to do, however it was asked.

use std::time::Duration;

use indexmap::IndexMap;

use crate::control::{Allowance, AppLists, Redactor, Result, Rules, Selector, Stop};
use crate::decide::service::setting;
use crate::decide::{DeciderKind, Gate, Values, jev};
use crate::desktop::{self, Venue};

/// All goals of a run together, in bytes. Longer text goes in through a variable.
pub const LONGEST_GOAL: usize = 32_000;
pub const DEFAULT_STEPS: u32 = 60;
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(90);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Clone)]
pub struct Request {
    /// One goal is split into instructions. Several are instructions already.
    pub goals: Vec<String>,
    /// The instructions that an earlier run split the goals into, if there was one.
    pub split: Vec<String>,
    pub venue: Venue,
    pub selector: Selector,
    pub dry_run: bool,
    pub expect: Vec<String>,
    /// Output names, each with the label to read.
    pub read: IndexMap<String, String>,
    pub values: Values,
    pub allowance: Allowance,
    pub foreground: bool,
    pub apps: AppLists,
    pub decider: DeciderKind,
    pub min_confidence: Option<f64>,
    pub max_steps: u32,
    pub timeout: Duration,
    /// How long a locked or busy desktop is waited for.
    pub wait: Duration,
    /// The journal keeps a picture of each step.
    pub record: bool,
    /// What the journal says that the run was for.
    pub origin: Option<String>,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            goals: Vec::new(),
            split: Vec::new(),
            venue: Venue::default(),
            selector: Selector::default(),
            dry_run: false,
            expect: Vec::new(),
            read: IndexMap::new(),
            values: Values::default(),
            allowance: Allowance::default(),
            foreground: false,
            apps: AppLists::default(),
            decider: DeciderKind::default(),
            min_confidence: None,
            max_steps: DEFAULT_STEPS,
            timeout: DEFAULT_TIMEOUT,
            wait: Duration::ZERO,
            record: false,
            origin: None,
        }
    }
}

impl Request {
    pub fn validate(&self) -> Result<()> {
        let length: usize = self.goals.iter().map(String::len).sum();
        let problem = if self.goals.is_empty() || self.goals.iter().any(|goal| goal.trim().is_empty()) {
            "The goal is empty.".to_owned()
        } else if length > LONGEST_GOAL {
            format!("The goal has {length} bytes and the limit is {LONGEST_GOAL}. Pass long text with --var.")
        } else if self.min_confidence.is_some_and(|floor| !(0.0..=1.0).contains(&floor)) {
            "The minimum confidence is a probability, from 0 to 1.".to_owned()
        } else if self.max_steps == 0 {
            "The step limit must be at least 1.".to_owned()
        } else if let Some(path) = self.selector.open.as_ref().filter(|path| !path.exists()) {
            format!("Cannot open {}: there is no such file.", path.display())
        } else {
            return self
                .goals
                .iter()
                .chain(&self.expect)
                .chain(self.read.values())
                .try_for_each(|text| self.values.check(text));
        };
        Err(Stop::invalid(problem))
    }

    pub fn gate(&self) -> Gate {
        self.min_confidence.map_or_else(Gate::default, Gate::with_min_confidence)
    }

    /// Knows this run's secrets and the API keys.
    pub fn redactor(&self) -> Redactor {
        let mut redactor = Redactor::default();
        self.values.teach(&mut redactor);
        let keys = [jev::Settings::find_key().map(|(_, key)| key), setting("JEV_API_KEY"), setting("OPENAI_API_KEY")];
        // A placeholder such as "test", for a local server, would only garble the screen.
        keys.iter().flatten().filter(|key| key.len() >= 12).for_each(|key| redactor.add("API key", key));
        redactor
    }

    /// The deny list of the environment always applies. Its allow list applies unless the request has one.
    pub async fn rules(&self) -> Rules {
        let listed = |name: &str| {
            setting(name).map_or(Vec::new(), |list| list.split(',').map(|app| app.trim().to_owned()).collect())
        };
        let mut apps = self.apps.clone();
        apps.deny.extend(listed("JEV_PILOT_DENY_APPS"));
        if apps.allow.is_empty() {
            apps.allow = listed("JEV_PILOT_ALLOW_APPS");
        }
        Rules { foreground: self.foreground, apps, ancestors: desktop::ancestors().await, redactor: self.redactor() }
    }
}

/// `90s`, `2m`, `500ms`, or a plain number of seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let friendly = || text.parse::<jiff::SignedDuration>().ok()?.try_into().ok();
    let parsed = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(friendly);
    parsed
        .filter(|duration| !duration.is_zero() && *duration <= LONGEST_TIMEOUT)
        .ok_or_else(|| "write a time above zero and up to a week, such as 90s, 2m or 500ms".to_owned())
}
