//! Reading a CSV file as rows of text, however a spreadsheet saved it.

use std::path::Path;

use encoding_rs::Encoding;
use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use crate::control::{Result, Stop, mentions};
use crate::pilot::files::read_text;
use crate::screen::words::{one_line, quoted};

const LARGEST: u64 = 64 << 20;
/// How far down the header may be.
const MOST_TITLE_LINES: usize = 30;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// Among the rows that hold data, from 1.
    pub number: usize,
    /// Where it starts in the file.
    pub line: usize,
    /// By column: under the goal's name for it if it has one, else under its heading.
    pub values: IndexMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// The encoding, if it had to be guessed.
    pub guessed: Option<&'static str>,
}

/// `First Name` is the column for `{first_name}`.
pub fn column_key(heading: &str) -> String {
    one_line(&heading.replace(['_', '-', '\u{feff}', '\u{200b}'], " ")).nfc().flat_map(char::to_lowercase).collect()
}

struct Record {
    line: usize,
    cells: Vec<String>,
}

/// The records from byte `start` on that are not blank.
fn records(text: &str, start: usize, delimiter: u8) -> impl Iterator<Item = Record> {
    let above = text[..start].matches('\n').count();
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(&text.as_bytes()[start..]);
    let records = reader.into_records().flatten().filter(|record| record.iter().any(|cell| !cell.trim().is_empty()));
    records.map(move |record| {
        let (line, byte) = record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        // A record's position is that of the empty lines before it.
        let skipped = text.as_bytes()[start + byte..].iter().take_while(|byte| **byte == b'\n').count();
        Record { line: above + line + skipped, cells: record.iter().map(str::to_owned).collect() }
    })
}

/// Of a header line alone, since values are full of commas and semicolons. `None` for a single column.
fn delimiter(header: &str) -> Option<u8> {
    // Words are masked, or the spaces and slashes in headings would be candidates too.
    let masked: String = header.chars().map(|c| if ",;\t|\"".contains(c) { c } else { 'x' }).collect();
    let sniffed = csv_nose::Sniffer::new().sniff_bytes(format!("{masked}\n").repeat(3).as_bytes()).ok()?;
    (sniffed.num_fields > 1).then_some(sniffed.dialect.delimiter)
}

/// Whether a last row is a spreadsheet's footer: the word for a total, and otherwise only numbers and gaps.
fn is_total(cells: &[String]) -> bool {
    let mut worded = cells.iter().filter(|cell| cell.contains(char::is_alphabetic));
    let says_total = |cell: &String| {
        mentions(cell, "=total,=totals,=grand total,=sum,=summe,=gesamt,=totale,=totaal,=итого,合計,合计")
    };
    cells.len() > 1 && worded.next().is_some_and(says_total) && worded.next().is_none()
}

impl Table {
    /// The header is the first line that has a column for each of `needed`, and for at least one of `usable`.
    pub fn read(path: &Path, encoding: Option<&str>, needed: &[&str], usable: &[&str]) -> Result<Self> {
        let fault = |what: String| Stop::invalid(format!("{}{what}.", path.display()));
        if path.metadata().is_ok_and(|file| file.len() > LARGEST) {
            return Err(fault(" is over 64 MB. Split it".to_owned()));
        }
        if path
            .extension()
            .is_some_and(|kind| ["xlsx", "xls", "ods", "numbers"].iter().any(|book| kind.eq_ignore_ascii_case(book)))
        {
            return Err(fault(" is a workbook. Export its sheet as CSV".to_owned()));
        }
        let named = |label: &str| {
            Encoding::for_label(label.as_bytes()).ok_or_else(|| {
                Stop::invalid(format!("{} is no encoding. Examples: utf-8, windows-1250, shift_jis.", quoted(label)))
            })
        };
        let (text, used) = read_text(path, encoding.map(named).transpose()?)?;
        let guessed = (encoding.is_none() && !used.name().starts_with("UTF")).then_some(used.name());

        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).take(MOST_TITLE_LINES);
        let headers = starts.filter_map(|start| {
            let line = text[start..].lines().next().filter(|line| !line.trim().is_empty())?;
            let delimiter = delimiter(line).unwrap_or(b',');
            Some((start, delimiter, records(&text, start, delimiter).next()?))
        });
        let has = |header: &Record, name: &str| header.cells.iter().any(|cell| column_key(cell) == column_key(name));
        let fit = |header: &Record| {
            let count = |names: &[&str]| names.iter().filter(|name| has(header, name)).count();
            (count(needed), count(usable), if count(usable) == 0 { header.cells.len() } else { 0 })
        };
        let best = headers.min_by_key(|(_, _, header)| std::cmp::Reverse(fit(header)));
        let (start, delimiter, header) = best.ok_or_else(|| fault(" is empty".to_owned()))?;
        let unused = usable.first().filter(|_| !usable.iter().any(|name| has(&header, name)));
        if let Some(name) = needed.iter().find(|name| !has(&header, name)).or(unused) {
            let found: Vec<String> = header.cells.iter().take(12).map(|cell| quoted(cell)).collect();
            return Err(fault(format!(" has no column for {{{name}}}. Line {} has {}", header.line, found.join(", "))));
        }

        let mut columns: Vec<String> = Vec::new();
        for heading in &header.cells {
            let exact = usable.iter().find(|name| **name == heading.trim());
            let used = exact.or_else(|| usable.iter().find(|name| column_key(name) == column_key(heading)));
            let mut name = used.map_or_else(|| column_key(heading), |name| (*name).to_owned());
            if used.is_some() && columns.contains(&name) {
                return Err(fault(format!(
                    ", line {}: two columns are called {}. Rename one",
                    header.line,
                    quoted(&name)
                )));
            }
            while !name.is_empty() && columns.contains(&name) {
                name.push('+');
            }
            columns.push(name);
        }
        // A variable with a default would quietly take the place of a misspelt column.
        let spare = || columns.iter().filter(|column| !column.is_empty() && !usable.contains(&column.as_str()));
        for name in usable.iter().filter(|name| !has(&header, name)) {
            let key = column_key(name);
            if let Some(near) = spare()
                .find(|column| strsim::jaro_winkler(column, &key) > 0.88 || column.split(' ').any(|word| word == key))
            {
                return Err(fault(format!(
                    " has no column for {{{name}}}, but one called {}. Rename one of the two",
                    quoted(near)
                )));
            }
        }
        let width = columns.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        // Typed by hand as `name, city`, the space belongs to the separator.
        let spaced = width > 1 && header.cells[1..width].iter().all(|heading| heading.starts_with(' '));
        let mut rows = Vec::new();
        let mut all = records(&text, start, delimiter).skip(1).peekable();
        while let Some(Record { line, mut cells }) = all.next() {
            cells.iter_mut().skip(1).filter(|cell| spaced && cell.starts_with(' ')).for_each(|cell| _ = cell.remove(0));
            let is_header =
                cells.iter().map(|cell| column_key(cell)).eq(header.cells.iter().map(|cell| column_key(cell)));
            // The reader takes an open quote to the end of the file, which would make one value of all later rows.
            let runs_on = || {
                let rest = text.split_inclusive('\n').skip(line - 1).collect::<String>();
                records(&format!("{rest}\nx"), 0, delimiter).count() == 1
            };
            let problem = if all.peek().is_none() && runs_on() {
                "a quote is opened and never closed".to_owned()
            } else if spaced && cells.iter().skip(1).any(|cell| cell.starts_with('"')) {
                "a quote follows a space. Remove the spaces after the separators".to_owned()
            } else if cells.iter().skip(header.cells.len()).any(|cell| !cell.trim().is_empty()) {
                format!(
                    "it has {} values for {width} columns. Put a value that holds {:?} in quotes",
                    cells.len(),
                    char::from(delimiter)
                )
            } else if cells.len() < width {
                format!("it has {} of {width} values. Complete the row, or remove it if it is no data", cells.len())
            } else if all.peek().is_none() && !rows.is_empty() && is_total(&cells) {
                "it looks like a total, and not like data. Remove it, or move it up if it is data".to_owned()
            } else if is_header {
                "the header comes again. Remove it".to_owned()
            } else {
                let values = columns.iter().cloned().zip(cells).filter(|(name, _)| !name.is_empty()).collect();
                rows.push(Row { number: rows.len() + 1, line, values });
                continue;
            };
            return Err(fault(format!(", line {line}: {problem}")));
        }
        columns.retain(|name| !name.is_empty());
        Ok(Self { columns, rows, guessed })
    }
}
