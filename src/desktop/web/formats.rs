//! Dates and times as people write them, in the forms that HTML inputs take.

use jiff::civil::{Date, Time};

/// Lower-case words and numbers, one space apart, without "st", "nd", "rd", "th" and "of".
fn plain(text: &str) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty() && *word != "of");
    let words = words.map(|word| match word.starts_with(|c: char| c.is_ascii_digit()) {
        true => ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word),
        false => word,
    });
    words.collect::<Vec<_>>().join(" ")
}

/// `day_first` is the order in which the field itself shows a date. It settles 03/04/2027.
pub fn date(text: &str, day_first: bool) -> Option<String> {
    let numeric = if day_first || text.contains('.') { ["%d %m %Y", "%m %d %Y"] } else { ["%m %d %Y", "%d %m %Y"] };
    let patterns = ["%Y %m %d", numeric[0], numeric[1], "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"];
    let text = plain(text);
    // A two-digit year would be a guess.
    let mut dates = patterns.into_iter().filter_map(|pattern| Date::strptime(pattern, &text).ok());
    dates.find(|date| date.year() >= 1000).map(|date| date.to_string())
}

pub fn month(text: &str) -> Option<String> {
    let first = date(&format!("1 {text}"), true).or_else(|| date(&format!("{text} 1"), true))?;
    first.strip_suffix("-01").map(str::to_owned)
}

pub fn time(text: &str) -> Option<String> {
    let compact = text.to_lowercase().replace("a.m.", "am").replace("p.m.", "pm").replace('.', ":");
    let compact: String = compact.split_whitespace().collect();
    let patterns = ["%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p", "%I%p"];
    let time = patterns.into_iter().find_map(|pattern| Time::strptime(pattern, &compact).ok())?;
    Some(time.strftime(if time.second() == 0 { "%H:%M" } else { "%H:%M:%S" }).to_string())
}

pub fn date_and_time(text: &str, day_first: bool) -> Option<String> {
    let text = text.replace(" at ", " ");
    text.match_indices([' ', 'T'])
        .find_map(|(at, _)| Some(format!("{}T{}", date(&text[..at], day_first)?, time(&text[at + 1..])?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_as_people_write_them() {
        for written in ["2027-03-04", "03/04/2027", "4.3.2027", "March 4th, 2027", "4 Mar 2027", "4th of March 2027"] {
            assert_eq!(date(written, false).as_deref(), Some("2027-03-04"), "{written}");
        }
        assert_eq!(date("03/04/2027", true).as_deref(), Some("2027-04-03"));
        assert_eq!(date("25/12/2027", false).as_deref(), Some("2027-12-25"));
        for wrong in ["", "tomorrow", "02/30/2027", "3/4/27"] {
            assert_eq!(date(wrong, false), None, "{wrong}");
        }
        assert_eq!(month("August 2027").as_deref(), Some("2027-08"));
        assert_eq!(month("2027-08").as_deref(), Some("2027-08"));
    }

    #[test]
    fn times_are_too() {
        for (written, value) in
            [("2:05 PM", "14:05"), ("12:30 a.m.", "00:30"), ("9am", "09:00"), ("23:59:10", "23:59:10")]
        {
            assert_eq!(time(written).as_deref(), Some(value), "{written}");
        }
        assert_eq!(time("25:00"), None);
        assert_eq!(date_and_time("March 4, 2027 at 2:05 PM", false).as_deref(), Some("2027-03-04T14:05"));
        assert_eq!(date_and_time("2027-03-04T14:05", false).as_deref(), Some("2027-03-04T14:05"));
    }
}
