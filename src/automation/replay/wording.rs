//! Screen text as it is stored: with `{NAME}` where a variable shaped it, and compared without its numbers and dates.

use indexmap::IndexMap;

use crate::screen::words::words;

const CALENDAR: &str = "january february march april may june july august september october november december jan feb mar apr jun \
    jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun am pm today yesterday";

/// `text` with each of `vars` that stands in it as whole words put back as `{NAME}`.
pub fn with_placeholders(text: &str, vars: &IndexMap<String, String>) -> String {
    let mut template = String::new();
    let mut at = 0;
    while let Some(next) = text[at..].chars().next() {
        let stands_here = |value: &str| {
            let follows = text[at..].strip_prefix(value).filter(|_| !value.is_empty());
            follows.is_some_and(|rest| {
                !rest.starts_with(char::is_alphanumeric) && !text[..at].ends_with(char::is_alphanumeric)
            })
        };
        let here = vars.iter().map(|(name, value)| (name, value.trim())).filter(|(_, value)| stands_here(value));
        let longest = here.max_by_key(|(_, value)| value.len());
        match longest {
            Some((name, _)) => template += &format!("{{{name}}}"),
            None => template.push(next),
        }
        at += longest.map_or(next.len_utf8(), |(_, value)| value.len());
    }
    template
}

/// The words that stay from one day to the next: no number, date or plural.
pub fn lasting_words(text: &str) -> Vec<String> {
    let lasts =
        |word: &String| !word.contains(char::is_numeric) && CALENDAR.split_whitespace().all(|date| date != word);
    let singular = |word: String| match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None => word.trim_end_matches(['s', 'e']).to_owned(),
    };
    words(text).into_iter().filter(lasts).map(singular).collect()
}

/// Whether `text` has the lasting words of `wanted` in order, and no others but those in `free`.
pub fn says_the_same(text: &str, wanted: &str, free: &[String]) -> bool {
    let wanted = lasting_words(wanted);
    let mut missing = wanted.iter().peekable();
    let accounted = lasting_words(text).iter().all(|word| missing.next_if_eq(&word).is_some() || free.contains(word));
    accounted && missing.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_becomes_a_placeholder_only_as_whole_words() {
        let vars = [("first", "Ada"), ("name", "Ada King "), ("none", "")].map(|(a, b)| (a.into(), b.into())).into();
        assert_eq!(with_placeholders("Ada King, Adam, Ada.", &vars), "{name}, Adam, {first}.");
    }

    #[test]
    fn counters_and_dates_may_differ_but_words_may_not() {
        let same = |text, wanted| says_the_same(text, wanted, &lasting_words("Grace"));
        assert!(same("Saved 12 entries on Tue 3 Feb", "Saved 1 entry on Mon 31 January"));
        assert!(same("Saved Grace (2)", "Saved (1)"));
        assert!(!same("Not saved (2)", "Saved (1)") && !same("Saved Ada", "Saved Grace") && !same("", "Saved"));
    }
}
