//! The one boundary at which secrets are taken out of text.

use crate::screen::Node;

/// Replaces each known secret with `{NAME}`. Every tree passes through it as it is read, so nothing above
/// can log a secret or send it to a model, even if an app shows it back.
#[derive(Clone, Default)]
pub struct Redactor {
    /// Value and replacement, longest value first.
    secrets: Vec<(String, String)>,
}

impl Redactor {
    pub fn add(&mut self, name: &str, value: &str) {
        // Apps trim what they show back, and some change its case.
        for form in [value.to_owned(), value.trim().to_owned(), value.to_uppercase(), value.to_lowercase()] {
            if !form.trim().is_empty() && self.secrets.iter().all(|(known, _)| *known != form) {
                self.secrets.push((form, format!("{{{name}}}")));
            }
        }
        self.secrets.sort_by_key(|(value, _)| std::cmp::Reverse(value.len()));
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    pub fn redact(&self, text: &str) -> String {
        let mut clean = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            let secret = self.secrets.iter().find(|(value, _)| rest.starts_with(value));
            match secret {
                Some((_, name)) => clean.push_str(name),
                None => clean.push(next),
            }
            rest = &rest[secret.map_or(next.len_utf8(), |(value, _)| value.len())..];
        }
        clean
    }

    /// Whether a secret has been taken out of `text`.
    pub fn has_redacted(&self, text: &str) -> bool {
        self.secrets.iter().any(|(_, name)| text.contains(name))
    }

    pub fn scrub(&self, text: &mut String) {
        if self.secrets.iter().any(|(value, _)| text.contains(value)) {
            *text = self.redact(text);
        }
    }

    /// For our own sentences and the user's, where a very short secret would match ordinary words.
    pub fn redact_prose(&self, text: &str) -> String {
        Self { secrets: self.secrets.iter().filter(|(value, _)| value.len() >= 6).cloned().collect() }.redact(text)
    }

    pub fn scrub_tree(&self, root: &mut Node) {
        let mut pending = if self.is_empty() { Vec::new() } else { vec![root] };
        while let Some(node) = pending.pop() {
            let texts =
                [&mut node.name, &mut node.labelled_by, &mut node.placeholder, &mut node.help, &mut node.identifier];
            texts.into_iter().chain(&mut node.value).for_each(|text| self.scrub(text));
            pending.extend(&mut node.children);
        }
    }
}
