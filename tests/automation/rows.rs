//! CSV files as spreadsheets save them.

use serde_json::{Value, json};

use crate::home::{Home, Said, utf16};

fn read(bytes: impl AsRef<[u8]>, goal: &str) -> Said {
    let home = Home::new();
    home.file("a.toml", format!("sandbox = true\ngoal = '{goal}'"));
    home.file("rows.csv", bytes);
    home.run(&["run", "a.toml", "--each", "rows.csv", "--dry-run"])
}

fn values(said: Said) -> Value {
    said.ok().into_iter().filter(|line| line["type"] == "row").map(|line| line["values"].clone()).collect()
}

const GOAL: &str = "set Name to {full_name}, then set Code to {code}";

#[test]
fn a_file_from_excel_gives_the_rows_of_a_clean_one() {
    let clean = "full_name,code\n\"Peña, Jörg\", 007 \n\"two\nlines\",\"1,5\"\n";
    let excel = "Customers, May;\r\n;\r\nFull Name;Code\r\nPeña, Jörg; 007 \r\n;\r\n\r\n\"two\r\nlines\";1,5\r\n;\r\n";
    let legacy = encoding_rs::WINDOWS_1252.encode(excel).0.into_owned();
    let wanted = json!([{"full_name": "Peña, Jörg", "code": " 007 "}, {"full_name": "two\nlines", "code": "1,5"}]);
    for bytes in
        [clean.into(), format!("\u{feff}sep=;\r\n{excel}").into_bytes(), legacy, utf16(&excel.replace(';', "\t"))]
    {
        assert_eq!(values(read(bytes, GOAL)), wanted);
    }
    assert_eq!(values(read("full_name, code\nAda, 007\n", GOAL)), json!([{"full_name": "Ada", "code": "007"}]));
    assert_eq!(values(read("Name\nAda King\n", "set Name to {name}")), json!([{"name": "Ada King"}]));
}

#[test]
fn a_file_that_could_be_misread_is_refused_with_the_cause() {
    for (text, words) in [
        ("name,code\nAda,1\n", "no column for {full_name}. Line 1 has \"name\", \"code\""),
        ("full_name,code\n\nKing, Ada,1\n", "line 3: it has 3 values for 2 columns"),
        ("full_name,code\nAda,1\nTotal\n", "line 3: it has 1 of 2 values"),
        ("full_name,code\nAda,\"1\nGrace,2\n", "line 2: a quote is opened and never closed"),
        ("full_name,code,Code\nAda,1,2\n", "two columns"),
        ("full_name,code\nAda,1\nfull_name,code\n", "line 3: the header comes again"),
        ("full_name,code\nAda,1\nTotal:,1\n", "line 3: it looks like a total"),
        ("", "is empty"),
    ] {
        read(text, GOAL).refuses(2, words);
    }
    let home = Home::new();
    home.file("a.toml", format!("goal = '{GOAL}'\neach = 'rows.csv'\nvars.code = 'the default'"));
    home.file("rows.csv", "full_name,Post code\nAda,1\n");
    home.run(&["run", "a.toml"]).refuses(2, "no column for {code}, but one called \"post code\"");
    read("a\n1\n", "click Save").refuses(2, "every row would do the same");
}

#[test]
fn a_moved_automation_keeps_its_ledger_and_a_copy_does_not() {
    let home = Home::new();
    let store = |name: &str| {
        let store =
            jev_pilot::automation::Store::within(&home.state(), &home.file(name, "goal = 'set Name to {name}'"));
        store.follow_move().unwrap();
        store
    };
    let first = store("a.toml");
    std::fs::write(first.path("ledger.jsonl"), "entered").unwrap();
    assert!(!store("copy.toml").path("ledger.jsonl").exists());
    std::fs::remove_file(&first.file).unwrap();
    assert_eq!(std::fs::read_to_string(store("moved.toml").path("ledger.jsonl")).unwrap(), "entered");
}
