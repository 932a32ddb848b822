//! A run as one HTML page that needs nothing else and runs no script.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::control::{ActionStatus, Rival, Sent};
use crate::decide::jev::cost_usd;
use crate::pilot::journal::{Entry, Run, Sending, Shot};
use crate::pilot::{Intent, PlanSummary, Status, Step};

const STYLE: &str = include_str!("report.css");
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// Text that stays text, in an element or in an attribute.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn duration(ms: u64) -> String {
    match ms {
        ..1000 => format!("{ms} ms"),
        1000..60_000 => format!("{:.1} s", ms as f64 / 1000.0),
        _ => format!("{} min {} s", ms / 60_000, ms % 60_000 / 1000),
    }
}

pub fn local_time(moment: jiff::Timestamp) -> String {
    moment.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%a %Y-%m-%d %H:%M:%S").to_string()
}

fn badge(tone: &str, text: &str) -> String {
    format!(r#"<span class="badge {tone}">{}</span>"#, escape(&text.replace('_', " ")))
}

fn bars(rivals: &[Rival]) -> String {
    let bar = |rival: &Rival| {
        format!(
            r#"<li><span class="option"><b>{}</b> {}</span><span class="track"><i style="width:{:.0}%"></i></span><span class="p">{:.2}</span></li>"#,
            escape(&rival.verb.replace('_', " ")),
            escape(&rival.label),
            rival.p.clamp(0.0, 1.0) * 100.0,
            rival.p
        )
    };
    format!(r#"<ul class="bars">{}</ul>"#, rivals.iter().map(bar).collect::<String>())
}

fn figure(run: &Run, sending: &Sending, shot: &Shot) -> Option<String> {
    let png = std::fs::read(run.folder.join(std::path::Path::new(&shot.file).file_name()?)).ok()?;
    let share = |part: i32, whole: u32| f64::from(part) * 100.0 / f64::from(whole.max(1));
    let outline = shot.target.map(|target| {
        format!(
            r#"<i style="left:{:.2}%;top:{:.2}%;width:{:.2}%;height:{:.2}%"></i>"#,
            share(target.x, shot.width),
            share(target.y, shot.height),
            share(target.width, shot.width),
            share(target.height, shot.height)
        )
    });
    Some(format!(
        r#"<figure tabindex="0"><div class="shot"><img alt="The window before this step" src="data:image/png;base64,{}">{}</div><figcaption>{}, before the step</figcaption></figure>"#,
        BASE64_STANDARD.encode(png),
        outline.unwrap_or_default(),
        escape(if sending.window.is_empty() { &sending.app } else { &sending.window })
    ))
}

fn heading(intent: &Intent) -> String {
    let text = intent.text.as_ref().map(|text| format!(" with <code>{}</code>", escape(text)));
    format!(
        "<b>{}</b> {}{}",
        intent.verb.to_string().replace('_', " "),
        escape(&intent.target),
        text.unwrap_or_default()
    )
}

/// Without a `step`, the journal ends between the decision and its effect.
fn card(run: &Run, number: usize, sending: &Sending, step: Option<&Step>) -> String {
    let (tone, verdict) = match step {
        Some(step) if step.status == ActionStatus::Done && step.sent == Sent::No => ("good", "held already".to_owned()),
        Some(step) if step.status == ActionStatus::Done => ("good", step.status.to_string()),
        Some(step) if step.sent == Sent::No => ("warn", format!("not sent: {}", step.status)),
        Some(step) => ("bad", step.status.to_string()),
        None => ("warn", "may have been sent".to_owned()),
    };
    let mut facts = vec![format!("at {}", duration(sending.at_ms))];
    let mut body = String::new();
    if step.is_some_and(|step| step.replayed) {
        facts.push("replayed, with no decider asked".to_owned());
    } else if !sending.intent.candidates.is_empty() {
        body += &format!("<h4>Candidates</h4>{}", bars(&sending.intent.candidates));
    }
    if let Some(step) = step {
        facts.insert(1, format!("took {}", duration(step.ms)));
        facts.extend(step.route.iter().map(|route| format!("by {}", escape(route))));
        let changes: String = step.changes.iter().map(|change| format!("<li>{}</li>", escape(change))).collect();
        if !changes.is_empty() {
            body += &format!(r#"<h4>What changed</h4><ul class="changes">{changes}</ul>"#);
        }
    }
    format!(
        r#"<li class="step {tone}"><span class="number">{number}</span><article><div class="words"><p class="instruction">{}</p><header><h3>{}</h3>{}</header><p class="facts">{}</p>{body}</div>{}</article></li>"#,
        escape(step.map_or("", |step| &step.instruction)),
        heading(&sending.intent),
        badge(tone, &verdict),
        facts.join(" · "),
        sending.picture.as_ref().and_then(|shot| figure(run, sending, shot)).unwrap_or_default()
    )
}

fn steps(run: &Run) -> String {
    let (mut html, mut number) = (String::new(), 0);
    for (at, entry) in run.entries.iter().enumerate() {
        match entry {
            Entry::Sending(sending) => {
                number += 1;
                let step = if let Some(Entry::Step(step)) = run.entries.get(at + 1) { Some(step) } else { None };
                html += &card(run, number, sending, step);
            }
            Entry::Note { text } => html += &format!(r#"<li class="note">{}</li>"#, escape(text)),
            _ => {}
        }
    }
    if html.is_empty() {
        r#"<p class="facts">No step was taken.</p>"#.to_owned()
    } else {
        format!(r#"<ol class="steps">{html}</ol>"#)
    }
}

fn summary(run: &Run, tone: &str, plan: Option<&PlanSummary>) -> String {
    let Some(outcome) = run.outcome() else {
        return r#"<section class="result warn"><p>This journal has no result. Its last action may or may not have reached the app.</p></section>"#
            .to_owned();
    };
    let outputs =
        outcome.outputs.iter().map(|(name, value)| format!("<p>{} = <code>{}</code></p>", escape(name), escape(value)));
    let rivals = if outcome.candidates.is_empty() { String::new() } else { bars(&outcome.candidates) };
    let cost = cost_usd(outcome.input_tokens);
    let figures = [
        ("Time", duration(outcome.ms)),
        ("Actions sent", outcome.actions.to_string()),
        ("Decider", plan.map_or("none".to_owned(), |plan| plan.decider.to_string())),
        ("Model calls", (outcome.jev_calls + outcome.llm_calls).to_string()),
        ("Jev tokens", outcome.input_tokens.to_string()),
        ("Jev cost", if cost == 0.0 { "$0".to_owned() } else { format!("${cost:.5}") }),
    ];
    format!(
        r#"<section class="result {tone}"><p>{}</p>{}{rivals}</section><dl class="figures">{}</dl>"#,
        escape(&outcome.message),
        outputs.collect::<String>(),
        figures.map(|(name, value)| format!("<div><dt>{name}</dt><dd>{value}</dd></div>")).concat()
    )
}

pub fn page(run: &Run) -> String {
    let header = &run.header;
    let tone = match run.outcome().map(|outcome| outcome.status) {
        Some(Status::Done | Status::Planned) => "good",
        Some(Status::Failed | Status::Invalid) => "bad",
        _ => "warn",
    };
    let plan = run.entries.iter().rev().find_map(|entry| if let Entry::Plan(plan) = entry { Some(plan) } else { None });
    let instructions = plan.map_or(&[][..], |plan| &plan.instructions);
    let (title, planned) = match instructions {
        [first, rest @ ..] if !rest.is_empty() => {
            let items: String = instructions.iter().map(|one| format!("<li>{}</li>", escape(one))).collect();
            let title = if header.goal.contains('\n') {
                format!("{first}, and {} more", rest.len())
            } else {
                header.goal.clone()
            };
            (title, format!(r#"<h2>Plan</h2><ol class="plan">{items}</ol>"#))
        }
        _ => (header.goal.clone(), String::new()),
    };
    let facts = [Some(local_time(header.started)), Some(format!("run {}", header.id)), header.origin.clone()];
    format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}"><title>jev-pilot run {}</title>
<style>{STYLE}</style></head>
<body><main><p class="brand">jev-pilot {}</p><h1>{}</h1><p class="facts">{}</p>
{}
{planned}<h2>Steps</h2>{}
</main></body></html>
"#,
        escape(&header.id),
        badge(tone, &run.state()),
        escape(&crate::screen::words::shorten(&title, 400)),
        escape(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
        summary(run, tone, plan),
        steps(run)
    )
}
