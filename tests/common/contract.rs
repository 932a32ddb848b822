//! Jev's request schema and limits, written down independently of the product's own types.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub model: String,
    pub state: Value,
    pub questions: IndexMap<String, Question>,
    #[serde(skip)]
    pub bytes: usize,
}

#[derive(Debug, Clone, Deserialize, serde::Serialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Question {
    Choice { instructions: String, criteria: IndexMap<String, Value> },
    Noul { instructions: String },
}

impl Question {
    pub fn instructions(&self) -> &str {
        let (Self::Choice { instructions, .. } | Self::Noul { instructions }) = self;
        instructions
    }
}

impl Request {
    /// At three bytes a token.
    pub fn tokens(&self) -> usize {
        self.bytes.div_ceil(3)
    }

    /// A choice's option names and descriptions, in order. Empty if it was not asked.
    pub fn options(&self, id: &str) -> Vec<(&str, &Value)> {
        match self.questions.get(id) {
            Some(Question::Choice { criteria, .. }) => {
                criteria.iter().map(|(name, text)| (name.as_str(), text)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// One of the state's lists of lines.
    pub fn lines(&self, field: &str) -> Vec<&str> {
        self.state[field].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }
}

pub fn validate(body: &[u8]) -> Result<Request, String> {
    let request = Request { bytes: body.len(), ..serde_json::from_slice(body).map_err(|error| error.to_string())? };
    let is_content = |value: &Value| value.is_string() || value.is_object() || value.is_array();
    let require = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(rule.to_owned()) };
    require(!request.model.is_empty(), "model is required")?;
    require(is_content(&request.state), "state must be a string, object or array")?;
    require(!request.questions.is_empty(), "at least one question")?;
    require(request.tokens() <= 64_000, "at most 64k tokens in all")?;
    let state = request.state.to_string().len();
    for (id, question) in &request.questions {
        let size = serde_json::to_vec(question).unwrap().len();
        require((state + size) / 3 <= 32_000, &format!("{id}: at most 32k tokens with the state"))?;
        require(!question.instructions().trim().is_empty(), &format!("{id}: needs instructions"))?;
        if let Question::Choice { criteria, .. } = question {
            require((2..=255).contains(&criteria.len()), &format!("{id}: 2 to 255 options"))?;
            require(
                criteria.values().all(|text| text.is_null() || is_content(text)),
                &format!("{id}: options take content"),
            )?;
        }
    }
    Ok(request)
}
