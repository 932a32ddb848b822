//! Automation files. Their keys are the flags of a run, taken from the flags' own definition.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use indexmap::IndexMap;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::schedule::Times;
use crate::control::{Redactor, Result, Stop};
use crate::pilot::files::{cannot, check_version, read_text};

const VERSION: u32 = 1;
const OWN_KEYS: [&str; 4] = ["version", "schedule", "each", "encoding"];
const LARGEST: u64 = 1 << 20;

/// Flags by their long name, each with its values. A switch has none.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Flags(IndexMap<String, Vec<String>>);

#[derive(Debug, Clone, Default)]
pub struct Automation {
    pub flags: Flags,
    pub schedule: Option<Times>,
    /// The CSV file to run for, and its encoding.
    pub each: Option<PathBuf>,
    pub encoding: Option<String>,
}

#[derive(PartialEq, Eq)]
enum Shape {
    Switch,
    One,
    List,
    /// `NAME=VALUE` pairs.
    Table,
}

fn shape(flag: &Arg) -> Shape {
    match flag.get_action() {
        ArgAction::SetTrue => Shape::Switch,
        ArgAction::Append if placeholder(flag).contains('=') => Shape::Table,
        ArgAction::Append => Shape::List,
        _ => Shape::One,
    }
}

fn placeholder(flag: &Arg) -> &str {
    flag.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str())
}

fn long(flag: &Arg) -> &str {
    flag.get_long().unwrap_or_default()
}

fn key(flag: &Arg) -> String {
    match long(flag) {
        name @ ("var" | "secret") => format!("{name}s"),
        name => name.replace('-', "_"),
    }
}

impl Flags {
    /// Those of `definition` that a command line gave.
    pub fn given(matches: &ArgMatches, definition: &Command) -> Self {
        let given = definition
            .get_arguments()
            .filter(|flag| matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine));
        let with_values = given.map(|flag| {
            let raw =
                matches.get_raw(flag.get_id().as_str()).into_iter().flatten().filter(|_| shape(flag) != Shape::Switch);
            (long(flag).to_owned(), raw.map(|value| value.to_string_lossy().into_owned()).collect())
        });
        Self(with_values.collect())
    }

    /// A repeatable flag of `other` adds its values, and any other takes the place of ours.
    pub fn overlay(&mut self, other: Self, definition: &Command) {
        for (name, values) in other.0 {
            let adds = definition.get_arguments().any(|flag| long(flag) == name && shape(flag) != Shape::One);
            let ours = self.0.entry(name).or_default();
            if adds { ours.extend(values) } else { *ours = values }
        }
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.0.insert(name.to_owned(), vec![value.into()]);
    }

    pub fn remove(&mut self, name: &str) -> bool {
        self.0.shift_remove(name).is_some()
    }

    /// Parses them as the command line would. The error is its first sentence.
    pub fn parse(&self, definition: &Command) -> Result<ArgMatches, String> {
        let words = self.0.iter().flat_map(|(name, values)| {
            let switch = values.is_empty().then(|| format!("--{name}"));
            values.iter().map(move |value| format!("--{name}={value}")).chain(switch)
        });
        definition.clone().no_binary_name(true).try_get_matches_from(words).map_err(|error| {
            let message = error.to_string();
            let first = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            crate::screen::words::one_line(first)
        })
    }
}

/// A file's text, for messages that name a line.
struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    fn fault(&self, offset: usize, what: &str) -> Stop {
        let line = self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        Stop::invalid(format!("{}, line {line}: {}.", self.path.display(), what.trim_end_matches(['.', '\n'])))
    }

    /// Numbers and dates stay as they were written.
    fn scalar(&self, name: &str, value: &Spanned<DeValue>) -> Result<String> {
        match value.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Array(_) | DeValue::Table(_) => {
                Err(self.fault(value.span().start, &format!("{name} takes one value")))
            }
            _ => Ok(self.text[value.span()].to_owned()),
        }
    }

    /// A relative path starts at the file's folder, since a scheduler starts anywhere.
    fn path(&self, written: &str) -> PathBuf {
        match written.strip_prefix("~/").zip(dirs::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => self.path.parent().unwrap_or(self.path).join(written),
        }
    }

    /// `None` for a switch that is off, and for an empty list.
    fn values(&self, name: &str, flag: &Arg, value: &Spanned<DeValue>) -> Result<Option<Vec<String>>> {
        let values: Vec<String> = match (shape(flag), value.get_ref()) {
            (Shape::Switch, DeValue::Boolean(on)) => return Ok(on.then(Vec::new)),
            (Shape::Switch, _) => {
                return Err(self.fault(value.span().start, &format!("{name} is true or false, without quotes")));
            }
            (Shape::Table, DeValue::Table(pairs)) => {
                let pair = |(name, value): (&Spanned<_>, _)| {
                    let name: &std::borrow::Cow<str> = name.get_ref();
                    Ok(format!("{name}={}", self.scalar(name, value)?))
                };
                pairs.iter().map(pair).collect::<Result<_>>()?
            }
            (Shape::List | Shape::Table, DeValue::Array(items)) => {
                items.iter().map(|item| self.scalar(name, item)).collect::<Result<_>>()?
            }
            _ if placeholder(flag) == "PATH" => {
                vec![self.path(&self.scalar(name, value)?).to_string_lossy().into_owned()]
            }
            _ => vec![self.scalar(name, value)?],
        };
        Ok(Some(values).filter(|values| !values.is_empty()))
    }
}

impl Automation {
    pub fn read(path: &Path, definition: &Command) -> Result<Self> {
        if path.metadata().is_ok_and(|file| file.len() > LARGEST) {
            return Err(Stop::invalid(format!("{} is over 1 MB, which no automation file is.", path.display())));
        }
        let (text, _) = read_text(path, None)?;
        let source = Source { path, text: &text };
        let table = DeTable::parse(&text).map_err(|error| {
            let at = error.span().map_or(0, |span| span.start);
            let hint = match text.get(at..).and_then(|rest| rest.chars().next()) {
                Some('“' | '”' | '‘' | '’') => ". Use straight quotes",
                Some(space) if space.is_whitespace() && !space.is_ascii() => ". Use a plain space",
                _ => "",
            };
            source.fault(at, &format!("{}{hint}", error.message()))
        })?;
        let mut entries: Vec<_> = table.get_ref().iter().collect();
        // A newer file's keys may all be unknown, so its version is what to complain about.
        entries.sort_by_key(|(name, _)| (name.get_ref() != "version", name.span().start));
        let mut automation = Self::default();
        for (name, value) in entries {
            let (at, name) = (name.span().start, name.get_ref().as_ref());
            let text = || source.scalar(name, value);
            match name {
                "version" => {
                    let version = text()?.parse().map_err(|_| source.fault(at, "version is a whole number"))?;
                    check_version(path, version, VERSION)?
                }
                "schedule" => {
                    automation.schedule = Some(text()?.parse().map_err(|why: String| source.fault(at, &why))?)
                }
                "each" => automation.each = Some(source.path(&text()?)),
                "encoding" => automation.encoding = Some(text()?),
                _ => {
                    let flag = flag_for(name, definition).map_err(|why| source.fault(at, &why))?;
                    let Some(values) = source.values(name, flag, value)? else { continue };
                    if shape(flag) == Shape::Table {
                        check_swallowed(value, definition, &source)?;
                    }
                    automation.flags.overlay(Flags([(long(flag).to_owned(), values)].into()), definition);
                    automation.flags.parse(definition).map_err(|why| source.fault(at, &why))?;
                }
            }
        }
        if !automation.flags.0.contains_key("goal") {
            return Err(Stop::invalid(format!(
                "{} has no goal. Add a line such as goal = \"click Save\".",
                path.display()
            )));
        }
        Ok(automation)
    }

    /// Writes a new file. One that exists is left alone.
    pub fn write(flags: &Flags, path: &Path, definition: &Command, redactor: &Redactor) -> Result<()> {
        let string = |text: &str| toml::Value::from(redactor.redact_prose(text)).to_string();
        let mut text = format!("version = {VERSION}\n# schedule = \"0 9 * * 1-5\"\n");
        for flag in definition.get_arguments() {
            let Some(values) = flags.0.get(long(flag)) else { continue };
            let value = match (shape(flag), &values[..]) {
                (Shape::Switch, _) => "true".to_owned(),
                (Shape::Table, pairs) => {
                    let pairs = pairs.iter().filter_map(|pair| pair.split_once('='));
                    let table = pairs.map(|(name, value)| (name.to_owned(), redactor.redact_prose(value).into()));
                    toml::Value::Table(table.collect()).to_string()
                }
                (_, [only]) if placeholder(flag) == "PATH" => {
                    string(&std::path::absolute(only).map_err(cannot("find", Path::new(only)))?.to_string_lossy())
                }
                (_, [only]) => string(only),
                (_, many) => {
                    format!("[\n{}]", many.iter().map(|one| format!("  {},\n", string(one))).collect::<String>())
                }
            };
            text += &format!("{} = {value}\n", key(flag));
        }
        let file = std::fs::File::options().write(true).create_new(true).mode(0o600).open(path);
        file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(cannot("write", path))
    }
}

fn flag_for<'a>(name: &str, definition: &'a Command) -> Result<&'a Arg, String> {
    let is_it = |flag: &&Arg| key(flag) == name || long(flag) == name;
    definition.get_arguments().find(is_it).ok_or_else(|| {
        let keys = definition.get_arguments().map(key).chain(OWN_KEYS.map(str::to_owned));
        let likeness = |key: &String| strsim::jaro_winkler(key, &name.to_lowercase());
        let nearest = keys.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
        format!("there is no key {}. The nearest is \"{nearest}\"", crate::screen::words::quoted(name))
    })
}

/// A line added at the end of a file lands in its last table, where `sandbox = true` would quietly be a variable.
fn check_swallowed(value: &Spanned<DeValue>, definition: &Command, source: &Source) -> Result<()> {
    let DeValue::Table(pairs) = value.get_ref() else { return Ok(()) };
    let is_key = |name: &str| name == "schedule" || definition.get_arguments().any(|flag| key(flag) == name);
    let mut names = pairs.iter().map(|(name, _)| name);
    let has_heading = source.text[value.span()].starts_with('[');
    match names
        .find(|name| has_heading && is_key(name.get_ref()) && !source.text.contains(&format!("{{{}}}", name.get_ref())))
    {
        Some(name) => Err(source.fault(
            name.span().start,
            &format!(
                "{} is a key, but here it belongs to the table above it. Move it above the first [table]",
                name.get_ref()
            ),
        )),
        None => Ok(()),
    }
}
