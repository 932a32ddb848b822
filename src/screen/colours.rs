//! Colours by name or code.

const COLOURS: [(&str, &str); 23] = [
    ("black", "000000"),
    ("white", "ffffff"),
    ("gray", "808080"),
    ("grey", "808080"),
    ("silver", "c0c0c0"),
    ("red", "ff0000"),
    ("maroon", "800000"),
    ("orange", "ffa500"),
    ("yellow", "ffff00"),
    ("olive", "808000"),
    ("lime", "00ff00"),
    ("green", "008000"),
    ("cyan", "00ffff"),
    ("teal", "008080"),
    ("blue", "0000ff"),
    ("navy", "000080"),
    ("magenta", "ff00ff"),
    ("purple", "800080"),
    ("aqua", "00ffff"),
    ("fuchsia", "ff00ff"),
    ("pink", "ffc0cb"),
    ("gold", "ffd700"),
    ("brown", "a52a2a"),
];

/// A CSS colour name or a hexadecimal code, as `#rrggbb`.
pub fn colour_code(text: &str) -> Option<String> {
    let lower = text.trim().to_lowercase();
    let named = COLOURS.iter().find(|(name, _)| *name == lower).map(|(_, digits)| *digits);
    let digits = named.unwrap_or(lower.trim_start_matches('#'));
    match digits.len() {
        _ if !digits.chars().all(|c| c.is_ascii_hexdigit()) => None,
        3 => Some(digits.chars().fold("#".to_owned(), |all, c| format!("{all}{c}{c}"))),
        6 => Some(format!("#{digits}")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::colour_code;

    #[test]
    fn names_and_short_codes_are_spelt_out() {
        assert_eq!(["Teal", "#F80", "dusk"].map(colour_code), [Some("#008080".into()), Some("#ff8800".into()), None]);
    }
}
