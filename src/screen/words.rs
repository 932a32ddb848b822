//! Comparing labels the way a person would: by their words, whatever the case and decoration.

use unicode_normalization::UnicodeNormalization;

/// Spoken names for what is drawn as a symbol. The first name of a row stands for the whole row.
const SYMBOLS: [&[&str]; 24] = [
    &["plus", "+", "add"],
    &["minus", "-", "−", "–", "subtract"],
    &["multiply", "*", "×", "times", "multiplication"],
    &["divide", "/", "÷", "division"],
    &["equals", "=", "equal", "result"],
    &["percent", "%", "percentage"],
    &["point", ".", ",", "decimal", "decimal point", "numeric point", "dot"],
    &["negate", "+/-", "±", "⁺∕−", "+/−", "change sign", "plus minus", "sign"],
    &["open parenthesis", "(", "left parenthesis", "open bracket", "start group", "openparenthesis", "leftparenthesis"],
    &[
        "close parenthesis",
        ")",
        "right parenthesis",
        "close bracket",
        "end group",
        "closeparenthesis",
        "rightparenthesis",
    ],
    &["square root", "√", "sqrt"],
    &["power", "^", "x^y", "xy", "xʸ"],
    &["pi", "π"],
    &["backspace", "<-", "⌫", "←"],
    &["0", "zero"],
    &["1", "one"],
    &["2", "two"],
    &["3", "three"],
    &["4", "four"],
    &["5", "five"],
    &["6", "six"],
    &["7", "seven"],
    &["8", "eight"],
    &["9", "nine"],
];

/// The one name for a symbol, given the symbol or any of its names.
pub fn symbol(text: &str) -> Option<&'static str> {
    let text = text.trim().to_lowercase().replace('_', " ");
    SYMBOLS.iter().find(|names| names.contains(&text.as_str())).map(|names| names[0])
}

/// Lower-case words. Numbers and file names stay whole, and `Don't` is `dont`.
pub fn words(text: &str) -> Vec<String> {
    let chars: Vec<char> = text.nfc().flat_map(char::to_lowercase).filter(|c| !matches!(c, '\'' | '’')).collect();
    let mut found = vec![String::new()];
    for (at, &c) in chars.iter().enumerate() {
        let word = found.last_mut().expect("starts with one word");
        let joins =
            matches!(c, '.' | '@') && !word.is_empty() && chars.get(at + 1).is_some_and(|c| c.is_alphanumeric());
        if c.is_alphanumeric() || joins {
            word.push(c);
        } else if !word.is_empty() {
            found.push(String::new());
        }
    }
    found.retain(|word| !word.is_empty());
    found
}

/// Whether a text is prose, such as a hint or a status, as opposed to a caption.
pub fn is_sentence(text: &str) -> bool {
    let length = text.split_whitespace().count();
    (length > 2 && text.trim_end().ends_with(['.', '!', '…', '。'])) || (length > 8 && text.contains(". "))
}

/// The words of a developer's name such as `saveButton` or `delete_all:`.
pub fn identifier_words(identifier: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in identifier.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c == '.' { ' ' } else { c });
    }
    words(&spaced)
}

/// A label on one line, without the colon, ellipsis or required mark that decorates it.
pub fn tidy(label: &str) -> String {
    let line = one_line(label);
    let bare = line.trim_end_matches("...").trim_end_matches([':', '：', '…', '*', ' ']);
    if bare.contains(char::is_alphanumeric) { bare.to_owned() } else { line }
}

/// A tooltip without the shortcut that it ends with, as in `Undo [Ctrl+Z]` or `Next (F3)`.
pub fn tooltip(text: &str) -> &str {
    let text = text.trim();
    let bracketed =
        [(" [", ']'), (" (", ')')].into_iter().find_map(|(open, close)| text.strip_suffix(close)?.rsplit_once(open));
    let keys = bracketed.filter(|(_, keys)| keys.parse::<super::Chord>().is_ok());
    keys.or_else(|| text.split_once("   ")).map_or(text, |(label, _)| label)
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether two labels read the same.
pub fn same_label(a: &str, b: &str) -> bool {
    let plain = |label: &str| tidy(label).nfc().flat_map(char::to_lowercase).collect::<String>().replace('’', "'");
    // One label is held against every other in a window, and nearly all differ in their first letter.
    let first = |label: &str| label.trim_start().chars().next().filter(char::is_ascii);
    let plainly_differ = first(a).zip(first(b)).is_some_and(|(a, b)| !a.eq_ignore_ascii_case(&b));
    !plainly_differ && !a.trim().is_empty() && plain(a) == plain(b)
}

/// Whether `phrase`, given as lower-case words with single spaces, occurs in `words`.
pub fn has_phrase(words: &[String], phrase: &str) -> bool {
    (0..words.len()).any(|start| starts_with_phrase(&words[start..], phrase))
}

pub fn starts_with_phrase(words: &[String], phrase: &str) -> bool {
    let mut words = words.iter();
    phrase.split(' ').all(|wanted| words.next().is_some_and(|word| word == wanted))
}

/// At most `limit` characters, with the middle left out, since both ends of a text tell more than one.
pub fn shorten(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    let tail = limit / 3;
    let head = text.chars().take(limit.saturating_sub(tail + 1));
    head.chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// Text in quotes, on one line and of a length fit for a message.
pub fn quoted(text: &str) -> String {
    let mut shown = String::from('"');
    for c in shorten(text, 160).chars() {
        if c.is_control() || c == '"' { shown.extend(c.escape_debug()) } else { shown.push(c) }
    }
    shown + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_keep_numbers_and_file_names_whole() {
        assert_eq!(words("Don’t save notes.txt, 3.5 MB."), ["dont", "save", "notes.txt", "3.5", "mb"]);
        assert_eq!(identifier_words("deleteAll_items:"), ["delete", "all", "items"]);
    }

    #[test]
    fn labels_lose_decoration_but_symbols_stay() {
        assert_eq!(tidy(" Save  As… "), "Save As");
        assert_eq!(tidy("Name: *"), "Name");
        assert_eq!(tidy("*"), "*");
        assert_eq!(
            ["Undo [Ctrl+Z]", "Next (F3)", "Seven    7", "Inbox (12)"].map(tooltip),
            ["Undo", "Next", "Seven", "Inbox (12)"]
        );
        assert!(same_label("Don’t Save", "don't save"));
        assert!(!same_label("+", "-"));
    }

    #[test]
    fn quoting_leaves_no_control_character() {
        assert_eq!(quoted("a\n\u{1b}[2J\"b"), r#""a\n\u{1b}[2J\"b""#);
    }
}
