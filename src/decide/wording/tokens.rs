//! A goal's text as words, quoted literals and punctuation.

use std::ops::Range;

const QUOTES: [(char, &str); 10] = [
    ('"', "\"”"),
    ('“', "”\"“"),
    ('”', "”"),
    ('„', "“”\""),
    ('«', "»"),
    ('「', "」"),
    ('\'', "'’"),
    ('‘', "’'"),
    ('’', "’"),
    ('`', "`"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// Text in quotes, or a `{NAME}` on its own. Never read as part of the instruction.
    Literal,
    /// Punctuation that ends a word, or a line break.
    Mark,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    /// A word in lower case; a literal's content with its escapes resolved.
    pub text: String,
    /// Where it stands in the source, quotes included.
    pub span: Range<usize>,
}

impl Token {
    /// Whether it is one of the `|`-separated words or marks.
    pub fn is(&self, choices: &str) -> bool {
        self.kind != Kind::Literal && choices.split('|').any(|choice| choice == self.text)
    }
}

pub fn tokenize(source: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let mut push = |kind, text: String, length: usize| {
            tokens.push(Token { kind, text, span: at..at + length });
            length
        };
        let chunk = || &rest[..rest.find(char::is_whitespace).unwrap_or(rest.len())];
        at += if first == '\n' {
            push(Kind::Mark, "\n".to_owned(), 1)
        } else if first.is_whitespace() {
            first.len_utf8()
        } else if let Some((content, length)) = quotation(rest).or_else(|| placeholder(rest)) {
            push(Kind::Literal, content, length)
        } else if is_mark(first) && (chunk().chars().all(is_mark) || matches!(first, ',' | ';' | ':')) {
            push(Kind::Mark, first.to_string(), 1)
        } else {
            // In `Name="Ada"` the word ends where the literal begins.
            let glued = chunk()
                .char_indices()
                .find(|&(at, c)| matches!(c, '=' | ':' | '(') && rest[at + 1..].starts_with(['"', '“']));
            let word = glued.map_or(chunk(), |(at, _)| &rest[..at.max(1)]);
            let word = if word.chars().all(is_mark) { word } else { word.trim_end_matches(is_mark) };
            push(Kind::Word, word.to_lowercase().replace('’', "'"), word.len())
        };
    }
    tokens
}

fn is_mark(c: char) -> bool {
    matches!(c, ',' | ';' | ':' | '.' | '!' | '?')
}

fn placeholder(text: &str) -> Option<(String, usize)> {
    let end = text.strip_prefix('{')?.find(['}', '{', '\n'])? + 2;
    let alone = text[end..].trim_start_matches(is_mark).chars().next().is_none_or(char::is_whitespace);
    (alone && text[..end].ends_with('}')).then(|| (text[..end].to_owned(), end))
}

/// The content and length of the quotation that `text` starts with, if it is closed.
fn quotation(text: &str) -> Option<(String, usize)> {
    let mut chars = text.char_indices().peekable();
    let (_, opening) = chars.next()?;
    let (_, closers) = QUOTES.iter().find(|(quote, _)| *quote == opening)?;
    let is_single = closers.contains('’');
    let mut content = String::new();
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map(|(_, next)| *next);
        let end = at + c.len_utf8();
        // An apostrophe has a letter after it, or is a plural's with the real end still to come.
        let is_apostrophe = || {
            next.is_some_and(char::is_alphanumeric)
                || (content.ends_with('s') && next == Some(' ') && closes_later(&text[end..], c))
        };
        match (c, next) {
            ('\\', Some(escaped @ ('n' | 't' | '\\' | '"' | '\''))) => {
                content.push(match escaped {
                    'n' => '\n',
                    't' => '\t',
                    other => other,
                });
                chars.next();
            }
            _ if closers.contains(c) && !(is_single && is_apostrophe()) => return Some((content, end)),
            _ => content.push(c),
        }
    }
    None
}

/// Whether the next `quote` in `rest` closes something, as opposed to opening another quotation.
fn closes_later(rest: &str, quote: char) -> bool {
    rest.split_once(quote)
        .is_some_and(|(before, after)| !before.ends_with(' ') && !after.starts_with(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn literals(source: &str) -> Vec<String> {
        tokenize(source).into_iter().filter(|token| token.kind == Kind::Literal).map(|token| token.text).collect()
    }

    #[test]
    fn literals_are_found_however_they_are_quoted() {
        assert_eq!(literals(r#"set "Name" to “  Ada ” and Note to "a\nb \"c\"""#), ["Name", "  Ada ", "a\nb \"c\""]);
        assert_eq!(literals("type 'it's Ada's' and don't type ‘’."), ["it's Ada's", ""]);
        assert_eq!(literals("type 'the dogs' bowls' into 'Notes' or 'Tags'"), ["the dogs' bowls", "Notes", "Tags"]);
        assert_eq!(literals(r#"Name="Ada", then {first name}."#), ["Ada", "{first name}"]);
        assert_eq!(literals(r#"set Size to 5" or O'Brien's"#), [""; 0]);
    }

    #[test]
    fn only_trailing_punctuation_is_a_mark() {
        let texts: Vec<String> = tokenize("Open notes.txt, add .5; go!").into_iter().map(|token| token.text).collect();
        assert_eq!(texts, ["open", "notes.txt", ",", "add", ".5", ";", "go", "!"]);
    }
}
