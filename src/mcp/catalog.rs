//! Which commands make up which tool. Schemas come from the commands' own types.

use indexmap::IndexMap;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::control::{Allowance, Result, Selector, Stop};
use crate::toolbox::{Call, Command, Setup};

struct Group {
    name: &'static str,
    /// A tool of one command is described by that command too.
    about: &'static str,
    commands: &'static [&'static str],
    writes: bool,
}

const GROUPS: [Group; 8] = [
    Group {
        name: "run_goal",
        about: "The fewest calls for a task of several steps.",
        commands: &["run_goal"],
        writes: true,
    },
    Group { name: "observe", about: "", commands: &["observe"], writes: false },
    Group {
        name: "act",
        about: "Chain steps with `then`. If unsure it sends nothing and returns candidates.",
        commands: &["act"],
        writes: true,
    },
    Group { name: "extract", about: "", commands: &["extract"], writes: false },
    Group { name: "snapshot", about: "", commands: &["snapshot"], writes: false },
    Group {
        name: "look",
        about: "Read, by `command`:",
        commands: &["apps", "windows", "find", "wait", "menu", "screenshot", "ocr", "guard"],
        writes: false,
    },
    Group {
        name: "input",
        about: "Operate one element and check the effect, by `command`:",
        commands: &["click", "fill", "type", "paste", "press", "scroll", "hover", "drag", "perform", "menu"],
        writes: true,
    },
    Group { name: "manage", about: "By `command`:", commands: &["app", "window"], writes: true },
];

/// Where a call applies.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Scope {
    /// Name or bundle id
    app: Option<String>,
    pid: Option<u32>,
    /// Part of a title
    window: Option<String>,
    window_id: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
struct Sight {
    /// Also read text from the window's picture
    #[serde(default)]
    ocr: bool,
}

/// What a write may do.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Leave {
    /// Labels of destructive controls that the user permits
    #[serde(default)]
    allow: Vec<String>,
    #[serde(default)]
    dry_run: bool,
}

/// One command's part of a schema.
struct Shape {
    about: String,
    properties: JsonObject,
    required: Vec<Value>,
}

impl Shape {
    fn new(schema: &Value) -> Self {
        let mut properties = schema["properties"].as_object().cloned().unwrap_or_default();
        properties.shift_remove("command");
        let required =
            schema["required"].as_array().into_iter().flatten().filter(|name| *name != "command").cloned().collect();
        Self { about: schema["description"].as_str().unwrap_or_default().replace('\n', " "), properties, required }
    }
}

/// Flat, and without what tells a model nothing: clients choke on references and unions, and every byte is read.
fn schema_of<T: JsonSchema>() -> Value {
    let trim = |schema: &mut Schema| {
        ["default", "format", "minimum", "maximum", "additionalProperties"]
            .iter()
            .for_each(|key| _ = schema.remove(*key));
        if let Some(Value::Array(types)) = schema.get("type").cloned() {
            schema.insert("type".to_owned(), types[0].clone());
        }
        if let Some(Value::Array(values)) = schema.get_mut("enum") {
            values.retain(|value| !value.is_null());
        }
    };
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.with_transform(RecursiveTransform(trim)).into_generator().into_root_schema_for::<T>().to_value()
}

pub struct Catalog {
    read_only: bool,
    destructive: bool,
    commands: IndexMap<String, Shape>,
    scope: Shape,
    sight: Shape,
    leave: Shape,
}

impl Catalog {
    pub fn new(setup: &Setup) -> Self {
        let schema = schema_of::<Command>();
        let named = |variant: &Value| {
            Some((variant["properties"]["command"]["const"].as_str()?.to_owned(), Shape::new(variant)))
        };
        Self {
            read_only: setup.read_only,
            destructive: !setup.no_destructive,
            commands: schema["oneOf"].as_array().into_iter().flatten().filter_map(named).collect(),
            scope: Shape::new(&schema_of::<Scope>()),
            sight: Shape::new(&schema_of::<Sight>()),
            leave: Shape::new(&schema_of::<Leave>()),
        }
    }

    fn groups(&self) -> impl Iterator<Item = &'static Group> {
        GROUPS.iter().filter(|group| !(group.writes && self.read_only))
    }

    /// The arguments that a command takes in a tool. A tool that only reads has no menu path to run.
    fn arguments<'a>(&'a self, group: &Group, command: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
        let writes = group.writes;
        let own = self.commands[command].properties.iter().filter(move |(name, _)| writes || *name != "path");
        let sees = Command::SEERS.contains(&command);
        own.chain(self.sight.properties.iter().filter(move |_| sees))
            .chain(&self.scope.properties)
            .chain(self.leave.properties.iter().filter(move |_| writes))
    }

    pub fn tools(&self) -> Vec<Tool> {
        self.groups().map(|group| self.tool(group)).collect()
    }

    fn tool(&self, group: &Group) -> Tool {
        let mut properties = JsonObject::new();
        let (about, required) = if let [only] = group.commands {
            let shape = &self.commands[*only];
            (format!("{}. {}", shape.about, group.about), shape.required.clone())
        } else {
            properties.insert("command".to_owned(), json!({"type": "string", "enum": group.commands}));
            let line = |command: &&str| {
                let shape = &self.commands[*command];
                let own = self
                    .arguments(group, command)
                    .map(|(name, _)| name.as_str())
                    .filter(|name| shape.properties.contains_key(*name));
                let own: Vec<&str> = own.filter(|name| !matches!(*name, "role" | "within")).collect();
                format!("\n{command}({}): {}", own.join(", "), shape.about)
            };
            (group.about.to_owned() + &group.commands.iter().map(line).collect::<String>(), vec![json!("command")])
        };
        for (name, schema) in group.commands.iter().flat_map(|command| self.arguments(group, command)) {
            let known = properties.entry(name).or_insert_with(|| schema.clone());
            if let (Some(Value::Array(values)), Some(more)) = (known.get_mut("enum"), schema["enum"].as_array()) {
                values.extend(more.iter().filter(|value| !values.contains(value)).cloned().collect::<Vec<_>>());
            }
        }
        let mut schema =
            JsonObject::from_iter([("type".to_owned(), json!("object")), ("properties".to_owned(), properties.into())]);
        schema.extend((!required.is_empty()).then(|| ("required".to_owned(), required.into())));
        let hints = ToolAnnotations::new().read_only(!group.writes).destructive(group.writes && self.destructive);
        Tool::new(group.name, about.trim_end().to_owned(), schema).annotate(hints)
    }

    /// `None` if there is no such tool.
    pub fn call(&self, tool: &str, arguments: JsonObject) -> Option<Result<Call>> {
        self.groups().find(|group| group.name == tool).map(|group| self.parse(group, arguments))
    }

    fn parse(&self, group: &Group, mut arguments: JsonObject) -> Result<Call> {
        arguments.retain(|_, value| !value.is_null());
        let given = arguments.shift_remove("command");
        let command = match group.commands {
            [only] => Some(only),
            several => several.iter().find(|command| given.as_ref().is_some_and(|given| given == **command)),
        };
        let command = *command
            .ok_or_else(|| Stop::invalid(format!("`command` must be one of: {}.", group.commands.join(", "))))?;
        // A misspelt `dryRun` must not become a real write.
        if let Some(unknown) =
            arguments.keys().find(|given| self.arguments(group, command).all(|(name, _)| name != *given))
        {
            let known: Vec<&str> = self.arguments(group, command).map(|(name, _)| name.as_str()).collect();
            return Err(Stop::invalid(format!(
                "{command} has no argument {unknown:?}. It takes: {}.",
                known.join(", ")
            )));
        }
        arguments.insert("command".to_owned(), command.into());
        let arguments = Value::Object(arguments);
        let bad = |error: serde_json::Error| Stop::invalid(format!("The arguments of {command} do not fit: {error}."));
        let (scope, leave) =
            (Scope::deserialize(&arguments).map_err(bad)?, Leave::deserialize(&arguments).map_err(bad)?);
        let window = scope.window_id.map(|id| id.to_string()).or(scope.window);
        Ok(Call {
            command: Command::deserialize(&arguments).map_err(bad)?,
            selector: Selector { app: scope.app, pid: scope.pid, window, open: None },
            allowance: Allowance { labels: leave.allow, everything: false },
            dry_run: leave.dry_run,
            ocr: Sight::deserialize(&arguments).map_err(bad)?.ocr,
        })
    }
}
