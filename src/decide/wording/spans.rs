//! The pieces of an instruction that could be the text to enter. Jev picks among them; it never writes.

use super::{Instruction, Kind, Token, is_verb};

const MOST: usize = 48;
const LONGEST_WORDS: usize = 40;

/// Words after which a value may begin, and words before which it may end.
const OPENERS: &str = "to|as|with|is|be|are|of|for|named|called|titled|say|says|saying|read|reads|reading|it|word|words|text|value|number|line|name|\
    from|what's|at|on|by|in|:|=";
const CLOSERS: &str = "in|into|to|as|for|and|then|at|on|from|with|under|using|so|but|please|instead|not|or";
const GLUE: &str = "the|a|an|my|it|its|this|that|field|box|button|i";

/// Templates, best first: quoted literals, then whatever unquoted words could be a value.
pub fn spans(instruction: &Instruction) -> Vec<String> {
    let tokens = &instruction.tokens;
    let mut found: Vec<String> = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Literal) {
        found.push(token.text.clone());
        // Some styles put the sentence's own full stop inside the quotes.
        let ends_clause = tokens.get(at + 1).is_none_or(|next| next.is("then|and|\n") || is_verb(next));
        found.extend(token.text.strip_suffix(['.', ',']).filter(|_| ends_clause).map(str::to_owned));
    }
    let quoted = !found.is_empty();
    if instruction.says("clear,empty,erase,blank,delete,remove,wipe,reset,get rid") {
        found.push(String::new());
    }
    found.extend(arithmetic(instruction));
    // Each item of a bracketed list such as [4,8,15].
    for list in tokens.iter().filter(|token| token.kind == Kind::Word && token.text.starts_with(['[', '('])) {
        let items = instruction.text[list.span.clone()].trim_matches(['[', ']', '(', ')']).split(',');
        found.extend(items.filter(|item| item.parse::<f64>().is_ok()).map(str::to_owned));
    }

    let source = |token: &Token| &instruction.text[token.span.clone()];
    let stands_out = |at: usize| {
        let word = source(&tokens[at]);
        tokens[at].kind == Kind::Word
            && (word.contains(|c: char| !c.is_alphabetic() && c != '\'' && c != '-')
                || ((at > 0 || !is_verb(&tokens[at])) && word.starts_with(char::is_uppercase)))
    };
    let mut unquoted: Vec<(u8, String)> = Vec::new();
    for start in (0..tokens.len()).filter(|&start| tokens[start].kind == Kind::Word) {
        let opened = start > 0 && (tokens[start - 1].is(OPENERS) || is_verb(&tokens[start - 1]));
        let run = tokens[start..]
            .iter()
            .take(LONGEST_WORDS)
            .take_while(|token| token.kind != Kind::Literal && !token.is("\n"))
            .count();
        for end in (start + 1..=start + run).filter(|&end| tokens[end - 1].kind == Kind::Word) {
            let closed = tokens.get(end).is_none_or(|next| next.kind == Kind::Mark || next.is(CLOSERS));
            let all_stand_out = (start..end).all(stands_out);
            let only_glue =
                tokens[start..end].iter().all(|token| token.is(GLUE) || token.is(OPENERS) || token.is(CLOSERS));
            let dangles = tokens[end - 1].is(GLUE) || tokens[end - 1].is(CLOSERS);
            let rank = match (opened && closed && !dangles, all_stand_out) {
                _ if only_glue && !all_stand_out => continue,
                (true, true) => 0,
                (true, false) => {
                    1 + u8::from(tokens[start..end].iter().any(|token| token.kind == Kind::Mark || token.is(CLOSERS)))
                }
                (false, true) => 1,
                (false, false)
                    if end - start <= 2
                        && !quoted
                        && !dangles
                        && start > 0
                        && !tokens[start].is(GLUE)
                        && !tokens[start].is(CLOSERS) =>
                {
                    3
                }
                _ => continue,
            };
            let text = instruction.source(&tokens[start..end]);
            unquoted.push((rank, text.replace("\\n", "\n")));
            let stop = tokens.get(end).filter(|mark| rank <= 2 && opened && mark.is(".|!|?") && !quoted);
            unquoted.extend(stop.map(|mark| (rank + 1, format!("{text}{}", mark.text))));
        }
    }
    unquoted.sort_by_key(|(rank, _)| *rank);
    found.extend(unquoted.into_iter().map(|(_, text)| text).take(MOST));
    found.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// The longest runs of words that are a sum.
fn arithmetic(instruction: &Instruction) -> Vec<String> {
    let tokens = &instruction.tokens;
    let mut sums = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let is_sum = |end: &usize| {
            let text = instruction.source(&tokens[start..*end]);
            tokens[*end - 1].kind != Kind::Mark
                && text.parse::<f64>().is_err()
                && crate::control::keypad::Expression::parse(text).is_ok()
        };
        let may_start = tokens[start].text.starts_with(|c: char| c.is_ascii_digit() || "(-−.".contains(c))
            || is_verb(&tokens[start]);
        let end = (start + 1..=tokens.len().min(start + LONGEST_WORDS)).rev().filter(|_| may_start).find(is_sum);
        sums.extend(end.map(|end| instruction.source(&tokens[start..end]).to_owned()));
        start = end.unwrap_or(start + 1);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_meant_text_is_among_the_spans() {
        let cases = [
            (r#"put "  Jo Ann " in "Name""#, "  Jo Ann "),
            ("type welcome to Paris into the note", "welcome to Paris"),
            ("save it as notes.txt.", "notes.txt"),
            ("My name is Ada O'Brien, so fill that in", "Ada O'Brien"),
            (r#"type "see you soon.""#, "see you soon"),
            (r#"type "see you soon.""#, "see you soon."),
            ("type see you soon.", "see you soon."),
            ("clear the search field", ""),
            ("Grace should get a copy", "Grace"),
            ("set the margins to [4,8,15]", "8"),
            ("what is (48 + 16) / 8?", "(48 + 16) / 8"),
            ("I need 15% of 80 worked out", "15% of 80"),
            ("the address should be ada@example.com instead", "ada@example.com"),
            ("set Note to Dear {name} and hello", "{name}"),
        ];
        for (instruction, meant) in cases {
            let found = spans(&Instruction::new(instruction));
            assert!(found.iter().any(|span| span == meant), "{instruction}: {found:?}");
        }
    }
}
