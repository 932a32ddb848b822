//! Variables and secrets. They fill `{NAME}` only after a goal has been split and read, so a value is never an instruction.

use indexmap::IndexMap;

use crate::control::{Redactor, Result, Source, Stop, Text};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Values {
    pub vars: IndexMap<String, String>,
    pub secrets: IndexMap<String, String>,
}

enum Piece<'a> {
    Text(&'a str),
    Name(&'a str),
}

impl Values {
    fn is_name(&self, name: &str) -> bool {
        let looks_like_one = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | ' '));
        looks_like_one || self.vars.contains_key(name) || self.secrets.contains_key(name)
    }

    /// `{{NAME}}` stands for the text `{NAME}`. Other braces are plain text.
    fn pieces<'a>(&self, template: &'a str) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        let mut rest = template;
        while let Some((before, name, after)) = rest.split_once('}').map(|(head, after)| match head.rsplit_once('{') {
            Some((before, name)) if self.is_name(name) => (before, Some(name), after),
            _ => (&rest[..=head.len()], None, after),
        }) {
            match (name, before.strip_suffix('{'), after.starts_with('}')) {
                (Some(name), Some(_), true) => pieces.extend([Piece::Text(before), Piece::Text(name)]),
                _ => pieces.extend([Piece::Text(before)].into_iter().chain(name.map(Piece::Name))),
            }
            rest = after;
        }
        pieces.push(Piece::Text(rest));
        pieces
    }

    /// The names that `template` uses.
    pub fn names_in<'a>(&self, template: &'a str) -> Vec<&'a str> {
        self.pieces(template)
            .into_iter()
            .filter_map(|piece| if let Piece::Name(name) = piece { Some(name) } else { None })
            .collect()
    }

    pub fn check(&self, template: &str) -> Result<()> {
        let unknown = self
            .names_in(template)
            .into_iter()
            .find(|name| !self.vars.contains_key(*name) && !self.secrets.contains_key(*name));
        unknown.map_or(Ok(()), |name| {
            Err(Stop::invalid(format!(
                "{{{name}}} has no value. Give it one with --var {name}=VALUE or --secret {name}, or write {{{{{name}}}}} for the braces themselves."
            )))
        })
    }

    fn fill(&self, template: &str, with_secrets: bool) -> String {
        let filled = self.pieces(template).into_iter().map(|piece| match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Name(name) => match self.secrets.get(name) {
                Some(secret) => Some(secret).filter(|_| with_secrets),
                None => self.vars.get(name),
            }
            .map_or_else(|| format!("{{{name}}}"), String::clone),
        });
        filled.collect()
    }

    /// With its variables filled in, and secrets left as `{NAME}`, which is how a snapshot shows them.
    pub fn show(&self, template: &str) -> String {
        self.fill(template, false)
    }

    pub fn text(&self, template: &str) -> Text {
        let secret = self.names_in(template).iter().any(|name| self.secrets.contains_key(*name));
        Text::new(self.fill(template, true), Source::Supplied { template: template.to_owned(), secret })
    }

    pub fn teach(&self, redactor: &mut Redactor) {
        self.secrets.iter().for_each(|(name, value)| redactor.add(name, value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_filled_in_once_and_a_secret_is_never_shown() {
        let values =
            Values { vars: [("a".into(), "{b}".into())].into(), secrets: [("b".into(), "hunter2".into())].into() };
        assert_eq!(values.show(r#"{a} {b} {{a}} {"k": 1} }{"#), r#"{b} {b} {a} {"k": 1} }{"#);
        assert!(!values.text("{a}").is_secret());
        assert_eq!(values.text("x{b}").shown(), "x{b}");
        assert!(values.check("{c}").unwrap_err().message.contains("--var c=VALUE"));
    }
}
