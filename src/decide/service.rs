//! What the connections to Jev and to the LLM have in common.

use std::error::Error;

use url::{Host, Url};

use crate::control::{Result, Stop};

/// An environment variable, trimmed. Blank means unset.
pub fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A setting that must be a number above zero.
pub fn number_setting(name: &str) -> Result<Option<u32>> {
    let parse = |value: String| {
        value
            .parse()
            .ok()
            .filter(|number| *number > 0)
            .ok_or_else(|| Stop::invalid(format!("{name} must be a whole number above 0.")))
    };
    setting(name).map(parse).transpose()
}

/// A key, checked to be fit for a header. The error never repeats it.
pub fn key(origin: &str, value: String) -> Result<String> {
    let fit = value.bytes().all(|byte| byte.is_ascii_graphic());
    if fit {
        Ok(value)
    } else {
        Err(Stop::invalid(format!("The key in {origin} has a space or a character that no API key has.")))
    }
}

/// A service's root address.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Endpoint(Url);

impl Endpoint {
    /// `origin` names the setting, for the error. Plain http would show the key and the screen to the network.
    pub fn parse(origin: &str, address: &str) -> Result<Self> {
        let url = Url::parse(address).map_err(|error| Stop::invalid(format!("{origin} is not a URL: {error}.")))?;
        let endpoint = Self(url);
        match endpoint.0.scheme() {
            "https" => Ok(endpoint),
            "http" if endpoint.is_loopback() => Ok(endpoint),
            _ => Err(Stop::invalid(format!(
                "{origin} must start with https://. Plain http is accepted for loopback only."
            ))),
        }
    }

    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    /// Without a trailing slash.
    pub fn root(&self) -> &str {
        self.0.as_str().trim_end_matches('/')
    }

    /// The host and port, for messages.
    pub fn host(&self) -> &str {
        &self.0[url::Position::BeforeHost..url::Position::AfterPort]
    }

    /// Follows no redirect, since that would carry the key elsewhere. Loads the system's roots, so it blocks briefly.
    pub fn client(&self) -> reqwest::Result<reqwest::Client> {
        let agent = concat!("jev-pilot/", env!("CARGO_PKG_VERSION"));
        let builder = reqwest::Client::builder().user_agent(agent).redirect(reqwest::redirect::Policy::none());
        if self.is_loopback() { builder.no_proxy() } else { builder }.build()
    }
}

/// The innermost cause, which is the one that says what is wrong.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().map(ToString::to_string).unwrap_or_default()
}
