//! Simulated apps that need more than standard controls.

use std::fmt::Write;
use std::sync::{Arc, Mutex};

use super::{Id, Rig, Spec, World, outline, text};

const DIGITS: [&str; 10] = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"];
const OPERATORS: [(&str, char); 4] = [("Add", '+'), ("Subtract", '−'), ("Multiply", '×'), ("Divide", '÷')];

/// Makes a calculator's keys work, by their identifiers. Returns its display.
pub fn wire_calculator(world: &mut World) -> Id {
    let (display, entry) = (world.with("AXValue", "\u{200e}0"), Arc::new(Mutex::new(String::new())));
    let digits = DIGITS.into_iter().zip('0'..='9');
    for (identifier, key) in digits.chain(OPERATORS).chain([("Decimal", '.'), ("Equals", '='), ("AllClear", 'C')]) {
        let entry = Arc::clone(&entry);
        world.on_press(world.with("AXIdentifier", identifier), move |world| {
            let mut entry = entry.lock().unwrap();
            match key {
                'C' => entry.clear(),
                '=' => *entry = evaluate(&entry).to_string(),
                _ => entry.push(key),
            }
            let marked = OPERATORS
                .iter()
                .fold(entry.clone(), |shown, (_, sign)| shown.replace(*sign, &format!("\u{200e}{sign}\u{200e}")));
            world.put(display, "AXValue", text(&format!("\u{200e}{}", if marked.is_empty() { "0" } else { &marked })));
            Ok(())
        });
    }
    display
}

fn evaluate(entry: &str) -> f64 {
    match OPERATORS.iter().find_map(|&(_, sign)| Some((entry.rsplit_once(sign)?, sign))) {
        Some(((a, b), '+')) => evaluate(a) + evaluate(b),
        Some(((a, b), '−')) => evaluate(a) - evaluate(b),
        Some(((a, b), '×')) => evaluate(a) * evaluate(b),
        Some(((a, b), _)) => evaluate(a) / evaluate(b),
        None => entry.parse().unwrap_or_default(),
    }
}

/// A table of `rows` rows of 20 points, in a view that shows 25 of them.
fn contacts(rows: usize) -> Vec<Spec> {
    let mut tree = format!(
        "AXWindow Title=\"Contacts\", frame=[0,0,400,540]\n AXScrollArea frame=[0,40,400,500]\n  \
         AXTable tag=\"table\", Description=\"People\", frame=[0,40,400,{}]\n",
        rows * 20
    );
    for row in 0..rows {
        let frame = format!("frame=[0,{},400,20]", 40 + row * 20);
        writeln!(tree, "   AXRow Selected=false, {frame}").unwrap();
        writeln!(tree, "    AXCell {frame}\n     AXTextField Value=\"Person {row}\", {frame}").unwrap();
    }
    outline(&(tree + "  AXScrollBar tag=\"bar\", Value=0, frame=[385,40,15,500]"))
}

impl Rig {
    pub fn contacts(rows: usize) -> Self {
        Self::new("Contacts", contacts(rows))
    }
}
