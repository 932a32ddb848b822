//! Splitting a compound goal once, by an LLM that has no tools and sees nothing from the screen.

use std::time::Duration;

use async_openai::config::OpenAIConfig;
use async_openai::error::OpenAIError;
use async_openai::types::chat::{
    ChatCompletionRequestSystemMessage, ChatCompletionRequestUserMessage, CreateChatCompletionRequest, ResponseFormat,
    ResponseFormatJsonSchema,
};
use serde::Deserialize;

use super::naming;
use crate::control::{Result, Stop};
use crate::deadline::Deadline;
use crate::decide::service::{self, Endpoint, setting};
use crate::decide::wording::{from_verb, is_verb};
use crate::decide::{Instruction, Values};
use crate::screen::words::{has_phrase, quoted, words};

const DEFAULT_BASE_URL: &str = "https://api.openai.com/v1";
const MOST_INSTRUCTIONS: usize = 24;
const LONGEST_REPLY: usize = 32_000;

#[derive(Clone)]
pub struct Splitter {
    pub endpoint: Endpoint,
    pub key: Option<String>,
    pub model: String,
    pub patience: Duration,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reply {
    instructions: Vec<String>,
}

impl Splitter {
    /// `None` unless a model is named.
    pub fn from_environment() -> Result<Option<Self>> {
        let Some(model) = setting("JEV_PILOT_LLM_MODEL") else { return Ok(None) };
        let endpoint =
            Endpoint::parse("OPENAI_BASE_URL", setting("OPENAI_BASE_URL").as_deref().unwrap_or(DEFAULT_BASE_URL))?;
        let key = setting("OPENAI_API_KEY").map(|key| service::key("OPENAI_API_KEY", key)).transpose()?;
        let patience = Duration::from_secs(service::number_setting("JEV_PILOT_LLM_TIMEOUT")?.unwrap_or(20).into());
        Ok(Some(Self { endpoint, key, model, patience }))
    }

    /// The inner error is a clause that says why there is no split. The goal can still be pursued whole.
    pub async fn split(
        &self,
        goal: &Instruction,
        values: &Values,
        deadline: &Deadline,
    ) -> Result<Result<Vec<Instruction>, String>, Stop> {
        let reply = deadline.wait("the LLM", tokio::time::timeout(self.patience, self.ask(&goal.text))).await?;
        Ok(reply
            .unwrap_or_else(|_| Err("it did not answer in time".to_owned()))
            .and_then(|content| accept(goal, values, &content)))
    }

    async fn ask(&self, goal: &str) -> Result<String, String> {
        let config =
            OpenAIConfig::new().with_api_base(self.endpoint.root()).with_api_key(self.key.clone().unwrap_or_default());
        let http = self.endpoint.client().map_err(|error| service::root_cause(&error))?;
        let mut schema = schemars::schema_for!(Reply);
        schema.remove("$schema");
        let json_schema = ResponseFormatJsonSchema {
            name: "plan".to_owned(),
            description: None,
            schema: schema.to_value(),
            strict: Some(true),
        };
        let request = CreateChatCompletionRequest {
            model: self.model.clone(),
            messages: vec![
                ChatCompletionRequestSystemMessage::from(include_str!("../../prompts/split.md")).into(),
                ChatCompletionRequestUserMessage::from(goal).into(),
            ],
            response_format: Some(ResponseFormat::JsonSchema { json_schema }),
            ..Default::default()
        };
        tracing::info!("to the LLM: {}", serde_json::to_string(&request).unwrap_or_default());
        let response =
            async_openai::Client::build(http, config).chat().create(request).await.map_err(|error| match error {
                OpenAIError::ApiError(error) => format!("it answered with the error {}", quoted(&error.to_string())),
                OpenAIError::JSONDeserialize(..) => "its reply is not a chat completion".to_owned(),
                other => format!("it cannot be reached: {}", service::root_cause(&other)),
            })?;
        let message = response.choices.into_iter().next().map(|choice| choice.message);
        match message.map(|message| (message.content, message.refusal)) {
            Some((_, Some(refusal))) => Err(format!("it refused: {}", quoted(&refusal))),
            Some((Some(content), _)) => Ok(content),
            _ => Err("its reply is empty".to_owned()),
        }
    }
}

/// Takes a split only if it keeps what the user wrote, and adds no text that was not asked for.
fn accept(goal: &Instruction, values: &Values, content: &str) -> Result<Vec<Instruction>, String> {
    if content.len() > LONGEST_REPLY {
        return Err(format!("its reply is longer than {LONGEST_REPLY} bytes"));
    }
    let reply: Reply =
        serde_json::from_str(content).map_err(|_| "its reply is not a list of instructions".to_owned())?;
    let split: Vec<Instruction> = reply.instructions.iter().map(|text| Instruction::new(text)).collect();
    if split.is_empty()
        || split.len() > MOST_INSTRUCTIONS
        || split.iter().any(|instruction| instruction.text.is_empty())
    {
        return Err(format!(
            "it gave {} instructions, where 1 to {MOST_INSTRUCTIONS} are taken and none may be empty",
            split.len()
        ));
    }
    let kept: Vec<&str> = split.iter().flat_map(Instruction::literals).collect();
    let count =
        |literals: &mut dyn Iterator<Item = &str>, wanted: &str| literals.filter(|literal| *literal == wanted).count();
    if let Some(lost) =
        goal.literals().find(|literal| count(&mut kept.iter().copied(), literal) < count(&mut goal.literals(), literal))
    {
        return Err(format!("it altered or dropped {}", quoted(lost)));
    }
    let joined = reply.instructions.join("\n");
    let (before, after) = (values.names_in(&goal.text), values.names_in(&joined));
    if let Some(name) =
        before.iter().find(|name| !after.contains(name)).or(after.iter().find(|name| !before.contains(name)))
    {
        return Err(format!("it added or dropped {{{name}}}"));
    }
    let is_new = |literal: &&&str| {
        !goal.text.to_lowercase().contains(&literal.to_lowercase()) && goal.literals().all(|own| own != **literal)
    };
    if let Some(invented) = kept.iter().find(is_new).filter(|_| !goal.asks_for_writing()) {
        return Err(format!("it made up {}", quoted(invented)));
    }
    // Small models reply with the text itself, or with steps of their own.
    let asked = words(&goal.text);
    let belongs = |one: &Instruction| {
        let has_verb = from_verb(&one.tokens).first().is_some_and(is_verb);
        has_verb
            || (!goal.asks_for_writing() && words(&one.text).iter().any(|word| word.len() > 3 && asked.contains(word)))
    };
    if let Some(stray) = split.iter().find(|one| !belongs(one)) {
        return Err(format!("{} is not an instruction from the goal", quoted(&stray.text)));
    }
    let places = split.iter().flat_map(naming::mentions).filter(|mention| mention.leading);
    if let Some(app) = places.into_iter().find(|app| !has_phrase(&asked, &words(&app.name).join(" "))) {
        return Err(format!("it made up the app {}", quoted(&app.name)));
    }
    let said = words(&joined);
    let data = words(&goal.unquoted())
        .into_iter()
        .filter(|word| word.contains(['@', '.']) || word.chars().filter(char::is_ascii_digit).count() > 1);
    match data.into_iter().find(|word| !said.contains(word)) {
        Some(lost) => Err(format!("it altered or dropped {}", quoted(&lost))),
        None => Ok(split),
    }
}
