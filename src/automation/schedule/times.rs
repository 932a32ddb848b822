//! A cron expression, and the same times as each scheduler writes them.

use std::str::FromStr;

use croner::Cron;
use jiff::ZonedDateTime;
use serde::{Deserialize, Serialize};

use crate::screen::words::quoted;

const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

/// The values that a field allows. `None` is all of them.
pub type Field = Option<Vec<u16>>;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Times {
    written: String,
    cron: Box<Cron>,
}

/// Times at which every field matches.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Calendar {
    pub minutes: Field,
    pub hours: Field,
    pub days: Field,
    pub months: Field,
    /// Sunday is 0.
    pub weekdays: Field,
}

impl FromStr for Times {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let written = crate::screen::words::one_line(text);
        let fault = |why: &str| {
            format!(
                "{} is no schedule: {why}. Write minute, hour, day, month and weekday, as in \"0 9 * * 1-5\"",
                quoted(text)
            )
        };
        if !written.starts_with('@') && written.split(' ').count() != 5 {
            return Err(fault("it does not have five fields"));
        }
        let cron: Cron = written.parse().map_err(|error| fault(format!("{error}").trim_end_matches('.')))?;
        let pattern = &cron.pattern;
        if pattern.days.has_modifiers() || pattern.days_of_week.has_modifiers() || pattern.matches_dom_and_dow() {
            return Err(fault("the system's schedulers do not all have L, W, # and +"));
        }
        let times = Self { written, cron: Box::new(cron) };
        if times.after(&ZonedDateTime::now()).is_none() { Err(fault("that day never comes")) } else { Ok(times) }
    }
}

impl TryFrom<String> for Times {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Times> for String {
    fn from(times: Times) -> Self {
        times.written
    }
}

impl std::fmt::Display for Times {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.written)
    }
}

impl Times {
    pub fn after(&self, moment: &ZonedDateTime) -> Option<ZonedDateTime> {
        self.cron.find_next_occurrence(moment, false).ok()
    }

    /// As cron has it, a day and a weekday that are both given are alternatives.
    fn fields(&self) -> Calendar {
        let pattern = &self.cron.pattern;
        let field = |values: Vec<u16>, all: usize| Some(values).filter(|values| values.len() < all);
        let mut weekdays: Vec<u16> = pattern.days_of_week.values().into_iter().map(|day| day % 7).collect();
        weekdays.sort_unstable();
        weekdays.dedup();
        let (days, weekdays) = (field(pattern.days.values(), 31), field(weekdays, 7));
        let alternatives = !pattern.is_dom_wildcard() && !pattern.is_dow_wildcard();
        let every_day = alternatives && (days.is_none() || weekdays.is_none());
        Calendar {
            minutes: field(pattern.minutes.values(), 60),
            hours: field(pattern.hours.values(), 24),
            days: days.filter(|_| !every_day),
            months: field(pattern.months.values(), 12),
            weekdays: weekdays.filter(|_| !every_day),
        }
    }

    /// One, or two if a day and a weekday are alternatives.
    pub fn calendars(&self) -> Vec<Calendar> {
        match self.fields() {
            both @ Calendar { days: Some(_), weekdays: Some(_), .. } => {
                vec![Calendar { weekdays: None, ..both.clone() }, Calendar { days: None, ..both }]
            }
            one => vec![one],
        }
    }

    /// In numbers and ranges, which every cron reads alike.
    pub fn for_cron(&self) -> String {
        let Calendar { minutes, hours, days, months, weekdays } = self.fields();
        [minutes, hours, days, months, weekdays].map(|field| spell(&field, "-", |value| value.to_string())).join(" ")
    }
}

impl Calendar {
    pub fn for_systemd(&self) -> String {
        let [minutes, hours, days, months] = [&self.minutes, &self.hours, &self.days, &self.months]
            .map(|field| spell(field, "..", |value| format!("{value:02}")));
        // Listed one by one, since its week starts on Monday and a range cannot wrap.
        let names = self.weekdays.iter().flatten().map(|day| WEEKDAYS[usize::from(*day)]).collect::<Vec<_>>().join(",");
        format!("{names} *-{months}-{days} {hours}:{minutes}:00").trim_start().to_owned()
    }
}

fn spell(field: &Field, through: &str, number: impl Fn(u16) -> String) -> String {
    let Some(values) = field else { return "*".to_owned() };
    let spans = values.chunk_by(|a, b| a + 1 == *b).map(|span| match *span {
        [first, .., last] => format!("{}{through}{}", number(first), number(last)),
        _ => number(span[0]),
    });
    spans.collect::<Vec<_>>().join(",")
}
