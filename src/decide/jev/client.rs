//! One kept-alive connection to Jev, with the documented retries.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use reqwest::header::HeaderMap;
use serde::Serialize;
use tokio::sync::OnceCell;

use super::failure::{Failure, classify};
use super::wire::{MOST_OPTIONS, Questions, Reply, Request, estimate_tokens, unsound};
use crate::control::{Reason, Redactor, Result, Stop};
use crate::deadline::Deadline;
use crate::decide::Usage;
use crate::decide::service::{self, Endpoint, setting};

const DEFAULT_BASE_URL: &str = "https://api.typesafe.ai";
/// Pinned, because the aliases move and the gate's thresholds belong to a version.
const DEFAULT_MODEL: &str = "jev-1.14.0";
const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LARGEST_REPLY: usize = 8 << 20;

#[derive(Clone)]
pub struct Settings {
    pub endpoint: Endpoint,
    pub key: Option<String>,
    pub model: String,
    /// For one question, retries included. The first attempt gets three tenths of it.
    pub patience: Duration,
    pub most_options: usize,
}

impl Settings {
    pub fn new(endpoint: Endpoint, key: Option<String>) -> Self {
        Self {
            endpoint,
            key,
            model: DEFAULT_MODEL.to_owned(),
            patience: Duration::from_secs(10),
            most_options: MOST_OPTIONS,
        }
    }

    /// Where the key is kept when it is not in the environment.
    pub fn key_file() -> Option<std::path::PathBuf> {
        Some(dirs::home_dir()?.join(".config/typesafe/api_key"))
    }

    /// The key, and where it was found.
    pub fn find_key() -> Option<(String, String)> {
        let from_file = || {
            let path = Self::key_file()?;
            let text = std::fs::read_to_string(&path).ok()?;
            let key = text.trim_start_matches('\u{feff}').trim();
            (!key.is_empty()).then(|| (path.display().to_string(), key.to_owned()))
        };
        ["TYPESAFE_API_KEY", "JEV_API_KEY"]
            .into_iter()
            .find_map(|name| Some((name.to_owned(), setting(name)?)))
            .or_else(from_file)
    }

    /// `None` when neither a key nor a base URL is set.
    pub fn from_environment() -> Result<Option<Self>> {
        let key = Self::find_key().map(|(origin, key)| service::key(&origin, key)).transpose()?;
        let base = setting("TYPESAFE_BASE_URL");
        if key.is_none() && base.is_none() {
            return Ok(None);
        }
        let usual = Self::new(Endpoint::parse("TYPESAFE_BASE_URL", base.as_deref().unwrap_or(DEFAULT_BASE_URL))?, key);
        Ok(Some(Self {
            model: setting("TYPESAFE_DEFAULT_MODEL").unwrap_or(usual.model.clone()),
            patience: service::number_setting("JEV_PILOT_JEV_TIMEOUT")?
                .map_or(usual.patience, |seconds| Duration::from_secs(seconds.into())),
            most_options: service::number_setting("JEV_PILOT_MAX_OPTIONS")?
                .map_or(MOST_OPTIONS, |most| (most as usize).clamp(2, MOST_OPTIONS)),
            ..usual
        }))
    }
}

pub struct Client {
    pub settings: Settings,
    http: OnceCell<reqwest::Client>,
    usage: Mutex<Usage>,
}

impl Client {
    pub fn new(settings: Settings) -> Self {
        Self { settings, http: OnceCell::new(), usage: Mutex::default() }
    }

    pub fn usage(&self) -> Usage {
        *self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn http(&self) -> Result<&reqwest::Client> {
        let endpoint = self.settings.endpoint.clone();
        let build = || async {
            let built = tokio::task::spawn_blocking(move || endpoint.client()).await;
            let built = built
                .map_err(|error| error.to_string())
                .and_then(|built| built.map_err(|error| service::root_cause(&error)));
            built.map_err(|cause| {
                Stop::new(Reason::JevUnavailable, format!("Cannot set up a connection to Jev: {cause}."))
            })
        };
        self.http.get_or_try_init(build).await
    }

    fn authorized(&self, request: reqwest::RequestBuilder) -> reqwest::RequestBuilder {
        match &self.settings.key {
            Some(key) => request.bearer_auth(key),
            None => request,
        }
    }

    /// Opens the connection with a request that costs nothing. On loopback there is no handshake to save.
    pub async fn warm_up(&self) {
        if let Ok(http) = self.http().await
            && !self.settings.endpoint.is_loopback()
        {
            let request =
                http.get(format!("{}/v1/models", self.settings.endpoint.root())).timeout(Duration::from_secs(2));
            if let Ok(response) = self.authorized(request).send().await {
                // A connection is reused only once its reply has been read.
                read_body(response).await.ok();
            }
        }
    }

    pub async fn ask(
        &self,
        state: &impl Serialize,
        questions: &Questions,
        deadline: &Deadline,
    ) -> Result<Reply, Failure> {
        let request = Request { model: &self.settings.model, state, questions };
        let body = serde_json::to_string(&request).map_err(|error| Failure::Final(unsound(error)))?;
        tracing::info!("to Jev: {body}");
        let began = Instant::now();
        let result =
            deadline.wait("Jev", self.with_retries(&body)).await.map_err(|expired| Failure::Final(expired.into()))?;
        let mut usage = self.usage.lock().unwrap_or_else(PoisonError::into_inner);
        usage.calls += 1;
        usage.ms += began.elapsed().as_millis() as u64;
        if let Ok(reply) = &result {
            let counted = reply.usage.as_ref().and_then(|usage| usage.input_tokens);
            usage.input_tokens =
                usage.input_tokens.saturating_add(counted.unwrap_or_else(|| estimate_tokens(&request) as u64));
            tracing::info!(
                "answered by {:?} in {} ms",
                reply.model.as_deref().unwrap_or("?"),
                began.elapsed().as_millis()
            );
        }
        result
    }

    async fn with_retries(&self, body: &str) -> Result<Reply, Failure> {
        let budget = Deadline::after(self.settings.patience);
        let mut attempt = 0;
        loop {
            // A stalled connection is given up early once; a server that is merely slow then gets all the time left.
            let limit = if attempt == 0 { self.settings.patience * 3 / 10 } else { budget.remaining() };
            let (failure, hint) = match self.attempt(body, limit).await {
                Ok(reply) => return Ok(reply),
                Err(failed) => failed,
            };
            let wait = hint.unwrap_or_else(|| (FIRST_BACKOFF * 2u32.pow(attempt)).mul_f64(1.0 - fastrand::f64() / 4.0));
            if !matches!(failure, Failure::Passing(_)) || attempt == RETRIES || wait >= budget.remaining() {
                return Err(failure);
            }
            tokio::time::sleep(wait).await;
            attempt += 1;
        }
    }

    /// A failure comes with the server's hint on when to try again.
    async fn attempt(&self, body: &str, limit: Duration) -> Result<Reply, (Failure, Option<Duration>)> {
        let host = self.settings.endpoint.host();
        let broken = |error: reqwest::Error| {
            let what = if error.is_timeout() {
                "did not answer in time".to_owned()
            } else {
                format!("cannot be reached: {}", service::root_cause(&error))
            };
            (Failure::Passing(Stop::new(Reason::JevUnavailable, format!("Jev at {host} {what}."))), None)
        };
        let http = self.http().await.map_err(|stop| (Failure::Final(stop), None))?;
        let request = http
            .post(format!("{}/v1/systemone", self.settings.endpoint.root()))
            .header("content-type", "application/json");
        let response = self.authorized(request).body(body.to_owned()).timeout(limit).send().await.map_err(broken)?;
        let (status, hint) = (response.status(), retry_hint(response.headers()));
        let too_large =
            || (Failure::Final(unsound(format_args!("it is larger than {} MiB", LARGEST_REPLY >> 20))), None);
        let bytes = read_body(response).await.map_err(broken)?.ok_or_else(too_large)?;
        // Some servers repeat the key in what they answer.
        let mut redactor = Redactor::default();
        redactor.add("API key", self.settings.key.as_deref().filter(|_| !status.is_success()).unwrap_or_default());
        if !status.is_success() {
            return Err((classify(status, redactor.redact(&String::from_utf8_lossy(&bytes)).as_bytes()), hint));
        }
        let garbled = |error: serde_json::Error| {
            unsound(if error.is_data() { "it has no `answers`" } else { "it is not whole JSON" })
        };
        serde_json::from_slice(&bytes).map_err(|error| (Failure::Final(garbled(error)), None))
    }
}

/// `None` if it is too large.
async fn read_body(mut response: reqwest::Response) -> reqwest::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > LARGEST_REPLY {
            return Ok(None);
        }
    }
    Ok(Some(bytes))
}

fn retry_hint(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |name: &str, per_second: f64| {
        Duration::try_from_secs_f64(header(name)?.trim().parse::<f64>().ok()? / per_second).ok()
    };
    let date = || {
        Some(
            httpdate::parse_http_date(header("retry-after")?)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    seconds("retry-after-ms", 1000.0).or_else(|| seconds("retry-after", 1.0)).or_else(date)
}
