//! The decider that asks TypeSafe's Jev: one batch of typed questions a step.

mod batch;
mod client;
mod derived;
mod describe;
mod failure;
mod inquiry;
mod offer;
mod options;
mod prompts;
mod state;
pub mod wire;

use async_trait::async_trait;
use serde::Serialize;

pub use client::Settings;
pub use inquiry::{doubts, with_text};

use self::batch::Batch;
use self::client::Client;
use self::failure::Failure;
use self::offer::Offer;
use self::options::Limits;
use self::prompts::PROMPTS;
use self::wire::{Description, Question, Questions};
use super::inquiry::{Doubt, Located, Proposal};
use super::{Answers, Decider, DeciderKind, Gate, Instruction, Ranking, Situation, Usage};
use crate::control::Result;
use crate::deadline::Deadline;
use crate::screen::Snapshot;

/// US dollars for a million input tokens. Output is free.
const PRICE: f64 = 0.042;

pub fn cost_usd(input_tokens: u64) -> f64 {
    input_tokens as f64 * PRICE / 1e6
}

pub struct Jev {
    client: Client,
}

impl Jev {
    pub fn new(settings: Settings) -> Self {
        Self { client: Client::new(settings) }
    }
}

#[async_trait]
impl Decider for Jev {
    fn kind(&self) -> DeciderKind {
        DeciderKind::Jev
    }

    async fn prepare(&self) {
        self.client.warm_up().await;
    }

    async fn judge(&self, situation: &Situation<'_>, deadline: &Deadline) -> Result<Answers> {
        let mut limits = Limits { options: self.client.settings.most_options, shrink: 1 };
        loop {
            let batch = Batch::new(situation, limits);
            match self.client.ask(&batch.state, &batch.questions, deadline).await {
                // Tokens can only be estimated, so one overflow is answered with a smaller request.
                Err(Failure::TooLarge(_)) if limits.shrink == 1 => limits.shrink = 3,
                reply => return batch.read(&reply?),
            }
        }
    }

    async fn pick_app(&self, goal: &str, apps: &[String], deadline: &Deadline) -> Result<Ranking<String>> {
        /// Names only: no window's text is sent before one is chosen.
        #[derive(Serialize)]
        struct State<'a> {
            goal: &'a str,
            apps: &'a [String],
        }
        let apps = &apps[..apps.len().min(self.client.settings.most_options - 1)];
        let mut offer = Offer::new("target_open_app".to_owned());
        for name in apps {
            let label = format!("app {}", crate::screen::words::quoted(name));
            offer.add(
                &format!("{}_app", describe::slug(name)),
                Some(name.clone()),
                Description::Words(label.clone()),
                label,
            );
        }
        offer.add_none(&PROMPTS.none_target);
        let mut questions = Questions::new();
        offer.ask(&PROMPTS.app, &mut questions);
        questions.insert("fits_open_app".to_owned(), Question::Noul { instructions: PROMPTS.app_fits.clone() });
        let reply = self.client.ask(&State { goal, apps }, &questions, deadline).await?;
        let mut ranking = offer.read(&reply)?;
        if !Gate::default().is_yes(reply.noul("fits_open_app")?) {
            ranking.0.iter_mut().for_each(|scored| scored.item = None);
        }
        Ok(ranking)
    }

    async fn locate(&self, wanted: &Instruction, snapshot: &Snapshot, deadline: &Deadline) -> Result<Located> {
        self.ask_where(wanted, snapshot, deadline).await
    }

    async fn guard(&self, proposal: Proposal<'_>, deadline: &Deadline) -> Result<Vec<Doubt>> {
        self.ask_guards(proposal, deadline).await
    }

    fn usage(&self) -> Usage {
        self.client.usage()
    }
}
