//! Arithmetic as people write it: the keys that enter it, and the result that must then show.

use crate::screen::words::quoted;

const LONGEST: usize = 400;

/// Longest first, so that "multiplied by" is not cut short.
const SPOKEN: [(&str, &str); 20] = [
    ("to the power of", "^"),
    ("multiplied by", "*"),
    ("divided by", "/"),
    ("per cent", "%"),
    ("percent", "%"),
    ("squared", "^2"),
    ("times", "*"),
    ("minus", "-"),
    ("cubed", "^3"),
    ("plus", "+"),
    ("over", "/"),
    ("**", "^"),
    ("×", "*"),
    ("·", "*"),
    ("x", "*"),
    ("÷", "/"),
    ("−", "-"),
    ("–", "-"),
    ("[", "("),
    ("]", ")"),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Expression {
    /// One character a key, without the final `=`.
    pub keys: String,
    pub value: f64,
}

impl Expression {
    /// The error is a clause that names the cause.
    pub fn parse(text: &str) -> Result<Self, String> {
        let spoken =
            SPOKEN.iter().fold(without_verb(&text.to_lowercase()), |text, (words, sign)| text.replace(words, sign));
        let compact = without_grouping(spoken.trim().trim_end_matches(['=', '?', ' '])).ok_or_else(|| {
            format!("a comma or space inside a number in {} could be read in two ways; write 1234.5", quoted(text))
        })?;
        // A percent key means "of the number before", so "15% of 80" is entered as 80*15%.
        let keys = match compact.split_once("%of") {
            Some((rate, base)) if rate.parse::<f64>().is_ok() && base.parse::<f64>().is_ok() => {
                format!("{base}*{rate}%")
            }
            Some(_) => compact.replace("%of", "/100*"),
            None => compact,
        };
        let mut parser = Parser { rest: &keys };
        let value = (keys.len() <= LONGEST).then(|| parser.sum()).flatten().filter(|_| parser.rest.is_empty());
        match value {
            Some(value) if value.is_finite() => Ok(Self { keys, value }),
            Some(_) => Err(format!("{} has no finite result", quoted(text))),
            None => Err(format!("{} is not arithmetic with numbers, + - * / ^ % and parentheses", quoted(text))),
        }
    }

    /// Whether a display that reads `text` shows the result, to the precision that it has.
    pub fn is_shown_by(&self, text: &str) -> bool {
        let is_gap = |c: char| c.is_whitespace() || matches!(c, '\'' | '’' | '\u{200e}' | '\u{200f}');
        // A gap inside a whole number groups thousands. Anywhere else it parts two numbers: "2 10" is not 210.
        let whole = text.split(['.', ',']).next().unwrap_or_default();
        let groups: Vec<&str> = whole.split(is_gap).filter(|group| !group.is_empty()).collect();
        let parted = |pair: &[&str]| {
            pair[0].ends_with(|c: char| c.is_ascii_digit())
                && !matches!(pair[1].chars().take_while(char::is_ascii_digit).count(), 0 | 3)
        };
        if groups.windows(2).any(parted) {
            return false;
        }
        let bare: String = text.chars().filter(|c| !is_gap(*c)).collect();
        let bare = bare.replace('−', "-").replace("×10", "e").replace('⁻', "-");
        let bare: String = bare
            .chars()
            .map(|c| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().zip('0'..='9').find(|(raised, _)| *raised == c).map_or(c, |(_, digit)| digit))
            .collect();
        // The display's locale is unknown, so either mark may be the decimal one.
        [('.', ','), (',', '.')].into_iter().any(|(point, grouping)| {
            let whole = bare.split([point, 'e', 'E']).next().unwrap_or_default();
            let number = bare.replace(grouping, "").replace(point, ".");
            let digits = number.split(['e', 'E']).next().unwrap_or_default().trim_start_matches(['-', '0', '.']);
            let significant = digits.chars().filter(char::is_ascii_digit).count() as i32;
            let decimals = number.split_once('.').map_or(0, |(_, decimals)| decimals.len()) as i32;
            let is_rounded = (significant >= 7 && (decimals > 0 || number.contains(['e', 'E']))) || decimals >= 7;
            let tolerance = if is_rounded { 10f64.powi(1 - significant) } else { 1e-13 };
            let well_grouped = whole.split(grouping).skip(1).all(|group| group.len() == 3)
                && bare.matches(grouping).count() == whole.matches(grouping).count();
            well_grouped
                && number
                    .parse::<f64>()
                    .is_ok_and(|shown| (shown - self.value).abs() <= tolerance * self.value.abs().max(1e-3))
        })
    }
}

/// Turns "multiply 6 by 7" into "6*7".
fn without_verb(text: &str) -> String {
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        ["add", a, "and" | "to", b] => format!("{a}+{b}"),
        ["subtract", a, "from", b] => format!("{b}-{a}"),
        ["multiply", a, "by" | "and" | "with", b] => format!("{a}*{b}"),
        ["divide", a, "by", b] => format!("{a}/{b}"),
        _ => text.to_owned(),
    }
}

/// Drops spaces and thousands separators, or gives `None` if one sits where it could mean something else.
fn without_grouping(text: &str) -> Option<String> {
    let chars: Vec<char> = text.split_whitespace().collect::<Vec<_>>().join(" ").chars().collect();
    let mut compact = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let following = chars[at + 1..].iter().take_while(|c| c.is_ascii_digit()).count();
        let inside_number = following > 0 && compact.ends_with(|c: char| c.is_ascii_digit());
        match c {
            ',' | ' ' if inside_number && following != 3 => return None,
            ',' if inside_number => {}
            ' ' => {}
            _ => compact.push(c),
        }
    }
    Some(compact)
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn eat(&mut self, sign: char) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn sum(&mut self) -> Option<f64> {
        let mut total = self.product()?;
        loop {
            let sign = if self.eat('+') {
                1.0
            } else if self.eat('-') {
                -1.0
            } else {
                return Some(total);
            };
            let start = self.rest;
            let term = self.product()?;
            // On a calculator, 80 + 15% adds 15% of 80.
            let is_rate = start[..start.len() - self.rest.len()]
                .strip_suffix('%')
                .is_some_and(|rate| rate.parse::<f64>().is_ok());
            total += sign * if is_rate { total * term } else { term };
        }
    }

    fn product(&mut self) -> Option<f64> {
        let mut total = self.power()?;
        loop {
            if self.eat('*') {
                total *= self.power()?;
            } else if self.eat('/') {
                total /= self.power()?;
            } else {
                return Some(total);
            }
        }
    }

    fn power(&mut self) -> Option<f64> {
        if self.eat('-') {
            return Some(-self.power()?);
        }
        let mut base = self.operand()?;
        if self.eat('%') {
            base /= 100.0;
        }
        Some(if self.eat('^') { base.powf(self.power()?) } else { base })
    }

    fn operand(&mut self) -> Option<f64> {
        if self.eat('(') {
            return self.sum().filter(|_| self.eat(')'));
        }
        let (number, rest) =
            self.rest.split_at(self.rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(self.rest.len()));
        self.rest = rest;
        number.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_is_read_as_people_write_it() {
        let cases = [
            ("(48 + 16) / 8", "(48+16)/8", 8.0),
            ("12 times 7 =", "12*7", 84.0),
            ("Subtract 2 from 9", "9-2", 7.0),
            ("15% of 80", "80*15%", 12.0),
            ("80 + 15%", "80+15%", 92.0),
            ("1,200 ÷ 4", "1200/4", 300.0),
            ("2 to the power of 10", "2^10", 1024.0),
            ("-3 x 2.5", "-3*2.5", -7.5),
        ];
        for (text, keys, value) in cases {
            assert_eq!(Expression::parse(text), Ok(Expression { keys: keys.to_owned(), value }), "{text}");
        }
        for wrong in ["", "1,5 + 2", "12 7", "1/0", "(1+2", "the total", "2 +"] {
            assert!(Expression::parse(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_display_may_round_and_group_but_not_differ() {
        let shows = |sum: &str, display: &str| Expression::parse(sum).unwrap().is_shown_by(display);
        assert!(shows("7781*2", "15,562") && shows("7781*2", "15 562") && shows("7-19", "−12"));
        assert!(shows("2/3", "0,666666667") && shows("0.1+0.2", "0.3") && shows("10^20", "1×10²⁰"));
        assert!(!shows("2/3", "1") && !shows("7781*2", "1562") && !shows("5*3", "1.5") && !shows("12*7", "12×7"));
        assert!(!shows("1234567*10", "12345671") && !shows("30*7", "2 10"));
    }
}
