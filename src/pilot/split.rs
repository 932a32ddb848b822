//! Splitting a goal at its explicit separators, and only where every piece is plainly an instruction.

use crate::decide::Instruction;
use crate::decide::wording::{Kind, Token, from_verb, is_verb, setting, starts_with, without_lead_in};

/// A goal that branches cannot be a list of steps.
const BRANCHES: &str = "if|unless|otherwise|whichever|else";
/// After unquoted text, only these are taken for the start of another instruction: "type wait and see" is one.
const PLAIN_VERBS: &str = "click|press|choose|select|set|turn|check|uncheck|tick|untick|type|enter|fill|save|hit|submit|append|clear|change|enable|disable";
const WRITING_VERBS: &str = "type|append|write|enter|set|put|fill|add|insert|change";
/// These only fetch a value, which the rest of the sentence uses.
const FETCHING_VERBS: &str = "copy|read|take|find|look";
const FORBIDS: [&str; 8] = [
    "don't|dont|never|avoid|without",
    "do not",
    "leaving|keeping",
    "be careful",
    "make sure not",
    "take care",
    "nothing",
    "no",
];
const STAYS: &str = "stay|stays|remain|remains|unchanged|untouched|alone|intact|keep";
const DEMANDS: &str =
    "should|must|need|needs|want|wants|like|be|ought|make|please|to|let's|i'd|supposed|instead|required";
const STATES: &str = "is|are|has|have|was|were|contains|shows|holds|there's|it's";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Split {
    pub instructions: Vec<Instruction>,
    /// Sentences that describe or restrict. They are no steps.
    pub remarks: Vec<Instruction>,
}

pub fn split(goal: &str) -> Split {
    let whole = Instruction::new(goal);
    let split = if whole.tokens.iter().any(|token| token.is(BRANCHES)) { None } else { try_split(&whole) };
    split
        .filter(|split| !split.instructions.is_empty())
        .unwrap_or(Split { instructions: vec![whole], remarks: Vec::new() })
}

fn try_split(goal: &Instruction) -> Option<Split> {
    let mut split = Split::default();
    // "In Notes:" on a line of its own belongs to the instruction after it.
    let mut heading = String::new();
    for sentence in sentences(goal) {
        let body = from_verb(sentence);
        if body.is_empty() {
            heading = if setting(without_lead_in(sentence)).is_some() {
                format!("{}, ", goal.source(trim(sentence)))
            } else {
                heading
            };
        } else if is_remark(body) {
            split.remarks.push(Instruction::new(goal.source(sentence)));
        } else if is_verb(&body[0]) {
            for (verb, clause) in clauses(goal, sentence) {
                let text = goal.source(trim(without_lead_in(clause)));
                if verb.is_none() && is_remark(from_verb(clause)) {
                    split.remarks.push(Instruction::new(text));
                } else {
                    let verb = verb.map(|verb| format!("{verb} ")).unwrap_or_default();
                    split.instructions.push(Instruction::new(&format!("{}{verb}{text}", std::mem::take(&mut heading))));
                }
            }
        } else {
            return None;
        }
    }
    // A lone instruction keeps its last mark, which may be part of its text.
    if let ([only], true) = (&mut split.instructions[..], split.remarks.is_empty())
        && goal.text.starts_with(&only.text)
    {
        *only = goal.clone();
    }
    Some(split)
}

/// Drops the punctuation that only ends a clause.
fn trim(tokens: &[Token]) -> &[Token] {
    &tokens[..tokens.iter().rposition(|token| !token.is(",|;|:|.|\n|and|but")).map_or(0, |last| last + 1)]
}

fn sentences(goal: &Instruction) -> Vec<&[Token]> {
    let tokens = &goal.tokens[..];
    let (mut found, mut start, mut at, mut item) = (Vec::new(), 0, 0, 1);
    while at < tokens.len() {
        let token = &tokens[at];
        let rest = &tokens[at + 1..];
        let opens_line = at == start;
        let next_is_step = |skip: usize| rest.get(skip..).and_then(|rest| from_verb(rest).first()).is_some_and(is_verb);
        let numbered = (token.is(&format!("{item})|({item})")) && next_is_step(0)).then_some(1);
        let numbered = numbered
            .or((token.is(&item.to_string()) && rest.first().is_some_and(|mark| mark.is(".|:")) && next_is_step(1))
                .then_some(2));
        let numbered = numbered.filter(|_| {
            opens_line || (item > 1 && !tokens[at - 1].is("to|by|is|as|+|-|*|/")) || tokens[at - 1].is(":")
        });
        if let Some(length) = numbered.or((opens_line && token.is("-|*|•")).then_some(1)) {
            found.push(&tokens[start..at]);
            item += usize::from(numbered.is_some());
            at += length;
            start = at;
            continue;
        }
        let capital_follows =
            rest.first().is_some_and(|next| goal.text[next.span.clone()].starts_with(char::is_uppercase));
        let stops_inside =
            token.kind == Kind::Literal && token.text.ends_with(['.', '!', '?']) && capital_follows && next_is_step(0);
        let is_initial =
            at > 0 && token.is(".") && (tokens[at - 1].is("mr|mrs|ms|dr|st|prof|e.g|i.e|no|vs") && !next_is_step(0));
        at += 1;
        if (token.is(";|\n|.|!|?") && !is_initial && !rest.first().is_some_and(|next| next.is(".|!|?"))) || stops_inside
        {
            found.push(&tokens[start..at]);
            start = at;
        }
    }
    found.push(&tokens[start..]);
    found
}

/// A sentence's clauses. One that shares the verb of the clause before comes with that verb.
fn clauses<'a>(goal: &'a Instruction, sentence: &'a [Token]) -> Vec<(Option<&'a str>, &'a [Token])> {
    let mut found = Vec::new();
    let (mut start, mut shared) = (0, None);
    let mut verb = sentence.len() - from_verb(sentence).len();
    for at in 0..sentence.len() {
        if at <= verb
            || at <= start
            || !(sentence[at].is("and|then|,|but") || starts_with(&sentence[at..], "after that").is_some())
        {
            continue;
        }
        let so_far = &sentence[verb..at];
        let rest = without_lead_in(&sentence[at + usize::from(sentence[at].is("but"))..]);
        let joint = &sentence[at..sentence.len() - rest.len()];
        let Some(first) = from_verb(rest)
            .first()
            .filter(|_| !so_far[0].is(FETCHING_VERBS) || so_far.iter().any(|token| token.is("into")))
        else {
            continue;
        };
        let ordered = joint.iter().any(|token| token.is("then|after|finally|next|afterwards"));
        // "Save and Close" is one button.
        let is_label = goal.text[first.span.clone()].starts_with(char::is_uppercase);
        let in_text = so_far[0].is(WRITING_VERBS) && so_far.iter().all(|token| token.kind != Kind::Literal);
        let starts_step = is_verb(first)
            && (ordered || (!is_label && !sentence[at].is("but") && (!in_text || first.is(PLAIN_VERBS))));
        let forbids = FORBIDS[..3].iter().any(|phrase| starts_with(rest, phrase).is_some())
            || (first.is("leave|keep") && !in_text);
        let carried = shares_verb(so_far, rest);
        if carried || starts_step || (forbids && is_remark(rest)) {
            found.push((shared, &sentence[start..at]));
            start = sentence.len() - rest.len();
            shared = carried.then(|| {
                goal.source(
                    &sentence[verb..verb + 1 + usize::from(so_far.get(1).is_some_and(|next| next.is("in|out")))],
                )
            });
            verb = if carried { verb } else { sentence.len() - from_verb(rest).len() };
        }
    }
    found.push((shared, &sentence[start..]));
    found
}

/// Whether `rest` goes on like `set A to "x"` with `B to "y"`, or like `type "x" in A` with `"y" in B`.
fn shares_verb(so_far: &[Token], rest: &[Token]) -> bool {
    let end = rest.iter().position(|token| token.is("and|then|,|.|;|\n")).unwrap_or(rest.len());
    let next = &rest[..end];
    let assigns = |clause: &[Token]| {
        clause.iter().rposition(|token| token.is("to|with")).is_some_and(|at| at > 0 && at + 1 < clause.len())
    };
    let is_value = |clause: &[Token]| {
        clause.len() > 2 && (clause[clause.len() - 1].kind == Kind::Literal || clause[clause.len() - 2].is("to|with"))
    };
    let places = |clause: &[Token]| matches!(clause, [value, joint, _, ..] if value.kind == Kind::Literal && joint.is("in|into|as|for"));
    let own_verb = next
        .first()
        .is_some_and(|first| first.is(PLAIN_VERBS) || first.is("go|switch|scroll|move|add|put|drag|replace"));
    let sets = so_far[0].is("set|change|fill")
        && assigns(so_far)
        && is_value(so_far)
        && assigns(next)
        && next.len() <= 8
        && (is_value(next) || so_far[so_far.len() - 1].kind == Kind::Literal);
    !own_verb && (sets || (so_far[0].is("type|enter|put") && places(&so_far[1..]) && places(next)))
}

/// Whether a sentence only forbids or describes. One that might also ask for something is neither.
fn is_remark(body: &[Token]) -> bool {
    let Some(first) = body.first() else { return false };
    let has = |words: &str| body.iter().any(|token| token.is(words));
    let asks_too = (1..body.len()).any(|at| body[at - 1].is(",|and|but|then|so|just|only") && is_verb(&body[at]));
    let as_it_is = (0..body.len()).any(|at| starts_with(&body[at..], "as it|they|is").is_some());
    let forbids = FORBIDS.iter().any(|phrase| starts_with(body, phrase).is_some()) && !has("forget");
    let preserves = !is_verb(first)
        && (has(STAYS)
            || as_it_is
            || (has("must|should")
                && has("not|never")
                && has("change|changed|touched|pressed|clicked|deleted|modified")));
    let describes = !is_verb(first) && has(STATES) && !has(DEMANDS) && !has("what|what's|?");
    (forbids || preserves || describes) && !asks_too
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(goal: &str) -> Vec<String> {
        split(goal).instructions.into_iter().map(|instruction| instruction.text).collect()
    }

    #[test]
    fn explicit_separators_split() {
        let cases: [(&str, &[&str]); 11] = [
            ("choose Large in Size, then click Save", &["choose Large in Size", "click Save"]),
            ("in Notes, append Zoë 東京 🙂 and save", &["in Notes, append Zoë 東京 🙂", "save"]),
            ("Click New; type \"a; then b\". Press Ctrl+S.", &["Click New", "type \"a; then b\"", "Press Ctrl+S"]),
            (
                "In Notes:\n1. click New\n2) set Count to 3\n- click OK",
                &["In Notes, click New", "set Count to 3", "click OK"],
            ),
            ("1. set Count to 2. 2. click OK", &["set Count to 2", "click OK"]),
            (
                "set Name to \"A\", Email to \"b@c.d\" and Size to Large",
                &["set Name to \"A\"", "set Email to \"b@c.d\"", "set Size to Large"],
            ),
            ("type \"A\" in Name and \"B\" in City", &["type \"A\" in Name", "type \"B\" in City"]),
            ("Type \"Hello.\" Click Save.", &["Type \"Hello.\"", "Click Save"]),
            ("First click New, and after that, in Mail, click Reply", &["click New", "in Mail, click Reply"]),
            ("Clear the search. The note must stay as it is.", &["Clear the search"]),
            ("set Name to \"Ada\" but don't press Save", &["set Name to \"Ada\""]),
        ];
        for (goal, expected) in cases {
            assert_eq!(steps(goal), expected, "{goal}");
        }
    }

    #[test]
    fn anything_doubtful_stays_whole() {
        let goals = [
            "click Save and Close",
            "type wait and look around",
            "don't press Save",
            "if Name is empty, type Ada and click Save",
            "The size should be Large. Click Save.",
            "Don't save, click Cancel instead. Then click New.",
            "Don't forget to tick Newsletter. Click Save.",
            "copy the total and put it in Notes",
            "set Name to Dr. Ada Lovelace",
            "type Hello there. General Kenobi",
        ];
        for goal in goals {
            assert_eq!(steps(goal), [goal]);
        }
    }
}
